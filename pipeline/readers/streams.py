"""A file's content as a stream of bytes, whether it is plain, gzip or zstd."""

import io
from collections.abc import Callable
from typing import IO, Any

from pipeline.readers.reading import Damage

BUFFER_BYTES = 1 << 17
CHUNK_BYTES = 1 << 14
"""Packed bytes taken at a time. What is left of them is copied at the end of every gzip member, so they are few."""
BOMB_WINDOW = 64 << 20
BOMB_RATIO = 100
"""Text packs about 3 to 1, and HTML up to 10 to 1. Deflate can reach 1,000 to 1, and zstd far more."""

_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE = b"\x2a\x4d\x18"
"""Follows the first byte in a frame of metadata, which pzstd writes first."""


def unpacked(stored: IO[bytes]) -> IO[bytes]:
    """Read a seekable file from its start. A cut or corrupt packing raises `Damage`, and never reads short."""
    stored.seek(0)
    magic = stored.read(4)
    stored.seek(0)
    if magic.startswith(_GZIP):
        from isal import igzip_lib as gzip

        members = _Members(stored, lambda: gzip.IgzipDecompressor(gzip.DECOMP_GZIP), gzip.IsalError)
    elif magic == _ZSTD or magic[1:] == _ZSTD_SKIPPABLE:
        from backports import zstd

        members = _Members(stored, zstd.ZstdDecompressor, zstd.ZstdError)
    else:
        return stored
    return io.BufferedReader(members, BUFFER_BYTES)


def head(stored: IO[bytes], size: int) -> bytes:
    """The start of a file's content. Damage further in is left for its reader, which can say where it is."""
    stream: Any = unpacked(stored)
    data = bytearray()
    try:
        while chunk := stream.read1(min(size - len(data), BUFFER_BYTES)):
            data += chunk
    except Damage:
        if not data:
            raise
    return bytes(data)


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise cut_short()
    return data


def skip(stream: IO[bytes], size: int) -> None:
    """Pass over bytes that must be there, without holding them."""
    while size:
        size -= len(read_exactly(stream, min(size, BUFFER_BYTES)))


def cut_short() -> Damage:
    return Damage("ends inside {place}")


def refuse_bomb(packed: int, size: int) -> None:
    if size >= BOMB_WINDOW and size > packed * BOMB_RATIO:
        raise Damage(
            f"unpacks to over {BOMB_RATIO} times its size in {{place}}, as a decompression bomb does",
            "If you trust it, store it unpacked",
        )


class _Members(io.RawIOBase):
    """The content of gzip members or zstd frames, one after another.

    The libraries' own file objects lose the last good bytes before a fault, and with them the fault's place.
    """

    def __init__(self, stored: IO[bytes], decompressor: Callable[[], Any], error: Any) -> None:
        self._stored, self._decompressor, self._error = stored, decompressor, error
        self._member = decompressor()
        self._drained = False
        self._window_start = self._window_size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data and (packed := self._next_input()) is not None:
            try:
                data = self._member.decompress(packed, min(len(buffer), BUFFER_BYTES))
            except self._error as error:
                raise Damage(f"is corrupt in or after {{place}} ({error})") from None
            if self._drained and not (data or self._member.eof):
                raise cut_short()
        buffer[: len(data)] = data
        self._window_size += len(data)
        if self._window_size >= BOMB_WINDOW:
            refuse_bomb(self._stored.tell() - self._window_start, self._window_size)
            self._window_start, self._window_size = self._stored.tell(), 0
        return len(data)

    def _next_input(self) -> bytes | None:
        """What to give the decompressor next, or None after the last member."""
        if self._member.eof:
            packed = self._member.unused_data or self._stored.read(CHUNK_BYTES)
            if packed:
                self._member = self._decompressor()
            return packed or None
        if not self._member.needs_input:
            return b""
        packed = self._stored.read(CHUNK_BYTES)
        self._drained = not packed
        return packed
