"""The same page, by name and text, counts once. Its first copy in the slice does.

Each segment is counted alone, without its own copies. One that also has copies of an earlier segment's pages is then
counted again, in a table that is named after the pages that it loses.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.plan.stages import ConfiguredStage, SegmentTables, run_stage
from pipeline.plan.steps import is_readable
from pipeline.readers.inputs import Segment, short_key
from pipeline.slices.filters import PageSlice
from pipeline.store import storage, tables
from pipeline.store.columns import as_batch, numbers_of
from pipeline.tasks.count import copies
from pipeline.tasks.count.kept_pages import in_slice, page_copies, repeated_pages
from pipeline.tasks.schemas import ROW_BITS

DUPLICATES = tables.required(("segment", pa.int64()), ("row", pa.int64()))
"""The pages whose first copy is in another segment. `segment` is the start of its key, and `row` is of its pages."""


def find_duplicates(finder: ConfiguredStage, apart: Sequence[Sequence[Segment]], pages: PageSlice, path: str) -> str:
    """Write the DUPLICATES of a whole run, within each set of segments."""
    found = (rows for segments in apart for rows in _among(list(map(finder.tables, segments)), pages))
    tables.write(path, DUPLICATES, found)
    return f"{tables.count_rows(path):,} pages are also in an earlier file"


def _among(segments: Sequence[SegmentTables], page_slice: PageSlice) -> Iterator[pa.RecordBatch]:
    """The slice is worked out only for the segments that have copies."""
    pages = sum(tables.count_rows(own.pages) for own in segments)
    chosen: dict[int, NDArray[np.bool_] | None] = dict.fromkeys(range(len(segments)))

    def read() -> Iterator[pa.RecordBatch]:
        for number, rows in chosen.items():
            yield from page_copies(segments[number], rows, number)

    @lru_cache(maxsize=1)
    def repeated_within(number: int) -> NDArray[np.int64]:
        return repeated_pages(segments[number], chosen[number])

    if page_slice:
        repeated = (batch for groups in copies.duplicate_groups(read, pages) for batch, _ in groups.copies())
        held = {number for batch in repeated for number in np.unique(numbers_of(batch["number"]) >> ROW_BITS).tolist()}
        chosen = {number: in_slice(segments[number], page_slice) for number in sorted(held)}
    for dropped in copies.dropped_numbers(read, pages):  # Each array is of one segment.
        number = int(dropped[0] >> ROW_BITS)
        rows = np.setdiff1d(dropped & (1 << ROW_BITS) - 1, repeated_within(number), assume_unique=True)
        yield as_batch(DUPLICATES, np.full(len(rows), short_key(segments[number].key)), rows)


def lost_pages(duplicates: str, segment: Segment) -> NDArray[np.int64]:
    """Return, in order, the rows of a segment's pages that a run's DUPLICATES list, if it has that table."""
    groups = tables.groups_holding(duplicates, "segment", np.array([short_key(segment.key)])) if duplicates else []
    batches = tables.read_groups(duplicates, groups) if groups else ()
    return np.sort(np.concatenate([np.empty(0, np.int64), *(numbers_of(batch["row"]) for batch in batches)]))


def final_counts(counts: str, duplicates: str, segment: Segment) -> str:
    """Return the table of a segment's counts without its lost pages, given that with them."""
    lost = lost_pages(duplicates, segment)
    return tables.side_table(counts, f"less-{hashlib.sha256(lost.data).hexdigest()[:20]}") if len(lost) else counts


def drop_duplicates(counter: ConfiguredStage, duplicates: str, segment: Segment, threads: int) -> str:
    """Count a segment again, if it loses any pages."""
    if len(lost := lost_pages(duplicates, segment)):
        path = final_counts(counter.table(segment).path, duplicates, segment)
        run_stage(replace(counter, settings={**counter.settings, "lost": lost}), segment, threads, path)
    return f"{len(lost):,} pages are also in an earlier file"


def are_dropped(counter: ConfiguredStage, duplicates: str, segment: Segment, check: bool = False) -> bool:
    """Say whether a segment needs no counting again. With `check`, the tables of that count are read through."""
    if not is_readable(duplicates, thorough=False):
        return False
    counts = counter.table(segment).path
    if (final := final_counts(counts, duplicates, segment)) == counts:
        return True
    return all(map(is_readable, counter.with_side_tables(final))) if check else storage.exists(final)
