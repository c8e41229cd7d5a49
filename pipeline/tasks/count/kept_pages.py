"""Decide which of a segment's pages and lines count, and store the outcome.

The slice comes first, then pages given twice, then repeated lines. So a slice equals a run on just its pages. A line
that several pages have counts on only one of them, which depends on what the pages say and not on their order. Rows
with the same whole text keep or lose a line together.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of
from nlp.arrays.lines import join, split
from nlp.arrays.texts import Texts
from pipeline.plan.stages import SegmentTables
from pipeline.readers.inputs import short_key
from pipeline.slices.filters import PageSlice
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_column, as_flags, as_mask, as_numbers, as_texts, numbers_of
from pipeline.tally import DUPLICATE, ENOUGH_SITES, Tally
from pipeline.tasks.chunk import occurrences
from pipeline.tasks.count import copies
from pipeline.tasks.schemas import NO_ADDRESS, ROW_BITS
from pipeline.tasks.text import page_tables
from pipeline.tasks.text.page_tables import BOILERPLATE

TEMPLATE = "copy of a template"
TEMPLATES_SHOWN, CHARACTERS_SHOWN = 20, 200


KEPT = tables.required(("size", pa.int64()), ("bits", pa.large_binary()))
"""A row for each field of `KeptPages`, with its flags packed eight to a byte."""


class KeptPages(NamedTuple):
    """What counts in a segment."""

    pages: NDArray[np.bool_]
    """For each row of the table of pages, whether it counts."""
    dropped_lines: NDArray[np.bool_]
    """For each line of main text, whether it counts on another page instead. It is empty if whole pages were read."""

    def store(self, counts: str) -> None:
        """Write the table beside that of a segment's counts."""
        bits = Texts.of_bytes([np.packbits(flags).tobytes() for flags in self])
        rows = as_batch(KEPT, np.array([len(flags) for flags in self]), as_column(bits).view(pa.large_binary()))
        tables.write(tables.side_table(counts, "kept"), KEPT, [rows])

    @classmethod
    def read(cls, counts: str) -> "KeptPages":
        rows = tables.read_whole(tables.side_table(counts, "kept")).to_pylist()
        return cls(*(np.unpackbits(np.frombuffer(row["bits"], np.uint8), count=row["size"]) != 0 for row in rows))


def decide(own: SegmentTables, page_slice: PageSlice, tally: Tally, lost: NDArray[np.int64] | None = None) -> KeptPages:
    """Make the decisions, and tally them. `lost` are the rows of pages that count in another segment."""
    chosen = in_slice(own, page_slice)
    sliced = int(np.count_nonzero(chosen))
    tally.drop("pages", "outside the slice", len(chosen) - sliced)
    if page_slice:
        tally.examples.pop(BOILERPLATE, None)  # Its page may lie outside.
    chosen[repeated_pages(own, chosen)] = False
    if lost is not None:
        chosen[lost] = False
    tally.drop("pages", DUPLICATE, sliced - int(np.count_nonzero(chosen)))
    _note_sources(own, chosen, page_slice, tally)
    return KeptPages(chosen, _repeated_lines(own, chosen, tally) if own.lines else np.empty(0, np.bool_))


def in_slice(own: SegmentTables, page_slice: PageSlice) -> NDArray[np.bool_]:
    """Say which rows of a segment's table of pages a slice holds."""
    if not page_slice:
        return np.ones(tables.count_rows(own.pages), np.bool_)
    batches = page_tables.read_text(own.text, own.lines) if page_slice.needs_text else tables.read(own.pages)
    holds = np.concatenate([np.empty(0, np.bool_), *map(page_slice.holds, batches)])
    if page_slice.where:
        groups = tables.groups_holding(page_slice.chosen, "segment", np.array([short_key(own.key)]))
        chosen = [
            np.empty(0, np.int64),
            *(as_numbers(rows["page"]) for rows in tables.read_groups(page_slice.chosen, groups)),
        ]
        holds &= np.isin(numbers_of(tables.read_whole(own.pages, ["page"])["page"]), np.concatenate(chosen))
    return holds


def page_copies(own: SegmentTables, chosen: NDArray[np.bool_] | None, segment: int = 0) -> Iterator[pa.RecordBatch]:
    """Yield the COPIES of a segment's named pages, or of those that are `chosen`, given its number in the run."""
    first = 0
    for pages in tables.read(own.pages, ["url", "id", "text_hash"]):
        hashes = page_tables.fingerprints(pages)
        rows = np.flatnonzero(hashes if chosen is None else hashes * chosen[first : first + len(pages)])
        numbers = (segment << ROW_BITS) + first + rows
        yield as_batch(copies.COPIES, hashes[rows], numbers, numbers, numbers)
        first += len(pages)


