"""Find lists: what a sentence joins as "A, B and C", short items that each follow a bullet, and runs of short lines."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import casing, phrases, spelling
from nlp.copying import LINE_FEED
from nlp.engines import Engine, Tagged
from nlp.hashing import hash_spans, hash_texts
from nlp.keys import keys_and_spellings
from nlp.lexicon import fold, lexicon
from nlp.list_forms import BULLETS, COMMAS_ONLY, JOINED, LINES
from nlp.lookup import Lookup
from nlp.texts import Texts

APART, COMMA, CONJUNCTION = range(3)
COMMAS = (", ", ",")
CONJUNCTIONS = (" and ", ", and ", " or ", ", or ", " & ", ", & ", " and/or ", ", and/or ", " and even ", ", and even ")
ARTICLES = ("", "the ", "a ", "an ")
FEWEST_WITHOUT_CONJUNCTION = 3
"""Two phrases with only a comma between them are mostly no list: "Paris, France"."""
MOST_ITEMS, MOST_WORDS = 300, 5
BULLET = "•"
SINGLE_WORDS = "<JJ|NN>"
"""Finds the lists that noun phrases miss or cut wrongly: "a red, white and blue flag"."""
FEWEST_LINES, MOST_LINE_WORDS, MOST_LINE_BYTES = 4, 3, 32

_BULLETED = re.compile(f"{BULLET}(.*(?:\n{BULLET}.*)*)".encode())
_TRAILING_COUNT = re.compile(r" \(\d+\)$")
_CODE = re.compile(rf"[=<>{{}}\[\]{BULLET}]|\w\(")


class Enumeration(NamedTuple):
    """A list of two or more different items. Its place is in bytes from the start of all the texts."""

    start: int
    end: int
    form: str
    items: dict[str, str]
    """The spelling of each key, in the list's order."""


class _Cells(NamedTuple):
    """Text that is laid out as a list, before it is known which of its cells are items."""

    start: int
    end: int
    form: str
    cells: list[str]


def find(texts: Texts, engine: Engine) -> list[Enumeration]:
    """Return the lists of some texts, in order."""
    found = [
        *_with_items(list(_in_bullets(texts)), _bullet_item, 2),
        *_with_items(list(_in_lines(texts)), _line_item, FEWEST_LINES),
    ]
    for tagged in engine.tag(texts):
        places = casing.places(tagged)
        of_phrases, of_words = (
            list(_in_sentences(texts, tagged, engine, phrases.chunks_of(tagged, places, engine, grammar, Counter())))
            for grammar in (None, SINGLE_WORDS)
        )
        found += [*of_phrases, *_not_within(of_words, of_phrases)]
    return sorted((each for each in found if 2 <= len(each.items) <= MOST_ITEMS), key=lambda each: each[:2])


def _not_within(lists: Iterable[Enumeration], others: list[Enumeration]) -> Iterator[Enumeration]:
    """Yield the lists that lie inside none of some others, which are in order and do not overlap."""
    starts = [other.start for other in others]
    for each in lists:
        before = bisect_right(starts, each.start)
        if not before or others[before - 1].end < each.end:
            yield each


@cache
def _joiners() -> tuple[Lookup, NDArray[np.int64]]:
    kinds = {
        joiner + article: COMMA if joiner in COMMAS else CONJUNCTION
        for joiner, article in product(COMMAS + CONJUNCTIONS, ARTICLES)
    }
    return Lookup.of(hash_texts(Texts.of(kinds))), np.array([APART, *kinds.values()])


def _in_sentences(texts: Texts, tagged: Tagged, engine: Engine, chunks: NDArray[np.int32]) -> Iterator[Enumeration]:
    starts, ends = phrases.spans(tagged, chunks)
    (known, kinds), text = _joiners(), texts.offsets.searchsorted(starts, "right")
    links = np.append(kinds[known.find(hash_spans(texts.data, ends[:-1], starts[1:]))] * (text[:-1] == text[1:]), APART)
    linked = np.flatnonzero(links | np.roll(links, 1))
    links, starts, ends = (each[linked] for each in (links, starts, ends))
    keys, spellings = map(Texts.strings, keys_and_spellings(texts.data, tagged, engine.vocabulary, chunks[linked]))
    for first, last in np.flatnonzero(np.diff(links != APART, prepend=False)).reshape(-1, 2).tolist():
        for start, end in _lists_in_run(first, links[first:last].tolist()):
            form = JOINED if links[end - 2] == CONJUNCTION else COMMAS_ONLY
            items = dict(zip(keys[start:end], spellings[start:end], strict=True))
            yield Enumeration(int(starts[start]), int(ends[end - 1]), form, items)


def _lists_in_run(first: int, links: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the first phrase of each list, and the one after its last. A list ends after its last conjunction."""
    start = first
    for phrase, (before, after) in enumerate(pairwise([*links, APART]), first + 1):
        closed = before == CONJUNCTION and after != CONJUNCTION
        if closed or (after == APART and phrase + 1 - start >= FEWEST_WITHOUT_CONJUNCTION):
            yield start, phrase + 1
            start = phrase + 1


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
