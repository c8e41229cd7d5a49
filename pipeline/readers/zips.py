"""Zip files, which most formats of documents are too. Nothing in one is ever written out under its own name."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from pipeline.readers.content import Content
from pipeline.readers.context import RECORD_BYTES, Damage, Unreadable, locked

_ENCRYPTED = 1


@contextmanager
def opened(content: Content) -> Iterator[zipfile.ZipFile]:
    """Refuse a bomb by the sizes that it states, since no more than those is ever read."""
    with content.seekable() as stream:
        try:
            with _listed(stream) as archive:
                content.allowance.spend(sum(member.file_size for member in archive.infolist()))
                yield archive
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError) as error:
            raise Damage(f"is cut or corrupt ({error})") from None


def _listed(stream: IO[bytes]) -> zipfile.ZipFile:
    """macOS and Linux write names in UTF-8 without the flag that says so."""
    try:
        return zipfile.ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(stream)


def member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.header_offset < 0:
        raise zipfile.BadZipFile("a member that lies before its start")
    if entry.flag_bits & _ENCRYPTED:
        raise locked()
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what it unpacks at a time by the other methods.
        reason = "zipped by a method other than Deflate"
        raise Unreadable(f"is {reason}", "Unpack it first", reason)
    return archive.open(entry)


def part(archive: zipfile.ZipFile, name: str) -> bytes:
    """A member that a document cannot do without."""
    unflagged = name.encode().decode("cp437")  # How zipfile reads UTF-8 that is not flagged as such.
    if not (entry := archive.NameToInfo.get(name) or archive.NameToInfo.get(unflagged)):
        raise Damage(f"lacks its part {name!r}")
    if entry.file_size > RECORD_BYTES:
        raise Damage(f"has a part, {name!r}, of over {RECORD_BYTES >> 20} MiB", "Split the document")
    with member(archive, entry) as stream:
        return stream.read(RECORD_BYTES)