def repeated_pages(own: SegmentTables, chosen: NDArray[np.bool_] | None) -> NDArray[np.int64]:
    """Return the rows of a segment's chosen pages that repeat an earlier one of them."""
    dropped = copies.dropped_numbers(partial(page_copies, own, chosen), tables.count_rows(own.pages))
    return np.concatenate([np.empty(0, np.int64), *dropped])


def _note_sources(own: SegmentTables, chosen: NDArray[np.bool_], page_slice: PageSlice, tally: Tally) -> None:
    tally.totals["pages_mined"] += 0
    first = 0
    columns = ["site", *["url"] * bool(page_slice.domains)]
    for pages in tables.read(own.pages, columns):
        tally.listed_domains = sorted({*tally.listed_domains, *page_slice.domains_among(pages)})
        sites = pages["site"].filter(as_mask(chosen[first : first + len(pages)]))
        alone = np.flatnonzero(np.diff(as_texts(sites).offsets) == 0)[:ENOUGH_SITES] + first
        own_sites = (f"{NO_ADDRESS}{own.key[:16]}/{row}" for row in alone)
        tally.note_sources(len(sites), [*filter(None, sites.unique().to_pylist()), *own_sites])
        first += len(pages)


def _repeated_lines(own: SegmentTables, chosen: NDArray[np.bool_], tally: Tally) -> NDArray[np.bool_]:
    """Say which of a segment's kept lines do not count, among its chosen pages. The funnel gets those pages' lines."""
    lines = read = kept = first = 0
    for rows in tables.read(own.lines, ["read", "kept", "sizes"]):
        counted = chosen[first : first + len(rows)]
        read, kept = (
            read + int(as_numbers(rows["read"])[counted].sum()),
            kept + int(as_numbers(rows["kept"])[counted].sum()),
        )
        lines, first = lines + len(rows["sizes"].values), first + len(rows)
    is_dropped, leaders = np.zeros(lines, np.bool_), []
    for groups in copies.duplicate_groups(lambda: _line_copies(own, chosen), lines):
        for numbers in groups.dropped():
            is_dropped[numbers] = True
        leaders += groups.commonest(TEMPLATES_SHOWN)
    leaders.sort(key=lambda line: (-line[0], line[1]))
    _tally_templates(own, {number: pages for pages, _, number in leaders[:TEMPLATES_SHOWN]}, tally)
    dropped = int(np.count_nonzero(is_dropped))
    tally.totals["lines_read"], tally.totals["lines_kept"] = read, kept - dropped
    tally.drops.pop("lines", None)
    tally.drop("lines", BOILERPLATE, read - kept)
    tally.drop("lines", TEMPLATE, dropped, next(iter(tally.templates), ""))
    return is_dropped


def in_each_group(own: SegmentTables, kept: KeptPages, groups: NDArray[np.int64]) -> KeptPages:
    """Let a repeated line count once in each group of pages, given the hash of each page's group."""
    dropped = np.zeros_like(kept.dropped_lines)
    if kept.dropped_lines.any():
        for numbers in copies.dropped_numbers(lambda: _line_copies(own, kept.pages, groups), len(dropped)):
            dropped[numbers] = True
    return KeptPages(kept.pages, dropped)


def _line_copies(
    own: SegmentTables, chosen: NDArray[np.bool_], groups: NDArray[np.int64] | None = None
) -> Iterator[pa.RecordBatch]:
    first_page = first_line = 0
    described = tables.read(own.pages, ["url", "id", "text_hash"])
    for pages, lines in zip(described, tables.read(own.lines, ["crawled", "hashes"]), strict=True):
        hashes, sizes = as_numbers(lines["hashes"].values), np.diff(as_numbers(lines["hashes"].offsets))
        owners = as_numbers(pages["text_hash"]) + page_tables.fingerprints(pages) * as_flags(lines["crawled"])[1]
        page = np.repeat(np.arange(len(pages)), sizes)
        rows = np.flatnonzero((hashes != 0) & chosen.take(page + first_page))
        page, copied = page.take(rows), hashes.take(rows)
        if groups is not None:
            copied ^= groups.take(page + first_page)
        yield as_batch(copies.COPIES, copied, owners.take(page), page + first_page, rows + first_line)
        first_page, first_line = first_page + len(pages), first_line + len(hashes)


