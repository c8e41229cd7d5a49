"""A file's content as a stream of bytes, whether it is plain, gzip or zstd."""

import io
from typing import IO, Any

from pipeline.readers.reading import Damage

BUFFER_BYTES = 1 << 16
BOMB_WINDOW = 64 << 20
BOMB_RATIO = 100
"""Text packs about 3 to 1, and HTML up to 10 to 1. Deflate can reach 1,000 to 1, and zstd far more."""

_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE = b"\x2a\x4d\x18"
"""Follows the first byte in a frame of metadata, which pzstd writes first."""


def unpacked(stored: IO[bytes]) -> IO[bytes]:
    """Read a seekable file from its start. A cut or corrupt packing raises `Damage`, never a short read."""
    stored.seek(0)
    magic = stored.read(4)
    stored.seek(0)
    if magic.startswith(_GZIP):
        from isal import igzip, isal_zlib

        return io.BufferedReader(
            _Guarded(igzip.GzipFile(fileobj=stored, mode="rb"), stored, isal_zlib.error), BUFFER_BYTES
        )
    if magic == _ZSTD or magic[1:] == _ZSTD_SKIPPABLE:
        from backports import zstd

        return io.BufferedReader(_Guarded(zstd.ZstdFile(stored), stored, zstd.ZstdError), BUFFER_BYTES)
    return stored


def skip(stream: IO[bytes], size: int) -> None:
    """Pass over bytes that must be there, without holding them."""
    while size:
        size -= len(read_exactly(stream, min(size, 1 << 20)))


def read_exactly(stream: IO[bytes], size: int) -> bytes:
    data = stream.read(size)
    if len(data) < size:
        raise cut_short()
    return data


def cut_short() -> Damage:
    return Damage("ends inside {place}")


class _Guarded(io.RawIOBase):
    """Turns a decompressor's errors into `Damage`, since warcio takes EOFError for the end, and refuses bombs."""

    def __init__(self, decompressor: io.BufferedIOBase, stored: IO[bytes], error: type[Exception]) -> None:
        self._decompressor, self._stored, self._error = decompressor, stored, error
        self._window_start = self._window_size = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        from gzip import BadGzipFile

        try:
            size = self._decompressor.readinto1(buffer)
        except EOFError:
            raise cut_short() from None
        except (BadGzipFile, self._error) as error:
            raise Damage(f"is corrupt in or after {{place}} ({error})") from None
        self._window_size += size
        if self._window_size >= BOMB_WINDOW:
            if (self._stored.tell() - self._window_start) * BOMB_RATIO < self._window_size:
                raise Damage(
                    f"unpacks to over {BOMB_RATIO} times its size in {{place}}, as a decompression bomb does",
                    "If you trust it, unpack it first",
                )
            self._window_start, self._window_size = self._stored.tell(), 0
        return size
