"""From documents to pages of plain text, and to batches of them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, groupby
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from pipeline import pages
from pipeline.readers.reading import OVERSIZE, PAGE_BYTES, Document, Rows
from pipeline.readers.segments import one_by_one, read_documents
from pipeline.tally import Tally

if TYPE_CHECKING:
    from pipeline.sources import Segment

CARRIAGE_RETURN, ESCAPE = b"\r\x1b"
_COLOUR_CODE = re.compile(rb"\x1b\[[0-9;]*[mK]")
"""What a terminal leaves in a pasted log."""
MANY_ROWS = 1000
"""So many rows make a batch of their own."""


def read_pages(
    segment: "Segment", fetched: str | None, tally: Tally, english_only: bool, **options: Any
) -> Iterator[pages.Page]:
    """Give the text of each page of a segment. The arguments are those of `read_segment`."""
    return as_pages(read_documents(segment, fetched, tally, english_only, **options), tally)


def as_pages(documents: Iterable[Document], tally: Tally) -> Iterator[pages.Page]:
    """Give the text of each document that has any."""
    for document in documents:
        if text := _text(document.content, document.is_html, tally):
            yield document.as_page(text)


def as_batches(found: Iterable[Document | Rows], tally: Tally) -> Iterator[pa.RecordBatch]:
    """Give the same pages as `as_pages`, in batches, with no object for each short row."""
    for are_many, run in groupby(found, lambda each: isinstance(each, Rows) and len(each.contents) >= MANY_ROWS):
        if are_many:
            yield from filter(len, (_batch(rows, tally) for rows in run if isinstance(rows, Rows)))
        else:
            yield from pages.batches(as_pages(one_by_one(run), tally))


def _batch(rows: Rows, tally: Tally) -> pa.RecordBatch:
    texts = [_text(content, is_html, tally) for content, is_html in zip(rows.contents, rows.is_html, strict=True)]
    columns: list[Sequence[Any]] = [range(rows.number, rows.number + len(texts)), rows.urls, texts, rows.ids]
    columns += [rows.file] * len(texts), rows.places(), rows.dates, [None] * len(texts)
    return pages.from_columns(*(columns if all(texts) else (list(compress(column, texts)) for column in columns)))


def _text(content: bytes, is_html: bool, tally: Tally) -> bytes:
    """Return a page's lines, or count why it has none."""
    if len(content) > PAGE_BYTES:
        tally.drop("pages", OVERSIZE)
        return b""
    if is_html:
        from pipeline.readers.prose import html

        content = html.to_text(content)
    if ESCAPE in content:
        content = _COLOUR_CODE.sub(b"", content)
    if not content or content.isspace():
        tally.drop("pages", "no text")
        return b""
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if CARRIAGE_RETURN in content else content
