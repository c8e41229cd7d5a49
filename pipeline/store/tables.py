"""The Parquet files that stages cache. Each holds its tally in its footer, so the two are stored together."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.errors import UserError
from pipeline.store import storage
from pipeline.store.arrays import as_mask, as_numbers
from pipeline.tally import Tally

Read = Callable[..., Iterator[pa.RecordBatch]]
"""Reads a table, or the columns of it that are named, from its start, each time it is called."""
TALLY = b"phrasemill.tally"
REPETITIVE = {"site"}
INDEXED = {"bucket", "page"}
"""Columns whose range is noted for each row group, so that a reader can pass over the rest."""


def required(*columns: tuple[str, pa.DataType]) -> pa.Schema:
    """Return the schema of columns that hold no nulls, which Parquet writes and reads faster."""
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in columns])


def write(
    path: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], tally: Tally | None = None, packed: bool = False
) -> None:
    """Store each batch as one row group. `tally` is read after the last, since making the batches fills it.

    A table that is not `packed` takes twice the room on a local disk, and a third of the time.
    """
    options = {
        "compression": "lz4" if packed or storage.is_s3(path) else "none",
        "use_dictionary": sorted(REPETITIVE.intersection(schema.names)),
        "write_statistics": sorted(INDEXED.intersection(schema.names)),
    }
    with storage.writing(path) as draft, pq.ParquetWriter(draft, schema, **options) as writer:
        for batch in batches:
            if batch.num_rows:
                writer.write_batch(batch, row_group_size=batch.num_rows)
        if tally is not None:
            writer.add_key_value_metadata({TALLY: tally.to_json()})


@contextmanager
def _opened(path: str, reach: Callable[[str], AbstractContextManager[Any]]) -> Iterator[pq.ParquetFile]:
    with reach(path) as local:
        try:
            file = pq.ParquetFile(local)
        except pa.ArrowInvalid:
            raise UserError(
                f"{path} was damaged after it was written. Delete it, and run again to remake it."
            ) from None
        with file:
            yield file


def read(path: str, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    """Yield the batches that were stored."""
    with _opened(path, storage.reading) as file:
        for group in range(file.num_row_groups):
            yield from file.read_row_group(group, columns, use_threads=False).combine_chunks().to_batches()


def read_range(path: str, column: str, first: int, end: int) -> Iterator[pa.RecordBatch]:
    """Yield the rows whose `column` is from `first` up to `end`. Only the row groups that may hold some are read."""
    with _opened(path, storage.seeking) as file:
        number = file.schema_arrow.get_field_index(column)
        for group in range(file.num_row_groups):
            statistics = file.metadata.row_group(group).column(number).statistics
            if statistics.min < end and statistics.max >= first:
                for batch in file.read_row_group(group, use_threads=False).to_batches():
                    values = as_numbers(batch[column])
                    wanted = (values >= first) & (values < end)
                    yield batch if wanted.all() else batch.filter(as_mask(wanted))


def read_rows(path: str, first: int, end: int) -> pa.Table:
    """Return the rows from number `first` up to `end`."""
    with _opened(path, storage.seeking) as file:
        edges = np.cumsum([0, *(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))])
        groups = np.flatnonzero((edges[:-1] < end) & (edges[1:] > first)).tolist()
        if not groups:
            return pa.Table.from_batches([], file.schema_arrow)
        return file.read_row_groups(groups, use_threads=False).slice(first - edges[groups[0]], end - first)


def read_whole(path: str) -> pa.Table:
    with _opened(path, storage.reading) as file:
        return file.read(use_threads=False)


def read_note(path: str, name: bytes) -> bytes:
    """Return an entry of a table's footer."""
    with _opened(path, storage.seeking) as file:
        return file.metadata.metadata[name]


def count_rows(path: str) -> int:
    with _opened(path, storage.seeking) as file:
        return file.metadata.num_rows


def read_tally(path: str) -> Tally:
    return Tally.from_json(read_note(path, TALLY))


def read_tallies(paths: Iterable[str]) -> Tally:
    total = Tally()
    for path in paths:
        total.add(read_tally(path))
    return total


def bundled(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[list[pa.RecordBatch]]:
    """Yield lists of batches that each have at least this many rows, or are the last."""
    waiting, size = [], 0
    for batch in batches:
        waiting.append(batch)
        size += len(batch)
        if size >= rows:
            yield waiting
            waiting, size = [], 0
    if size:
        yield waiting


def gathered(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    """Join batches until each has at least this many rows, or they run out."""
    for bundle in bundled(batches, rows):
        batch = pa.concat_batches(bundle) if bundle[1:] else bundle[0]
        bundle.clear()
        yield batch


def in_groups(batches: Iterable[pa.RecordBatch], rows: int) -> Iterator[pa.RecordBatch]:
    """Yield batches of exactly this many rows, and then the rest."""
    rest = None
    for batch in batches:
        rest = pa.concat_batches([rest, batch]) if rest else batch
        while len(rest) >= rows:
            yield rest.slice(0, rows)
            rest = rest.slice(rows)
    if rest:
        yield rest
