"""The Parquet files that stages cache. Each has its tally in its footer, so the two are stored together.

A table can also be held in memory once it is written. A later step in the same process then need not decode it.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline.store import storage
from pipeline.store.memory import held
from pipeline.tally import Tally

TALLY = "phrasemill.tally"
REPETITIVE = {"site", "top_site", "tld"}
WORDS = ("key", "spelling", "ending", "phrase")
SCATTERED = {"hash", "hashes.list.element", "sentence", "occurrence", "example", "offset"}
"""Columns whose bytes are either zeros or next to random. A quicker codec packs them nearly as well."""
INDEXED = {"bucket", "page", "segment"}
"""Columns whose range is noted for each row group, so that a reader can pass over the rest."""
PAGE_ROWS = 1 << 16


def required(*columns: tuple[str, pa.DataType]) -> pa.Schema:
    """Return the schema of columns that hold no nulls, which Parquet writes and reads faster."""
    return pa.schema([pa.field(name, kind, nullable=False) for name, kind in columns])


def side_table(path: str, name: str) -> str:
    """Return the path of a table that goes with another."""
    return f"{path.removesuffix('.parquet')}.{name}.parquet"


def _leaves(name: str, kind: pa.DataType) -> Iterator[tuple[str, pa.DataType]]:
    """Yield the columns that Parquet makes of one of Arrow's."""
    if pa.types.is_struct(kind):
        for field in kind:
            yield from _leaves(f"{name}.{field.name}", field.type)
    elif pa.types.is_list(kind) or pa.types.is_large_list(kind):
        yield from _leaves(f"{name}.list.element", kind.value_type)
    else:
        yield name, kind


def parquet_writer(
    sink: Any, schema: pa.Schema, in_order: bool = False, tight: bool = False, **options: Any
) -> pq.ParquetWriter:
    """Return a writer whose files are small, and still quick to write. `options` replace our own for Arrow's writer.

    A `tight` file is a fifth smaller, and takes a third longer to write.
    Integers are split into planes of bytes, most of which are zeros. Words that are `in_order` share their starts.
    """
    leaves = dict(leaf for field in schema for leaf in _leaves(field.name, field.type))
    encodings = {name: "BYTE_STREAM_SPLIT" for name, kind in leaves.items() if pa.types.is_integer(kind)}
    encodings |= {name: "DELTA_BYTE_ARRAY" for name in WORDS if in_order and leaves.get(name) == pa.large_string()}
    ours = {
        "compression": {name: "zstd" if tight and name not in SCATTERED else "lz4" for name in leaves},
        "use_dictionary": [name for name in leaves if name.rpartition(".")[2] in REPETITIVE],
        "column_encoding": encodings,
        "write_statistics": sorted(INDEXED.intersection(leaves)),
        "write_batch_size": PAGE_ROWS,
        "max_rows_per_page": PAGE_ROWS,
    }
    return pq.ParquetWriter(sink, schema, **ours | options)


class TableWriter:
    """Call it to store a batch as one row group. `notes` go into the footer.

    A batch may have more columns than the table. They are not stored, but can be held.
    """

    def __init__(self, writer: pq.ParquetWriter, path: str, hold: Sequence[str]) -> None:
        self._writer, self._path, self._hold, self._groups = writer, path, hold, count()
        self._names: list[str] = writer.schema.names
        self.notes: dict[str, str] = {}

    def __call__(self, batch: pa.RecordBatch) -> None:
        if len(batch):
            self._writer.write_batch(batch.select(self._names), row_group_size=len(batch))
            if self._hold:
                held.add(self._path, next(self._groups), batch.select(self._hold))


@contextmanager
def writing(
    path: str, schema: pa.Schema, tally: Tally | None = None, hold: Sequence[str] = (), **options: Any
) -> Iterator[TableWriter]:
    """Give a writer. `tally` is read when the block ends. The columns to `hold` stay in memory if there is room."""
    held.release(path)
    try:
        with storage.writing(path) as draft, parquet_writer(draft, schema, **options) as writer:
            yield (table := TableWriter(writer, path, hold))
            if notes := table.notes | ({} if tally is None else {TALLY: tally.to_json()}):
                writer.add_key_value_metadata(notes)
    except BaseException:
        held.release(path)
        raise


