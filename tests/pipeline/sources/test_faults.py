"""S3 behind a proxy that misbehaves, files that change or cannot be had, and a run that meets all kinds of fault."""

import json
import random
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import phrasemill
import pytest

from pipeline.errors import UserError
from pipeline.readers.inputs import DownloadLimits
from pipeline.sources import download_slots
from pipeline.sources.fetching import fetch
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.store import s3, storage
from tests import mixed_run
from tests.pipeline.readers.builders import PAGES, json_lines, read, wet
from tests.proxy import FAULTS, Proxy, serving
from tests.servers import ACCESS_DENIED, CRAWL, FEW_PARTS, FORBIDDEN, Refuse, point_aws_at, put

pytest_plugins = ["tests.servers"]
CONTENT = random.Random(0).randbytes(2 << 20)
NOUNS = ["harbour crane", "steel beam", "wind turbine"]


@pytest.fixture
def proxy(bucket, s3_url, monkeypatch):
    monkeypatch.setattr(s3, "SILENT_SECONDS", 0.5)
    with serving(Proxy(s3_url)) as running:
        point_aws_at(running.url, monkeypatch)
        yield running


def page(number):
    return f"https://s{number}.example/", f"We painted the {NOUNS[number]}, and then it was sold to the people there."


def test_every_kind_of_request_outlasts_every_fault(proxy, bucket):
    proxy.plan("PUT", "throttle", "hang up")
    put(path := f"{bucket}/a", CONTENT)
    proxy.plan("HEAD", "throttle", "hang up")
    assert storage.size(path) == len(CONTENT)
    proxy.plan("GET", "throttle", "hang up", "drop")
    assert list(storage.walk(bucket)) == [("a", len(CONTENT))]
    proxy.plan("GET", *FAULTS)
    assert s3.read_range(path, 5, 1_500_000) == CONTENT[5:1_500_005]
    proxy.plan("GET", *FAULTS)
    with storage.open_local(path) as copy:
        assert copy.read_bytes() == CONTENT
    assert proxy.passed[-1].headers["Range"] != "bytes=0-"  # It went on from where it was.


def test_a_body_that_always_drops_is_one_message(proxy, bucket, monkeypatch):
    put(f"{bucket}/a", b"some bytes")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "3")
    proxy.fault = lambda *_: "drop"
    with pytest.raises(UserError, match="Check the path, your network"):
        s3.read_range(f"{bucket}/a", 0, 10)
    assert len(proxy.paths("GET")) == 3


def test_long_throttling_does_not_use_up_the_retries(proxy, bucket):
    put(f"{bucket}/a", b"here")
    proxy.plan("HEAD", *[*["throttle"] * 10, None] * 15)  # boto3's own quota has room for a hundred.
    assert all(storage.exists(f"{bucket}/a") for _ in range(15))


def test_two_versions_of_a_cached_table_are_never_spliced(proxy, bucket):
    put(f"{bucket}/a", CONTENT)

    def replace_after_a_drop(method, path):
        if method == "GET" and len(proxy.paths("GET")) == 1:
            put(f"{bucket}/a", CONTENT[::-1])
        return None if proxy.paths("GET") else "drop"

    proxy.fault = replace_after_a_drop
    with storage.open_local(f"{bucket}/a") as copy:
        assert copy.read_bytes() == CONTENT[::-1]


def test_an_upload_sends_no_checksum_that_a_compatible_store_could_refuse(proxy, bucket):
    put(f"{bucket}/a", b"here")
    assert not [name for name in proxy.passed[-1].headers if "checksum" in name.lower() or "trailer" in name.lower()]


@pytest.mark.parametrize("where", ["s3", "web"])
def test_a_file_that_is_replaced_after_its_listing_is_not_cached_under_the_old_version(where, server, bucket, tmp_path):
    def store(content):
        server.files["/a.jsonl"] = content
        put(f"{bucket}/a.jsonl", content)

    store(b'{"text": "One"}')
    [segment] = resolve(Selection(f"{bucket if where == 's3' else server.url}/a.jsonl")).segments
    store(b'{"text": "Two"}')
    with pytest.raises(UserError, match=r"a\.jsonl was replaced"):
        fetch(segment, f"{tmp_path}/copy", skip_damaged=True)
    assert not list(tmp_path.iterdir())


