import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.addresses import shown_flag
from pipeline.errors import UserError
from pipeline.sources.fetching import fetch
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from tests.pipeline.readers.builders import PAGES, json_lines, read, wet
from tests.servers import CRAWL, Drop, Refuse

pytest_plugins = ["tests.servers"]


@pytest.fixture
def served(server):
    """The segment of a file on the server, resolved already, so that faults meet its download."""
    server.files["/a.wet.gz"] = wet()
    return resolve(Selection(f"{server.url}/a.wet.gz")).segments[0]


def test_a_changed_file_is_another_segment(server, served):
    assert resolve(Selection(f"{server.url}/a.wet.gz")).segments == (served,)
    assert served.size == len(wet())
    server.files["/a.wet.gz"] = wet()[:-1] + b"!"
    assert resolve(Selection(f"{server.url}/a.wet.gz")).segments != (served,)


def test_a_file_with_no_version_is_read_again_on_every_run(server):
    server.files["/a.wet.gz"], server.etags, server.ranges = wet(), False, False
    selection = Selection(f"{server.url}/a.wet.gz")
    assert resolve(selection).segments != resolve(selection).segments
    assert read(selection.source) == PAGES


def test_a_download_goes_on_from_each_dropped_connection(server, served, tmp_path):
    server.faults["/a.wet.gz"] = [Drop(100), Refuse(503), Drop(0), Drop(250)]
    fetch(served, f"{tmp_path}/copy")
    assert (tmp_path / "copy").read_bytes() == wet()
    ranges = [request.headers.get("Range") for request in server.requests[1:]]
    assert ranges == [None, "bytes=100-", "bytes=100-", "bytes=100-", "bytes=350-"]


def test_a_download_that_always_drops_is_never_kept(server, tmp_path):
    [path] = server.add_crawl([wet()])
    server.faults[path] = [Drop(20)]
    [segment] = resolve(Selection(crawl=CRAWL, data_url=server.url, retry_seconds=0)).segments
    with pytest.raises(UserError, match="gave a dropped connection"):
        fetch(segment, f"{tmp_path}/copy")
    assert not list(tmp_path.iterdir())


def test_a_download_starts_again_where_the_server_has_no_ranges(server, served, tmp_path):
    server.ranges, server.faults["/a.wet.gz"] = False, [Drop(100)]
    fetch(served, f"{tmp_path}/copy")
    assert (tmp_path / "copy").read_bytes() == wet()


def test_two_versions_of_a_file_are_never_spliced(server, tmp_path):
    [path] = server.add_crawl([wet()])
    server.faults[path] = [Drop(100, then=wet()[::-1])]
    [segment] = resolve(Selection(crawl=CRAWL, data_url=server.url)).segments
    fetch(segment, f"{tmp_path}/copy")
    assert (tmp_path / "copy").read_bytes() == wet()[::-1]


def test_a_download_of_another_size_than_was_listed_is_not_kept(server, served, tmp_path):
    server.files["/a.wet.gz"], server.etags = wet(PAGES[:1]), False
    with pytest.raises(UserError, match=f"not the {len(wet()):,} that were listed"):
        fetch(served, f"{tmp_path}/copy")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("status", "cause"), [(401, "was refused"), (403, "rate limited"), (404, "does not exist")])
def test_a_refusal_is_not_retried(server, status, cause):
    server.missing = Refuse(status)
    with pytest.raises(UserError, match=f"/a.wet.gz .*{cause}"):
        read(f"{server.url}/a.wet.gz")
    assert len(server.requests) == 1


def test_a_host_that_never_answers_is_soon_given_up(server):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="no connection, after 4 tries"):
            read(f"http://127.0.0.1:{unheard.getsockname()[1]}/a.wet.gz")


def test_downloads_are_capped(server, tmp_path):
    server.add_crawl([wet()] * 4)
    segments = resolve(Selection(crawl=CRAWL, data_url=server.url, downloads=2)).segments
    server.delay = 0.3
    with ThreadPoolExecutor(4) as pool:  # The slots are locks on files, which hold between processes as well.
        list(pool.map(lambda segment: fetch(segment, f"{tmp_path}/{segment.key}"), segments))
    assert len(list(tmp_path.iterdir())) == 4
    assert server.most_at_once == 2


def test_a_remote_list_names_files_beside_it_and_loose_ones_share_a_segment(server):
    server.files |= {"/x/a.paths": b"1.txt\n2.html\nb.jsonl\nempty.txt\n", "/x/1.txt": b"One", "/x/2.html": b"<p>Two"}
    server.files |= {"/x/b.jsonl": json_lines(), "/x/empty.txt": b""}
    assert len(resolve(Selection(f"{server.url}/x/a.paths")).segments) == 2
    assert read(f"{server.url}/x/a.paths") == [(None, "One"), (None, "Two"), *PAGES]


def test_a_glob_on_the_web_is_refused(server):
    with pytest.raises(UserError, match="HTTP cannot list files"):
        read(f"{server.url}/*.gz")


def test_secrets_are_sent_but_never_shown(server):
    server.files["/a.wet.gz"] = wet()
    url = server.url.replace("//", "//me:hunter2@") + "/a.wet.gz?signature=hunter2"
    assert "hunter2" not in repr(resolve(Selection(url))) + repr(Selection(url, data_url=url))
    assert server.requests[0].query == {"signature": "hunter2"}
    assert "Authorization" in server.requests[0].headers
    server.missing, server.files = Refuse(503), {}
    with pytest.raises(UserError, match="503") as refusal:
        read(url, retry_seconds=0)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("flag", "shown"),
    [
        ("https://a.example/x?key=1,https://me:pa,ss@b.example/y#z", "https://a.example/x,https://b.example/y"),
        ("https://a.example/x,notes/?.txt,s3://b/c?d", "https://a.example/x,notes/?.txt,s3://b/c?d"),
        ("https://a.example/x?key=1,2", "https://a.example/x"),
    ],
)
def test_a_flag_is_shown_without_its_secrets(flag, shown):
    assert shown_flag(flag) == shown
