import gzip
import os
import pickle
from itertools import permutations

import pytest

from pipeline.errors import UserError
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from tests.pipeline.readers.builders import PAGES, json_lines, read, saved, wet


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder, with two files of many pages and three loose pages."""
    tmp_path = tmp_path.resolve()
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, "pages/a.wet.gz", wet(PAGES[:2]))
    saved(tmp_path, "pages/b.jsonl", json_lines(PAGES[2:]))
    for name in "notes/z.txt", "notes/deep/m.md", "notes/a.txt":
        saved(tmp_path, name, f"The page {name}")
    return tmp_path


def segments(source: str, own=(), **flags):
    return resolve(Selection(source, **flags), own).segments


def test_a_file_of_many_pages_is_a_segment_and_so_are_a_folders_loose_pages_in_path_order(folder):
    assert [segment.name for segment in segments("pages,notes")] == [
        f"{folder}/notes/",
        f"{folder}/pages/a.wet.gz",
        f"{folder}/pages/b.jsonl",
    ]
    assert [text for _, text in read("notes")] == [f"The page notes/{name}" for name in ("a.txt", "deep/m.md", "z.txt")]


def test_order_and_repeats_never_matter(folder):
    os.symlink("pages/a.wet.gz", "link")
    os.symlink("..", "notes/deep/loop")
    expected = segments("notes,pages")
    for sources in permutations(["notes/", "notes/deep", "pages/*", f"{folder}/link"]):
        assert segments(", ".join(sources)) == expected
    assert segments("notes/**/*,pages,./pages/../pages/b.jsonl") == expected


def test_a_key_changes_with_the_content_or_the_fields_and_with_nothing_else(folder):
    notes, archive, lines = segments("notes,pages")
    assert segments("notes,pages", downloads=9) == pickle.loads(pickle.dumps((notes, archive, lines)))
    assert segments("pages/b.jsonl", text_field="body") != (lines,)
    saved(folder, "notes/.hidden", "Not read")
    before = os.stat("notes/a.txt")
    assert segments("notes,pages") == (notes, archive, lines)
    while os.stat("notes/a.txt").st_ctime_ns == before.st_ctime_ns:
        saved(folder, "notes/a.txt", "The same size as was.")
    os.utime("notes/a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert [new == old for new, old in zip(segments("notes,pages"), (notes, archive, lines), strict=True)] == [0, 1, 1]


def test_no_source_is_the_sample_which_is_known_by_content(folder):
    sources = resolve(Selection())
    assert sources.summary == "the bundled sample"
    assert len(sources.segments) > 1
    assert all(file.location not in str(file.identity) for segment in sources.segments for file in segment.files)


@pytest.mark.parametrize(("name", "content"), [("page.txt", b"Words"), ("page.jsonl", json_lines(PAGES[:1]))])
def test_a_crowd_of_small_files_does_not_become_a_crowd_of_tasks(folder, monkeypatch, name, content):
    monkeypatch.setattr("pipeline.sources.resolution.LOOSE_FILES", 500)
    for number in range(600):
        saved(folder, f"crowd/{number}/{name}", content)
    assert [len(segment.files) for segment in segments("crowd")] == [500, 100]
    assert len(read(f"crowd/*/{name}")) == 600


def test_what_phrasemill_wrote_is_never_mined(folder):
    expected = segments(".")
    for name in "out/phrases.csv", "store/x.parquet", "old/all.parquet", "old/phrases.edited-0a1b2c3d.csv":
        saved(folder, name, "rank,phrase\n")
    saved(folder, "old/run.json", '{"tool": "phrasemill", "files": {"all.parquet": {}}}')
    saved(folder, f"older-cache/english/{'a' * 20}/{'b' * 32}.parquet", "")
    saved(folder, f"older-cache/runs/{'a' * 20}.json", '{"folders": [], "segments": [], "stems": []}')
    assert segments(".", ["out", "store"]) == expected


@pytest.mark.parametrize("source", ["notes", "./notes/", "notes/a.txt", "notes/deep", "notes/*.txt"])
def test_results_may_lie_beside_a_source_but_the_cache_may_not(folder, source):
    expected = segments(source)
    saved(folder, "notes/summary.txt", "What a run wrote.")
    saved(folder, "notes/run.json", '{"tool": "phrasemill", "files": {"summary.txt": {}}}')
    assert segments(source, ["notes", "cache"]) == expected
    for refused, own in (source, ["out", "notes"]), ("notes/summary.txt", ["notes", "cache"]):
        with pytest.raises(UserError, match="lies where phrasemill writes"):
            segments(refused, own)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("pages,missing.wet", "missing.wet does not exist"),
        ("pages/*.warc", r"pages/\*.warc holds or matches no file"),
        ("photos", "photos holds or matches no file"),
        ("gs://bucket/a", "gs:// is not supported"),
        (",", "only commas"),
        (os.devnull, "a pipe or a device"),
    ],
)
def test_a_source_that_names_nothing_is_an_error(folder, source, cause):
    saved(folder, "photos/a.jpg", b"\xff\xd8")
    with pytest.raises(UserError, match=cause):
        segments(source)


@pytest.mark.parametrize("name", ["pages [2026].txt", "Smith, John.txt", "crème.txt"])
def test_a_name_may_hold_brackets_a_comma_or_an_accent(folder, name):
    saved(folder, name, "Words")
    assert read(name) == [(None, "Words")]


@pytest.mark.parametrize("name", ["lists/mine.txt", "lists/mine.paths.gz"])
def test_a_path_list_names_files_beside_itself(folder, name):
    content = f'# March\r\n../pages/a.wet.gz\r\n\r\n"{folder}/pages/b.jsonl"\r\n../pages/a.wet.gz\r\n'.encode("utf-16")
    saved(folder, name, gzip.compress(content) if name.endswith(".gz") else content)
    assert segments(name) == segments(f"{name},pages") == segments("pages")
    assert resolve(Selection(name, limit="1")).summary == f"1 of 2 files of {folder}/{name}"


def test_a_path_list_among_the_files_it_fetched_is_passed_over(folder):
    saved(folder, "pages/wet.paths.gz", gzip.compress(b"crawl-data/a.warc.wet.gz\n"))
    sources = resolve(Selection("pages", data_url="http://127.0.0.1"))
    assert (sources.summary, sources.tally.drops["files"]) == ("2 files", {"a path list": 1})


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"limit": "2"}, "neither was given"),
        ({"limit": "0"}, "--limit is '0'"),
        ({"limit": "many"}, "--limit is 'many'"),
        ({"crawl_segment": "177.10"}, "with --crawl"),
        ({"downloads": 0}, "--downloads is 0"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(folder, flags, cause):
    with pytest.raises(UserError, match=cause):
        segments("pages", **flags)


def test_a_page_that_a_scraper_named_by_its_hash_is_no_cached_file(folder):
    saved(folder, f"fetched/{'c0ffee42' * 4}.html", "<html><body>Words.</body></html>")
    assert resolve(Selection("fetched")).summary == "1 file"
