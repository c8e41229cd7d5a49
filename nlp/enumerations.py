"""Find lists: noun phrases that a sentence joins as "A, B and C", and short items that each follow a bullet."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import phrases, spelling
from nlp.engines import Engine
from nlp.hashing import hash_spans, hash_texts
from nlp.lexicon import fold, lexicon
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
_BULLETED = re.compile(f"{BULLET}(.*(?:\n{BULLET}.*)*)".encode())


class Enumeration(NamedTuple):
    """A list of two or more different items. Its place is in bytes from the start of all the texts."""

    start: int
    end: int
    items: dict[str, str]
    """The spelling of each key."""


def find(texts: Texts, engine: Engine) -> list[Enumeration]:
    """Return the lists of some texts, in order."""
    found = [each for piece in phrases.find(texts, engine, None, Counter()) for each in _in_sentences(texts, piece)]
    found += _in_bullets(texts)
    return sorted((each for each in found if 2 <= len(each.items) <= MOST_ITEMS), key=lambda each: each[:2])


@cache
def _joiners() -> tuple[Lookup, NDArray[np.int64]]:
    kinds = {
        joiner + article: COMMA if joiner in COMMAS else CONJUNCTION
        for joiner, article in product(COMMAS + CONJUNCTIONS, ARTICLES)
    }
    return Lookup(hash_texts(Texts.of(kinds))), np.array([APART, *kinds.values()])


def _in_sentences(texts: Texts, found: phrases.Found) -> Iterator[Enumeration]:
    starts, ends = found.start + texts.offsets[found.text], found.end + texts.offsets[found.text]
    known, kinds = _joiners()
    links = kinds[known.find(hash_spans(texts.data, ends[:-1], starts[1:]))] * (found.text[:-1] == found.text[1:])
    for first, last in np.flatnonzero(np.diff(links != APART, prepend=False, append=False)).reshape(-1, 2).tolist():
        for start, end in _lists_in_run(first, links[first:last].tolist()):
            keys, spellings = (
                Texts(each.data, each.offsets[start : end + 1]).strings() for each in (found.key, found.spelling)
            )
            yield Enumeration(int(starts[start]), int(ends[end - 1]), dict(zip(keys, spellings, strict=True)))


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
            cells = (" ".join(cell.split()).strip(" .,;:") for cell in spelling.shown(line[1].decode()).split(BULLET))
            short = [cell for cell in cells if cell.count(" ") < MOST_WORDS and any(map(str.isalpha, cell))]
            folded = [fold(spelling.plain(cell)) for cell in short]
            keys = zip(short, folded, lexicon().singulars(folded) if short else [], strict=True)
            items = {whole if cell.isupper() else singular: cell for cell, whole, singular in keys}
            yield Enumeration(origin + line.start(1), origin + line.end(1), items)
