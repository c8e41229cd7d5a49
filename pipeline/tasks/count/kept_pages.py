"""Which of a segment's occurrences count. What a page gives is stored; the decisions across pages are made here.

The slice comes first, then duplicate pages, then repeated lines. So a slice equals a run on just its pages.
"""

from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of
from pipeline.plan.stages import Chain, SegmentTables
from pipeline.readers.inputs import Segment
from pipeline.slices.filters import PageSlice
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_flags, as_mask, as_numbers, as_texts
from pipeline.tally import DUPLICATE, ENOUGH_SITES, Tally
from pipeline.tasks.chunk import occurrences
from pipeline.tasks.count import copies, duplicates
from pipeline.tasks.schemas import NO_ADDRESS
from pipeline.tasks.text import page_table
from pipeline.tasks.text.main_text import BOILERPLATE

TEMPLATE = "copy of a template"
TEMPLATES_SHOWN, CHARACTERS_SHOWN = 20, 200


class KeptPages(NamedTuple):
    """What counts in a segment."""

    mined: SegmentTables
    pages: NDArray[np.bool_]
    """For each row of the table of pages, whether it counts."""
    spare_lines: NDArray[np.bool_]
    """For each kept line, whether it counts on another page. It is empty where the finder read whole pages."""


def decide(mined: SegmentTables, page_slice: PageSlice, tally: Tally, run_duplicates: str = "") -> KeptPages:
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
    spare = spare_lines(mined, chosen, tally) if mined.lines else np.empty(0, np.bool_)
    return KeptPages(mined, chosen, spare)


def _note_sources(mined: SegmentTables, chosen: NDArray[np.bool_], page_slice: PageSlice, tally: Tally) -> None:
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

    def __init__(self, decided: KeptPages) -> None:
        self._batches = self._read(decided)
        self._held: tuple[pa.RecordBatch, NDArray[np.bool_], Any, NDArray[np.bool_]] | None = None

    @staticmethod
    def _read(decided: KeptPages) -> Iterator[tuple[pa.RecordBatch, NDArray[np.bool_], Any, NDArray[np.bool_]]]:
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
                counts[own] &= ~is_spare(lines, spare, rows, start[own])
            sites.append(pages["site"].take(as_array(rows[np.diff(rows, prepend=-1) != 0])))
        return counts, pa.concat_arrays(sites)


class KeptBlock(NamedTuple):
    """A block of occurrences, with what was decided."""

    block: occurrences.Block
    counts: NDArray[np.bool_]
    """For each sentence, whether its occurrences count."""
    page: NDArray[np.int64]
    """For each sentence."""
    sites: pa.LargeStringArray
    """For each distinct page among those."""


def kept_blocks(decided: KeptPages) -> Iterator[KeptBlock]:
    """Yield all of a segment's occurrences."""
    pages = Pages(decided)
    for block in occurrences.blocks(decided.mined.occurrences):
        page = as_numbers(block.occurrences["page"]).take(as_numbers(block.sentences["first"]))
        counts, sites = pages.look_up(page, as_numbers(block.sentences["start"]))
        yield KeptBlock(block, counts, page, sites)


def decided_in(chain: Chain, segment: Segment) -> KeptPages:
    """Make again the decisions of a chain's last stage, which counted a segment."""
    settings = chain.recipes[-1].settings
    return decide(chain.but_last().mined(segment), settings["pages"], Tally(), settings.get("duplicates", ""))


def spare_lines(mined: SegmentTables, chosen: NDArray[np.bool_], tally: Tally) -> NDArray[np.bool_]:
    """Say which of a segment's kept lines do not count, among its chosen pages. The funnel gets those pages' lines."""
    lines = read = kept = first = 0
    for rows in tables.read(mined.lines, ["read", "kept", "sizes"]):
        own = chosen[first : first + len(rows)]
        read, kept = read + int(as_numbers(rows["read"])[own].sum()), kept + int(as_numbers(rows["kept"])[own].sum())
        lines, first = lines + len(rows["sizes"].values), first + len(rows)
    spare, leaders = np.zeros(lines, np.bool_), []
    for share in copies.duplicate_groups(lambda: _copies(mined, chosen), lines):
        for numbers in share.spare():
            spare[numbers] = True
        leaders += share.commonest(TEMPLATES_SHOWN)
    leaders.sort(key=lambda line: (-line[0], line[1]))
    _report(mined, {number: pages for pages, _, number in leaders[:TEMPLATES_SHOWN]}, tally)
    dropped = int(np.count_nonzero(spare))
    tally.totals["lines_read"], tally.totals["lines_kept"] = read, kept - dropped
    tally.drops.pop("lines", None)
    tally.drop("lines", BOILERPLATE, read - kept)
    tally.drop("lines", TEMPLATE, dropped, next(iter(tally.templates), ""))
    return spare


def _copies(mined: SegmentTables, chosen: NDArray[np.bool_]) -> Iterator[pa.RecordBatch]:
    first_page = first_line = 0
    described = tables.read(page_table.path_of(mined.occurrences), ["url", "id", "text_hash"])
    for pages, lines in zip(described, tables.read(mined.lines, ["crawled", "hashes"]), strict=True):
        hashes, sizes = as_numbers(lines["hashes"].values), np.diff(as_numbers(lines["hashes"].offsets))
        owners = as_numbers(pages["text_hash"]) + page_table.fingerprints(pages) * as_flags(lines["crawled"])[1]
        page = np.repeat(np.arange(len(pages)), sizes)
        rows = np.flatnonzero((hashes != 0) & chosen.take(page + first_page))
        page = page.take(rows)
        yield as_batch(copies.COPIES, hashes.take(rows), owners.take(page), page + first_page, rows + first_line)
        first_page, first_line = first_page + len(pages), first_line + len(hashes)


def _report(mined: SegmentTables, commonest: dict[int, int], tally: Tally) -> None:
    """Tally the text of the commonest templates, given the number of each one's first line and its pages."""
    places, first = {}, 0
    for group, lines in enumerate(tables.read(mined.lines, ["starts", "sizes"]) if commonest else ()):
        starts, sizes = (as_numbers(column.values) for column in lines.columns)
        for line in (number - first for number in commonest if 0 <= number - first < len(starts)):
            row = as_numbers(lines["starts"].offsets).searchsorted(line, "right") - 1
            places[first + line] = group, row, starts[line], sizes[line]
        first += len(starts)
    groups, shown = sorted({place[0] for place in places.values()}), {}
    for group, batch in zip(groups, tables.read_groups(mined.text, groups, ["text"]), strict=True):
        data, offsets = as_texts(batch["text"])
        for number, (own, row, start, size) in places.items():
            if own == group:
                shown[number] = data[offsets[row] + start :][:size].tobytes().decode()[:CHARACTERS_SHOWN]
    for number, pages in commonest.items():
        tally.templates[shown[number]] += pages


def is_spare(
    lines: pa.RecordBatch, spare: NDArray[np.bool_], rows: NDArray[Any], at: NDArray[Any]
) -> NDArray[np.bool_]:
    """Say which places lie in spare lines. Each is a row of `lines`, and bytes from the start of its main text."""
    starts = firsts_of(as_numbers(lines["sizes"].values) + 1)
    return spare.take(starts.searchsorted(starts[as_numbers(lines["sizes"].offsets)[rows]] + at, "right") - 1)
