import datetime

import pyarrow as pa
import pytest

from pipeline import pages
from pipeline.addresses import safe_name
from pipeline.errors import DamagedFile
from pipeline.readers.segments import read_pages
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally
from tests.pipeline.readers.builders import as_json_lines, parquet_of, record, saved


def listed(source, english_only=False, **flags):
    """Each page's row in the table of a reading stage, with its name."""
    rows = []
    for segment in resolve(Selection(source=str(source), **flags)).segments:
        for batch in pages.batches(read_pages(segment, None, Tally(), english_only)):
            rows += batch.append_column("name", pages.names(pa.table(batch), segment.labels)).to_pylist()
    return rows


def names(source, **flags):
    return [row["name"] for row in listed(source, **flags)]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))


def test_a_name_is_the_address_else_the_id_else_the_file_and_row(tmp_path):
    saved(tmp_path, "in/a.csv", "Export\nURL,Id,text\nhttps://a.org/1,T-1,One\n,T-2,Two\n,T-3,\n\n,,Four\n")
    assert names("in/a.csv") == ["https://a.org/1", "T-2", "in/a.csv, row 5"]


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("notes", "notes/may/a.txt"),
        ("./notes/", "notes/may/a.txt"),
        ("notes/*/*.txt", "notes/may/a.txt"),
        ("~/notes/m*", "~/notes/may/a.txt"),
        ("link", "link/a.txt"),
        ("notes/list.paths", "notes/may/a.txt"),
    ],
)
def test_a_name_shows_no_more_of_the_disk_than_was_typed(tmp_path, source, name):
    saved(tmp_path, "notes/may/a.txt", "Some words")
    saved(tmp_path, "notes/list.paths", "may/a.txt\n")
    (tmp_path / "link").symlink_to(tmp_path / "notes/may")
    assert names(source) == [name]


def test_how_a_source_is_typed_changes_no_key_and_fields_change_no_download(tmp_path):
    path = saved(tmp_path, "a.csv", "text,ticket\nOne,7\n")
    selections = Selection("a.csv"), Selection(str(path)), Selection("a.csv", id_field="ticket")
    short, long, with_id = (resolve(selection).segments[0] for selection in selections)
    assert short.key == long.key != with_id.key
    assert short.download_key == with_id.download_key


@pytest.mark.parametrize("save", [as_json_lines, parquet_of])
def test_the_fields_of_id_and_date_can_be_named(tmp_path, save):
    saved(tmp_path, "rows", save([{"text": "One", "ticket": 7.0, "meta": {"opened": str(datetime.date(2020, 3, 4))}}]))
    [row] = listed("rows", id_field="ticket", date_field="meta.opened")
    assert (row["name"], row["date"]) == ("7", "2020-03-04")
    with pytest.raises(DamagedFile, match=r"no field 'key'.*--id-field"):
        listed("rows", id_field="key")


def test_a_page_has_one_number_whatever_is_dropped_before_it(tmp_path):
    labelled = [("deu", b"Guten Tag"), ("eng", b" "), ("eng", b"Good day")]
    records = [
        record("conversion", "https://a.org/", text, {"WARC-Identified-Content-Language": language})
        for language, text in labelled
    ]
    saved(tmp_path, "a.wet", b"".join(records))
    assert [row["page"] for row in listed("a.wet")] == [0, 2]
    assert [row["page"] for row in listed("a.wet", english_only=True)] == [2]


def test_loose_files_are_numbered_within_their_segment(tmp_path):
    for name, text in ("a", "One"), ("b", ""), ("c", "Three"):
        saved(tmp_path, f"in/{name}.txt", text)
    assert [(row["page"], row["file"], row["name"]) for row in listed("in")] == [(0, 0, "in/a.txt"), (2, 2, "in/c.txt")]


@pytest.mark.parametrize(
    ("address", "safe"),
    [
        ("https://jo:hunter2@a.org/x?page=2&access_token=abc#top", "https://a.org/x?page=2#top"),
        ("https://jo:hun/ter@2@a.org/x", "https://a.org/x"),
        ("jo:hunter2@a.org/x", "a.org/x"),
        ("https://b.s3.example/k?X-Amz-Credential=AKIA%2F1&X-Amz-Signature=f00&v=3", "https://b.s3.example/k?v=3"),
        ("https://a.org/x;jsessionid=A1B2?sig=a%3D", "https://a.org/x"),
        ("https://a.org/#id_token=ey.ab.cd", "https://a.org/"),
        ("https://a.org/go?to=https%3A%2F%2Fb.org%2F%3Fpassword%3Dx&n=1", "https://a.org/go?n=1"),
        ("https://a.org/x?t=9f86d081884c7d659a2feaa0c55ad015", "https://a.org/x"),
        ("https://a.org/\x1b[31m", "https://a.org/%1B[31m"),
    ],
)
def test_secrets_and_control_codes_are_gone_before_a_page_is_stored(tmp_path, address, safe):
    saved(tmp_path, "a.jsonl", as_json_lines([{"text": "One", "url": address}, {"text": "Two", "id": address}]))
    saved(tmp_path, "a.wet", record("conversion", address, b"Three"))
    assert names("a.jsonl,a.wet") == [safe] * 3


@pytest.mark.parametrize(
    "name",
    [
        "https://a.org:8080/@jo?keyword=a@b.org&author=jo&design=2",
        "https://a.org/watch?v=dQw4w9WgXcQ&docid=9f86d081884c7d659a2feaa0c55ad015",
        "<CA+x=1@mail.example>",
        "jo@a.org",
    ],
)
def test_a_name_without_secrets_is_left_as_it_is(name):
    assert safe_name(name) == name


def test_long_names_are_cut_and_stay_apart():
    first, second = (safe_name("https://a.org/?q=" + "x" * 5_000_000 + end) for end in "12")
    assert len(first) == len(second) == 2048
    assert first != second


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'stars,text\n1,"One\nmore"\n,\n\n5,Four\n'),
        ("a.csv", "Title\n\ntext\r\nOne\r\n\r\ntext\r\nFour\r\n"),
        ("a.tsv", "stars\ttext\n1\tOne\n\t\n\n5\tFour\n"),
        ("a.jsonl", '{"text": "One"}\n\n{}\n{"text": "Four"}'),
        ("a.json", '[{"text": "One"}, {}, {"text": null}, {"text": "Four"}]'),
        ("a.parquet", parquet_of([{"text": text} for text in ("One", None, "", "Four")])),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_row_keeps_its_number_after_empty_ones(tmp_path, monkeypatch, name, content):
    monkeypatch.chdir(tmp_path)
    saved(tmp_path, name, content)
    assert [row["name"] for row in listed(name)] == [f"{name}, row 1", f"{name}, row 4"]
