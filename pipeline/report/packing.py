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

from nlp.arrays.grouping import numbered
from nlp.arrays.spans import hash_texts, picked
from pipeline.store.columns import as_array, as_numbers, as_texts, is_text, strings, whole

ALIGNMENT = 8
LEADERS = 200
"""If a table is too long for the report, it keeps this many of the highest and lowest rows by each figure."""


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
    """One deflated stream of arrays."""

    def __init__(self) -> None:
        self.deflater = isal_zlib.compressobj(0)  # In ISA-L, level 0 is the quickest that compresses.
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
            sizes = _filled(pc.list_value_length(column), 0)
            return {"sizes": self._add(sizes), "entries": self.column(column.flatten(), repeats)}
        if column.null_count or not pa.types.is_integer(column.type):
            return {"numbers": self._add(_filled(column.cast(pa.float64()), np.nan))}
        return {"numbers": self._add(as_numbers(column))}

    def _texts(self, column: pa.Array, repeats: bool) -> dict[str, Any]:
        texts, codes = as_texts(pc.fill_null(column, strings([""])[0])), {}
        if repeats:
            numbers, firsts = numbered(hash_texts(texts))
            texts, codes = picked(texts, firsts), {"codes": self._add(numbers)}
        first, end = texts.offsets[[0, -1]]
        return codes | {"sizes": self._add(np.diff(texts.offsets)), "bytes": self._add(texts.data[first:end])}

    def _add(self, numbers: NDArray[Any]) -> tuple[str, int, int]:
        """Add an array, and return the name of its JavaScript type, where it starts, and its length."""
        if numbers.dtype.kind != "f" and numbers.dtype != np.uint8:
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
    """Return the rows that are among the LEADERS highest or lowest by some figure."""
    if len(rows) <= LEADERS:
        return rows
    chosen = np.zeros(len(rows), np.bool_)
    for column in rows.columns:
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            as_it_is = not (column.null_count or pa.types.is_unsigned_integer(column.type))
            figures = as_numbers(whole(column)) if as_it_is else _filled(whole(column).cast(pa.float64()), np.nan)
            chosen[_lowest(figures)] = chosen[_lowest(-figures)] = True
    return rows.take(as_array(np.flatnonzero(chosen)))


def _lowest(figures: NDArray[Any]) -> NDArray[np.int64]:
    """Return the places of the LEADERS lowest, with NaN last. Of ties the first win, as in the script's sort."""
    # No leader is higher than the last leader of a sample, which rules out nearly all the figures.
    bound = np.sort(figures[:: 1 + len(figures) // (40 * LEADERS)])[LEADERS - 1]
    if np.isnan(bound):
        figures, bound = np.fmin(figures, np.inf), np.inf
    below = np.flatnonzero(figures < bound)
    if len(below) < LEADERS:
        return np.concatenate([below, np.flatnonzero(figures == bound)[: LEADERS - len(below)]])
    return below[figures[below].argsort(kind="stable")[:LEADERS]]
