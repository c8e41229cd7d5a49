"""JSON, CSV and Parquet: finding the fields, and files as people save them."""

import json
import random

import pyarrow as pa
import pytest

from pipeline.errors import DamagedFile
from pipeline.pages import batches
from pipeline.readers.segments import as_batches, read_pages, read_segment
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally
from tests.pipeline.readers.builders import PAGES, arrow_of, as_json_lines, json_lines, parquet_of, read, saved, table

URL = "https://a.example/1"
ROWS = [{"url": url, "text": text} for url, text in PAGES]
CSV = table().decode()


BUILDERS = {"a.jsonl": as_json_lines, "a.parquet": parquet_of, "a.arrow": arrow_of}


@pytest.mark.parametrize("name", BUILDERS)
@pytest.mark.parametrize(
    ("row", "flags", "url"),
    [
        ({"text": "Words.", "timestamp": "2019-04-25", "url": URL}, {}, URL),
        ({"text": "Words.", "id": "<urn:uuid:1>", "dump": "CC-MAIN-2024-10", "url": URL, "token_count": 2}, {}, URL),
        ({"id": "x", "text": "Words.", "metadata": {"url": URL, "length": 6}}, {}, URL),
        ({"id": "x", "text": "Words.", "metadata": {"url": "a.example/1", "warc_url": URL}}, {}, URL),
        ({"text": "Words.", "warc_headers": {"warc-target-uri": URL}}, {}, URL),
        ({"Text": "Words.", "URL": URL}, {}, URL),
        ({"text": "Words.", "url": None}, {}, None),
        ({"text": "Words."}, {}, None),
        ({"text": "No.", "doc": {"body": "Words."}, "link": URL}, {"text_field": "doc.body", "url_field": "link"}, URL),
    ],
    ids=["C4", "FineWeb", "Dolma", "Dolma with no scheme", "OSCAR", "capitals", "null", "no address", "flags"],
)
def test_the_text_and_the_address_are_found(tmp_path, name, row, flags, url):
    assert read(saved(tmp_path, name, BUILDERS[name]([row])), **flags) == [(url, "Words.")]


@pytest.mark.parametrize("name", [*BUILDERS, "a.csv"])
def test_a_misnamed_field_is_an_error_that_lists_the_real_ones(tmp_path, name):
    content = BUILDERS[name]([{"link": URL, "body": "Words."}]) if name in BUILDERS else f"link,body\n{URL},Words.\n"
    path = saved(tmp_path, name, content)
    with pytest.raises(
        DamagedFile, match=r"no field 'text', only 'link', 'body'\. Name the right one with --text-field\.$"
    ):
        read(path)
    with pytest.raises(DamagedFile, match=r"no field 'href'.*--url-field"):
        read(path, text_field="body", url_field="href")
    assert read(path, text_field="Body", url_field="link") == [(URL, "Words.")]


def test_rows_without_text_are_counted_and_odd_values_do_not_crash(tmp_path):
    tally = Tally()
    rows = [{"id": 1}, {"text": None}, {"text": float("nan")}, {"text": "half \ud83d", "url": 7}, {"text": 1984}]
    assert read(saved(tmp_path, "a.jsonl", as_json_lines(rows)), tally) == [(None, "half ?"), (None, "1984")]
    assert (tally.totals["pages_read"], tally.drops["pages"]) == (5, {"no text": 3})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table(separator=";")),
        ("a.csv", table(separator="|")),
        ("a.csv", b"sep=;\n" + table(separator=";")),
        ("a.csv", CSV.replace("url,text", " URL , Text ")),
        ("a.csv", "Export of pages, March\n\n,\n" + CSV + "\n,\n"),
        ("a.csv", CSV.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", CSV.replace("\n", "\r").encode("mac-roman")),
        ("a.csv", CSV.encode("cp1252")),
        ("a.csv", CSV.rstrip("\n")),
        ("a.csv", table(PAGES[:1]) + table(PAGES[1:])),
        ("a.txt", table(separator="\t").decode().encode("utf-16")),
        ("a.jsonl", b"\n" + json_lines().replace(b"\n", b"\r\n\r\n")),
        ("a.jsonl", json_lines().decode().encode("utf-16")),
        ("a.jsonl", b"\xef\xbb\xbf" + json_lines(PAGES[:1]) + b"\xef\xbb\xbf" + json_lines(PAGES[1:]).rstrip()),
        ("a.json", json.dumps(ROWS)),
        ("a.json", json.dumps(ROWS, indent=2)),
        ("a.json", "\n".join(json.dumps(row, indent=2) for row in ROWS)),
    ],
    ids=lambda value: value if value in ("a.csv", "a.txt", "a.jsonl", "a.json") else "",
)
def test_a_file_as_people_save_it_gives_the_pages_of_a_clean_one(tmp_path, name, content):
    assert read(saved(tmp_path, name, content)) == PAGES


