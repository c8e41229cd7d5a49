"""Zip and tar files, read as folders."""

import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any

from pipeline.readers import formats, zips
from pipeline.readers.content import Content
from pipeline.readers.context import PAGE_BYTES, Damage, Document, NotPages, ReadContext, Rows
from pipeline.readers.formats import read_content
from pipeline.readers.streams import BUFFER_BYTES

DEEPEST = 3
"""How many archives a file may lie in."""

Opener = Callable[[], Any]


def read_zip(content: Content, context: ReadContext) -> Iterator[Document | Rows]:
    with zips.opened(content) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        files = ((entry.filename, partial(zips.member, archive, entry)) for entry in entries)
        yield from _read_files((file for file in files if not file[0].endswith("/")), content, context)


def read_tar(content: Content, context: ReadContext) -> Iterator[Document | Rows]:
    stream = content.stream()
    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader, errors="replace") as archive:
            yield from _read_files(_tar_files(archive, content, context), content, context)
    except (tarfile.TarError, RecursionError) as error:
        raise Damage(f"is cut or corrupt ({error})") from None
    while stream.read(BUFFER_BYTES):  # The checksum of a compression comes last.
        pass


class _CheckedHeader(tarfile.TarInfo):
    """tarfile takes a cut or garbled header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Any:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if isinstance(error, tarfile.EOFHeaderError):  # type: ignore[attr-defined]
                raise
            raise tarfile.ReadError(error) from None


def _tar_files(archive: tarfile.TarFile, content: Content, context: ReadContext) -> Iterator[tuple[str, Opener]]:
    for entry in archive:
        if entry.issparse():
            content.allowance.spend(entry.size)
        if entry.isfile():
            yield entry.name, partial(archive.extractfile, entry)
        elif not entry.isdir():
            context.tally.drop("files", "a link or a device in an archive", example=entry.name)


def _read_files(
    files: Iterable[tuple[str, Opener]], archive: Content, context: ReadContext
) -> Iterator[Document | Rows]:
    if archive.depth == DEEPEST:
        raise Damage(f"is an archive inside {DEEPEST} others, which is over the limit", "Unpack it first")
    any_read, first_refusal = False, None
    for path, opener in files:
        parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        name = "".join(filter(str.isprintable, "/".join(parts)))
        if reason := formats.why_hidden(parts) or formats.why_unread(name):
            context.tally.drop("files", reason, example=name)
            continue
        own = replace(context, unit="", number=0)
        try:
            with opener() as packed:
                for document in _read_file(packed, name, archive, own):
                    yield document._replace(place=f"/{name}{document.place}")
            any_read = True
        except Damage as damage:
            damage.cause = f"holds {name}, which {damage.cause.replace('{place}', own.place)}"
            if not isinstance(damage, NotPages) or formats.must_hold_pages(name):
                raise Damage(damage.cause, damage.cure) from None
            context.tally.drop("files", damage.reason, example=name)
            first_refusal = first_refusal or damage
    if not any_read:
        raise first_refusal or NotPages("holds no file of pages", "Check what is in it")


def _read_file(packed: IO[bytes], name: str, archive: Content, context: ReadContext) -> Iterator[Document | Rows]:
    """Readers go back and forth in a file, so they get a copy, which has no name on the disk."""
    with tempfile.SpooledTemporaryFile(PAGE_BYTES) as copy:
        shutil.copyfileobj(packed, copy)
        yield from read_content(Content(copy, name, archive.text_field, archive=archive), context)
