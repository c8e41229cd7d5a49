"""What a file holds, in each of the forms that sniffers and readers ask for."""

import codecs
import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO

from pipeline.readers.charsets import encoding_of
from pipeline.readers.reading import RECORD_BYTES, Damage
from pipeline.readers.unpacking.bombs import Allowance
from pipeline.readers.unpacking.streams import head, unpacked

MAGIC_BYTES = 512
HEAD_BYTES = 1 << 20


class Content:
    """An open file. Any compression of the whole is undone in all that it gives."""

    def __init__(
        self, stored: IO[bytes], name: str, text_field: str = "", threads: int = 1, archive: "Content | None" = None
    ) -> None:
        self.stored, self.name, self.text_field, self.threads = stored, name, text_field, threads
        self.allowance: Allowance = archive.allowance if archive else Allowance(stored)
        self.depth: int = archive.depth + 1 if archive else 0
        """How many archives it lies in."""

    @cached_property
    def magic(self) -> bytes:
        return head(self.stored, MAGIC_BYTES)

    @cached_property
    def head(self) -> bytes:
        return head(self.stored, HEAD_BYTES, self.allowance)

    @cached_property
    def encoding(self) -> str | None:
        """None if it is not text."""
        return encoding_of(self.head)

    @cached_property
    def start(self) -> str:
        """The first lines, or nothing if it is not text."""
        return codecs.getincrementaldecoder(self.encoding)("replace").decode(self.head) if self.encoding else ""

    @cached_property
    def members(self) -> list[str]:
        """The names in it, if it is a sound zip file."""
        if not self.magic.startswith(b"PK"):
            return []
        try:
            with self.seekable() as stream, zipfile.ZipFile(stream) as archive:
                return archive.namelist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
            return []

    def stream(self) -> IO[bytes]:
        """The bytes, from the first on."""
        return unpacked(self.stored, self.threads, self.allowance)

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The bytes, for a format that is not read from front to back."""
        if (stream := self.stream()) is self.stored:
            yield stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            yield copy

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The characters, with every line end as a line feed."""
        encoding = self.encoding or ""
        try:
            with io.TextIOWrapper(self.stream(), encoding) as text:
                yield text
        except UnicodeError:
            cause = f"starts as {encoding.removesuffix('-sig')} but has bytes that are not, in or after {{place}}"
            raise Damage(cause, "Save it as UTF-8") from None

    def whole_text(self) -> str:
        """For a format that cannot be read a piece at a time."""
        with self.text() as text:
            whole = text.read(RECORD_BYTES + 1)
        if len(whole) > RECORD_BYTES:
            raise Damage(f"is over {RECORD_BYTES >> 20} MiB, the limit for its format", "Split it")
        return whole