def test_a_lone_column_needs_no_quotes(tmp_path):
    assert read(saved(tmp_path, "a.csv", "text\nOne, two; three.\n")) == [(None, "One, two; three.")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"url,text\n{URL},Fine.\n{URL},One, two.\n", "3 cells in line 3, under a header of 2"),
        ("a.csv", f'url,text\n{URL},"Open.\n{URL},"Next."\n', "not valid CSV in the row at line 2"),
        ("a.csv", "text,Text\na,b\n", "two columns named 'text'"),
        ("a.csv", b"text\n" + b"Plain words.\n" * 90_000 + b"Caf\xe9.\n", "starts as utf-8 .* Save it as UTF-8"),
        ("a.jsonl", '{"text": "One."}\n["two"]\n', "other than a JSON object in line 2"),
        ("a.jsonl", '{"text": {"en": "One."}}\n', "an object, not text, as 'text' in row 1"),
        ("a.jsonl", '{"text": ' + "[" * 100_000 + "\n", "not valid JSON in line 1"),
        ("a.json", '[\n{"text": "One."},\n{"text": "Tw', "not valid JSON in line 3"),
    ],
    ids=lambda value: value if len(value) < 60 and isinstance(value, str) else "",
)
def test_an_ambiguous_file_is_refused_with_the_place_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(DamagedFile, match=cause):
        read(saved(tmp_path, name, content))


def test_a_table_with_no_field_of_text_is_passed_over_in_a_folder_but_an_error_if_named(tmp_path):
    saved(tmp_path, "notes.txt", "Words.")
    budget, tally = saved(tmp_path, "budget.csv", "item,cost\nsteel beam,40\n"), Tally()
    assert read(tmp_path, tally) == [(None, "Words.")]
    assert tally.drops["files"] == {"no field of text (see --text-field)": 1}
    with pytest.raises(DamagedFile, match="no field 'text', only 'item', 'cost'"):
        read(budget)


@pytest.mark.parametrize(
    ("body", "texts"),
    [
        ('1\t"Fresh" is a stretch.\n2\tA 12" base.\n', ['"Fresh" is a stretch.', 'A 12" base.']),
        ('1\t"Never again\n2\tCold.\n3\tThe 12"\n', ['"Never again', "Cold.", 'The 12"']),
        ('1\t"It said ""no"":\n\tat main"\n2\t"One\ntwo"\n', ['It said "no":\n\tat main', "One\ntwo"]),
    ],
    ids=["plain quotes", "a stray quote", "quoted as by a spreadsheet"],
)
def test_a_tsv_is_read_whether_or_not_its_cells_are_quoted(tmp_path, body, texts):
    assert [text for _, text in read(saved(tmp_path, "a.tsv", "id\ttext\n" + body))] == texts


def test_a_cell_that_says_text_is_not_taken_for_the_header(tmp_path):
    with pytest.raises(DamagedFile, match="no field 'text', only 'id', 'kind', 'body'"):
        read(saved(tmp_path, "a.csv", "id,kind,body\n1,text,Hello\n2,image,Look\n"))


@pytest.mark.parametrize("name", BUILDERS)
def test_several_fields_and_the_items_of_a_list_make_one_page(tmp_path, name):
    rows = [
        {"title": "Hinge", "posts": [{"body": "Loose."}, {"body": None}, {"body": "Oil it."}], "tags": ["a", "b"]},
        {"title": None, "posts": [], "tags": ["c"]},
    ]
    path = saved(tmp_path, name, BUILDERS[name](rows))
    assert read(path, text_field="title, posts.body,tags") == [(None, "Hinge\nLoose.\nOil it.\na\nb"), (None, "c")]
    with pytest.raises(DamagedFile, match=r"no field 'posts\.text', only 'title', 'posts\.body', 'tags'"):
        read(path, text_field="title,posts.text")


def test_a_heading_with_a_comma_is_one_field(tmp_path):
    path = saved(tmp_path, "a.csv", 'Comments,"Comments, if any"\nNo,Yes\n')
    assert read(path, text_field="Comments, if any") == [(None, "Yes")]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    ("document", "field"),
    [
        ({"count": 3, "posts": ROWS}, "posts.text"),
        ({"next": None, "result": {"tags": [{"name": "x"}], "items": ROWS}}, ""),
        ({"url": dict(enumerate(url for url, _ in PAGES)), "text": dict(enumerate(text for _, text in PAGES))}, ""),
        ({"url": [url for url, _ in PAGES], "text": [text for _, text in PAGES]}, ""),
        ({"columns": ["url", "text"], "index": [0, 1, 2], "data": PAGES}, ""),
    ],
    ids=["by its path", "found by its field", "pandas's default", "lists", "pandas's split"],
)
def test_a_json_object_that_holds_the_rows_gives_a_page_for_each(tmp_path, document, field, indent):
    assert read(saved(tmp_path, "a.json", json.dumps(document, indent=indent)), text_field=field) == PAGES


def test_many_short_rows_give_the_same_pages_in_batches_as_one_by_one(tmp_path):
    texts = random.Random(0).choices(["Plain", "Café", " ", "One\r\ntwo", "<p>Tagged</p>", "<p></p>", None], k=9000)
    rows = [{"text": text, "id": f"é{number}" * (number % 2), "date": "2020"} for number, text in enumerate(texts)]
    [segment] = resolve(Selection(str(saved(tmp_path, "a.jsonl", as_json_lines(rows))))).segments
    ours, plain = Tally(), Tally()
    fast = pa.Table.from_batches(as_batches(read_segment(segment, None, ours, False), ours))
    assert fast.equals(pa.Table.from_batches(batches(read_pages(segment, None, plain, False))))
    assert ours.drops == plain.drops == {"pages": {"no text": sum(text in (" ", "<p></p>", None) for text in texts)}}
