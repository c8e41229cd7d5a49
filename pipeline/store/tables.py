"""The Parquet files that stages cache. Each holds its tally in its footer, so the two are stored together."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.store import storage
from pipeline.tally import Tally

Read = Callable[..., Iterator[pa.RecordBatch]]
"""Reads a table, or the columns of it that are named, from its start, each time it is called."""
TALLY = b"phrasemill.tally"
REPETITIVE = {"site", "top_site", "tld"}
WORDS = ("key", "spelling", "ending", "phrase")
INDEXED = {"bucket", "page", "segment"}
"""Columns whose range is noted for each row group, so that a reader can pass over the rest."""
PAGE_ROWS = 1 << 16
RISING = {"first", "page"}
"""Columns of numbers that grow by small steps."""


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


def parquet_writer(sink: Any, schema: pa.Schema, in_order: bool = False) -> pq.ParquetWriter:
    """Return a writer whose files are small, and still quick to write.

    Split into planes of bytes, small numbers are mostly runs of zeros. Words that are `in_order` share their starts.
    """
    leaves = dict(leaf for field in schema for leaf in _leaves(field.name, field.type))
    repetitive = [name for name in leaves if name.rpartition(".")[2] in REPETITIVE]
    encodings = {name: "BYTE_STREAM_SPLIT" for name, kind in leaves.items() if pa.types.is_integer(kind)}
    encodings |= {name: "DELTA_BINARY_PACKED" for name in leaves if name in RISING}
    for_words = "DELTA_BYTE_ARRAY" if in_order else "DELTA_LENGTH_BYTE_ARRAY"
    encodings |= {name: for_words for name in WORDS if leaves.get(name) == pa.large_string()}
    return pq.ParquetWriter(
        sink,
        schema,
        compression="zstd",
        use_dictionary=repetitive,
        column_encoding=encodings,
        write_statistics=sorted(INDEXED.intersection(leaves)),
        write_page_checksum=True,
        write_batch_size=PAGE_ROWS,
        max_rows_per_page=PAGE_ROWS,
    )


@contextmanager
def writing(path: str, schema: pa.Schema, tally: Tally | None = None) -> Iterator[Callable[[pa.RecordBatch], None]]:
    """Give a function that stores a batch as one row group. `tally` is read when the block ends."""
    with storage.writing(path) as draft, parquet_writer(draft, schema) as writer:
        yield lambda batch: writer.write_batch(batch, row_group_size=len(batch)) if len(batch) else None
        if tally is not None:
            writer.add_key_value_metadata({TALLY: tally.to_json()})


def write(path: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], tally: Tally | None = None) -> None:
    """Store each batch as one row group. `tally` is read after the last, since making the batches fills it."""
    with writing(path, schema, tally) as store:
        for batch in batches:
            store(batch)


@contextmanager
def _opened(path: str, reach: Callable[[str], AbstractContextManager[Any]]) -> Iterator[pq.ParquetFile]:
    with reach(path) as local:
        try:
            file = pq.ParquetFile(local, page_checksum_verification=True)
        except pa.ArrowInvalid:
            raise UserError(
                f"{path} was damaged after it was written. Delete it, and run again to remake it."
            ) from None
        with file:
            yield file


def row_group(file: pq.ParquetFile, group: int, columns: list[str] | None = None) -> pa.RecordBatch:
    return file.read_row_group(group, columns, use_threads=False).combine_chunks().to_batches()[0]


def read(path: str, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    """Yield the batches that were stored."""
    with _opened(path, storage.open_local) as file:
        for group in range(file.num_row_groups):
            yield row_group(file, group, columns)


def read_groups(path: str, groups: Iterable[int], columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    """Yield the batches with these numbers."""
    with _opened(path, storage.seeking) as file:
        for group in groups:
            yield row_group(file, group, columns)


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
    with _opened(path, storage.seeking) as file:
        if not groups:
            return pa.Table.from_batches([], file.schema_arrow).select(columns or file.schema_arrow.names)
        return file.read_row_groups(groups, columns, use_threads=False).slice(first - edges[groups[0]], end - first)


def read_whole(path: str, columns: list[str] | None = None) -> pa.Table:
    with _opened(path, storage.open_local) as file:
        return file.read(columns, use_threads=False)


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
