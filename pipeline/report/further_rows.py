"""Choose the rows beyond a table's first that the report holds too, so that a search or a sort finds them."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pipeline.store.arrays import as_array, as_mask, as_numbers
from pipeline.store.columns import whole

LEADERS = 200
"""Of a table that is too long to hold whole, this many rows are held from each end of each figure's order."""


def further_rows(
    every_row: Iterable[pa.RecordBatch], listed: int, columns: Sequence[str], keep_all: bool
) -> list[pa.RecordBatch]:
    """Return the rows after the first `listed`, in order: all of them, or those that lead by some figure."""
    kept: list[pa.RecordBatch] = []
    for batch in _after(every_row, listed):
        kept.append(batch.select([name for name in columns if name in batch.schema.names]))
        if not keep_all:
            kept = _leaders(pa.Table.from_batches(kept)).to_batches()
    return kept


def _after(batches: Iterable[pa.RecordBatch], skipped: int) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        if len(batch) > skipped:
            yield batch.slice(skipped)
        skipped = max(skipped - len(batch), 0)


def _leaders(rows: pa.Table) -> pa.Table:
    """Of rows that tie, the first lead, as in the script's sort. So the size of the batches changes nothing."""
    if len(rows) <= LEADERS:
        return rows
    chosen = np.zeros(len(rows), np.bool_)
    for column in rows.columns:
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            figures = as_numbers(pc.fill_null(whole(column).cast(pa.float64()), as_array(np.full(1, np.nan))[0]))
            for order in figures, -figures:
                order = np.where(np.isnan(order), np.inf, order)
                last = np.partition(order, LEADERS - 1)[LEADERS - 1]
                ahead = order < last
                chosen |= ahead
                chosen[np.flatnonzero(order == last)[: LEADERS - np.count_nonzero(ahead)]] = True
    return rows.filter(as_mask(chosen))
