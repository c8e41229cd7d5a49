"""A file's content as a stream of bytes, whether it is plain, gzip, zstd, bzip2 or xz."""

import io
import re
from collections.abc import Callable, Iterator
from typing import IO, Any

from zlib_ng import zlib_ng

from pipeline.readers.context import Damage
from pipeline.store import parallel

BOMB_RATIO = 100
"""Text packs about 3 to 1, and HTML up to 10 to 1. Deflate can reach 1,000 to 1, and zstd far more."""
BOMB_BYTES = 64 << 20
"""How much content may pack better than that before the file is refused."""
BUFFER_BYTES = 1 << 17
AHEAD_BYTES = 4 << 20
"""What a spare thread unpacks at a time."""
CHUNK_BYTES = 1 << 14
"""Packed bytes taken at a time. What is left of them is copied at the end of every gzip member, so they are few."""
_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE = b"\x2a\x4d\x18"
"""Follows the first byte in a frame of metadata, which pzstd writes first."""
_ZSTD_DICTIONARY = b"\x5d" + _ZSTD_SKIPPABLE
"""The frame of metadata in which a .warc.zst file keeps the dictionary of all the others."""
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_XZ = b"\xfd7zXZ\0"


class Allowance:
    """What one stored file may unpack to, through all its layers. Each layer alone could stay within the ratio."""

    def __init__(self, stored: IO[bytes]) -> None:
        self._packed, self._size = stored.seek(0, io.SEEK_END), 0

    def spend(self, size: int) -> None:
        self._size += size
        refuse_bomb(self._packed, self._size)


def refuse_bomb(packed: int, size: int) -> None:
    if size >= BOMB_BYTES and size > packed * BOMB_RATIO:
        raise bomb()


def bomb() -> Damage:
    cause = f"unpacks to over {BOMB_RATIO} times its size in or after {{place}}, as a decompression bomb does"
    return Damage(cause, "If you trust it, store it unpacked")


def unpacked(stored: IO[bytes], threads: int = 1, allowance: Allowance | None = None) -> IO[bytes]:
    """Read a seekable file from its start. A cut or corrupt packing raises `Damage`, and never reads short."""
    size = stored.seek(0, io.SEEK_END) if threads > 1 else 0
    stored.seek(0)
    magic = stored.read(10)
    stored.seek(0)
    if magic.startswith(_GZIP):
        members = _Members(stored, _GzipMember, zlib_ng.error)
    elif magic.startswith(_ZSTD) or magic[1:4] == _ZSTD_SKIPPABLE:
        members = _zstd_frames(stored, magic)
    elif _BZIP2.match(magic):
        import bz2

        members = _Members(stored, bz2.BZ2Decompressor, OSError)
    elif magic.startswith(_XZ):
        import lzma

        members = _Members(stored, lzma.LZMADecompressor, lzma.LZMAError)
    else:
        return stored
    stretches: Iterator[bytes | bytearray] = members.stretches(allowance)
    if size > AHEAD_BYTES:
        stretches = parallel.ahead(_joined(stretches), threads)
    return io.BufferedReader(_Stream(stretches), BUFFER_BYTES)


def _zstd_frames(stored: IO[bytes], magic: bytes) -> "_Members":
    from backports import zstd

    dictionary = None
    if magic.startswith(_ZSTD_DICTIONARY):
        stored.seek(8)
        data = read_exactly(stored, min(int.from_bytes(magic[4:8], "little"), BOMB_BYTES))
        try:
            dictionary = zstd.ZstdDict(
                zstd.ZstdDecompressor().decompress(data, BOMB_BYTES) if data.startswith(_ZSTD) else data
            )
        except (ValueError, zstd.ZstdError):
            stored.seek(0)  # Other programs may keep other things in such a frame.
    # `zstd --long` writes larger windows than are read by default. Only the part that is filled takes memory.
    window = zstd.DecompressionParameter.window_log_max
    options: dict[int, int] = {window: window.bounds()[1]}
    return _Members(stored, lambda: zstd.ZstdDecompressor(dictionary, options), zstd.ZstdError)


def head(stored: IO[bytes], size: int, allowance: Allowance | None = None) -> bytes:
    """The start of a file's content. Damage further in is left for its reader, which can say where it is."""
    stream: Any = unpacked(stored, 1, allowance)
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


def _joined(stretches: Iterator[bytes | bytearray]) -> Iterator[bytearray]:
    """Yield the same bytes in larger stretches. Those before a fault come before it does."""
    joined = bytearray()
    try:
        for stretch in stretches:
            joined += stretch
            if len(joined) >= AHEAD_BYTES:
                yield joined
                joined = bytearray()
    except Damage:
        if joined:
            yield joined
        raise
    yield joined


class _Stream(io.RawIOBase):
    def __init__(self, stretches: Iterator[bytes | bytearray]) -> None:
        self._stretches, self._ready = stretches, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ready:
            self._ready = memoryview(next(self._stretches, b""))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size


class _GzipMember:
    """Gives zlib's decompressor the manners of the other three."""

    def __init__(self) -> None:
        self._inner = zlib_ng.decompressobj(16 + zlib_ng.MAX_WBITS)
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, packed: bytes, most: int) -> bytes:
        data = self._inner.decompress(self._inner.unconsumed_tail + packed, most)
        self.eof, self.needs_input, self.unused_data = self._inner.eof, len(data) < most, self._inner.unused_data
        return data


class _Members:
    """The content of gzip members, zstd frames or the like, one after another.

    The libraries' own file objects lose the last good bytes before a fault, and with them the fault's place.
    """

    def __init__(self, stored: IO[bytes], decompressor: Callable[[], Any], error: Any) -> None:
        self._stored, self._decompressor, self._error = stored, decompressor, error
        self._member = decompressor()
        self._credit = 0
        """How much content the packed bytes that were read lately can account for."""

    def stretches(self, allowance: Allowance | None) -> Iterator[bytes]:
        while stretch := self._next_stretch():
            if allowance:
                allowance.spend(len(stretch))
            yield stretch

    def _next_stretch(self) -> bytes:
        """Hold back content that packs too well, so that a bomb is refused before any time goes on parsing it."""
        parts, size = [], 0
        while part := self._unpack_some():
            parts.append(part)
            size += len(part)
            self._credit -= len(part)
            if self._credit >= 0:
                break
            if size >= BOMB_BYTES:
                raise bomb()
        return b"".join(parts)

    def _unpack_some(self) -> bytes:
        while True:
            starved = False
            if self._member.eof:
                if not (packed := self._member.unused_data or self._read_packed()):
                    return b""
                self._member = self._decompressor()
            elif self._member.needs_input:
                packed = self._read_packed()
                starved = not packed
            else:
                packed = b""
            try:
                if data := self._member.decompress(packed, BUFFER_BYTES):
                    return data
            except self._error as error:
                raise Damage(f"is corrupt in or after {{place}} ({error})") from None
            if starved and not self._member.eof:
                raise cut_short()

    def _read_packed(self) -> bytes:
        packed = self._stored.read(CHUNK_BYTES)
        self._credit = min(self._credit + len(packed) * BOMB_RATIO, 2 * CHUNK_BYTES * BOMB_RATIO)
        return packed
