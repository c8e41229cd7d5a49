import gzip
import struct
import tracemalloc

import pytest
from backports import zstd

from pipeline.errors import DamagedFile
from pipeline.readers.context import PAGE_BYTES
from pipeline.tally import Tally
from tests.pipeline.readers.builders import (
    FORMATS,
    PAGES,
    parquet,
    read,
    record,
    response,
    saved,
    sequence_parts,
    wet_records,
)

MIB = 1 << 20
FOUR_GB = 4_000_000_000


def refusal_and_peak(path) -> tuple[str, int]:
    tracemalloc.start()
    try:
        with pytest.raises(DamagedFile) as refusal:
            read(path)
        return str(refusal.value), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", FORMATS)
def test_an_oversize_page_is_dropped_and_counted_and_one_of_common_crawls_largest_is_kept(tmp_path, name):
    large = ("https://large.example/", "x" * 5 * MIB)
    pages = [PAGES[0], ("https://huge.example/", "x" * (PAGE_BYTES + 1)), large]
    tally = Tally()
    assert read(saved(tmp_path, name, FORMATS[name](pages)), tally) == [PAGES[0], large]
    assert (tally.totals["pages_read"], tally.drops["pages"]) == (3, {"over 16 MiB": 1})


def test_a_line_of_json_too_long_to_parse_is_dropped_and_counted(tmp_path):
    tally = Tally()
    content = b'{"text": "' + b"x" * 65 * MIB + b'"}\n{"text": "The next page."}\n'
    assert read(saved(tmp_path, "a.jsonl", content), tally) == [(None, "The next page.")]
    assert tally.drops["pages"] == {"over 16 MiB": 1}


@pytest.mark.parametrize("line", ["word " * 199 + "end.\n", "語" * 333])
def test_a_text_file_larger_than_a_page_is_split_and_loses_nothing(tmp_path, line):
    tally = Tally()
    parts = [text for _, text in read(saved(tmp_path, "book.txt", line * 18_000), tally)]
    assert "".join(parts) == line * 18_000
    assert (len(parts), tally.totals["long_text_splits"]) == (2, 1)
    assert parts[0].endswith(line[-1])


@pytest.mark.parametrize(
    ("name", "opening", "filler"),
    [
        ("a.wet.gz", record("conversion", "", b"", {"Content-Length": FOUR_GB}), b"\0"),
        ("a.wet.gz", b"WARC/1.0\r\nWARC-Type: ", b"a"),
        ("a.wet.gz", b"WARC/1.0\r\n", b"X-Header: " + b"a" * 50 + b"\r\n"),
        ("a.wet.gz", wet_records([])[0], b" " * 60 + b"\n"),
        ("a.jsonl.gz", b'{"text": "', b"a"),
        ("a.jsonl.gz", b'{"text": "a"}', b" " * 60 + b"\n"),
        ("a.csv.gz", b"url,text\na,", b"a"),
        ("a.csv.gz", b"url,text\n", b" " * 60 + b"\n"),
        ("a.txt.gz", b"", b"word "),
        ("a.txt.gz", b"", b"a\n"),
        ("a.html.gz", b"<html>", b"<p>"),
        ("a.wet.zst", record("conversion", "", b"", {"Content-Length": FOUR_GB}), b"\0"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bomb_of_8_gb_is_refused_in_little_memory(tmp_path, name, opening, filler):
    pack = zstd.compress if name.endswith(".zst") else gzip.compress
    path = saved(tmp_path, name, pack(opening) + pack(filler * (2 * MIB // len(filler))) * 4000)
    message, peak = refusal_and_peak(path)
    assert "decompression bomb" in message or "header without an end" in message
    assert peak < 300 * MIB


def test_a_parquet_value_that_stands_in_endless_rows_is_a_bomb(tmp_path):
    content = parquet([("https://a.example/", "x" * 100_000)] * 800, compression="zstd")
    assert "decompression bomb" in refusal_and_peak(saved(tmp_path, "a.parquet", content))[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.wet", record("conversion", "", b"Short.", {"Content-Length": FOUR_GB}), "ends inside record 1"),
        ("a.seq", sequence_parts([])[0] + struct.pack(">ii", 2_000_000_000, 1) + b"\0Short.", "a length of 1,999,999"),
        (
            "a.seq",
            sequence_parts(PAGES, "GzipCodec", True)[0]
            + b"\xff" * 4
            + bytes(range(100, 116))
            + b"\x01\x8c"
            + FOUR_GB.to_bytes(4),
            "a length of 4,000,000,000",
        ),
    ],
    ids=["WET", "record", "block"],
)
def test_a_false_length_is_refused_without_making_room_for_it(tmp_path, name, content, cause):
    message, peak = refusal_and_peak(saved(tmp_path, name, content))
    assert cause in message
    assert peak < 30 * MIB


@pytest.mark.parametrize("encoding", ["gzip", "zstd"])
def test_a_bomb_that_a_crawler_saved_costs_only_its_own_record(tmp_path, encoding):
    bomb = {"gzip": gzip.compress, "zstd": zstd.compress}[encoding](bytes(40 * MIB))
    content = response("https://a.example/", bomb, Content_Encoding=encoding) + response("https://b.example/", b"Fine")
    tally = Tally()
    assert read(saved(tmp_path, "a.warc", content), tally) == [("https://b.example/", "Fine")]
    assert tally.drops["records"] == {"over 16 MiB": 1}
