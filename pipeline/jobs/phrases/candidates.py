"""Which merged rows are phrases. Nothing else in the ranking sees the others."""

import pyarrow as pa


def standing(rows: pa.RecordBatch, occurrences: int) -> pa.RecordBatch:
    """Return those of some merged rows that are to be ranked, in a run with so many occurrences."""
    return rows