def test_a_403_on_head_names_the_permission_to_list(server, monkeypatch):
    point_aws_at(server.url, monkeypatch)
    server.missing = Refuse(403)
    with pytest.raises(UserError, match="s3:ListBucket") as refusal:
        storage.exists("s3://bucket/key")
    assert "aws configure" not in str(refusal.value)


def test_lean_uploads_nothing_that_it_would_delete_and_changes_no_result(proxy, bucket, tmp_path, monkeypatch):
    for number in range(3):
        put(f"{bucket}/in/{number}.wet.gz", wet([page(number)]))
    monkeypatch.setattr("pipeline.plan.sizes.EXAMPLE_SEGMENTS", 1)
    options = {"lean": True, "workers": 1}
    local = phrasemill.rank(f"{bucket}/in", **options).phrases
    proxy.passed.clear()
    assert phrasemill.rank(f"{bucket}/in", cache=f"{bucket}/cache", **options).phrases == local
    assert sorted(local["phrase"].to_pylist()) == NOUNS
    stored = [path.split("/")[3] for path in proxy.paths("PUT") if not path.endswith(".pages.parquet")]
    assert [stored.count(stage) for stage in ("downloads", "english", "main-text")] == [0, 1, 1]
    assert sum(path.endswith(".pages.parquet") for path in proxy.paths("PUT")) == 3
    assert [path for path in proxy.paths("DELETE") if "/counts/" not in path] == []


def test_neither_s3_nor_an_upload_takes_a_download_slot(proxy, bucket, server, tmp_path):
    put(f"{bucket}/a.wet.gz", wet())
    server.files["/b.wet.gz"] = wet()
    on_web, on_s3 = resolve(Selection(f"{bucket}/a.wet.gz,{server.url}/b.wet.gz", downloads=1)).segments
    with download_slots.Gate(on_s3.limits).passage():
        assert fetch(on_s3, f"{tmp_path}/a") == len(wet())
    proxy.fault = lambda method, path: fetch(on_web, f"{tmp_path}/b") and None
    fetch(on_web, f"{bucket}/copy")
    assert (tmp_path / "b").read_bytes() == wet()


@pytest.mark.parametrize("lean", [False, True])
def test_a_crawls_missing_file_is_skipped_and_said_and_read_once_it_is_there(server, tmp_path, lean):
    _, gone, _ = server.add_crawl([wet([page(number)]) for number in range(3)])
    content = server.files.pop(gone)
    options = {"crawl": CRAWL, "data_url": server.url, "cache": tmp_path / "cache", "lean": lean, "workers": 1}

    def ranked(**more):
        phrases = phrasemill.rank(out=tmp_path / "out", **options, **more).phrases
        return sorted(phrases["phrase"].to_pylist()), json.loads((tmp_path / "out/run.json").read_bytes())["skipped"]

    with pytest.raises(UserError, match=r"00001\.warc\.wet\.gz does not exist \(404.*skip_damaged"):
        ranked()
    phrases, [skipped] = ranked(skip_damaged=True)
    assert phrases == [NOUNS[0], NOUNS[2]]
    assert f"{gone} does not exist (404" in skipped
    server.files[gone] = content
    assert ranked(skip_damaged=True) == (NOUNS, [])


def test_common_crawls_403_stops_a_run_even_with_skip_damaged(server):
    server.add_crawl([wet()] * 3)
    server.faults |= {path: [Refuse(403, FORBIDDEN)] for path in server.files if path.endswith(".wet.gz")}
    with pytest.raises(UserError, match="rate limited"):
        phrasemill.rank(crawl=CRAWL, data_url=server.url, skip_damaged=True, workers=1)
    assert len(server.asked_for(".wet.gz")) == 1


