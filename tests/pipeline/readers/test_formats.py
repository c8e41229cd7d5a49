import bz2
import gzip
import lzma
import subprocess
import sys

import pytest
from backports import zstd
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import DamagedFile, UserError
from pipeline.tally import Tally
from tests.pipeline.readers.builders import FORMATS, PAGES, json_lines, read, saved, wet
from tests.servers import FORBIDDEN, NO_SUCH_KEY

PACKINGS = {
    "": bytes,
    ".gz": gzip.compress,
    ".bz2": lambda data: bz2.compress(data[:70]) + bz2.compress(data[70:]),
    ".xz": lzma.compress,
    ".zst": zstd.compress,
    ".zstd": lambda data: b"\x50\x2a\x4d\x18\x01\0\0\0x" + zstd.compress(data[:70]) + zstd.compress(data[70:]),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_and_packing_gives_the_same_pages(tmp_path, name, packing):
    tally = Tally()
    assert read(saved(tmp_path, name + packing, PACKINGS[packing](FORMATS[name](PAGES))), tally) == PAGES
    assert (tally.totals["pages_read"], tally.drops) == (3, {})


@pytest.mark.parametrize("lie", ["pages", "pages.txt", "pages.warc.gz", "pages.parquet"])
@pytest.mark.parametrize("name", FORMATS)
def test_content_decides_where_the_name_lies(tmp_path, name, lie):
    assert read(saved(tmp_path, lie, gzip.compress(FORMATS[name](PAGES)))) == PAGES


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.text(st.sampled_from('ab é’😀\n\t,;|"\\{<\u2028'), max_size=30).map("x{}".format), min_size=1))
def test_any_text_comes_back_from_every_format(tmp_path_factory, texts):
    pages = [(f"https://site.example/{number}", text) for number, text in enumerate(texts)]
    folder = tmp_path_factory.mktemp("formats")
    for name, build in FORMATS.items():
        assert read(saved(folder, name, build(pages))) == pages, name


@pytest.mark.parametrize("name", FORMATS)
def test_line_ends_become_line_feeds_and_blank_pages_are_counted(tmp_path, name):
    tally = Tally()
    pages = [("https://a.example/", "one\r\ntwo\rthree"), ("https://b.example/", " \n")]
    assert read(saved(tmp_path, name, FORMATS[name](pages)), tally) == [("https://a.example/", "one\ntwo\nthree")]
    assert (tally.totals["pages_read"], tally.drops["pages"]) == (2, {"no text": 1})


@pytest.mark.parametrize(
    "opening",
    [
        "Five words make this line",  # warcio takes it for an ARC header.
        "SEQUENCE of events",
        "PAR1 is a protein",
        "BMW makes cars",
        "MZ was a motorcycle maker",
        "WARC/1.0 is a format",
        "BZh9 is a code",
        "PK is short for Pakistan",
        "From noon until 12:30",
        "[1] A footnote",
        "{{Infobox}} and more",
        "text, images and more",
        "<b>Bold</b> claims",
    ],
)
def test_prose_that_opens_like_a_format_is_prose(tmp_path, opening):
    text = f"{opening}\nThe crane, the beam.\n"
    assert read(saved(tmp_path, "notes.txt", text)) == [(None, text)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.warc.wet.gz", FORBIDDEN, "web server's reply .'403 ERROR'"),
        ("c4.json.gz", FORBIDDEN, "web server's reply"),
        ("textData-00112", NO_SUCH_KEY, "web server's reply .'NoSuchKey'"),
        ("download", NO_SUCH_KEY, "NoSuchKey"),
        ("a.wet.gz", b"Too Many Requests", "starts with 'Too Many Requests'"),
        ("a.wet.gz", b"", "is empty"),
        ("a.wet.gz", bytes(5000), "no known format"),
        ("a.parquet", b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("a.pdf", FORBIDDEN, "web server's reply"),
    ],
)
def test_a_file_of_no_known_format_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(DamagedFile, match=f"{name} .*{cause}.*--skip-damaged"):
        read(saved(tmp_path, name, content))


@pytest.mark.parametrize(
    ("name", "content", "called"),
    [
        ("a.rtf", rb"{\rtf1\ansi Hello}", "RTF"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "Office"),
        ("a.7z", b"7z\xbc\xaf\x27\x1c", "7-Zip"),
        ("a.ics", b"BEGIN:VCALENDAR\nSUMMARY:Lunch", "calendar"),
        ("a.po", b'# Menus\nmsgid "Open"', "gettext"),
        ("a.xml", b'<?xml version="1.0"?><book/>', "XML"),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_its_name_and_is_not_called_damaged(tmp_path, name, content, called):
    for source in saved(tmp_path, f"in/{name}", content), saved(tmp_path, "unnamed", content), tmp_path / "in":
        with pytest.raises(UserError, match=f"is [^/]*{called}") as refusal:
            read(source)
        assert "damaged" not in str(refusal.value)
    tally = Tally()
    assert read(saved(tmp_path, "in/b.txt", "Plain.").parent, tally) == [(None, "Plain.")]
    assert [called in reason for reason in tally.drops["files"]] == [True]


def test_a_damaged_loose_file_gives_none_of_its_pages_and_can_be_skipped(tmp_path):
    saved(tmp_path, "a.txt", "First page.")
    saved(tmp_path, "b.txt.gz", gzip.compress(b"A page that is cut. " * 50)[:-12])
    saved(tmp_path, "c.txt", "Third page.")
    with pytest.raises(DamagedFile, match=r"b\.txt\.gz ends inside"):
        read(tmp_path)
    tally = Tally()
    assert read(tmp_path, tally, skip_damaged=True) == [(None, "First page."), (None, "Third page.")]
    assert tally.totals["pages_read"] == 2
    assert ["b.txt.gz" in error for error in tally.skipped] == [True]


def test_a_folder_may_mix_formats_and_hold_other_things(tmp_path):
    for name, content in {
        "a.wet.gz": wet(PAGES[:1]),
        "b/c.jsonl": json_lines(PAGES[1:2]),
        "b/d.html": "<p>From HTML",
        "b/package.json": '{"name": "site"}\n',
        "b/program": b"\x7fELF\x02\x01\x01" + bytes(100),
        "b/logo.png": b"\x89PNG",
        ".DS_Store": b"\0\0",
        ".git/HEAD": "ref: refs/heads/main",
    }.items():
        saved(tmp_path, name, content)
    tally = Tally()
    assert set(read(tmp_path, tally)) == {*PAGES[:2], (None, "From HTML")}
    assert tally.drops["files"] == {"not text": 2, "no field of text (see --text-field)": 1, "hidden, or a backup": 2}


def test_importing_the_packages_loads_no_library_of_a_format_or_a_protocol():
    heavy = {"warcio", "boto3", "lxml", "w3lib", "isal", "filelock", "pypdfium2", "pylatexenc", "numba"}
    code = f"import sys, pipeline.readers, pipeline.sources; assert not {heavy} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
