"""Take rows in any order. Arrow waits for each string to come from memory, where a kernel can ask ahead."""

from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.copying import picked
from pipeline.store.arrays import as_array, as_column, as_texts


def taken(batch: pa.RecordBatch, rows: NDArray[Any]) -> pa.RecordBatch:
    return pa.record_batch([values_at(column, rows) for column in batch.columns], schema=batch.schema)


def values_at(column: pa.Array, rows: NDArray[Any]) -> pa.Array:
    if column.type == pa.large_string() and not column.null_count:
        return as_column(picked(as_texts(column), rows))
    return column.take(as_array(rows))
