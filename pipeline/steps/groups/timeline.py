"""Follow every ranked row through the periods, a block of rows at a time."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.steps.groups import trends
from pipeline.store import database
from pipeline.store.arrays import as_array, as_batch, as_numbers
from pipeline.store.columns import numbers_of, strings
from pipeline.store.tables import required

CELLS_AT_ONCE = 500_000
FOUND = required(
    ("item", pa.int64()), ("trend", pa.large_string()), ("z", pa.float64()), ("peak", pa.int32()), ("first", pa.int32())
)
TESTED = f"FROM items WHERE pages >= {trends.FEWEST_PAGES}"
SERIES = f"""
SELECT item, number, totals.pages::DOUBLE AS held, pairs - totals.pages * (totals.pages - 1) * same_day AS crowded
FROM totals JOIN (SELECT item {TESTED} AND passes) USING (item) JOIN groups USING (number)
WHERE NOT is_lacking ORDER BY item
"""
WORDED = """
CREATE TABLE trends AS
SELECT phrase, kind, trend, round(z, 3) AS z, peaks.name AS peak, firsts.name AS first_seen, items.count, key,
    example, found.item
FROM totals JOIN found ON totals.item = found.item AND totals.number = found.peak JOIN items ON items.item = found.item
JOIN groups peaks ON peaks.number = peak JOIN groups firsts ON firsts.number = first
"""


def strongest(connection: Any, top: int) -> tuple[pa.Table, int]:
    """Return the first rows that have a trend, with an `example` from the peak, and how many have one."""
    found = pa.Table.from_batches(_found(connection), FOUND)
    database.register(connection, "found", found.to_reader)
    connection.execute(WORDED)
    return connection.sql(f"FROM trends ORDER BY abs(z) DESC, item LIMIT {top:d}").to_arrow_table(), len(found)


def _found(connection: Any) -> Iterator[pa.RecordBatch]:
    dated = connection.sql("SELECT pages::DOUBLE AS pages FROM groups WHERE NOT is_lacking ORDER BY number")
    if len(pages := numbers_of(dated.to_arrow_table()["pages"])) < 2:
        return
    # What it takes to be a trend does not depend on the filters, so that they only leave rows out.
    [(tested,)] = connection.sql(f"SELECT count(*) {TESTED}").fetchall()
    for rows in _whole_items(connection.sql(SERIES).to_arrow_reader(1 << 16), max(CELLS_AT_ONCE // len(pages), 1)):
        item, number, figure, crowded = map(as_numbers, rows.columns)
        items, row = np.unique(item, return_inverse=True)
        held = np.zeros((len(items), len(pages)))
        held[row, number] = figure
        crowding = 1 + np.maximum(np.bincount(row, crowded) / np.maximum(held.sum(axis=1), 1), 0)
        trend, *others = trends.find(held, pages, crowding, tested)
        has = trend != trends.NONE
        names = strings(trends.TRENDS).take(as_array(trend[has]))
        yield as_batch(FOUND, items[has], names, *(column[has] for column in others))


def _whole_items(ordered: pa.RecordBatchReader, most: int) -> Iterator[pa.RecordBatch]:
    """Yield batches that each hold all the rows of at most this many items."""
    rest = None
    for batch in ordered:
        rest = pa.concat_batches([rest, batch]) if rest else batch
        starts = np.flatnonzero(np.diff(as_numbers(rest["item"]), prepend=-1))[::most].tolist()
        yield from (rest[start:end] for start, end in pairwise(starts))
        rest = rest[starts[-1] :]
    if rest:
        yield rest
