"""What a file holds, in each of the forms that sniffers and readers ask for."""

import codecs
import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from pipeline.readers.charsets import encoding_of
from pipeline.readers.reading import Damage
from pipeline.readers.streams import head, unpacked

MAGIC_BYTES = 512
HEAD_BYTES = 1 << 20


@dataclass
class Content:
    """An open file. Any compression of the whole is undone in all that it gives."""

    stored: IO[bytes]
    name: str
    text_field: str = ""
    threads: int = 1

    @cached_property
    def magic(self) -> bytes:
        return head(self.stored, MAGIC_BYTES)

    @cached_property
    def _head(self) -> bytes:
        return head(self.stored, HEAD_BYTES)

    @cached_property
    def encoding(self) -> str | None:
        """None if it is not text."""
        return encoding_of(self._head)

    @cached_property
    def start(self) -> str:
        """The first lines, or nothing if it is not text."""
        return codecs.getincrementaldecoder(self.encoding)("replace").decode(self._head) if self.encoding else ""

    def stream(self) -> IO[bytes]:
        """The bytes, from the first on."""
        return unpacked(self.stored, self.threads)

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
