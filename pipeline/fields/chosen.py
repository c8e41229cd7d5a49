"""The table of the pages that --where holds for."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.store import tables
from pipeline.store.arrays import as_array, as_numbers

SCHEMA = tables.required(("segment", pa.int64()), ("page", pa.int64()))
"""`segment` is the start of its key."""


def batch(segment_key: str, pages: NDArray[np.int64]) -> pa.RecordBatch:
    return pa.record_batch([as_array(np.full(len(pages), short_key(segment_key))), as_array(pages)], SCHEMA)


def among(path: str, segment_key: str, pages: str) -> NDArray[np.bool_]:
    """Say which rows of a segment's table of pages are chosen."""
    groups = tables.groups_holding(path, "segment", np.array([short_key(segment_key)]))
    chosen, listed = (
        np.concatenate([np.empty(0, np.int64), *(as_numbers(rows["page"]) for rows in batches)])
        for batches in (tables.read_groups(path, groups), tables.read(pages, ["page"]))
    )
    return np.isin(listed, chosen)


def short_key(segment_key: str) -> int:
    return int(segment_key[:15], 16)