def write(
    path: str,
    schema: pa.Schema,
    batches: Iterable[pa.RecordBatch],
    tally: Tally | None = None,
    hold: Sequence[str] = (),
) -> None:
    """Store each batch as one row group. `tally` is read after the last, since making the batches fills it."""
    with writing(path, schema, tally, hold) as store:
        for batch in batches:
            store(batch)


@contextmanager
def _opened(path: str, reach: Callable[[str], AbstractContextManager[Any]]) -> Iterator[pq.ParquetFile]:
    # To read ahead, Arrow's own threads would call a Python file, which can crash as Python exits.
    with reach(path) as local, pq.ParquetFile(local, pre_buffer=False) as file:
        yield file


def row_group(file: pq.ParquetFile, group: int, columns: list[str] | None = None) -> pa.RecordBatch:
    return file.read_row_group(group, columns, use_threads=False).combine_chunks().to_batches()[0]


def read(path: str, columns: list[str] | None = None, last_use: bool = False) -> Iterator[pa.RecordBatch]:
    """Yield the batches that were stored."""
    return read_groups(path, None, columns, last_use)


def read_groups(
    path: str, groups: Iterable[int] | None, columns: list[str] | None = None, last_use: bool = False
) -> Iterator[pa.RecordBatch]:
    """Yield the batches with these numbers, or all of them. With `last_use`, they are no longer held afterwards.

    Without `columns`, a held batch also has those that were only held.
    """
    with _opened(path, storage.open_local if groups is None and not held.has(path) else storage.seeking) as file:
        stored, schema = {field.name: field for field in file.schema_arrow}, None
        for group in range(file.num_row_groups) if groups is None else groups:
            batch = held.get(path, group, last_use)
            if batch is None or not set(columns or stored).issubset(batch.schema.names):
                yield row_group(file, group, columns)
                continue
            batch = batch if columns is None else batch.select(columns)
            # It gets the types that it would have from its file. Those of all.parquet are not the ones written.
            schema = schema or pa.schema(stored.get(field.name, field) for field in batch.schema)
            yield batch if batch.schema == schema else batch.cast(schema)


def ranges(path: str, column: str) -> NDArray[np.int64]:
    """Return a row of the least value that each row group has in one of the INDEXED columns, and one of the most."""
    with _opened(path, storage.seeking) as file:
        number = [leaf.path for leaf in file.schema].index(column)
        found = (file.metadata.row_group(group).column(number).statistics for group in range(file.num_row_groups))
        return np.array([(each.min, each.max) for each in found], np.int64).reshape(-1, 2).T


def groups_holding(path: str, column: str, values: NDArray[Any]) -> list[int]:
    """Return the row groups that may hold any of some values, which are in order."""
    least, most = ranges(path, column)
    return np.flatnonzero(values.searchsorted(least) < values.searchsorted(most, "right")).tolist()


def group_edges(path: str) -> NDArray[np.int64]:
    """Return the number of each row group's first row, and then the number of rows."""
    with _opened(path, storage.seeking) as file:
        return np.cumsum([0, *(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))])


def read_rows(path: str, first: int, end: int, columns: list[str] | None = None) -> pa.Table:
    """Return the rows from number `first` up to `end`."""
    edges = group_edges(path)
    groups = np.flatnonzero((edges[:-1] < end) & (edges[1:] > first)).tolist()
    rows = _as_table(path, list(read_groups(path, groups, columns)), columns)
    return rows.slice(first - edges[groups[0]], end - first) if groups else rows


def read_whole(path: str, columns: list[str] | None = None) -> pa.Table:
    return _as_table(path, list(read(path, columns)), columns)


def _as_table(path: str, batches: list[pa.RecordBatch], columns: list[str] | None) -> pa.Table:
    if batches:
        return pa.Table.from_batches(batches)
    with _opened(path, storage.seeking) as file:
        return pa.Table.from_batches([], file.schema_arrow).select(columns or file.schema_arrow.names)


def read_note(path: str, name: str | bytes) -> bytes:
    """Return an entry of a table's footer."""
    with _opened(path, storage.seeking) as file:
        return file.metadata.metadata[os.fsencode(name)]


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
