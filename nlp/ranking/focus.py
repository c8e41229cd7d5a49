"""How far a corpus treats a phrase as one of its subjects: a small network over the way that it uses it."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.grouping import Lookup
from nlp.arrays.texts import Parts
from nlp.ranking.evidence import UNITS, Corpus, Nesting, Numbers, Usage, beyond_first, mentions, mentions_inside
from nlp.ranking.words import TRAIT_UNITS, TRAITS, VECTOR_LENGTH, words

FEATURES, HIDDEN, LEAK = 37, 16, 4
LOG_ODDS, FOR_ONE_SOURCE = (-2.5, 2.0), 4
FOR_A_NAME = 0.4
"""The share of the log odds that a name gets. The term lists that taught the network hold few names."""
MOST_INTRODUCTIONS = 3
ENOUGH = 40
"""No feature tells larger numbers from this one, so a crawl looks to the network like the corpora that taught it."""
UNKNOWN_BITS = 17
"""Words with no vector are counted by this many bits of their hash, so memory does not grow with the corpus."""
MENTIONS, SOURCES, REPEATS, AS_FIRST, AS_LAST, ALONE, SHARED = COUNTS = range(7)
NARROW, BROAD = 0.5, 0.2
"""Corpora whose words are on average this key, or more, have one subject. Those under BROAD have none."""


def no_word_counts() -> Numbers:
    """Return a table with a row for each of COUNTS. Its sums are exact, so tables may be added in any order."""
    return np.zeros((len(COUNTS), len(words().vectors) + (1 << UNKNOWN_BITS)))


def count_words(counts: Numbers, singulars: Parts, usage: Usage, corpus: Corpus) -> None:
    """Add some phrases' words to a table. A page can invent any number of phrases, so a first mention weighs little."""
    slots, sizes = _slots(singulars.hashes)[0], np.diff(singulars.firsts)
    weights = beyond_first(mentions(usage, corpus), corpus)
    shared = beyond_first(usage.uses.astype(float), corpus)
    for row, each in (MENTIONS, weights), (SOURCES, usage.uses), (REPEATS, usage.repeats), (SHARED, shared):
        np.add.at(counts[row], slots, np.repeat(each.astype(float), sizes))
    first, last, longer = slots[singulars.firsts[:-1]], slots[singulars.firsts[1:] - 1], (sizes > 1).astype(float)
    np.add.at(counts[AS_FIRST], first, longer)
    np.add.at(counts[AS_LAST], last, longer)
    np.add.at(counts[ALONE], last, usage.uses * (1 - longer))


class Subject:
    def __init__(self, counts: Numbers) -> None:
        self._counts, self._total = counts, max(counts[MENTIONS].sum(), 1 / UNITS)
        rows = np.flatnonzero(counts[MENTIONS, : len(words().vectors)])
        uses = counts[MENTIONS, rows]
        keyness = _keyness(uses, self._total, rows)
        # Whole numbers, so that no library's way of adding can change a result.
        weights = np.round(UNITS * np.sqrt(uses) * keyness.clip(0)).astype(np.int64)
        direction = weights @ words().vectors[rows]
        length = max(float(np.square(direction.astype(float)).sum()) ** 0.5, 1)
        self._direction = np.round(direction / length * VECTOR_LENGTH).astype(np.int32)
        shared, total = counts[SHARED, rows], max(counts[SHARED].sum(), 1)
        self.keyness = float((shared * _keyness(shared, total, rows)).sum() / total)
        self.breadth = min(max((NARROW - self.keyness) / (NARROW - BROAD), 0.0), 1.0)
        """From 0, for a corpus on one subject, to 1, for one on all."""

    def mentions(self, hashes: NDArray[np.uint64]) -> Numbers:
        """Return how often each word is mentioned, in any phrase."""
        return self._counts[MENTIONS, _slots(hashes)[0]]

    def features(self, hashes: NDArray[np.uint64]) -> NDArray[np.float32]:
        """Return a row of numbers for each word."""
        slots, rows = _slots(hashes)
        counts = self._counts.take(slots, axis=1)
        columns = [
            _keyness(counts[MENTIONS], self._total, rows).clip(-1, 3),
            np.log10(1e4 * counts[MENTIONS] / self._total + 0.1),
            3 * (words().vectors[rows] @ self._direction) / VECTOR_LENGTH**2,
            4 * (counts[REPEATS] + 0.5) / (counts[SOURCES] + 5),
            *np.log10((counts[AS_FIRST : ALONE + 1] + 1) / (counts[SOURCES] + 2)).clip(-2.5),
        ]
        return np.column_stack(columns).astype(np.float32)


