"""The same page, by name and text, counts once. Its first copy in the slice does."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.plan.stages import Chain, SegmentTables
from pipeline.readers.inputs import Segment
from pipeline.slices import choose_pages
from pipeline.slices.filters import PageSlice
from pipeline.store import tables
from pipeline.store.columns import as_batch, as_numbers
from pipeline.tasks.count import copies
from pipeline.tasks.schemas import ROW_BITS
from pipeline.tasks.text import main_text, page_table

DUPLICATES = tables.required(("segment", pa.int64()), ("row", pa.int64()))
"""`segment` is the start of its key, and `row` is of its table of pages."""


def in_slice(mined: SegmentTables, page_slice: PageSlice) -> NDArray[np.bool_]:
    """Say which rows of a segment's table of pages a slice holds."""
    pages = page_table.path_of(mined.occurrences)
    if not page_slice:
        return np.ones(tables.count_rows(pages), np.bool_)
    batches = main_text.read_text(mined.text, mined.lines) if page_slice.needs_text else tables.read(pages)
    holds = np.concatenate([np.empty(0, np.bool_), *map(page_slice.holds, batches)])
    if page_slice.where:
        holds &= choose_pages.chosen_among(page_slice.chosen, mined.key, pages)
    return holds


def _copies(
    mined: SegmentTables, segment: int = 0, chosen: NDArray[np.bool_] | None = None
) -> Iterator[pa.RecordBatch]:
    first = 0
    for pages in tables.read(page_table.path_of(mined.occurrences), ["url", "id", "text_hash"]):
        hashes = page_table.fingerprints(pages)
        rows = np.flatnonzero(hashes if chosen is None else hashes * chosen[first : first + len(pages)])
        numbers = (segment << ROW_BITS) + first + rows
        yield as_batch(copies.COPIES, hashes[rows], numbers, numbers, numbers)
        first += len(pages)


def within(mined: SegmentTables, chosen: NDArray[np.bool_]) -> Iterator[NDArray[np.int64]]:
    """Yield the rows of a segment's chosen pages that repeat an earlier one of them."""
    return copies.dropped_numbers(lambda: _copies(mined, 0, chosen), len(chosen))


def find_duplicates(finding: Chain, apart: Sequence[Sequence[Segment]], pages: PageSlice, path: str) -> str:
    """Write the DUPLICATES of a whole run, within each set of segments. `finding` ends in the finder."""
    found = (rows for segments in apart for rows in _among(list(map(finding.mined, segments)), pages))
    tables.write(path, DUPLICATES, found)
    return f"{tables.count_rows(path):,} pages given twice"


def _among(segments: Sequence[SegmentTables], page_slice: PageSlice) -> Iterator[pa.RecordBatch]:
    """The slice is worked out only for the segments that have copies."""
    pages = sum(tables.count_rows(page_table.path_of(mined.occurrences)) for mined in segments)
    chosen: dict[int, NDArray[np.bool_] | None] = dict.fromkeys(range(len(segments)))

    def read() -> Iterator[pa.RecordBatch]:
        for number, rows in chosen.items():
            yield from _copies(segments[number], number, rows)

    if page_slice:
        rivals = (batch for share in copies.duplicate_groups(read, pages) for batch, _ in share.rivals())
        held = {number for batch in rivals for number in np.unique(as_numbers(batch["number"]) >> ROW_BITS).tolist()}
        chosen = {number: in_slice(segments[number], page_slice) for number in sorted(held)}
    keys = np.array(list(map(_short_key, segments)))
    for spare in copies.dropped_numbers(read, pages):  # Each is of one segment.
        yield as_batch(DUPLICATES, keys.take(spare >> ROW_BITS), spare & (1 << ROW_BITS) - 1)


def _short_key(mined: SegmentTables) -> int:
    return choose_pages.short_key(mined.key)


def listed(path: str, mined: SegmentTables) -> Iterator[NDArray[np.int64]]:
    """Yield the rows of one segment's pages that a run's DUPLICATES list."""
    for batch in tables.read_groups(path, tables.groups_holding(path, "segment", np.array([_short_key(mined)]))):
        yield as_numbers(batch["row"])
