"""Zip and tar files, read as folders."""

import re
import shutil
import stat
import tarfile
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import IO, Any

from pipeline.readers import formats, zips
from pipeline.readers.content import Content
from pipeline.readers.context import PAGE_BYTES, Damage, Document, NotPages, ReadContext, Rows
from pipeline.readers.formats import read_content
from pipeline.readers.streams import BUFFER_BYTES
from pipeline.readers.tables import saved_datasets

DEEPEST = 3
"""How many archives a file may lie in."""
LINK = "a link or a device in an archive"
_DATASET = re.compile(rb"\.arrow\0|dataset_(info|dict)\.json\0")

Opener = Callable[[], Any]


def read_zip(content: Content, context: ReadContext) -> Iterator[Document | Rows]:
    with zips.opened(content) as archive:
        entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
        files: list[tuple[str, Opener]] = []
        for entry in entries:
            if stat.S_ISLNK(entry.external_attr >> 16):
                context.tally.drop("files", LINK, example=entry.filename)
            elif not entry.filename.endswith(("/", "\\")):
                files.append((entry.filename, partial(zips.member, archive, entry)))
        unread = saved_datasets.leftovers(archive.namelist(), partial(zips.part, archive))
        yield from _read_files((file for file in files if file[0] not in unread), content, context)


def read_tar(content: Content, context: ReadContext) -> Iterator[Document | Rows]:
    # A dataset may list its shards after them, so a tar file that starts like one is gone through twice.
    unread = _leftovers(content) if _DATASET.search(content.head) else set()
    with _opened_tar(content) as archive:
        files = _tar_files(archive, content, context)
        yield from _read_files((file for file in files if file[0] not in unread), content, context)


def _leftovers(content: Content) -> set[str]:
    states = {}
    with _opened_tar(content) as archive:
        for entry in archive:
            state = entry.isfile() and entry.name.endswith("state.json") and archive.extractfile(entry)
            states[entry.name] = state.read(PAGE_BYTES) if state else b""
    return saved_datasets.leftovers(states, states.__getitem__)


@contextmanager
def _opened_tar(content: Content) -> Iterator[tarfile.TarFile]:
    stream = content.stream()
    try:
        with tarfile.open(fileobj=stream, mode="r|", tarinfo=_CheckedHeader, errors="replace") as archive:
            yield archive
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
            context.tally.drop("files", LINK, example=entry.name)


def _read_files(
    files: Iterable[tuple[str, Opener]], archive: Content, context: ReadContext
) -> Iterator[Document | Rows]:
    if archive.depth == DEEPEST:
        raise Damage(f"is an archive inside {DEEPEST} others, which is over the limit", "Unpack it first")
    any_read, first_refusal = False, None
    for path, opener in files:
        parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "..")]
        name = "".join(filter(str.isprintable, unicodedata.normalize("NFC", "/".join(parts))))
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
