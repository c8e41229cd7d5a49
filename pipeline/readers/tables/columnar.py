"""What Parquet and Arrow files share: typed columns, of which only those that are wanted are read."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial

import pyarrow as pa

from pipeline.readers.context import Damage, ReadContext
from pipeline.readers.fields import BLOCK_BYTES, BLOCK_ROWS, Block, Column, plain
from pipeline.readers.streams import refuse_bomb
from pipeline.readers.tables.rows import wanted_fields

BATCH_ROWS = 16
"""Few enough that a batch of the largest pages fits in memory."""
FAULTS = (pa.ArrowException, OSError, UnicodeError, OverflowError)


def corrupt(error: Exception) -> Damage:
    return Damage(f"is corrupt in or after {{place}} ({' '.join(str(error).split())[:100]})")


def paths(fields: Iterable[pa.Field], above: str = "") -> Iterator[str]:
    """The names of the fields, with a dot before each nested one."""
    for field in fields:
        kind = field.type
        while pa.types.is_list(kind) or pa.types.is_large_list(kind):
            kind = kind.value_type
        yield from paths(kind, f"{above}{field.name}.") if pa.types.is_struct(kind) else [above + field.name]


def wanted_columns(names: Iterable[str], context: ReadContext) -> list[str]:
    """Those that are a wanted field, or hold one."""
    wanted = [f"{plain(name)}." for name in wanted_fields(context)]
    return [name for name in dict.fromkeys(names) if any(one.startswith(f"{plain(name)}.") for one in wanted)]


def blocks(batches: Iterable[pa.RecordBatch], schema: pa.Schema, stored: int, context: ReadContext) -> Iterator[Block]:
    """Gather small batches, and refuse a bomb, since a value that is stored once can stand in any number of rows."""
    context.unit, context.number = "row", 1
    listed, unpacked = dict.fromkeys(paths(schema)), 0

    def spend(size: int) -> None:
        nonlocal unpacked
        unpacked += size
        refuse_bomb(stored, unpacked)

    for table in _gathered(batches):
        spend(table.num_rows + sum(column.nbytes for column in table.columns if _is_flat(column.type)))
        yield Block(table.num_rows, table.column_names, cache(partial(_values, table, spend)), listed)
        context.number += table.num_rows


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    gathered: list[pa.RecordBatch] = []
    size = rows = 0
    for batch in batches:
        gathered.append(batch)
        size, rows = size + batch.get_total_buffer_size(), rows + batch.num_rows
        if rows and (size >= BLOCK_BYTES or rows >= BLOCK_ROWS):
            yield pa.Table.from_batches(gathered)
            gathered, size, rows = [], 0, 0
    if rows:
        yield pa.Table.from_batches(gathered)


def _is_flat(kind: pa.DataType) -> bool:
    """Whether a column's values take no more room apart than they do in it."""
    return pa.types.is_primitive(kind) or kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _values(table: pa.Table, spend: Callable[[int], None], name: str) -> Column:
    column = table.column(table.column_names.index(name))
    if pa.types.is_temporal(column.type):
        column = column.cast(pa.string())  # As objects, nanoseconds would need pandas.
    if _is_flat(column.type):
        return pa.concat_arrays(column.chunks).to_pylist()
    values = []
    for chunk in column.chunks:
        for first in range(0, len(chunk), BATCH_ROWS):
            some = chunk.slice(first, BATCH_ROWS).to_pylist(maps_as_pydicts="lossy")
            spend(len(str(some)))
            values += some
    return values
