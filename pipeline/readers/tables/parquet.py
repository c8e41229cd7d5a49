"""Parquet, a few rows at a time and only the columns that are wanted."""

import io
import re
from collections.abc import Iterator
from typing import IO

import pyarrow.parquet as pq

from pipeline.readers.content import Content
from pipeline.readers.context import Damage, ReadContext, Rows
from pipeline.readers.fields import Block
from pipeline.readers.streams import refuse_bomb
from pipeline.readers.tables import columnar
from pipeline.readers.tables.rows import as_rows

_LIST_STEPS = re.compile(r"\.(list\.(element|item)|bag\.array\w*|array)(?=\.|$)|\.(key_value|map)\.(key|value).*")
"""What the path of a stored column has, and the name of its field lacks."""


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    with content.seekable() as stream:
        try:
            yield from as_rows(_blocks(stream, context), context)
        except columnar.FAULTS as error:
            raise columnar.corrupt(error) from None


def _blocks(stream: IO[bytes], context: ReadContext) -> Iterator[Block]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
    except columnar.FAULTS:
        raise Damage("lacks the footer that Parquet ends with, so it is cut or corrupt") from None
    context.unit, context.number = "row", 1
    stored = stream.seek(0, io.SEEK_END)
    # Not by column: pyarrow aborts the process if it is asked about a column whose metadata is corrupt.
    refuse_bomb(stored, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
    fields = {column.path: _LIST_STEPS.sub("", column.path) for column in file.schema}
    wanted = columnar.wanted_columns(fields.values(), context)
    columns = [path for path, name in fields.items() if name in wanted]
    batches = file.iter_batches(columnar.BATCH_ROWS, columns=columns, use_threads=False)
    yield from columnar.blocks(batches, file.schema_arrow, stored, context)
    if context.number <= file.metadata.num_rows:
        raise Damage(f"ends at {{place}}, though its footer counts {file.metadata.num_rows:,}")
