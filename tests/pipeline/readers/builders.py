"""Small files of every format, written without the code under test, and a short way to read them back."""

import base64
import bz2
import csv
import gzip
import hashlib
import io
import json
import struct
import tempfile
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.readers.segments import read_pages
from pipeline.sources.fetching import fetch
from pipeline.sources.resolution import resolve
from pipeline.sources.selection import Selection
from pipeline.tally import Tally

Pages = Sequence[tuple[str, str]]
PAGES = [
    ("https://a.example/1", 'The baker’s crème brûlée is hot, and sweet.\nShe said "enjoy it"; we did.'),
    ("https://b.example/2", "The harbour crane lifted a steel beam."),
    ("https://c.example/3", "Wind turbines stand on the hill. " * 8),
]
SYNC = bytes(range(100, 116))


def read(source: object = "", tally: Tally | None = None, skip_damaged: bool = False, **flags: Any) -> list[Any]:
    """The address and text of each English or unlabelled page, as the first two tasks of a run would read them."""
    tally = Tally() if tally is None else tally
    sources = resolve(Selection(source=str(source), **flags))
    tally.add(sources.tally)
    pages = []
    for segment in sources.segments:
        with tempfile.TemporaryDirectory() as folder:
            fetched = f"{folder}/download" if segment.remote else None
            if fetched:
                fetch(segment, fetched)
            pages += read_pages(segment, fetched, tally, english_only=True, skip_damaged=skip_damaged)
    return [(page.url, page.text.decode()) for page in pages]


def saved(folder: Path, name: str, content: bytes | str) -> Path:
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def record(kind: str, url: str, block: bytes, headers: dict[str, Any] | None = None) -> bytes:
    """One WARC record. A header that is set to None is left out."""
    fields = {
        "WARC-Type": kind,
        "WARC-Target-URI": url or None,
        "WARC-Block-Digest": "sha1:" + base64.b32encode(hashlib.sha1(block).digest()).decode(),
        "Content-Type": "application/http; msgtype=response" if kind == "response" else "text/plain",
        "Content-Length": len(block),
    } | (headers or {})
    lines = "".join(f"{name}: {value}\r\n" for name, value in fields.items() if value is not None)
    return f"WARC/1.0\r\n{lines}\r\n".encode() + block + b"\r\n\r\n"


def response(url: str, body: bytes, status: str = "200 OK", **headers: str) -> bytes:
    fields = {"Content_Type": "text/html"} | headers
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items())
    return record("response", url, f"HTTP/1.1 {status}\r\n{lines}\r\n".encode() + body)


def wet_records(pages: Pages, headers: dict[str, Any] | None = None) -> list[bytes]:
    info = record("warcinfo", "", b"isPartOf: test\r\noperator: nobody\r\n\r\n", {"WARC-Block-Digest": None})
    return [info, *(record("conversion", url, text.encode(), headers) for url, text in pages)]


def members(records: Sequence[bytes]) -> bytes:
    return b"".join(gzip.compress(one, mtime=0) for one in records)


def wet(pages: Pages = PAGES) -> bytes:
    """A WET file as Common Crawl packs it, with a gzip member for each record."""
    return members(wet_records(pages))


def json_lines(pages: Pages = PAGES) -> bytes:
    return "".join(json.dumps({"url": url, "text": text}, ensure_ascii=False) + "\n" for url, text in pages).encode()


def table(pages: Pages = PAGES, separator: str = ",") -> bytes:
    written = io.StringIO()
    csv.writer(written, delimiter=separator, lineterminator="\n").writerows([("url", "text"), *pages])
    return written.getvalue().encode()


def parquet(pages: Pages = PAGES, **options: Any) -> bytes:
    return parquet_of([{"url": url, "text": text} for url, text in pages], **options)


def arrow_of(rows: list[dict[str, Any]], new: Any = pa.ipc.new_stream, compression: str | None = None) -> bytes:
    stored, rows_as_table = io.BytesIO(), pa.Table.from_pylist(rows)
    with new(stored, rows_as_table.schema, options=pa.ipc.IpcWriteOptions(compression=compression)) as writer:
        writer.write_table(rows_as_table)
    return stored.getvalue()


def parquet_of(rows: list[dict[str, Any]], **options: Any) -> bytes:
    written = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), written, **options)
    return written.getvalue()


def vint(number: int) -> bytes:
    digits = number.to_bytes((number.bit_length() + 7) // 8)
    return bytes([number]) if number < 128 else struct.pack("b", -112 - len(digits)) + digits


def sized(data: bytes) -> bytes:
    return vint(len(data)) + data


def snappy(data: bytes) -> bytes:
    """In chunks of 100 bytes, where Hadoop's are of about 200,000."""
    chunks = [pa.compress(data[start : start + 100], "snappy", asbytes=True) for start in range(0, len(data), 100)]
    return struct.pack(">i", len(data)) + b"".join(struct.pack(">i", len(chunk)) + chunk for chunk in chunks)


CODECS: dict[str, Callable[[bytes], bytes]] = {
    "DefaultCodec": zlib.compress,
    "GzipCodec": lambda data: gzip.compress(data, mtime=0),
    "SnappyCodec": snappy,
    "BZip2Codec": bz2.compress,
    "ZStandardCodec": lambda data: pa.compress(data, "zstd", asbytes=True),
}


def sequence_parts(pages: Pages, codec: str = "", blocks: bool = False) -> list[bytes]:
    """A SequenceFile in the pieces between which it may end: header, then records and sync marks, or blocks of two."""
    pack = CODECS[codec] if codec else bytes
    header = b"SEQ\x06" + sized(b"org.apache.hadoop.io.Text") * 2 + bytes([bool(codec), blocks])
    header += sized(f"org.apache.hadoop.io.compress.{codec}".encode()) if codec else b""
    parts, mark = [header + struct.pack(">i", 1) + sized(b"by") + sized(b"a test") + SYNC], b"\xff" * 4 + SYNC
    pairs = [(sized(url.encode()), sized(text.encode())) for url, text in pages]
    for start in range(0, len(pairs), 2):
        keys, values = zip(*pairs[start : start + 2], strict=True)
        if blocks:
            buffers = [[vint(len(key)) for key in keys], keys, [vint(len(value)) for value in values], values]
            parts.append(mark + vint(len(keys)) + b"".join(sized(pack(b"".join(buffer))) for buffer in buffers))
        else:
            for key, value in zip(keys, map(pack, values), strict=True):
                parts.append(struct.pack(">ii", len(key) + len(value), len(key)) + key + value)
            parts.append(mark)
    return parts


def sequence_file(pages: Pages = PAGES, codec: str = "GzipCodec", blocks: bool = True) -> bytes:
    return b"".join(sequence_parts(pages, codec, blocks))


FORMATS: dict[str, Callable[[Pages], bytes]] = {
    "pages.wet": lambda pages: b"".join(wet_records(pages)),
    "pages.jsonl": json_lines,
    "pages.csv": table,
    "pages.tsv": lambda pages: table(pages, "\t"),
    "pages.parquet": parquet,
    "textData-00000": sequence_file,
}
"""Each format that holds text and addresses, by a name that tells the truth."""


def as_json_lines(rows) -> str:
    return "".join(json.dumps(row) + "\n" for row in rows)
