"""Parquet, a few rows at a time and only the columns that are wanted."""

import io
from collections.abc import Iterator
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.readers import fields
from pipeline.readers.content import Content
from pipeline.readers.fields import no_such_field, plain, required_fields, wanted_fields
from pipeline.readers.reading import Damage, Document, Reading
from pipeline.readers.streams import refuse_bomb

BATCH_ROWS = 16
"""Few enough that a batch of the largest pages fits in memory."""


def read(content: Content, reading: Reading) -> Iterator[Document]:
    with content.seekable() as stream:
        yield from fields.documents(rows(stream, reading), reading)


def rows(stream: IO[bytes], reading: Reading) -> Iterator[dict[str, Any]]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True)
    except (pa.ArrowException, OSError, UnicodeError):
        raise Damage("lacks the footer that Parquet ends with, so it is cut or corrupt") from None
    reading.unit, reading.number = "row", 1
    stored_size, size = stream.seek(0, io.SEEK_END), 0
    try:
        # Not by column: pyarrow aborts the process if it is asked about a column whose metadata is corrupt.
        refuse_bomb(stored_size, sum(file.metadata.row_group(n).total_byte_size for n in range(file.num_row_groups)))
        for batch in file.iter_batches(BATCH_ROWS, columns=_columns(file, reading), use_threads=False):
            size += batch.nbytes
            refuse_bomb(stored_size, size)  # A value that is stored once can stand in any number of rows.
            for row in batch.to_pylist():
                yield row
                reading.number += 1
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise Damage(f"is corrupt in or after {{place}} ({' '.join(str(error).split())[:100]})") from None
    if reading.number <= file.metadata.num_rows:
        raise Damage(f"ends at {{place}}, though its footer counts {file.metadata.num_rows:,}")


def _columns(file: pq.ParquetFile, reading: Reading) -> list[str]:
    paths = [*file.schema_arrow.names, *(column.path for column in file.schema)]
    by_name = {plain(path): path for path in paths} | {path: path for path in paths}
    text_field, url_fields, *others = wanted_fields(reading)
    for flag, name in required_fields(reading).items():
        if plain(name) not in by_name:
            raise no_such_field(name, flag, dict.fromkeys(paths))
    columns = [by_name.get(name) or by_name.get(plain(name)) for name in (text_field, *url_fields, *others)]
    return [column for column in dict.fromkeys(columns) if column]
