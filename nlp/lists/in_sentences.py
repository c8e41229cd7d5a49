"""Find lists: what a sentence joins as "A, B and C", and what a page lays out as one."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_spans, hash_texts
from nlp.arrays.texts import Texts
from nlp.chunking import phrases
from nlp.chunking.keys import keys_and_spellings
from nlp.lists.forms import COMMAS_ONLY, JOINED, MOST_ITEMS, Enumeration
from nlp.lists.in_layout import laid_out_lists
from nlp.names import uses
from nlp.tagging.engines import Engine, Tagged

APART, COMMA, CONJUNCTION = range(3)
COMMAS = (", ", ",")
CONJUNCTIONS = (" and ", ", and ", " or ", ", or ", " & ", ", & ", " and/or ", ", and/or ", " and even ", ", and even ")
ARTICLES = ("", "the ", "a ", "an ")
FEWEST_WITHOUT_CONJUNCTION = 3
"""Two phrases with only a comma between them are mostly no list: "Paris, France"."""
SINGLE_WORDS = "<JJ|NN>"
"""Finds the lists that noun phrases miss or cut wrongly: "a red, white and blue flag"."""


def find(texts: Texts, engine: Engine) -> list[Enumeration]:
    """Return the lists of some texts, in order."""
    found = list(laid_out_lists(texts))
    for tagged in engine.tag(texts):
        places = uses.capital_places(tagged)
        of_phrases, of_words = (
            list(
                _in_sentences(
                    texts, tagged, engine, phrases.chunks_of(texts.data, tagged, engine, places, grammar, Counter())
                )
            )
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
