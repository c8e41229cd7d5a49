"""--site against pywb's index server, of which Common Crawl runs a fork. `make pywb` installs it."""

import gzip
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import phrasemill
import pytest

from pipeline.errors import UserError
from tests.pipeline.readers.builders import members, read, response
from tests.servers import CRAWL, FORBIDDEN, Refuse

pytest_plugins = ["tests.servers"]
WAYBACK = Path(sys.prefix, "pywb/bin/wayback")
KEY = f"crawl-data/{CRAWL}/segments/1.0/warc/0.warc.gz"
TEXT = "We painted the harbour crane on day {}, and then it was sold to the people who work there."
HOSTS = [
    ("de.a.example", {"languages": "deu,eng"}),
    ("en.a.example", {"languages": "eng,deu"}),
    ("moved.a.example", {"status": "301"}),
    ("moved2.a.example", {"status": "301"}),
    ("old.a.example", {}),
    ("ab.example", {}),
    ("german.example", {"languages": "deu"}),
    ("strasse.example", {}),
    ("xn--strae-oqa.example", {}),
]
"""In the index's order. Each has three pages, which fill one page of the index."""


def addresses(*hosts):
    return [f"https://{host}/{number}" for host in hosts for number in range(3)]


def write_index(folder):
    """Write a compressed index in Common Crawl's layout, and return the WARC file that it points into."""
    warc, blocks, summary = b"", b"", ""
    for order, (host, fields) in enumerate(HOSTS):
        keys = [f"{','.join(reversed(host.split('.')))})/{number} 20260201000000" for number in range(3)]
        lines = ""
        for key, url in zip(keys, addresses(host), strict=True):
            member = members([response(url, b"<p>" + TEXT.format(len(warc)).encode())])
            place = {"filename": KEY, "offset": str(len(warc)), "length": str(len(member))}
            lines += f"{key} {json.dumps({'url': url, 'mime': 'text/html', 'status': '200'} | place | fields)}\n"
            warc += member
        block = gzip.compress(lines.encode())
        summary += f"{keys[0]}\tcdx-00000.gz\t{len(blocks)}\t{len(block)}\t{order + 1}\n"
        blocks += block
    (folder / "cdx-00000.gz").write_bytes(blocks)
    (folder / "cluster.idx").write_text(summary)
    (folder / "cluster.loc").write_text("cdx-00000.gz\tcdx-00000.gz\n")
    return warc


@pytest.fixture(scope="module")
def pywb(tmp_path_factory):
    if not WAYBACK.exists():
        (pytest.fail if os.environ.get("PHRASEMILL_REQUIRE_MODELS") else pytest.skip)("Run `make pywb`.")
    folder = tmp_path_factory.mktemp("pywb")
    warc = write_index(folder)
    index = {"type": "zipnum", "path": str(folder / "cluster.idx"), "max_blocks": 1}
    config = {"cdx_api_endpoint": "-index", "collections": {CRAWL: {"index": index}}}
    (folder / "config.yaml").write_text(json.dumps(config))
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    command = [WAYBACK, "--bind", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, env=os.environ | {"no_proxy": "127.0.0.1,localhost"}) as process:
        try:
            while not answers(port):
                assert process.poll() is None
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}", warc
        finally:
            process.kill()


def answers(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def hosts(pywb, server):
    index_url, server.files[f"/{KEY}"] = pywb
    return {"crawl": CRAWL, "index_url": index_url, "data_url": server.url}


def test_a_site_is_read_past_pages_of_the_index_that_hold_only_redirects(hosts):
    found = [url for url, _ in read(site="a.example", **hosts)]
    assert found == addresses("de.a.example", "en.a.example", "old.a.example")


@pytest.mark.parametrize(
    ("function", "options", "expected"),
    [
        ("rank", {}, ["en.a.example", "old.a.example"]),
        ("rank", {"detector": "none"}, ["de.a.example", "en.a.example"]),
        ("patterns", {"pattern": "crane"}, ["de.a.example", "en.a.example"]),
    ],
)
def test_only_a_job_on_english_spends_no_pages_on_other_languages(hosts, server, function, options, expected):
    getattr(phrasemill, function)(site="a.example", site_pages=6, workers=1, **hosts, **options)
    starts = [int(request.headers["Range"][6:].partition("-")[0]) for request in server.requests]
    records = [gzip.decompress(server.files[f"/{KEY}"][start:]).decode() for start in starts]
    assert [record.partition("Target-URI: ")[2].split()[0] for record in records] == addresses(*expected)


@pytest.mark.parametrize("typed", ["straße.example", "https://www.STRAẞE.example/", "xn--strae-oqa.example"])
def test_a_sharp_s_is_not_two_letters(hosts, typed):
    assert [url for url, _ in read(site=typed, **hosts)] == addresses("xn--strae-oqa.example")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"site": "none.example"}, "has no pages of none.example"),
        ({"site": "german.example", "english_only": True}, "has no pages of german.example in English"),
    ],
)
def test_a_site_that_gives_nothing_is_an_error(hosts, flags, cause):
    with pytest.raises(UserError, match=cause):
        read(**hosts | flags)


def test_a_403_loses_no_page_that_was_fetched(hosts, server, tmp_path):
    server.faults[f"/{KEY}"] = [None] * 4 + [Refuse(403, FORBIDDEN)]
    options = {"site": "a.example", "cache": tmp_path, "keep_boilerplate": True, "workers": 1, **hosts}
    with pytest.raises(UserError, match="rate limited"):
        phrasemill.rank(**options)
    assert phrasemill.rank(**options).phrases.select(["phrase", "pages"]).to_pylist() == [
        {"phrase": "harbour crane", "pages": 6}
    ]
    assert len(server.requests) == 6 + 1
