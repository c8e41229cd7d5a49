"""Arrow columns: views of them as NumPy arrays, and the operations that Arrow lacks, is slow at or needs pandas for."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.texts import Texts, read_only


def as_array(numbers: Any, kind: pa.DataType | None = None) -> pa.Array:
    """View numbers as a column. `pyarrow.array` would import pandas where it is installed, which takes 0.3 s."""
    if kind is not None:
        numbers = numbers.astype("float64" if kind == pa.float64() else str(kind), copy=False)
    buffer = pa.py_buffer(np.ascontiguousarray(numbers))
    return pa.Array.from_buffers(pa.from_numpy_dtype(numbers.dtype), len(numbers), [None, buffer])


def as_mask(chosen: NDArray[np.bool_]) -> pa.BooleanArray:
    return pa.Array.from_buffers(pa.bool_(), len(chosen), [None, pa.py_buffer(np.packbits(chosen, bitorder="little"))])


def as_flags(column: pa.BooleanArray) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return which values are not null, and which are true."""

    def unpacked(bits: pa.Buffer | None) -> NDArray[np.bool_]:
        if bits is None:
            return np.ones(len(column), np.bool_)
        flags = np.unpackbits(np.frombuffer(bits, np.uint8), count=column.offset + len(column), bitorder="little")
        return flags[column.offset :].view(np.bool_)

    known, said = map(unpacked, column.buffers())
    return known, known & said


def as_numbers(column: pa.Array) -> NDArray[Any]:
    """View a column with no nulls as a read-only array."""
    return read_only(np.from_dlpack(column))


def as_texts(column: pa.LargeStringArray) -> Texts:
    """View a string column as the arrays that `nlp` works on."""
    _, offsets, data = column.buffers()
    return Texts.view(data or b"", offsets.slice(column.offset * 8, (len(column) + 1) * 8))


def as_column(texts: Texts) -> pa.LargeStringArray:
    """View texts as a string column."""
    return pa.LargeStringArray.from_buffers(texts.size, pa.py_buffer(texts.offsets), pa.py_buffer(texts.data))


def as_lists(firsts: NDArray[Any], values: pa.Array, kind: pa.DataType | None = None) -> pa.LargeListArray:
    """View values as lists. List number `i` runs from `firsts[i]` up to `firsts[i + 1]`."""
    return pa.LargeListArray.from_arrays(as_array(firsts, pa.int64()), values, type=kind)


def as_batch(schema: pa.Schema, *columns: Any) -> pa.RecordBatch:
    """Make a batch from arrays of numbers, `Texts` and columns, in the order of a schema."""

    def converted(column: Any, kind: pa.DataType) -> pa.Array:
        if isinstance(column, np.ndarray):
            return as_mask(column) if kind == pa.bool_() else as_array(column, kind)
        return as_column(column) if isinstance(column, Texts) else column

    return pa.record_batch([converted(*pair) for pair in zip(columns, schema.types, strict=True)], schema=schema)


def strings(values: Iterable[str]) -> pa.LargeStringArray:
    return as_column(Texts.of(values))


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return a column in one piece, even one that has no pieces."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def numbers_of(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    return as_numbers(whole(column))


def only_where(column: pa.Array, chosen: pa.BooleanArray) -> pa.Array:
    """Return a column with nulls in the other rows."""
    return pc.if_else(chosen, column, pa.nulls(len(column), column.type)) if chosen.false_count else column


def in_order(names: pa.Array) -> tuple[NDArray[np.int32], pa.Array]:
    """Sort distinct names. Return the place that each one moves to, and the sorted names."""
    order, places = pc.array_sort_indices(names), np.empty(len(names), np.int32)
    places[as_numbers(order)] = np.arange(len(names))
    return places, names.take(order)


def is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def joined(*columns: pa.Array) -> pa.LargeStringArray:
    """Return each row's values, run together as one string."""
    return pc.binary_join_element_wise(*(column.cast(pa.large_string()) for column in columns), strings([""])[0])


def replace_where(column: pa.Array, chosen: pa.BooleanArray, change: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a costly function to just the chosen rows."""
    return pc.replace_with_mask(column, chosen, change(column.filter(chosen))) if chosen.true_count else column


def rows_of_kind(rows: pa.Table, kind: str) -> pa.Table:
    """Return the rows with a `kind`. They lie together, so none is copied."""
    chosen = pc.indices_nonzero(pc.equal(whole(rows["kind"]), strings([kind])[0]))
    return rows.slice(chosen[0].as_py() if len(chosen) else 0, len(chosen))


def firsts(lists: pa.LargeListArray) -> pa.Array:
    """Return the first entry of each list, or null."""
    offsets = as_numbers(lists.offsets)
    return lists.values.take(only_where(as_array(offsets[:-1]), as_mask(np.diff(offsets) > 0)))


def taken(batch: pa.RecordBatch, rows: NDArray[Any]) -> pa.RecordBatch:
    return pa.record_batch([values_at(column, rows) for column in batch.columns], schema=batch.schema)


def values_at(column: pa.Array, rows: NDArray[Any]) -> pa.Array:
    if column.type == pa.large_string() and not column.null_count:
        from nlp.arrays.spans import picked  # A run with nothing to do imports this file, and needs no Numba.

        return as_column(picked(as_texts(column), rows))
    return column.take(as_array(rows))
