"""Find lists: what a sentence joins as "A, B and C", short items that each follow a bullet, and runs of short lines."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import phrases, spelling
from nlp.engines import Engine
from nlp.hashing import hash_spans, hash_texts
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
_SHORT_LINES = re.compile(rb"(?m)(?:^.{1,%d}$\n?){%d,%d}" % (MOST_LINE_BYTES, FEWEST_LINES, MOST_ITEMS))
_TRAILING_COUNT = re.compile(r" \(\d+\)$")
_CODE = re.compile(rf"[=<>{{}}\[\]{BULLET}]|\w\(")


class Enumeration(NamedTuple):
    """A list of two or more different items. Its place is in bytes from the start of all the texts."""

    start: int
    end: int
    form: str
    items: dict[str, str]
    """The spelling of each key, in the list's order."""


def find(texts: Texts, engine: Engine) -> list[Enumeration]:
    """Return the lists of some texts, in order."""
    of_phrases, of_words = (
        [each for piece in phrases.find(texts, engine, grammar, Counter()) for each in _in_sentences(texts, piece)]
        for grammar in (None, SINGLE_WORDS)
    )
    found = [*of_phrases, *_not_within(of_words, of_phrases), *_in_bullets(texts), *_in_lines(texts)]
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


def _in_sentences(texts: Texts, found: phrases.Found) -> Iterator[Enumeration]:
    starts, ends = found.start + texts.offsets[found.text], found.end + texts.offsets[found.text]
    known, kinds = _joiners()
    links = kinds[known.find(hash_spans(texts.data, ends[:-1], starts[1:]))] * (found.text[:-1] == found.text[1:])
    for first, last in np.flatnonzero(np.diff(links != APART, prepend=False, append=False)).reshape(-1, 2).tolist():
        for start, end in _lists_in_run(first, links[first:last].tolist()):
            keys, spellings = (
                Texts(each.data, each.offsets[start : end + 1]).strings() for each in (found.key, found.spelling)
            )
            form = JOINED if links[end - 2] == CONJUNCTION else COMMAS_ONLY
            yield Enumeration(int(starts[start]), int(ends[end - 1]), form, dict(zip(keys, spellings, strict=True)))


def _lists_in_run(first: int, links: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the first phrase of each list, and the one after its last. A list ends after its last conjunction."""
    start = first
    for phrase, (before, after) in enumerate(pairwise([*links, APART]), first + 1):
        closed = before == CONJUNCTION and after != CONJUNCTION
        if closed or (after == APART and phrase + 1 - start >= FEWEST_WITHOUT_CONJUNCTION):
            yield start, phrase + 1
            start = phrase + 1


def _in_bullets(texts: Texts) -> Iterator[Enumeration]:
    for origin, end in pairwise(texts.offsets.tolist()):
        for line in _BULLETED.finditer(texts.data.data[origin:end]):
            items = _items(spelling.shown(line[1].decode()).split(BULLET), MOST_WORDS)
            yield Enumeration(origin + line.start(1), origin + line.end(1), BULLETS, items)


def _in_lines(texts: Texts) -> Iterator[Enumeration]:
    """Plain text keeps no markup, so this is all that is left of a page's lists, tables and drop-down boxes."""
    for origin, end in pairwise(texts.offsets.tolist()):
        for run in _SHORT_LINES.finditer(texts.data.data[origin:end]):
            lines = (spelling.shown(line).lstrip("-* ") for line in run[0].decode().split("\n"))
            items = _items((line for line in lines if not _CODE.search(line)), MOST_LINE_WORDS)
            if len(items) >= FEWEST_LINES:
                yield Enumeration(origin + run.start(), origin + run.start() + len(run[0].rstrip()), LINES, items)


def _items(cells: Iterable[str], most_words: int) -> dict[str, str]:
    """Return the spelling of each key, for the cells that are short and hold a letter."""
    tidy = (_TRAILING_COUNT.sub("", " ".join(cell.split())).strip(" .,;:") for cell in cells)
    short = [cell for cell in tidy if cell.count(" ") < most_words and any(map(str.isalpha, cell))]
    folded = [fold(spelling.plain(cell)) for cell in short]
    keys = zip(short, folded, lexicon().singulars(folded) if short else [], strict=True)
    return {whole if cell.isupper() else singular: cell for cell, whole, singular in keys}
