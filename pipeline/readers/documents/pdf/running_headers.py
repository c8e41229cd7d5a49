"""Find headers, footers and page numbers: lines at a page's edge, set off from its body, that other pages repeat."""

import re
from collections import Counter
from collections.abc import Iterator

from pipeline.readers.documents.pdf.lines import Line, Page

MARGIN = 0.2
"""The share of a page, at its top and at its bottom, in which they may lie."""
MOST_ROWS = 3
_NUMBER = re.compile(r"\d+|^[ivxlc]+$")


def removed(pages: list[Page]) -> tuple[list[list[Line]], list[str]]:
    """Return the other lines of each page, and the text of those that went."""
    edges = [[row for downwards in (True, False) for row in _edge(page, downwards)] for page in pages]
    repeats = Counter(key for rows in edges for key in {_key(line) for row in rows for line in row})
    running = [[row for row in rows if any(repeats[_key(line)] > 1 for line in row)] for rows in edges]
    # A header that names the section may be like no other, but it lies where most pages have theirs.
    levels = Counter(level for rows in running for level in {_level(row[0]) for row in rows})
    bodies, gone = [], []
    for page, rows, known in zip(pages, edges, running, strict=True):
        lines = [line for row in rows if row in known or 2 * levels[_level(row[0])] > len(pages) for line in row]
        dropped = set(lines)
        bodies.append([line for line in page.lines if line not in dropped])
        gone += [line.text for line in lines]
    return bodies, gone


def _level(line: Line) -> int:
    return round(line.bottom / 2)


def _key(line: Line) -> tuple[int, str]:
    return _level(line), _NUMBER.sub("0", line.text)


def _edge(page: Page, downwards: bool) -> list[list[Line]]:
    """The rows between an edge and the last blank line in its margin."""
    reach = MARGIN * (page.bottom - page.top)
    rows: list[list[Line]] = []
    set_off = 0
    for row in _rows(sorted(page.lines, key=lambda line: line.bottom, reverse=not downwards)):
        if rows and abs(row[0].bottom - rows[-1][0].bottom) > 1.6 * min(row[0].height, rows[-1][0].height):
            set_off = len(rows)
        in_margin = row[0].bottom < page.top + reach if downwards else row[0].top > page.bottom - reach
        if len(rows) == MOST_ROWS or not in_margin:
            break
        rows.append(row)
    return rows[:set_off]


def _rows(lines: list[Line]) -> Iterator[list[Line]]:
    start = 0
    for end, line in enumerate(lines):
        if abs(line.bottom - lines[start].bottom) > line.height / 2 and end > start:
            yield lines[start:end]
            start = end
    if lines:
        yield lines[start:]
