"""Find the lists that a page's layout shows: short items that each follow a bullet, and runs of short lines."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nlp.arrays.spans import LINE_FEED
from nlp.arrays.texts import Texts
from nlp.english import spelling
from nlp.english.lexicon import fold, lexicon
from nlp.lists.forms import BULLET, BULLETS, LINES, MOST_ITEMS, Enumeration

MOST_WORDS = 5
FEWEST_LINES, MOST_LINE_WORDS, MOST_LINE_BYTES = 4, 3, 32
_BULLETED = re.compile(f"{BULLET}(.*(?:\n{BULLET}.*)*)".encode())
_TRAILING_COUNT = re.compile(r" \(\d+\)$")
_CODE = re.compile(rf"[=<>{{}}\[\]{BULLET}]|\w\(")


class _Cells(NamedTuple):
    """Text that is laid out as a list, before it is known which of its cells are items."""

    start: int
    end: int
    form: str
    cells: list[str]


def laid_out_lists(texts: Texts) -> Iterator[Enumeration]:
    yield from _with_items(list(_in_bullets(texts)), _bullet_item, 2)
    yield from _with_items(list(_in_lines(texts)), _line_item, FEWEST_LINES)


def _in_bullets(texts: Texts) -> Iterator[_Cells]:
    for origin, end in pairwise(texts.offsets.tolist()):
        for line in _BULLETED.finditer(texts.data.data[origin:end]):
            yield _Cells(origin + line.start(1), origin + line.end(1), BULLETS, line[1].decode().split(BULLET))


def _in_lines(texts: Texts) -> Iterator[_Cells]:
    """Plain text keeps no markup, so this is all that is left of a page's lists, tables and drop-down boxes."""
    for origin, end in pairwise(texts.offsets.tolist()):
        edges = np.concatenate(([-1], np.flatnonzero(texts.data[origin:end] == LINE_FEED), [end - origin])) + origin + 1
        sizes = np.diff(edges) - 1
        short = np.concatenate(([False], (sizes > 0) & (sizes <= MOST_LINE_BYTES), [False]))
        for first, after in np.flatnonzero(short[1:] != short[:-1]).reshape(-1, 2).tolist():
            for line in range(first, after - FEWEST_LINES + 1, MOST_ITEMS):
                start = int(edges[line])
                run = texts.data[start : edges[min(line + MOST_ITEMS, after)] - 1].tobytes().rstrip()
                yield _Cells(start, start + len(run), LINES, run.decode().split("\n"))


def _bullet_item(cell: str) -> str:
    return _item(spelling.shown(cell), MOST_WORDS)


def _line_item(line: str) -> str:
    line = spelling.shown(line).lstrip("-* ")
    return "" if _CODE.search(line) else _item(line, MOST_LINE_WORDS)


def _item(cell: str, most_words: int) -> str:
    """Return a cell without the punctuation around it or a count after it, if it is short and holds a letter."""
    cell = " ".join(cell.split())
    cell = (_TRAILING_COUNT.sub("", cell) if cell.endswith(")") else cell).rstrip(" .,;:")
    cell = cell if cell.startswith(".NET") else cell.lstrip(" .,;:")
    return cell if cell.count(" ") < most_words and any(map(str.isalpha, cell)) else ""


def _with_items(lists: list[_Cells], item_of: Callable[[str], str], fewest: int) -> Iterator[Enumeration]:
    """Yield the lists that have enough items. Each distinct cell is tidied and folded once."""
    items = {cell: item for cell in {cell for each in lists for cell in each.cells} if (item := item_of(cell))}
    folded = fold(spelling.plain("".join(f"{item}\n" for item in items.values()))).split("\n")[:-1]
    forms = zip(items.items(), folded, lexicon().singulars(folded), strict=True)
    keyed = {cell: (whole if item.isupper() else singular, item) for (cell, item), whole, singular in forms}
    for start, end, form, cells in lists:
        if len(found := dict(filter(None, map(keyed.get, cells)))) >= fewest:
            yield Enumeration(start, end, form, found)
