"""Whole-column operations that Arrow lacks, or would import pandas for."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from pipeline.store.arrays import as_array, as_column, as_mask, as_numbers


def strings(values: Iterable[str]) -> pa.LargeStringArray:
    return as_column(Texts.of(values))


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return a column in one piece, even one that has no pieces."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def numbers_of(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    return as_numbers(whole(column))


def has_space(column: pa.Array | pa.ChunkedArray) -> pa.BooleanArray:
    return pc.match_substring(column, " ")


def only_where(column: pa.Array, chosen: pa.BooleanArray) -> pa.Array:
    """Return a column with nulls in the other rows."""
    return pc.if_else(chosen, column, pa.nulls(len(column), column.type)) if chosen.false_count else column


def in_order(names: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Return each of some distinct names' place in their order, and the names in that order."""
    order, places = pc.array_sort_indices(names), np.empty(len(names), np.int32)
    places[as_numbers(order)] = np.arange(len(names))
    return places, names.take(order)


def is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def joined(*columns: pa.Array) -> pa.LargeStringArray:
    """Return each row's values, run together as one string."""
    return pc.binary_join_element_wise(*(column.cast(pa.large_string()) for column in columns), strings([""])[0])


def mended(column: pa.Array, chosen: pa.BooleanArray, mend: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a costly function to just the chosen rows."""
    return pc.replace_with_mask(column, chosen, mend(column.filter(chosen))) if chosen.true_count else column


def cut_out(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> pa.LargeStringArray:
    """Return each `data[starts[i] : ends[i]]`, through Arrow's string views.

    `nlp.arrays.copying.gather` does the same, but an export alone would spend a third of its time on importing Numba.
    """
    sizes = np.maximum(ends - starts, 0)
    # A view is a size, and then either the text or its first four bytes, a buffer's number and its place there.
    views, inline = np.zeros((len(sizes), 4), np.int32), np.arange(12)
    if len(data):
        views[:, 1:].view(np.uint8)[:] = data.take(starts[:, None] + inline, mode="clip") * (inline < sizes[:, None])
    long = sizes > len(inline)
    views[:, 0], views[long, 2], views[long, 3] = sizes, 0, starts[long]
    viewed = pa.Array.from_buffers(pa.string_view(), len(sizes), [None, pa.py_buffer(views), pa.py_buffer(data)])
    return viewed.cast(pa.large_string())


def rows_of_kind(rows: pa.Table, kind: str) -> pa.Table:
    """Return the rows with a `kind`. They lie together, so none is copied."""
    chosen = pc.indices_nonzero(pc.equal(whole(rows["kind"]), strings([kind])[0]))
    return rows.slice(chosen[0].as_py() if len(chosen) else 0, len(chosen))


def firsts(lists: pa.LargeListArray) -> pa.Array:
    """Return the first entry of each list, or null."""
    offsets = as_numbers(lists.offsets)
    return lists.values.take(only_where(as_array(offsets[:-1]), as_mask(np.diff(offsets) > 0)))