def _tally_templates(own: SegmentTables, commonest: dict[int, int], tally: Tally) -> None:
    """Tally the text of the commonest templates, given the number of each one's first line and its pages."""
    places, first = {}, 0
    for group, lines in enumerate(tables.read(own.lines, ["starts", "sizes"]) if commonest else ()):
        starts, sizes = (as_numbers(column.values) for column in lines.columns)
        for line in (number - first for number in commonest if 0 <= number - first < len(starts)):
            row = as_numbers(lines["starts"].offsets).searchsorted(line, "right") - 1
            places[first + line] = group, row, starts[line], sizes[line]
        first += len(starts)
    groups, shown = sorted({place[0] for place in places.values()}), {}
    for group, batch in zip(groups, tables.read_groups(own.text, groups, ["text"]), strict=True):
        data, offsets = as_texts(batch["text"])
        for number, (its_group, row, start, size) in places.items():
            if its_group == group:
                shown[number] = data[offsets[row] + start :][:size].tobytes().decode()[:CHARACTERS_SHOWN]
    for number, pages in commonest.items():
        tally.templates[shown[number]] += pages


def kept_text(own: SegmentTables, kept: KeptPages) -> Iterator[tuple[pa.RecordBatch, pa.LargeStringArray]]:
    """Yield some of the pages that count at a time, whole, and the text of their lines that count."""
    chosen, dropped = kept
    for pages, lines in zip(tables.read(own.text), tables.read(own.lines, page_tables.SPANS), strict=True):
        text = page_tables.with_lines(pages, lines)["text"]
        if dropped.any():
            each = split(as_texts(text))
            text, dropped = as_column(join(each, ~dropped[: each.size])), dropped[each.size :]
        counted, chosen = as_mask(chosen[: len(pages)]), chosen[len(pages) :]
        if counted.true_count:
            yield pages.filter(counted), text.filter(counted)


class KeptBlock(NamedTuple):
    """A block of occurrences, and which of them count."""

    block: occurrences.Block
    counts: NDArray[np.bool_]
    """For each sentence, whether its occurrences count."""
    page: NDArray[np.int64]
    """For each sentence."""
    sites: pa.LargeStringArray
    """For each distinct page among those."""


def kept_blocks(
    own: SegmentTables, kept: KeptPages, columns: Iterable[str] = occurrences.IN_BLOCKS
) -> Iterator[KeptBlock]:
    """Yield all of a segment's occurrences."""
    batches, held = _page_batches(own, kept), None
    for block in occurrences.blocks(own.occurrences, columns):
        page = as_numbers(block.sentences["on_page"])
        is_kept, sites, done = np.empty(len(page), np.bool_), [pa.nulls(0, pa.large_string())], 0
        while done < len(page):
            while held is None or held[0]["page"][-1].as_py() < page[done]:
                held = next(batches)
            pages, lines, (chosen, dropped_lines) = held
            numbers = as_numbers(pages["page"])
            span = slice(done, done := int(page.searchsorted(numbers[-1], "right")))
            rows = numbers.searchsorted(page[span])
            is_kept[span] = chosen.take(rows)
            if lines:
                is_kept[span] &= ~dropped_lines.take(_lines_at(lines, rows, as_numbers(block.sentences["start"])[span]))
            sites.append(pages["site"].take(as_array(rows[np.diff(rows, prepend=-1) != 0])))
        yield KeptBlock(block, is_kept, page, pa.concat_arrays(sites))


def _page_batches(own: SegmentTables, kept: KeptPages) -> Iterator[tuple[pa.RecordBatch, Any, KeptPages]]:
    """Yield each batch of the table of pages, with its lines if any line is dropped, and its part of `kept`."""
    chosen, dropped = kept
    all_lines = tables.read(own.lines, ["sizes"]) if dropped.any() else repeat(None)
    for pages, lines in zip(tables.read(own.pages, ["page", "site"]), all_lines, strict=False):
        line_count = len(lines["sizes"].values) if lines else 0
        yield pages, lines, KeptPages(chosen[: len(pages)], dropped[:line_count])
        chosen, dropped = chosen[len(pages) :], dropped[line_count:]


def _lines_at(lines: pa.RecordBatch, rows: NDArray[Any], at: NDArray[Any]) -> NDArray[np.int64]:
    """Return the line of each place, which is a row of `lines` and a byte of that page's main text."""
    starts = firsts_of(as_numbers(lines["sizes"].values) + 1)
    return starts.searchsorted(starts[as_numbers(lines["sizes"].offsets)[rows]] + at, "right") - 1
