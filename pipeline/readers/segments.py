"""Read the files of a segment in turn, and tell the user of any fault."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO, TYPE_CHECKING

from pipeline.errors import OR_SKIP, DamagedFile
from pipeline.pages import Page
from pipeline.readers.files import read_file
from pipeline.readers.reading import OVERSIZE, PAGE_BYTES, Damage, Document, NotPages, Reading
from pipeline.store import storage
from pipeline.tally import Tally

if TYPE_CHECKING:
    from pipeline.sources import Segment

Opener = Callable[[], IO[bytes]]


def read_pages(
    segment: "Segment", fetched: str | None, tally: Tally, english_only: bool, *, skip_damaged: bool = False
) -> Iterator[Page]:
    """Give the text of each page of a segment. `fetched` is where the download of a remote one is stored.

    With `english_only`, a WET record that is labelled as another language is counted and dropped. With
    `skip_damaged`, a damaged file among loose ones is noted in the tally. Any other raises `DamagedFile`.
    """
    return as_pages(read_documents(segment, fetched, tally, english_only, skip_damaged=skip_damaged), tally)


def as_pages(documents: Iterable[Document], tally: Tally) -> Iterator[Page]:
    """Give the text of each document that has any."""
    for document in documents:
        text = _lines_of(document.content) if document.is_html else document.content
        if text is None:
            tally.drop("pages", "HTML nested too deeply")
        elif not text or text.isspace():
            tally.drop("pages", "no text")
        else:
            yield document.as_page(text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text)


def read_documents(
    segment: "Segment",
    fetched: str | None,
    tally: Tally,
    english_only: bool,
    *,
    skip_damaged: bool = False,
    threads: int = 1,
) -> Iterator[Document]:
    """As `read_pages`, but a page that is stored as HTML is given as HTML."""
    reading = partial(
        Reading,
        english_only=english_only,
        text_field=segment.text_field,
        url_field=segment.url_field,
        id_field=segment.id_field,
        date_field=segment.date_field,
    )
    with ExitStack() as stack:
        openers = _openers(segment, fetched, stack)
        if not segment.loose:
            must_hold_pages = segment.files[0].must_hold_pages
            yield from _documents(openers[0], segment.name, must_hold_pages, reading(tally, threads=threads))
            return
        for number, (file, opener) in enumerate(zip(segment.files, openers, strict=True)):
            own = Tally()
            try:
                # Loose files are small. Each is read to its end first, so that a damaged one gives nothing.
                before = tally.totals["pages_read"]
                documents = list(_documents(opener, file.name, file.must_hold_pages, reading(own), number, before))
            except DamagedFile as error:
                if not skip_damaged:
                    raise
                tally.skipped.append(str(error))
            else:
                tally.add(own)
                yield from documents


def _lines_of(markup: bytes) -> bytes | None:
    from pipeline.readers import html

    return html.to_text(markup)


def _openers(segment: "Segment", fetched: str | None, stack: ExitStack) -> list[Opener]:
    if fetched is None:
        return [partial(_open, file.location) for file in segment.files]
    local = stack.enter_context(storage.reading(fetched))
    if not segment.loose:
        return [partial(_open, str(local))]
    try:
        archive = stack.enter_context(zipfile.ZipFile(local))
    except zipfile.BadZipFile:
        raise DamagedFile(f"The cached download of {segment.name} is corrupt. Run again to fetch it.") from None
    return [partial(archive.open, member) for member in archive.infolist()]


def _open(path: str) -> IO[bytes]:
    return open(path, "rb", buffering=1 << 16)


def _documents(
    opener: Opener, name: str, must_hold_pages: bool, reading: Reading, file: int = 0, pages_before: int = 0
) -> Iterator[Document]:
    totals = reading.tally.totals
    try:
        with opener() as stored:
            for document in read_file(stored, name, reading):
                if len(document.content) > PAGE_BYTES:
                    reading.drop_page(OVERSIZE)
                else:
                    number = pages_before + totals["pages_read"]  # Pages that were dropped have a number too.
                    totals["pages_read"] += 1
                    yield document._replace(file=file, number=number)
    except Damage as damage:
        if must_hold_pages or not isinstance(damage, NotPages):
            raise _explained(name, damage.cause.replace("{place}", reading.place), damage.cure) from None
        reading.tally.drop("files", damage.reason)
    except (OSError, zipfile.BadZipFile) as error:
        cause = f"cannot be read ({getattr(error, 'strerror', None) or error})"
        raise _explained(name, cause, "Check the file and its permissions") from None


def _explained(name: str, cause: str, cure: str) -> DamagedFile:
    return DamagedFile(f"{name} {cause}. {cure}{OR_SKIP}")
