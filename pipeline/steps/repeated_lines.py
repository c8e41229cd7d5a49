"""Templates: a line that several pages of a segment have counts on only one of them.

Which one depends on what the pages say, and not on their order. Rows with the same whole text are no template of each
other, so they keep or lose a line together.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.sorting import firsts_of
from pipeline.items import Mined
from pipeline.steps import copies, page_table
from pipeline.steps.page_text import BOILERPLATE
from pipeline.store import tables
from pipeline.store.arrays import as_batch, as_flags, as_numbers, as_texts
from pipeline.tally import Tally

TEMPLATE = "copy of a template"
TEMPLATES_SHOWN, CHARACTERS_SHOWN = 20, 200


def spare_lines(mined: Mined, chosen: NDArray[np.bool_], tally: Tally) -> NDArray[np.bool_]:
    """Say which of a segment's kept lines do not count, among its chosen pages. The funnel gets those pages' lines."""
    lines = read = kept = first = 0
    for rows in tables.read(mined.lines, ["read", "kept", "sizes"]):
        own = chosen[first : first + len(rows)]
        read, kept = read + int(as_numbers(rows["read"])[own].sum()), kept + int(as_numbers(rows["kept"])[own].sum())
        lines, first = lines + len(rows["sizes"].values), first + len(rows)
    spare, leaders = np.zeros(lines, np.bool_), []
    for share in copies.contests(lambda: _copies(mined, chosen), lines):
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


def _copies(mined: Mined, chosen: NDArray[np.bool_]) -> Iterator[pa.RecordBatch]:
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


def _report(mined: Mined, commonest: dict[int, int], tally: Tally) -> None:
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
