"""A cut or corrupt file never passes as a shorter one."""

import gzip
import io
import random
from itertools import accumulate

import pytest
from backports import zstd

from pipeline.errors import DamagedFile
from pipeline.readers.context import Damage, ReadContext
from pipeline.readers.formats import read_file
from pipeline.readers.unpacking import streams
from pipeline.tally import Tally
from tests.pipeline.readers.builders import (
    PAGES,
    json_lines,
    parquet,
    read,
    saved,
    sequence_parts,
    table,
    wet,
    wet_records,
)

FIVE = [*PAGES, ("https://d.example/", "A fourth page."), ("https://e.example/", "And a fifth.\nIt has two lines.")]
RECORDS = wet_records(FIVE)
PIECES = {
    "plain.wet": RECORDS,
    "no-digests.wet": wet_records(FIVE, {"WARC-Block-Digest": None}),
    "members.wet.gz": [gzip.compress(record, mtime=0) for record in RECORDS],
    "whole.wet.gz": [gzip.compress(b"".join(RECORDS), mtime=0)],
    "frames.wet.zst": [zstd.compress(record) for record in RECORDS],
    "plain.seq": sequence_parts(FIVE),
    "record-deflate.seq": sequence_parts(FIVE, "DefaultCodec"),
    "block-gzip.seq": sequence_parts(FIVE, "GzipCodec", blocks=True),
    "block-snappy.seq": sequence_parts(FIVE, "SnappyCodec", blocks=True),
}
"""Each file, in the pieces between which a cut cannot be seen."""
UNCHECKED = {"no-digests.wet", "plain.seq", "block-snappy.seq"}
"""These hold no checksum of the text, so a changed letter cannot be seen. A lost page can."""


def texts(name: str, content: bytes) -> list[str] | None:
    """The texts in a file, or None if it is refused."""
    stored = io.BufferedReader(io.BytesIO(content))
    try:
        return [document.content.decode() for document in read_file(stored, name, ReadContext(Tally()))]
    except Damage:
        return None


@pytest.mark.parametrize("name", PIECES)
def test_a_cut_at_any_byte_is_refused_unless_it_lies_between_records(name):
    content = b"".join(PIECES[name])
    slack = 4 if name.endswith(".wet") else 0  # The blank lines after a record are not part of it.
    between = {end - back for end in accumulate(map(len, PIECES[name])) for back in range(slack + 1)}
    for end in range(len(content) + 1):
        found = texts(name, content[:end])
        assert (found is not None) == (end in between), end
        assert found is None or found == [text for _, text in FIVE[: len(found)]]
    assert len(found) == 5


@pytest.mark.parametrize("name", PIECES)
def test_corruption_at_random_places_is_refused_or_loses_no_page(name):
    generator = random.Random(name)
    for _ in range(600):
        content = bytearray(b"".join(PIECES[name]))
        place, size = generator.randrange(len(content)), generator.choice([1, 1, 2, 7, 40])
        match generator.choice(["flip", "noise", "zeros", "delete", "insert"]):
            case "flip":
                content[place] ^= 1 << generator.randrange(8)
            case "noise":
                content[place : place + size] = generator.randbytes(size)
            case "zeros":
                content[place : place + size] = bytes(size)
            case "delete":
                del content[place : place + size]
            case "insert":
                content[place:place] = generator.randbytes(size)
        if (found := texts(name, bytes(content))) is not None:
            assert len(found) == 5, (place, size)
            assert name in UNCHECKED or found == [text for _, text in FIVE], (place, size)


@pytest.mark.parametrize("chunk", [1, 2, 3, 7, 11, 64])
def test_gzip_headers_and_trailers_may_straddle_reads(monkeypatch, chunk):
    monkeypatch.setattr(streams, "CHUNK_BYTES", chunk)
    packed = io.BytesIO()
    for record in [*RECORDS, b""]:
        with gzip.GzipFile("a name in the header", "wb", fileobj=packed) as member:
            member.write(record)
    assert streams.unpacked(packed).read() == b"".join(RECORDS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.wet", b"".join(RECORDS[:3])[:-10], "ends inside record 3"),
        ("a.wet.gz", wet(FIVE) + b"<html>", "is corrupt in or after record 7|ends inside record 7"),
        ("a.wet", b"".join(RECORDS).replace(b"crane", b"crone"), "does not match its checksum in record 3"),
        ("a.wet", b"".join(PIECES["no-digests.wet"]).replace(b"crane", b"big crane"), "more text in record 3"),
        ("a.jsonl", json_lines()[:-20], "ends inside line 3"),
        ("a.jsonl.gz", gzip.compress(json_lines())[:-3], "ends inside line 4"),
        ("a.jsonl", json_lines().replace(b'beam."', b"beam."), "is not valid JSON in line 2"),
        ("a.csv", table()[:60], "ends inside a quoted cell of the row at line 2"),
        ("a.csv", table() + b"https://d.exa", "ends inside line 6"),
        ("a.parquet", parquet()[:-9], "lacks the footer"),
        ("a.parquet", parquet(write_page_checksum=True, compression="none").replace(b"crane", b"crone"), "corrupt"),
        ("textData-1", b"".join(PIECES["block-gzip.seq"])[:-5], "ends inside block 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_error_gives_the_name_the_place_and_the_next_step(tmp_path, name, content, message):
    with pytest.raises(DamagedFile, match=f"{name} .*({message}).*, or pass --skip-damaged"):
        read(saved(tmp_path, name, content))
