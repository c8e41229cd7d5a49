"""Pack the tables for the report's script, which decodes only the cells that it shows. `table.js` is the other half.

Arrow's buffers go in as they are, so no row becomes a Python object, and no page text becomes markup.
"""

import base64
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import isal_zlib
from numpy.typing import NDArray

from pipeline.store.columns import as_array, as_mask, as_numbers, as_texts, is_text, strings, whole

ALIGNMENT = 8
LEADERS = 200
"""Of a table that is too long to hold whole, this many rows are held from each end of each figure's order."""


def pack(listed: pa.Table, further: pa.Table) -> tuple[list[dict[str, Any]], bytes]:
    """Return where the arrays of each table's columns lie, and those arrays, deflated and in base 64."""
    arrays = _Arrays()
    # Listed rows share sentences and sites. Further ones are all different, so looking for repeats would be wasted.
    layouts = [
        {name: arrays.column(whole(rows[name]), repeats) for name in rows.column_names}
        for rows, repeats in ((listed, True), (further, False))
    ]
    return layouts, base64.b64encode(b"".join([*arrays.deflated, arrays.deflater.flush()]))


class _Arrays:
    def __init__(self) -> None:
        self.deflater = isal_zlib.compressobj(1)
        self.deflated: list[bytes] = []
        self._size = 0

    def column(self, column: pa.Array, repeats: bool) -> dict[str, Any]:
        """Add a column. A null becomes an empty string or list, or NaN."""
        if is_text(column) or pa.types.is_boolean(column.type) or pa.types.is_temporal(column.type):
            return self._texts(column.cast(pa.large_string()), repeats)
        if pa.types.is_struct(column.type):
            fields = zip(column.type.names, column.flatten(), strict=True)
            return {"fields": {name: self.column(field, repeats) for name, field in fields}}
        if pa.types.is_nested(column.type):
            offsets = np.concatenate(([0], _filled(pc.list_value_length(column), 0))).cumsum()
            return {"offsets": self._add(offsets), "entries": self.column(column.flatten(), repeats)}
        if column.null_count or not pa.types.is_integer(column.type):
            return {"numbers": self._add(_filled(column.cast(pa.float64()), np.nan))}
        return {"numbers": self._add(as_numbers(column))}

    def _texts(self, column: pa.Array, repeats: bool) -> dict[str, Any]:
        column, codes = pc.fill_null(column, strings([""])[0]), {}
        if repeats:
            coded = column.dictionary_encode()
            column, codes = coded.dictionary, {"codes": self._add(as_numbers(coded.indices))}
        texts = as_texts(column)
        first, end = texts.offsets[[0, -1]]
        return codes | {"offsets": self._add(texts.offsets - first), "bytes": self._add(texts.data[first:end])}

    def _add(self, numbers: NDArray[Any]) -> tuple[str, int, int]:
        """Add an array, and return the name of its JavaScript type, where it starts, and its length."""
        if numbers.dtype.kind != "f":
            fits = numbers.min(initial=0) >= 0 and (largest := int(numbers.max(initial=0))) < 1 << 32
            numbers = numbers.astype(np.min_scalar_type(largest) if fits else np.float64, copy=False)
        start, padding = self._size, bytes(-numbers.nbytes % ALIGNMENT)
        # All the lowest bytes first, and so on: the higher ones hardly change, and deflate to nearly nothing.
        planes = numbers if numbers.dtype.kind == "f" else numbers.view(np.uint8).reshape(-1, numbers.itemsize).T
        self.deflated += self.deflater.compress(planes.ravel().data), self.deflater.compress(padding)
        self._size += numbers.nbytes + len(padding)
        return numbers.dtype.name, start, len(numbers)


def _filled(column: pa.Array, filler: float) -> NDArray[Any]:
    return as_numbers(pc.fill_null(column, as_array(np.full(1, filler)).cast(column.type)[0]))


def further_rows(
    every_row: Iterable[pa.RecordBatch], listed: int, columns: Sequence[str], keep_all: bool
) -> list[pa.RecordBatch]:
    """Return the rows after the first `listed`, in order: all of them, or those that lead by some figure."""
    kept: list[pa.RecordBatch] = []
    for batch in _rows_after(every_row, listed):
        kept.append(batch.select([name for name in columns if name in batch.schema.names]))
        if not keep_all:
            kept = _leaders(pa.Table.from_batches(kept)).to_batches()
    return kept


def _rows_after(batches: Iterable[pa.RecordBatch], skipped: int) -> Iterator[pa.RecordBatch]:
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
