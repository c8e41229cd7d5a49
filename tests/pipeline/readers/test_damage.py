"""A cut or corrupt file never passes as a shorter one."""

import gzip
import io
import random
from itertools import accumulate

import pytest
from backports import zstd

from pipeline import pages
from pipeline.errors import DamagedFile
from pipeline.readers import streams
from pipeline.readers.context import Damage, ReadContext
from pipeline.readers.formats import read_file
from pipeline.readers.segments import one_by_one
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
        return [page.content.decode() for page in one_by_one(read_file(stored, name, ReadContext(Tally())))]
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


def outcome(content: bytes) -> tuple[object, ...]:
    """A WET file's pages and drops, or its fault and the place of that."""
    context = ReadContext(Tally(), english_only=True)
    try:
        found = [page[:6] for page in one_by_one(read_file(io.BytesIO(content), "a.wet", context))]
    except Damage as damage:
        return None, damage.cause.replace("{place}", context.place)
    return found, context.tally.drops


def test_a_mangled_wet_file_reads_alike_wherever_its_blocks_end(monkeypatch):
    generator, causes = random.Random(0), set()
    insertions = [b"\n", b"\r\n ", b"\r", b":", b"9", b"\xff", b"\xc2\xa0", b"\xef\xbb\xbf", b"WARC-Type: x\r\n"]
    german = wet_records(PAGES[:1], {"WARC-Identified-Content-Language": "deu"})
    for _ in range(400):
        content = bytearray(b"".join(german + generator.choice([RECORDS, PIECES["no-digests.wet"]])))
        place = content.find(generator.choice([b"\r", b"\n", b" "]), generator.randrange(12, len(content) - 250)) + 1
        is_cut = generator.random() < 0.2
        content[place : None if is_cut else place + generator.choice([0, 0, 1, 9])] = generator.choice(insertions)
        found, detail = whole = outcome(bytes(content))
        with monkeypatch.context() as patch:
            patch.setattr(streams, "AHEAD_BYTES", generator.randint(20, 300))
            patch.setattr(pages, "BATCH_PAGES", generator.randint(1, 3))
            assert outcome(bytes(content)) == whole
        if found is None:
            causes.add(detail.partition(" record")[0])
        elif not is_cut:
            assert len(found) + sum(sum(reasons.values()) for reasons in detail.values()) >= 6
    assert causes >= {
        "ends inside",
        "gives no length for",
        "has no known WARC-Type in",
        "has two headers run together in",
        "has more text in",
        "does not match its checksum in",
        "has no header where",
    }