def _keyness(uses: Numbers, total: float, rows: NDArray[np.integer]) -> Numbers:
    """Return the logarithm of each word's uses over what web prose predicts, where half of all words are in phrases."""
    per_million = 10 ** (3 / TRAIT_UNITS * words().traits[rows, TRAITS.index("commonness")].astype(float))
    return np.log10((uses + 0.5) / (2 * per_million * total / 1e6 + 1))


def _slots(hashes: NDArray[np.uint64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Return each word's place in a table of counts, and its row in the model."""
    rows = words().rows(hashes)
    return np.where(rows, rows, len(words().vectors) + (hashes >> np.uint64(64 - UNKNOWN_BITS)).view(np.int64)), rows


def features(singulars: Parts, usage: Usage, nesting: Nesting, corpus: Corpus, subject: Subject) -> NDArray[np.float32]:
    """Return FEATURES numbers for each phrase, given the words of its key."""
    numbers, distinct = Lookup(singulars.size).number(singulars.hashes)
    hashes, firsts = singulars.hashes[distinct], singulars.firsts
    first, last, sizes = numbers[firsts[:-1]], numbers[firsts[1:] - 1], np.diff(firsts)
    of_words, word_mentions = subject.features(hashes), subject.mentions(hashes)
    alone, inside = mentions(usage, corpus) + 1, mentions_inside(usage, nesting, corpus)
    introduced = np.minimum(usage.introduced, alone - 1).clip(max=MOST_INTRODUCTIONS)
    amounts = np.minimum([alone, usage.uses + 1, usage.depth + 1, nesting.phrases + 1], ENOUGH)
    ratios = [
        alone / (usage.uses + 1),
        (alone + inside) / alone,
        (nesting.as_head + 1) / (nesting.shared + nesting.lone + 2),
        (nesting.phrases + 1) / (nesting.shared + nesting.lone + 1),
        *((alone + inside) / (word_mentions[end] + 1) for end in (first, last)),
    ]
    columns = [
        np.log(np.vstack([amounts, *ratios], dtype=np.float32).clip(1 / 300, ENOUGH)).T,
        4 * (usage.repeats + 0.5) / (usage.uses + 2),
        4 * usage.uses / (corpus.pages + 20),
        sizes == 1,
        2 * usage.tentative / np.maximum(usage.occurrences, 1),
        1.5 * np.log1p(introduced),
        3 * introduced / (alone + 1),
        of_words[first],
        of_words[last],
        np.add.reduceat(of_words[numbers], firsts[:-1]) / sizes[:, None],
    ]
    return np.hstack([column.reshape(len(sizes), -1) for column in columns], dtype=np.float32)


def ceiling(usage: Usage, corpus: Corpus, breadth: float) -> Numbers:
    """Return the most log odds for each phrase. Among pages on all subjects, each dwells on something of its own."""
    return LOG_ODDS[1] - FOR_ONE_SOURCE * breadth**2 * (1 - corpus.first_mention) / np.maximum(usage.uses, 1)


def focus(rows: NDArray[np.float32], most: Numbers, is_name: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the factor by which each row of `features` changes the odds that a phrase is a subject."""
    model, found = words().model, np.empty(len(rows), np.float64)
    _apply(
        np.ascontiguousarray(rows), model["focus_layer"], model["focus_weights"], np.empty(HIDDEN, np.float32), found
    )
    return np.exp(found.clip(LOG_ODDS[0], most) * np.where(is_name, FOR_A_NAME, 1))


@kernel
def _apply(
    rows: NDArray[np.float32],
    layer: NDArray[np.float32],
    weights: NDArray[np.float64],
    units: NDArray[np.float32],
    found: NDArray[np.float64],
) -> None:
    """Fill `found` with log odds. Biases come last. A matrix product may add in an order that the batch decides."""
    for row in range(len(rows)):
        for unit in range(len(units)):
            units[unit] = layer[-1, unit]
        for feature in range(rows.shape[1]):
            value = rows[row, feature]
            for unit in range(HIDDEN):
                units[unit] += value * layer[feature, unit]
        total = weights[HIDDEN]
        for unit in range(HIDDEN):
            total += weights[unit] * max(units[unit], units[unit] / LEAK)
        found[row] = total
