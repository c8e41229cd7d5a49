"""A file's content as a stream of bytes, whether it is plain, gzip, zstd, bzip2 or xz."""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from types import SimpleNamespace
from typing import IO, Any, NamedTuple

from zlib_ng import zlib_ng

from pipeline.readers.context import Damage
from pipeline.store import parallel

BOMB_RATIO = 100
"""Text packs about 3 to 1, and HTML up to 10 to 1. Deflate can reach 1,000 to 1, and zstd far more."""
BOMB_BYTES = 64 << 20
"""How much content may pack better than that before the file is refused."""
BUFFER_BYTES = 1 << 17
AHEAD_BYTES = 4 << 20
"""How much is unpacked at a time for a reader that takes blocks, or by a spare thread."""
CHUNK_BYTES = 1 << 14
"""Packed bytes read at a time. It is small because the unused rest is copied at the end of every gzip member."""
_GZIP = b"\x1f\x8b"
_ZSTD = b"\x28\xb5\x2f\xfd"
_ZSTD_SKIPPABLE = b"\x2a\x4d\x18"
"""Follows the first byte in a frame of metadata, which pzstd writes first."""
_ZSTD_DICTIONARY = b"\x5d" + _ZSTD_SKIPPABLE
"""The frame of metadata in which a .warc.zst file keeps the dictionary of all the others."""
_BZIP2 = re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)")
_XZ = b"\xfd7zXZ\0"
_PADDING = b"\0\r\n"
"""May follow a stream: tar and xz fill a block with zeros, and some servers add a line end."""
_PADDED = SimpleNamespace(eof=True, unused_data=b"")
"""Stands for a decompressor whose unused bytes were all padding."""


class Packing(NamedTuple):
    """A kind of compression."""

    decompressor: Callable[[], Any]
    """Makes the decompressor for one gzip member, zstd frame or the like."""
    error: Any


class Allowance:
    """Limits what a file unpacks to over all its nested archives, each of which could be within the ratio alone."""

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
    is_large = threads > 1 and stored.seek(0, io.SEEK_END) > AHEAD_BYTES
    if (packing := _packing_of(stored)) is None:
        return stored
    pieces = _pieces(stored, packing, allowance)
    return io.BufferedReader(_Stream(parallel.ahead(_joined(pieces), threads) if is_large else pieces), BUFFER_BYTES)


def blocks(stored: IO[bytes], threads: int, allowance: Allowance) -> Iterator[bytes]:
    """Give the same bytes as `unpacked`, about `AHEAD_BYTES` at a time. All those before a fault come first."""
    if (packing := _packing_of(stored)) is None:
        return iter(partial(stored.read, AHEAD_BYTES), b"")
    return parallel.ahead(_joined(_pieces(stored, packing, allowance)), threads)


def _packing_of(stored: IO[bytes]) -> Packing | None:
    """Tell a file's compression by its first bytes, and leave the file where its content starts."""
    stored.seek(0)
    magic = stored.read(10)
    stored.seek(0)
    if magic.startswith(_GZIP):
        return Packing(partial(zlib_ng.decompressobj, 16 + zlib_ng.MAX_WBITS), zlib_ng.error)
    if magic.startswith(_ZSTD) or magic[1:4] == _ZSTD_SKIPPABLE:
        return _zstd_frames(stored, magic)
    if _BZIP2.match(magic):
        import bz2

        return Packing(bz2.BZ2Decompressor, OSError)
    if magic.startswith(_XZ):
        import lzma

        return Packing(lzma.LZMADecompressor, lzma.LZMAError)
    return None


def _zstd_frames(stored: IO[bytes], magic: bytes) -> Packing:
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
    return Packing(lambda: zstd.ZstdDecompressor(dictionary, options), zstd.ZstdError)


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


def _pieces(stored: IO[bytes], packing: Packing, allowance: Allowance | None) -> Iterator[bytes]:
    """Yield the content of gzip members, zstd frames or the like, one after another.

    The libraries' own file objects lose the last good bytes before a fault, and with them the fault's place.
    Content that packs too well is held back, so that a bomb is refused before any time goes on parsing it.
    """
    member, is_drained = packing.decompressor(), True
    held: list[bytes] = []
    size = credit = 0  # The credit is how much content the packed bytes that were read lately can account for.
    while True:
        packed = member.unused_data if member.eof else b""
        if must_read := not packed and (member.eof or is_drained):
            packed = stored.read(CHUNK_BYTES)
            credit = min(credit + len(packed) * BOMB_RATIO, 2 * CHUNK_BYTES * BOMB_RATIO)
        if member.eof and packed:
            if not (packed := packed.lstrip(_PADDING)):
                member = _PADDED
                continue
            member = packing.decompressor()
        try:
            # Only zlib hands back the input that it has not used yet. The others keep it.
            data = (
                b"" if member.eof else member.decompress(getattr(member, "unconsumed_tail", b"") + packed, BUFFER_BYTES)
            )
        except packing.error as error:
            raise Damage(f"is corrupt in or after {{place}} ({error})") from None
        is_drained, at_end = len(data) < BUFFER_BYTES, must_read and not packed and not data
        if at_end and not member.eof:
            raise cut_short()
        if data:
            held.append(data)
            size, credit = size + len(data), credit - len(data)
        if held and (at_end or (data and credit >= 0)):
            if allowance:
                allowance.spend(size)
            yield b"".join(held)
            held, size = [], 0
        if size >= BOMB_BYTES:
            raise bomb()
        if at_end:
            return


def _joined(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Yield the same bytes in larger pieces. Those before a fault come before it does."""
    held: list[bytes] = []
    size = 0
    try:
        for piece in pieces:
            held.append(piece)
            size += len(piece)
            if size >= AHEAD_BYTES:
                joined, held, size = b"".join(held), [], 0
                yield joined
    except Damage:
        if held:
            yield b"".join(held)
        raise
    if held:
        yield b"".join(held)


class _Stream(io.RawIOBase):
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._ready = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._ready:
            self._ready = memoryview(next(self._pieces, b""))
        size = min(len(buffer), len(self._ready))
        buffer[:size], self._ready = self._ready[:size], self._ready[size:]
        return size
