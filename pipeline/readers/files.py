"""Read one file, whatever its format."""

import io
from collections.abc import Iterator
from importlib import import_module
from typing import IO

from pipeline.readers import delimited, fields, json_lines, plain_text
from pipeline.readers.charsets import html_as_utf8
from pipeline.readers.formats import Format, identify
from pipeline.readers.reading import OVERSIZE, PAGE_BYTES, Damage, Document, Reading
from pipeline.readers.streams import BUFFER_BYTES, unpacked


def read_file(stored: IO[bytes], name: str, reading: Reading) -> Iterator[Document]:
    found = identify(stored, name, reading.text_field)
    stream = unpacked(stored, reading.threads)
    match found.kind:
        case "warc" | "arc":
            from pipeline.readers import warc

            yield from warc.read(stream, found.kind, reading)
        case "sequencefile":
            from pipeline.readers import sequencefile

            yield from sequencefile.read(stream, reading)
        case "parquet":
            from pipeline.readers import parquet

            yield from fields.documents(parquet.rows(stream, reading), reading)
        case "html":
            yield from _read_html(stream, reading)
        case _:
            try:
                yield from _read_text(stream, found, reading)
            except UnicodeError:
                cause = (
                    f"starts as {found.encoding.removesuffix('-sig')} but has bytes that are not, in or after {{place}}"
                )
                raise Damage(cause, "Save it as UTF-8") from None


def _read_html(stream: IO[bytes], reading: Reading) -> Iterator[Document]:
    html = stream.read(PAGE_BYTES + 1)
    if len(html) <= PAGE_BYTES:
        yield Document(None, html_as_utf8(html), is_html=True)
    else:
        while stream.read(BUFFER_BYTES):  # A bomb or a cut is still to be refused.
            pass
        reading.drop_page(OVERSIZE)


def _read_text(stream: IO[bytes], found: Format, reading: Reading) -> Iterator[Document]:
    with io.TextIOWrapper(stream, found.encoding) as text:
        if found.kind == "text":
            yield from plain_text.read(text, reading)
        elif found.kind in ("markdown", "rst"):
            rendered = import_module(f"pipeline.readers.{found.kind}").rendered
            yield from (rendered(page, reading) for page in plain_text.read(text, reading))
        else:
            rows = json_lines.rows if found.kind == "json" else delimited.rows
            yield from fields.documents(rows(text, found.start, reading), reading)
