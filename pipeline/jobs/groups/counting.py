"""Count uses by the label and the site of their pages. A line that several groups repeat counts once in each."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import paired
from pipeline.jobs import cell_counts
from pipeline.jobs.cell_counts import NO_SITE, count_by_cell, hashed, pages_and_sites
from pipeline.readers.inputs import Segment, short_key
from pipeline.run import Run
from pipeline.slices import choose_pages
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, strings, whole
from pipeline.tally import ENOUGH_SITES
from pipeline.tasks.count.kept_pages import in_each_group, kept_blocks
from pipeline.uses import KeyFinder

LABELS = pa.schema([*choose_pages.CHOSEN, *tables.required(("label", pa.large_string()), ("group", pa.large_string()))])
"""Each page's label, which is empty if it has no value. `group` is the same, but a period has its first day there."""
SIZES = tables.required(
    ("cell", pa.int64()), ("label", pa.large_string()), ("site_hash", pa.int64()), ("pages", pa.int64())
)
"""A side table: how many of the pages that count have each label and site. In a run of few sites, all have NO_SITE."""


def count_groups(run: Run, numbers: range, labels: str, crawls: Sequence[str], inside_longer: bool, path: str) -> None:
    """Write the COUNTS and SIZES of the segments with some numbers.

    Without a table of `labels`, all of a segment's pages have its label in `crawls`.
    """
    finder, by_site = _finder(run, inside_longer), len(run.tally().some_sites) >= ENOUGH_SITES
    sizes_path = tables.side_table(path, "sizes")
    with tables.writing(path, cell_counts.COUNTS) as store, tables.writing(sizes_path, SIZES) as store_sizes:
        for place, number in enumerate(numbers):
            own, kept = run.tables(segment := run.segments[number]), run.pages(segment)
            pages, sites = pages_and_sites(own)
            if labels:
                label, group = _labels(labels, segment, pages)
            else:
                label = group = strings([crawls[place]]).take(as_array(0 * pages))
            sites = np.where(by_site, sites, NO_SITE)
            cells = (paired(sites, hashed(label)) >> 2).astype(np.int64)
            distinct, firsts, sizes = np.unique(cells[kept.pages], return_index=True, return_counts=True)
            firsts = np.flatnonzero(kept.pages).take(firsts)
            store_sizes(as_batch(SIZES, distinct, label.take(as_array(firsts)), sites.take(firsts), sizes))
            grouped = in_each_group(own, kept, hashed(group))
            in_run = None if np.array_equal(grouped.dropped_lines, kept.dropped_lines) else kept_blocks(own, kept)
            for keys, uses in finder.uses(kept_blocks(own, grouped), number):
                is_copy = None if in_run is None else ~uses.count_in(next(in_run))
                store(count_by_cell(keys, uses, cells.take(pages.searchsorted(uses.page)), is_copy))


def _labels(path: str, segment: Segment, pages: NDArray[np.int64]) -> Iterator[pa.LargeStringArray]:
    groups = tables.groups_holding(path, "segment", np.array([short_key(segment.key)]))
    rows = pa.Table.from_batches(tables.read_groups(path, groups), LABELS)
    # The fields of a damaged file may end before its text does.
    places = pc.index_in(as_array(pages), whole(rows["page"]))
    return (pc.fill_null(whole(rows[name]).take(places), strings([""])[0]) for name in ("label", "group"))


def _finder(run: Run, inside_longer: bool) -> KeyFinder:
    if not inside_longer:
        return KeyFinder()
    with run.ranked() as connection:
        return KeyFinder(connection)
