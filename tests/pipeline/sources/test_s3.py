import pytest

from pipeline.errors import UserError
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.store import storage
from tests.pipeline.readers.builders import PAGES, json_lines, read, wet
from tests.servers import Refuse, point_aws_at, put

pytest_plugins = ["tests.servers"]


@pytest.fixture(params=["local", "s3"])
def folder(request, tmp_path):
    return request.getfixturevalue("bucket") if request.param == "s3" else str(tmp_path)


def test_a_file_appears_whole_or_not_at_all(folder):
    path = f"{folder}/deep/crème.bin"
    with pytest.raises(ZeroDivisionError), storage.writing(path) as draft:
        draft.write_bytes(b"half")
        raise ZeroDivisionError
    assert not storage.exists(path)
    put(path, b"\xff\0whole")
    assert storage.exists(path) and not storage.exists(f"{folder}/deep")
    with storage.open_local(path) as copy:
        assert copy.read_bytes() == b"\xff\0whole"
    storage.remove(path)
    storage.remove(path)
    assert not storage.exists(path)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("in/a.wet.gz", PAGES[:1]),
        ("in/*.gz", PAGES[:1]),
        ("in/**/*.jsonl", PAGES[1:2]),
        ("in/d??p", [(None, "Loose"), PAGES[1]]),
        ("in", [(None, "Loose"), *PAGES[:2]]),
        ("", [PAGES[2], (None, "Loose"), *PAGES[:2]]),
    ],
)
def test_files_prefixes_and_globs_mean_the_same_on_s3_as_on_a_disk(folder, source, expected):
    objects = {
        "in/a.wet.gz": wet(PAGES[:1]),
        "in/deep/b.jsonl": json_lines(PAGES[1:2]),
        "in/deep/c.txt": b"Loose",
        "in/deep/_SUCCESS": b"",
        "in/.hidden/d.txt": b"Hidden",
        "in-other/e.wet.gz": wet(PAGES[2:]),
    }
    for key, content in objects.items():
        put(f"{folder}/{key}", content)
    assert sorted(read(f"{folder}/{source}"), key=str) == sorted(expected, key=str)


def test_an_object_named_twice_counts_once_and_is_read_again_when_it_changes(bucket):
    put(f"{bucket}/in/a.jsonl", b'{"text": "One"}')
    put(f"{bucket}/in/cache/b.jsonl", b'{"text": "Ours"}')
    before = resolve(Selection(f"{bucket}/in/,{bucket}/in/a.jsonl"), [f"{bucket}/in/cache"]).segments
    assert before == resolve(Selection(f"{bucket}/in/a.jsonl")).segments
    put(f"{bucket}/in/a.jsonl", b'{"text": "Two"}')
    assert before != resolve(Selection(f"{bucket}/in/a.jsonl")).segments


def test_a_missing_key_or_bucket_is_an_error(bucket):
    with pytest.raises(UserError, match="matches no file"):
        read(f"{bucket}/a.wet.gz")
    with pytest.raises(UserError, match="NoSuchBucket"):
        read(f"{bucket}-not/a.wet.gz")


def test_throttling_is_outlasted(server, monkeypatch):
    point_aws_at(server.url, monkeypatch)
    server.files["/bucket/key"], server.faults["/bucket/key"] = b"here", [Refuse(503)] * 10
    assert storage.exists("s3://bucket/key")


def test_no_credentials_is_one_message_and_no_request(server, monkeypatch):
    point_aws_at(server.url, monkeypatch)
    for name in "ACCESS_KEY_ID", "SECRET_ACCESS_KEY":
        monkeypatch.delenv(f"AWS_{name}")
    with pytest.raises(UserError, match=r"without credentials.*HTTPS.*needs none"):
        read("s3://commoncrawl/key")
    assert not server.requests
