"""Whole-column operations that Arrow lacks, or would import pandas for."""

from collections.abc import Callable, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.texts import Texts
from pipeline.pages import as_column
from pipeline.tables import as_array, as_mask, as_numbers


def strings(values: Iterable[str]) -> pa.LargeStringArray:
    return as_column(Texts.of(values))


def whole(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Return a column in one piece, even one that has no pieces."""
    if isinstance(column, pa.Array):
        return column
    return column.chunk(0) if column.num_chunks == 1 else pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def is_text(column: pa.Array | pa.ChunkedArray) -> bool:
    return column.type in (pa.string(), pa.large_string())


def joined(*columns: pa.Array) -> pa.LargeStringArray:
    """Return each row's values, run together as one string."""
    return pc.binary_join_element_wise(*(column.cast(pa.large_string()) for column in columns), strings([""])[0])


def mended(column: pa.Array, chosen: pa.BooleanArray, mend: Callable[[pa.Array], pa.Array]) -> pa.Array:
    """Apply a costly function to just the chosen rows."""
    return pc.replace_with_mask(column, chosen, mend(column.filter(chosen))) if chosen.true_count else column


def rows_of_kind(rows: pa.Table, kind: str) -> pa.Table:
    """Return the rows with a `kind`. They lie together, so none is copied."""
    chosen = pc.indices_nonzero(pc.equal(whole(rows["kind"]), strings([kind])[0]))
    return rows.slice(chosen[0].as_py() if len(chosen) else 0, len(chosen))


def firsts(lists: pa.LargeListArray) -> pa.Array:
    """Return the first entry of each list, or null."""
    offsets = as_numbers(lists.offsets)
    places = pc.if_else(as_mask(np.diff(offsets) > 0), as_array(offsets[:-1]), pa.nulls(len(lists), pa.int64()))
    return lists.values.take(places)
