"""Read a segment's files in turn, as documents or as pages of plain text, and tell the user of any fault."""

import operator
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import IO, Any

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from pipeline import pages, status
from pipeline.addresses import LONGEST_NAME, safe_name
from pipeline.errors import NOT_FETCHED, OR_SKIP, DamagedFile
from pipeline.readers.content import with_line_feeds
from pipeline.readers.context import NAME_IT, OVERSIZE, PAGE_BYTES, Damage, Document, NotPages, ReadContext, Rows
from pipeline.readers.formats import read_file
from pipeline.readers.inputs import File, Segment
from pipeline.store import storage
from pipeline.store.columns import as_batch, as_column, as_mask, as_texts
from pipeline.tally import UNREAD_PROSE, Tally

Opener = Callable[[], IO[bytes]]
CARRIAGE_RETURN, ESCAPE = b"\r\x1b"
_COLOUR_CODE = re.compile(rb"\x1b\[[0-9;]*[mK]")
"""The ANSI colour codes that a pasted terminal log has."""
SECRET = "the secret of a link"
MANY_ROWS, MANY_BYTES = 100, 1 << 17
"""Fewer rows than this, with less text than this, are quicker to take one by one than by column."""


def read_documents(
    segment: Segment, fetched: str | None, tally: Tally, english_only: bool, **options: Any
) -> Iterator[Document]:
    """As `read_segment`, but each row is a document of its own."""
    return one_by_one(read_segment(segment, fetched, tally, english_only, **options))


def one_by_one(found: Iterable[Document | Rows]) -> Iterator[Document]:
    for each in found:
        yield from each.documents() if isinstance(each, Rows) else (each,)


def read_segment(
    segment: Segment,
    fetched: str | None,
    tally: Tally,
    english_only: bool,
    *,
    skip_damaged: bool = False,
    **options: Any,
) -> Iterator[Document | Rows]:
    """Give what a segment's files hold. `fetched` is where the download of a remote one is stored.

    With `english_only`, a WET record that is labelled as another language is counted and dropped. With
    `skip_damaged`, a damaged file among loose ones is noted in the tally. Any other raises `DamagedFile`.
    The `options` are those of `ReadContext`.
    """
    fields = segment.text_field, segment.url_field, segment.id_field, segment.date_field
    context = ReadContext(tally, english_only, *fields, segment.include_hidden, **options)
    with ExitStack() as stack:
        openers = _openers(segment, fetched, stack)
        if not segment.loose:
            yield from _documents(partial(_measured, openers[0]), segment.name, segment.files[0], context)
            return
        for number, (file, opener) in enumerate(zip(segment.files, openers, strict=True)):
            status.measure_reading(partial(operator.truediv, number, len(openers)))
            own = replace(context, tally=Tally(), threads=1)
            try:
                # Loose files are small. Each is read to its end first, so that a damaged one gives nothing.
                before = tally.totals["pages_read"]
                documents = list(_documents(opener, file.name, file, own, number, before))
            except DamagedFile as error:
                if not skip_damaged:
                    raise
                tally.skipped.append(str(error))
            else:
                tally.add(own.tally)
                yield from documents


def _openers(segment: Segment, fetched: str | None, stack: ExitStack) -> list[Opener]:
    if fetched is None:
        return [partial(_open, file.location) for file in segment.files]
    local = stack.enter_context(storage.open_local(fetched))
    if not segment.loose:
        return [partial(_open, str(local))]
    try:
        archive = stack.enter_context(zipfile.ZipFile(local))
    except zipfile.BadZipFile:
        raise DamagedFile(f"The cached download of {segment.name} is corrupt. Run again to fetch it.") from None
    return [partial(archive.open, member) for member in archive.infolist()]


def _measured(opener: Opener) -> IO[bytes]:
    """Open a file, and have the progress display follow how much of it has been read."""
    stored = opener()
    size = os.fstat(stored.fileno()).st_size or 1
    status.measure_reading(lambda: os.lseek(stored.fileno(), 0, os.SEEK_CUR) / size)
    return stored


def _open(path: str) -> IO[bytes]:
    return open(path, "rb", buffering=1 << 16)


def _documents(
    opener: Opener, name: str, source: File, context: ReadContext, file: int = 0, pages_before: int = 0
) -> Iterator[Document | Rows]:
    totals = context.tally.totals
    try:
        with opener() as stored:
            if stored.read(len(NOT_FETCHED)) == NOT_FETCHED:
                raise DamagedFile(stored.read(1 << 12).decode(errors="replace"))
            stored.seek(0)
            for found in read_file(stored, name, context):
                number = pages_before + totals["pages_read"]  # Pages that were dropped have a number too.
                if isinstance(found, Rows):
                    totals["pages_read"] += len(found.numbers)
                    urls, ids = _safe_names(found.urls), _safe_names(found.ids)
                    yield found._replace(urls=urls, ids=ids, file=file, numbers=found.numbers + number)
                elif len(found.content) > PAGE_BYTES:
                    context.drop_page(OVERSIZE)
                else:
                    totals["pages_read"] += 1
                    url, own_id = found.url and safe_name(found.url), safe_name(found.id)
                    yield found._replace(url=url, id=own_id, file=file, number=number)
    except Damage as damage:
        if source.must_hold_pages or not isinstance(damage, NotPages):
            sound = isinstance(damage, NotPages)
            raise _explained(name, damage.cause.replace("{place}", context.place), damage.cure, sound) from None
        context.tally.drop("files", damage.reason, example=os.path.basename(name))
        if damage.has_prose:
            totals[UNREAD_PROSE] += source.size or 0
    except (OSError, zipfile.BadZipFile) as error:
        cause = f"cannot be read ({getattr(error, 'strerror', None) or error})"
        raise _explained(name, cause, "Check the file and its permissions") from None