@pytest.mark.parametrize("status", [401, 403, 404, 410, 451])
def test_a_lists_refused_files_are_skipped_at_their_listing_or_their_download(server, tmp_path, status):
    server.files |= {f"/{name}": page(0)[1].encode() for name in ("a.txt", "late.txt", "early.txt")}
    server.files["/late.jsonl"] = json_lines()
    entries = [f"{server.url}{path}" for path in server.files] + ["lost.txt"]
    (tmp_path / "all.paths").write_text("\n".join(entries))
    refusal = Refuse(status, ACCESS_DENIED)
    server.faults |= {"/early.txt": [refusal], "/late.txt": [None, refusal], "/late.jsonl": [None, refusal]}
    result = phrasemill.rank(tmp_path / "all.paths", skip_damaged=True, out=tmp_path / "out", workers=1)
    assert result.phrases["count"].to_pylist() == [1]
    skipped = json.loads((tmp_path / "out/run.json").read_bytes())["skipped"]
    names = sorted(error.partition(" ")[0].rpartition("/")[2] for error in skipped)
    assert names == ["early.txt", "late.jsonl", "late.txt", "lost.txt"]


def test_a_run_whose_every_file_is_missing_is_an_error_even_with_skip_damaged(server):
    with pytest.raises(UserError, match=r"No file could be had.*a\.wet\.gz does not exist"):
        resolve(Selection(f"{server.url}/a.wet.gz", skip_damaged=True))


def test_loose_files_that_came_before_a_refusal_are_not_fetched_again(server, tmp_path):
    server.files |= {"/a.paths": b"1.txt\n2.txt\n3.txt", "/1.txt": b"One", "/2.txt": b"Two", "/3.txt": b"Three"}
    server.faults["/2.txt"] = [None, Refuse(403)]
    options = {"cache": tmp_path, "detector": "none", "lean": True, "workers": 1}
    with pytest.raises(UserError, match=r"2\.txt was refused"):
        phrasemill.rank(f"{server.url}/a.paths", **options)
    phrasemill.rank(f"{server.url}/a.paths", out=tmp_path / "out", **options)
    assert json.loads((tmp_path / "out/run.json").read_bytes())["pages_read"] == 3
    assert ["Range" in request.headers for request in server.asked_for("/1.txt")] == [True, False, True]
    assert not list(tmp_path.glob("downloads/*"))


def test_small_requests_keep_one_pace_however_many_downloads_run(monkeypatch):
    monkeypatch.setattr(download_slots, "RANGE_SECONDS", 0.05)
    gate, started = download_slots.Gate(DownloadLimits(run=uuid.uuid4().hex)), time.time()

    def ask(_):
        with gate.passage():
            gate.pace()
            gate.pace()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask, range(4)))
    assert time.time() - started >= 7 * 0.05  # A least time, which no slow machine can fail.


def test_a_mixed_run_with_faults_and_a_killed_worker_gives_the_bytes_of_a_clean_one(
    proxy, bucket, server, tmp_path, monkeypatch
):
    (tmp_path / "sitecustomize.py").write_text(
        "import tenacity\n"
        "from pipeline.plan import sizes\n"
        "from pipeline.sources import download_slots, site_index, web\n"
        "from pipeline.store import s3\n"
        f"sizes.PARTS_FOR_CORES = {FEW_PARTS}\n"
        "download_slots.RANGE_SECONDS = site_index.PAUSE_SECONDS = 0\n"
        "web.WAIT, web.TIMEOUT_SECONDS = tenacity.wait_none(), (5, 0.5)\n"
        "s3.FIRST_PAUSE_SECONDS, s3.SILENT_SECONDS = 0.001, 0.5\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    mixed_run.lay_out([*read()[:60], *PAGES], 1, 3, server, bucket)
    odds = {"drop": 0.1, "hang up": 0.1, "throttle": 0.1, "stall": 0.02}
    with serving(Proxy(server.url)) as web:
        outcome = mixed_run.run(tmp_path, web, proxy, bucket, odds, kills=1)
    assert outcome.kills == 1 and all(outcome.faults[fault] for fault in FAULTS)
    assert outcome.faulty == outcome.clean
    assert outcome.clean["phrases.csv"].count(b"\n") > 50
