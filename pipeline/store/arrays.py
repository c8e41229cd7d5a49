"""View Arrow's columns as NumPy's arrays, and the other way round, with no copy and no `pyarrow.compute`."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.texts import Texts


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
    numbers = np.from_dlpack(column)
    numbers.flags.writeable = False
    return numbers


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
