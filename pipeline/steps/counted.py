"""Which of a segment's occurrences count. What a page gives is stored; the decisions across pages are made here.

The slice comes first, then duplicate pages, then repeated lines. So a slice equals a run on just its pages.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.items import NO_ADDRESS, Mined
from pipeline.plan.stages import Chain
from pipeline.sources import Segment
from pipeline.steps import duplicates, occurrences, page_table, repeated_lines
from pipeline.steps.page_text import BOILERPLATE
from pipeline.steps.slices import PageSlice
from pipeline.store import tables
from pipeline.store.arrays import as_array, as_mask, as_numbers, as_texts
from pipeline.tally import DUPLICATE, ENOUGH_SITES, Tally


class Decided(NamedTuple):
    """What counts in a segment."""

    mined: Mined
    pages: NDArray[np.bool_]
    """For each row of the table of pages, whether it counts."""
    spare_lines: NDArray[np.bool_]
    """For each kept line, whether it counts on another page. It is empty where the finder read whole pages."""


def decide(mined: Mined, page_slice: PageSlice, tally: Tally, run_duplicates: str = "") -> Decided:
    """Make the decisions, and tally them. Without the run's table of duplicates, only the segment's own are known."""
    chosen = duplicates.in_slice(mined, page_slice)
    in_slice = int(np.count_nonzero(chosen))
    tally.drop("pages", "outside the slice", len(chosen) - in_slice)
    if page_slice:
        tally.examples.pop(BOILERPLATE, None)  # Its page may lie outside.
    for rows in duplicates.listed(run_duplicates, mined) if run_duplicates else duplicates.within(mined, chosen.copy()):
        chosen[rows] = False
    tally.drop("pages", DUPLICATE, in_slice - int(np.count_nonzero(chosen)))
    _note_sources(mined, chosen, page_slice, tally)
    spare = repeated_lines.spare_lines(mined, chosen, tally) if mined.lines else np.empty(0, np.bool_)
    return Decided(mined, chosen, spare)


def _note_sources(mined: Mined, chosen: NDArray[np.bool_], page_slice: PageSlice, tally: Tally) -> None:
    tally.totals["pages_mined"] += 0
    first = 0
    columns = ["site", *["url"] * bool(page_slice.domains)]
    for pages in tables.read(page_table.path_of(mined.occurrences), columns):
        tally.listed_domains = sorted({*tally.listed_domains, *page_slice.domains_among(pages)})
        sites = pages["site"].filter(as_mask(chosen[first : first + len(pages)]))
        alone = np.flatnonzero(np.diff(as_texts(sites).offsets) == 0)[:ENOUGH_SITES] + first
        own_sites = (f"{NO_ADDRESS}{mined.key[:16]}/{row}" for row in alone)
        tally.note_sources(len(sites), [*filter(None, sites.unique().to_pylist()), *own_sites])
        first += len(pages)


class Pages:
    """Says which sentences count, and gives their sites. It must be asked in the order of the pages."""

    def __init__(self, decided: Decided) -> None:
        self._batches = self._read(decided)
        self._held: tuple[pa.RecordBatch, NDArray[np.bool_], Any, NDArray[np.bool_]] | None = None

    @staticmethod
    def _read(decided: Decided) -> Iterator[tuple[pa.RecordBatch, NDArray[np.bool_], Any, NDArray[np.bool_]]]:
        mined, chosen, spare = decided
        all_lines = tables.read(mined.lines, ["sizes"]) if spare.any() else repeat(None)
        all_pages = tables.read(page_table.path_of(mined.occurrences), ["page", "site"])
        for pages, lines in zip(all_pages, all_lines, strict=False):
            line_count = len(lines["sizes"].values) if lines else 0
            yield pages, chosen[: len(pages)], lines, spare[:line_count]
            chosen, spare = chosen[len(pages) :], spare[line_count:]

    def look_up(self, page: NDArray[Any], start: NDArray[Any]) -> tuple[NDArray[np.bool_], pa.LargeStringArray]:
        """Say which of some places count, and return the site of each distinct page among them."""
        counts, sites, done = np.empty(len(page), np.bool_), [pa.nulls(0, pa.large_string())], 0
        while done < len(page):
            while self._held is None or self._held[0]["page"][-1].as_py() < page[done]:
                self._held = next(self._batches)
            pages, chosen, lines, spare = self._held
            numbers = as_numbers(pages["page"])
            own = slice(done, done := int(page.searchsorted(numbers[-1], "right")))
            rows = numbers.searchsorted(page[own])
            counts[own] = chosen.take(rows)
            if lines:
                counts[own] &= ~repeated_lines.is_spare(lines, spare, rows, start[own])
            sites.append(pages["site"].take(as_array(rows[np.diff(rows, prepend=-1) != 0])))
        return counts, pa.concat_arrays(sites)


class Counted(NamedTuple):
    """A block of occurrences, with what was decided."""

    block: occurrences.Block
    counts: NDArray[np.bool_]
    """For each sentence, whether its occurrences count."""
    page: NDArray[np.int64]
    """For each sentence."""
    sites: pa.LargeStringArray
    """For each distinct page among those."""


def counted_blocks(decided: Decided) -> Iterator[Counted]:
    """Yield all of a segment's occurrences."""
    pages = Pages(decided)
    for block in occurrences.blocks(decided.mined.occurrences):
        page = as_numbers(block.occurrences["page"]).take(as_numbers(block.sentences["first"]))
        counts, sites = pages.look_up(page, as_numbers(block.sentences["start"]))
        yield Counted(block, counts, page, sites)


def decided_in(chain: Chain, segment: Segment) -> Decided:
    """Make again the decisions of a chain's last stage, which counted a segment."""
    settings = chain.recipes[-1].settings
    return decide(chain.but_last().mined(segment), settings["pages"], Tally(), settings.get("duplicates", ""))
