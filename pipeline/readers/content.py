"""What a file holds, in each of the forms that sniffers and readers ask for."""

import codecs
import io
import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import IO, Any, TextIO, cast

from pipeline.readers.context import RECORD_BYTES, Damage
from pipeline.readers.streams import Allowance, blocks, head, unpacked

MAGIC_BYTES = 512
HEAD_BYTES = 1 << 20
PIECE_BYTES = 1 << 13
"""How much text is decoded at a time, and so how closely a bad byte is located."""
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "mac-roman")
"""The encodings of English text. Given every encoding, chardet would take a lone "é" for Baltic or Czech."""


class Content:
    """An open file. If it is compressed, every method gives the decompressed content."""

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

    def blocks(self) -> Iterator[bytes]:
        """The bytes, a few MiB at a time."""
        return blocks(self.stored, self.threads, self.allowance)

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
    def text(self) -> Iterator[TextIO]:
        """The characters, with every line end as a line feed."""
        encoding = self.encoding or ""
        try:
            with io.TextIOWrapper(self.stream(), encoding) as text:
                yield text
        except UnicodeError:
            cause = f"starts as {encoding.removesuffix('-sig')} but has bytes that are not, in or after {{place}}"
            raise Damage(cause, "Save it as UTF-8") from None

    def utf8_pieces(self) -> Iterator[tuple[bytes, int]]:
        """The same text in UTF-8, a few KiB at a time, each piece with its number of characters."""
        with self.text() as text:
            decode, read = codecs.getincrementaldecoder(text.encoding)().decode, cast(Any, text).buffer.read1
            is_utf8, start = text.encoding.startswith("utf-8"), codecs.BOM_UTF8
            while piece := read(PIECE_BYTES):
                characters = decode(piece)  # This refuses what is not valid, so UTF-8 need not be encoded again.
                piece = (piece if is_utf8 else characters.encode()).removeprefix(start)
                start = b"\n" * piece.endswith(b"\r")  # The second half of a line end, if it comes.
                yield with_line_feeds(piece), len(characters)
            decode(b"", True)

    def whole_text(self) -> str:
        """For a format that cannot be read a piece at a time."""
        with self.text() as text:
            whole = text.read(RECORD_BYTES + 1)
        if len(whole) > RECORD_BYTES:
            raise Damage(f"is over {RECORD_BYTES >> 20} MiB, the limit for its format", "Split it")
        return whole


def encoding_of(data: bytes) -> str | None:
    """Name the encoding of a text or of its start, or None if it is not text."""
    if b"\0" not in data and valid_utf8(data) is data:
        return "utf-8-sig"  # The detector would agree, but takes half a millisecond to guess the language as well.

    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS, compat_names=False)["encoding"]
    return "utf-8" if found == "ascii" else found


def html_as_utf8(html: bytes, content_type: str | None = None) -> bytes:
    """Decode HTML as a browser would: by its byte order mark, its HTTP header, its `<meta>` or its content."""
    from w3lib.encoding import html_to_unicode

    return utf8(html_to_unicode(content_type, html)[1])


def valid_utf8(data: bytes) -> bytes:
    """Replace what is not UTF-8, in a format that promises it. Valid bytes are not copied."""
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError:
        return data.decode(errors="replace").encode()
    return data


def utf8(text: str) -> bytes:
    """Encode text that may hold half of a surrogate pair, as JSON's escapes can."""
    return text.encode(errors="replace")


def with_line_feeds(text: bytes) -> bytes:
    """Make every line end a bare line feed."""
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
