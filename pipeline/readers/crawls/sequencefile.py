"""Hadoop SequenceFiles of addresses and texts, such as the `textData` files of the 2012 crawl."""

import io
from collections.abc import Iterator
from typing import IO

from pipeline.readers.content import Content, valid_utf8
from pipeline.readers.context import Damage, Document, ReadContext
from pipeline.readers.crawls import hadoop
from pipeline.readers.crawls.hadoop import Codec, corrupt, read_int, read_sized, read_text, read_vint
from pipeline.readers.streams import cut_short, read_exactly, refuse_bomb

TEXT = b"org.apache.hadoop.io.Text"
SYNC_ESCAPE = -1
"""Stands where a record's length would, and is followed by the file's own 16 random bytes."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    stream = content.stream()
    unpack, in_blocks, sync = _read_header(stream)
    context.unit, context.number = "block" if in_blocks else "record", 1
    while first := stream.read(4):
        if len(first) < 4:
            raise cut_short()
        length = int.from_bytes(first, signed=True)
        if length == SYNC_ESCAPE and read_exactly(stream, len(sync)) != sync:
            raise corrupt("a wrong sync mark")
        if length != SYNC_ESCAPE and in_blocks:
            raise corrupt("no sync mark")
        if length == SYNC_ESCAPE and not in_blocks:
            continue
        for key, value in _block(stream, unpack) if in_blocks else [_record(stream, length, unpack)]:
            yield Document(_text(key).decode(errors="replace") or None, valid_utf8(_text(value)), crawled=True)
        context.number += 1


def _read_header(stream: IO[bytes]) -> tuple[Codec, bool, bytes]:
    version = read_exactly(stream, 4)[3]
    if version != 6:
        raise Damage(f"is a SequenceFile of version {version}, not 6", "Write it again with a newer Hadoop")
    for part in "keys", "values":
        if (name := read_text(stream)) != TEXT:
            raise Damage(
                f"has {part} of the class {name[:80].decode(errors='replace')!r}, not Text",
                "Choose files of addresses and texts, such as textData-00000",
            )
    packed, in_blocks = read_exactly(stream, 2)
    if (packed, in_blocks) not in ((0, 0), (1, 0), (1, 1)):
        raise corrupt("an unknown packing")
    unpack = _guarded(hadoop.codec(read_text(stream).decode(errors="replace"))) if packed else bytes
    for _ in range(2 * read_int(stream)):
        read_text(stream)
    return unpack, bool(in_blocks), read_exactly(stream, 16)


def _guarded(unpack: Codec) -> Codec:
    """Refuse a bomb that is made of many buffers, each within the limit."""
    packed_size = size = 0

    def guarded(packed: bytes) -> bytes:
        nonlocal packed_size, size
        data = unpack(packed)
        packed_size, size = packed_size + len(packed), size + len(data)
        refuse_bomb(packed_size, size)
        return data

    return guarded


def _record(stream: IO[bytes], length: int, unpack: Codec) -> tuple[bytes, bytes]:
    key = read_sized(stream, read_int(stream))
    return key, unpack(read_sized(stream, length - len(key)))


def _block(stream: IO[bytes], unpack: Codec) -> Iterator[tuple[bytes, bytes]]:
    count = read_vint(stream)
    key_lengths, keys, value_lengths, values = buffers = [io.BytesIO(unpack(read_text(stream))) for _ in range(4)]
    try:
        for _ in range(count):
            yield read_sized(keys, read_vint(key_lengths)), read_sized(values, read_vint(value_lengths))
    except Damage:
        raise corrupt("fewer records than it counts") from None
    if any(buffer.read(1) for buffer in buffers):
        raise corrupt("more records than it counts")


def _text(field: bytes) -> bytes:
    """A key or a value states its own length again, which checks the length that it was read by."""
    stream = io.BytesIO(field)
    size = read_vint(stream)
    if stream.tell() + size != len(field):
        raise corrupt("two lengths that disagree")
    return stream.read()