def _safe_names(names: Texts) -> Texts:
    """Apply `safe_name` to those that it could change: long ones, and those with a control character, "@" or "="."""
    data = names.data
    if not len(data):
        return names
    is_control = (data < 0x20) | (data == 0x7F) | (data == 0xC2)  # Those outside ASCII start with the last.
    chosen = pages.holding(names, is_control | (data == ord("@")) | (data == ord("=")))
    chosen |= np.diff(names.offsets) > LONGEST_NAME
    return pages.edited(names, chosen, lambda _, name: safe_name(name.decode()).encode())


def _explained(name: str, cause: str, cure: str, sound: bool = False) -> DamagedFile:
    """Word the error. It suggests --skip-damaged, unless the file is sound and only a field was misnamed."""
    return DamagedFile(f"{name} {cause}. {cure}{'.' if sound or cure.startswith(NAME_IT) else OR_SKIP}")


def read_pages(
    segment: Segment, fetched: str | None, tally: Tally, english_only: bool, **options: Any
) -> Iterator[pages.Page]:
    """Give the text of each page of a segment. The arguments are those of `read_segment`."""
    return as_pages(read_documents(segment, fetched, tally, english_only, **options), tally, segment.include_hidden)


def as_pages(documents: Iterable[Document], tally: Tally, include_hidden: bool = False) -> Iterator[pages.Page]:
    """Give the text of each document that has any."""
    for page in _pages(documents, tally, include_hidden):
        yield page if include_hidden else page._replace(text=safe_text(page.text, tally))


def _pages(documents: Iterable[Document], tally: Tally, include_hidden: bool) -> Iterator[pages.Page]:
    for document in documents:
        if text := _text(document.content, document.is_html, tally, include_hidden):
            yield as_page(document, text)


def safe_text(text: bytes, tally: Tally) -> bytes:
    """Return a text without the secrets of its links."""
    if b"=" not in text and b"@" not in text:
        return text
    safe, count = pages.without_secrets(Texts.of_bytes([text]))
    tally.drop("blocks", SECRET, count)
    return safe.data.tobytes() if count else text


def as_page(document: Document, text: bytes) -> pages.Page:
    return pages.Page(
        document.url, text, document.id, document.file, document.place, document.date, document.crawled, document.number
    )


def batch_of_rows(rows: Rows) -> pa.RecordBatch:
    """Make a batch of rows whose contents are plain text."""
    size = len(rows.numbers)
    crawled = pages.optional_flags(np.full(size, rows.crawled is not None), np.full(size, bool(rows.crawled)))
    columns = rows.numbers, rows.urls, rows.contents, rows.ids, np.full(size, rows.file), rows.places(), rows.dates
    return as_batch(pages.PAGES, *columns, crawled)


def as_batches(
    found: Iterable[Document | Rows], tally: Tally, include_hidden: bool = False
) -> Iterator[pa.RecordBatch]:
    """Give the same pages as `as_pages`, in batches, with no object for each row or record."""
    batches = pages.filled(_batches(found, tally, include_hidden))
    return batches if include_hidden else safe_batches(batches, tally)


def safe_batches(batches: Iterable[pa.RecordBatch], tally: Tally) -> Iterator[pa.RecordBatch]:
    """Give pages without the secrets of their links."""
    for batch in batches:
        texts, count = pages.without_secrets(as_texts(batch["text"]))
        tally.drop("blocks", SECRET, count)
        yield batch.set_column(batch.schema.get_field_index("text"), "text", as_column(texts)) if count else batch


def _batches(found: Iterable[Document | Rows], tally: Tally, include_hidden: bool) -> Iterator[pa.RecordBatch]:
    for are_many, run in groupby(found, _are_many):
        if are_many:
            yield from filter(len, (_batch(rows, tally, include_hidden) for rows in run if isinstance(rows, Rows)))
        else:
            yield from pages.batches(_pages(one_by_one(run), tally, include_hidden))


def _are_many(found: Document | Rows) -> bool:
    return isinstance(found, Rows) and (len(found.numbers) >= MANY_ROWS or len(found.contents.data) >= MANY_BYTES)


def _batch(rows: Rows, tally: Tally, include_hidden: bool) -> pa.RecordBatch:
    """Apply `_text` to the rows that it could change or drop."""
    texts, sizes = rows.contents, np.diff(rows.contents.offsets)
    chosen = rows.is_html | (sizes == 0) | (sizes > PAGE_BYTES)
    chosen[sizes > 0] |= texts.data[texts.offsets[:-1][sizes > 0]] <= ord(" ")
    for byte in CARRIAGE_RETURN, ESCAPE:
        chosen |= pages.holding(texts, texts.data == byte)
    texts = pages.edited(texts, chosen, lambda row, content: _text(content, rows.is_html[row], tally, include_hidden))
    batch, has_text = batch_of_rows(rows._replace(contents=texts)), np.diff(texts.offsets) > 0
    return batch if has_text.all() else batch.filter(as_mask(has_text))


def _text(content: bytes, is_html: bool, tally: Tally, include_hidden: bool) -> bytes:
    """Return a page's lines, or count why it has none."""
    if len(content) > PAGE_BYTES:
        tally.drop("pages", OVERSIZE)
        return b""
    if is_html:
        from pipeline.readers.prose import html

        content = html.to_text(content if include_hidden else html.visible(content, tally))
        if b"PROJECT GUTENBERG" in content:
            from pipeline.readers.prose import gutenberg

            content = gutenberg.book(content.decode(), tally).encode()
    if ESCAPE in content:
        content = _COLOUR_CODE.sub(b"", content)
    if not content or content.isspace():
        tally.drop("pages", "no text")
        return b""
    return with_line_feeds(content)
