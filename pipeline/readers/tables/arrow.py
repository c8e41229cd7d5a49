"""Arrow's files and streams, as Feather, Polars and a saved Hugging Face dataset have them."""

import io
import struct
from collections.abc import Iterator
from typing import IO, NamedTuple

import pyarrow as pa

from pipeline.readers.content import Content
from pipeline.readers.context import Damage, ReadContext, Rows
from pipeline.readers.fields import BLOCK_ROWS
from pipeline.readers.streams import refuse_bomb
from pipeline.readers.tables import columnar
from pipeline.readers.tables.rows import as_rows

FILE_MAGIC = b"ARROW1"
END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
_HEADER, _DICTIONARY_DATA, _BUFFERS, _COMPRESSION, _DICTIONARIES, _BATCHES = 2, 1, 2, 3, 2, 3
"""The numbers of fields in Arrow's Message.fbs and File.fbs."""


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    is_file = content.magic.startswith(FILE_MAGIC)
    with content.seekable() as stream:
        stored = stream.seek(0, io.SEEK_END)
        stream.seek(max(0, stored - len(END_OF_STREAM)))
        if not stream.read().endswith(FILE_MAGIC if is_file else END_OF_STREAM):
            raise Damage("lacks the mark that Arrow data ends with, so it is cut or corrupt")
        try:
            _refuse_bomb(stream, stored, is_file)
            stream.seek(0)
            opened = (pa.ipc.open_file if is_file else pa.ipc.open_stream)(stream)
            batches = map(opened.get_batch, range(opened.num_record_batches)) if is_file else opened
            names = columnar.wanted_columns(opened.schema.names, context)
            pieces = _pieces(batches, [opened.schema.names.index(name) for name in names])
            yield from as_rows(columnar.blocks(pieces, opened.schema, stored, context), context)
        except (*columnar.FAULTS, struct.error, EOFError) as error:
            raise columnar.corrupt(error) from None


def _pieces(batches: Iterator[pa.RecordBatch], columns: list[int]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        batch = batch.select(columns)
        batch.validate(full=True)  # pyarrow would follow a wrong offset out of the buffer.
        rows = max(1, min(BLOCK_ROWS, batch.num_rows * (4 << 20) // max(batch.get_total_buffer_size(), 1)))
        yield from (batch.slice(first, rows) for first in range(0, batch.num_rows, rows))


def _refuse_bomb(stream: IO[bytes], stored: int, is_file: bool) -> None:
    """pyarrow takes all the memory that a compressed buffer asks for, and has no way to ask how much that is."""
    stream.seek(0)
    size = 0
    for message in _listed_messages(stream, stored) if is_file else pa.ipc.MessageReader.open_stream(stream):
        if message.type != "schema":
            size += _unpacked_size(message)
            refuse_bomb(stored, size)


def _listed_messages(stream: IO[bytes], stored: int) -> Iterator[pa.ipc.Message]:
    """The dictionaries and batches that a file's footer points to."""
    end = stream.seek(stored - len(FILE_MAGIC) - 4)
    stream.seek(max(0, end - int.from_bytes(stream.read(4), "little")))
    footer = _Table.root(stream.read())
    for field in _DICTIONARIES, _BATCHES:
        for start, *_ in footer.structs(field, "<qqq"):
            stream.seek(max(0, start))
            yield pa.ipc.read_message(stream)


def _unpacked_size(message: pa.ipc.Message) -> int:
    batch = _Table.root(message.metadata.to_pybytes()).table(_HEADER)
    if message.type == "dictionary":
        batch = batch.table(_DICTIONARY_DATA)
    if not batch.offset(_COMPRESSION):
        return 0
    starts = (start for start, size in batch.structs(_BUFFERS, "<qq") if size)
    return sum(max(0, struct.unpack_from("<q", message.body, start)[0]) for start in starts)


class _Table(NamedTuple):
    """A table of FlatBuffers, in which Arrow keeps its metadata."""

    data: bytes
    start: int

    @classmethod
    def root(cls, data: bytes) -> "_Table":
        return cls(data, struct.unpack_from("<I", data)[0])

    def offset(self, field: int) -> int:
        """Where in the table a field lies, or 0 if it is absent."""
        layout, entry = self.start - self._number("<i", self.start), 4 + 2 * field
        return self._number("<H", layout + entry) if entry < self._number("<H", layout) else 0

    def table(self, field: int) -> "_Table":
        pointer = self.start + self.offset(field)
        return _Table(self.data, pointer + self._number("<I", pointer))

    def structs(self, field: int, form: str) -> Iterator[tuple[int, ...]]:
        if self.offset(field):
            vector = self.table(field).start
            size = self._number("<I", vector) * struct.calcsize(form)
            yield from struct.iter_unpack(form, self.data[vector + 4 : vector + 4 + size])

    def _number(self, form: str, at: int) -> int:
        return int(struct.unpack_from(form, self.data, at)[0])
