"""Hadoop's numbers, strings and compression codecs."""

import bz2
import io
from collections.abc import Callable
from typing import IO, Any

import pyarrow as pa
from zlib_ng import zlib_ng

from pipeline.readers.context import RECORD_BYTES, Damage
from pipeline.readers.streams import read_exactly

Codec = Callable[[bytes], bytes]


def corrupt(what: str) -> Damage:
    return Damage(f"is corrupt in {{place}} ({what})")


def read_int(stream: IO[bytes]) -> int:
    return int.from_bytes(read_exactly(stream, 4), signed=True)


def read_vint(stream: IO[bytes]) -> int:
    """A count in Hadoop's variable-length form: one byte up to 127, or else a byte that says how many follow."""
    first = read_exactly(stream, 1)[0]
    if first < 0x80:
        return first
    if not 0x88 <= first <= 0x8F:
        raise corrupt("a negative length")
    return int.from_bytes(read_exactly(stream, 0x90 - first))


def read_sized(stream: IO[bytes], size: int) -> bytes:
    if not 0 <= size <= RECORD_BYTES:
        raise corrupt(f"a length of {size:,} bytes, where {RECORD_BYTES >> 20} MiB is the limit")
    return read_exactly(stream, size)


def read_text(stream: IO[bytes]) -> bytes:
    return read_sized(stream, read_vint(stream))


def codec(name: str) -> Codec:
    """The function that unpacks one buffer, for a codec's class name."""
    from backports import zstd

    decompressors: dict[str, Callable[[], Any]] = {
        "DefaultCodec": zlib_ng.decompressobj,
        "DeflateCodec": zlib_ng.decompressobj,
        "GzipCodec": lambda: zlib_ng.decompressobj(16 + zlib_ng.MAX_WBITS),
        "BZip2Codec": bz2.BZ2Decompressor,
        "ZStandardCodec": zstd.ZstdDecompressor,
    }
    short = name.removeprefix("org.apache.hadoop.io.compress.")
    if short == "SnappyCodec":
        return _unsnappy
    if short not in decompressors:
        raise Damage(f"is packed with the unknown codec {name[:80]!r}", "Write it again with gzip or Snappy")

    faults: Any = (zlib_ng.error, zstd.ZstdError, OSError)

    def unpack(packed: bytes) -> bytes:
        decompressor = decompressors[short]()
        try:
            data = decompressor.decompress(packed, RECORD_BYTES)
        except faults as error:
            raise corrupt(str(error)) from None
        if not decompressor.eof or decompressor.unused_data:
            raise corrupt(f"packed data that is not of its stated size, or is over {RECORD_BYTES >> 20} MiB")
        return data

    return unpack


def _unsnappy(packed: bytes) -> bytes:
    """Hadoop frames Snappy its own way: the size of a run of chunks once unpacked, then each with its packed size."""
    stream, data, snappy = io.BytesIO(packed), bytearray(), pa.Codec("snappy")
    while stream.tell() < len(packed):
        end = len(data) + read_int(stream)
        while len(data) < end:
            chunk = read_sized(stream, read_int(stream))
            size = _snappy_size(chunk)
            if len(data) + size > min(end, RECORD_BYTES):
                raise corrupt("a Snappy chunk that is too long")
            try:
                data += memoryview(snappy.decompress(chunk, size))
            except (pa.ArrowException, OSError):
                raise corrupt("invalid Snappy data") from None
    return bytes(data)


def _snappy_size(chunk: bytes) -> int:
    """A chunk opens with its unpacked size, seven bits a byte. Arrow needs to be told it."""
    size = 0
    for place, byte in enumerate(chunk[:5]):
        size |= (byte & 0x7F) << (7 * place)
        if byte < 0x80:
            break
    return size
