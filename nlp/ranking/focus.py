"""Focus: how far a corpus treats a phrase as one of its subjects, judged by a small network from how it is used."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, vectors
from nlp.arrays.grouping import firsts_of, numbered
from nlp.ranking.evidence import UNITS, Corpus, Nesting, Numbers, Usage, beyond_first, mentions, mentions_inside
from nlp.ranking.subphrases import Phrases
from nlp.ranking.words import TRAIT_UNITS, TRAITS, UNKNOWN, VECTOR_LENGTH, words

FEATURES, WORD_FEATURES, HIDDEN, LEAK = 37, 7, 16, 4
ROWS_AT_ONCE, AHEAD = 128, 16
LOG_ODDS, FOR_ONE_SOURCE = (-2.5, 2.0), 4
FOR_A_NAME = 0.4
"""The share of the log odds that a name gets. The term lists that taught the network hold few names."""
MOST_INTRODUCTIONS = 3
ENOUGH = 40
"""Counts and ratios are clipped to this, so that a crawl looks to the network like the corpora it was trained on."""
UNKNOWN_BITS = 17
"""Words with no vector are counted by this many bits of their hash, so memory does not grow with the corpus."""
MENTIONS, SOURCES, REPEATS, AS_FIRST, AS_LAST, ALONE, SHARED = COUNTS = range(7)
NARROW, BROAD = 0.5, 0.2
"""A corpus whose words have a mean keyness of NARROW or more is on one subject. Under BROAD, it is on all subjects."""


def no_word_counts() -> Numbers:
    """Return a table with a row for each slot and the columns COUNTS. Sums are exact, so tables add in any order."""
    return np.zeros((len(words().vectors) + (1 << UNKNOWN_BITS), len(COUNTS)))


def slots_of(phrases: Phrases) -> NDArray[np.int32]:
    """Return the slot of each word's singular: its row in the model, or for an unknown word a place after those."""
    slots = phrases.singular_rows.copy()
    unknown = np.flatnonzero(slots == UNKNOWN)
    slots[unknown] = len(words().vectors) + (phrases.singulars.hashes.take(unknown) >> np.uint64(64 - UNKNOWN_BITS))
    return slots


def count_words(
    counts: Numbers, phrases: Phrases, chosen: NDArray[np.bool_], usage: Usage, mentioned: Numbers, corpus: Corpus
) -> None:
    """Add the chosen phrases' words to a table. First mentions weigh little, since a page can invent any phrases."""
    sources = usage.uses.astype(float)
    amounts = beyond_first(mentioned, corpus), sources, usage.repeats.astype(float), beyond_first(sources, corpus)
    _count(slots_of(phrases), phrases.words.firsts, chosen, *amounts, counts)


@kernel
def _count(
    slots: NDArray[np.int32],
    firsts: NDArray[np.int64],
    chosen: NDArray[np.bool_],
    mentioned: Numbers,
    sources: Numbers,
    repeats: Numbers,
    shared: Numbers,
    counts: Numbers,
) -> None:
    for phrase in range(len(chosen)):
        if chosen[phrase]:
            first, last = firsts[phrase], firsts[phrase + 1] - 1
            for word in range(first, last + 1):
                vectors.prefetch(counts, slots[min(word + AHEAD, len(slots) - 1)] * counts.strides[0])
                slot = np.uint32(slots[np.uint64(word)])
                counts[slot, MENTIONS] += mentioned[phrase]
                counts[slot, SOURCES] += sources[phrase]
                counts[slot, REPEATS] += repeats[phrase]
                counts[slot, SHARED] += shared[phrase]
            counts[slots[first], AS_FIRST] += last > first
            counts[slots[last], AS_LAST] += last > first
            counts[slots[last], ALONE] += sources[phrase] * (last == first)


class Subject:
    """What a corpus is about, from the counts of its words."""

    def __init__(self, counts: Numbers) -> None:
        self._counts, self.mentions = counts, counts[:, MENTIONS].copy()
        """How often the word in each slot is mentioned, in any phrase."""
        self.commonest = float(self.mentions.max())
        self._total = max(self.mentions.sum(), 1 / UNITS)
        rows = np.flatnonzero(self.mentions[: len(words().vectors)])
        uses = self.mentions[rows]
        keyness = _keyness(uses, self._total, rows)
        # Integers, since a matrix product of floats may add in any order.
        weights = np.round(UNITS * np.sqrt(uses) * keyness.clip(0)).astype(np.int64)
        direction = np.einsum("i,ij", weights, words().vectors.take(rows, axis=0))
        length = max(float(np.square(direction.astype(float)).sum()) ** 0.5, 1)
        self._direction = np.round(direction / length * VECTOR_LENGTH).astype(np.int32)
        shared, total = counts[rows, SHARED], max(counts[:, SHARED].sum(), 1)
        self.keyness = float((shared * _keyness(shared, total, rows)).sum() / total)
        self.breadth = min(max((NARROW - self.keyness) / (NARROW - BROAD), 0.0), 1.0)
        """From 0, for a corpus on one subject, to 1, for one on all subjects."""
        self._features = np.empty((len(counts), WORD_FEATURES), np.float32)
        self._has_features = np.zeros(len(counts), np.bool_)

    def features(self, slots: NDArray[np.int32]) -> NDArray[np.float32]:
        """Return a row of WORD_FEATURES numbers for each word. They are worked out when a slot is first asked for."""
        new = slots[~self._has_features.take(slots)]
        new = new.take(numbered(new)[1])
        rows, counts = np.where(new < len(words().vectors), new, UNKNOWN), self._counts.take(new, axis=0).T.copy()
        columns = [
            _keyness(counts[MENTIONS], self._total, rows).clip(-1, 3),
            np.log10(1e4 * counts[MENTIONS] / self._total + 0.1),
            3 * np.einsum("ij,j", words().vectors.take(rows, axis=0), self._direction) / VECTOR_LENGTH**2,
            4 * (counts[REPEATS] + 0.5) / (counts[SOURCES] + 5),
            *np.log10((counts[AS_FIRST : ALONE + 1] + 1) / (counts[SOURCES] + 2)).clip(-2.5),
        ]
        self._features[new], self._has_features[new] = np.column_stack(columns), True
        return self._features.take(slots, axis=0)


def _keyness(uses: Numbers, total: float, rows: NDArray[np.integer]) -> Numbers:
    """Return log10 of each word's uses over the uses that web prose predicts. Half of all words lie in phrases."""
    per_million = 10 ** (3 / TRAIT_UNITS * words().traits[rows, TRAITS.index("commonness")].astype(float))
    return np.log10((uses + 0.5) / (2 * per_million * total / 1e6 + 1))


def features(
    slots: NDArray[np.int32],
    firsts: NDArray[np.int64],
    usage: Usage,
    nesting: Nesting,
    corpus: Corpus,
    subject: Subject,
) -> NDArray[np.float32]:
    """Return FEATURES rows, and a column for each phrase. Phrase `i` is `slots[firsts[i] : firsts[i + 1]]`."""
    alone, inside = mentions(usage, corpus) + 1, mentions_inside(usage, nesting, corpus)
    introduced = np.minimum(usage.introduced, alone - 1).clip(max=MOST_INTRODUCTIONS)
    logged = [
        *(alone, usage.uses + 1, usage.depth + 1, nesting.phrases + 1),
        alone / (usage.uses + 1),
        (alone + inside) / alone,
        (nesting.as_head + 1) / (nesting.shared + nesting.lone + 2),
        (nesting.phrases + 1) / (nesting.shared + nesting.lone + 1),
        *((alone + inside) / (subject.mentions.take(slots.take(end)) + 1) for end in (firsts[:-1], firsts[1:] - 1)),
    ]
    others = [
        4 * (usage.repeats + 0.5) / (usage.uses + 2),
        4 * usage.uses / (corpus.pages + 20),
        np.diff(firsts) == 1,
        2 * usage.tentative / np.maximum(usage.occurrences, 1),
        1.5 * np.log1p(introduced),
        3 * introduced / (alone + 1),
    ]
    found = np.vstack([*logged, *others, *_first_last_and_mean(subject.features(slots), firsts)], dtype=np.float32)
    np.log(found[: len(logged)].clip(1 / 300, ENOUGH), out=found[: len(logged)])
    return found


def _first_last_and_mean(of_words: NDArray[np.float32], firsts: NDArray[np.int64]) -> list[NDArray[np.float32]]:
    """Return the features of each phrase's first word and last word, and their mean over all its words."""
    first, last, sizes = of_words.take(firsts[:-1], axis=0), of_words.take(firsts[1:] - 1, axis=0), np.diff(firsts)
    mean, is_longer = (first + last) / 2, sizes > 2
    if is_longer.any():
        own, own_sizes = of_words.compress(is_longer.repeat(sizes), axis=0), sizes[is_longer]
        mean[is_longer] = np.add.reduceat(own, firsts_of(own_sizes)[:-1]) / own_sizes[:, None]
    return [first.T, last.T, mean.T]


def ceiling(usage: Usage, corpus: Corpus, breadth: float) -> Numbers:
    """Return each phrase's highest log odds. In a broad corpus, one source's own topic is no subject of the whole."""
    return LOG_ODDS[1] - FOR_ONE_SOURCE * breadth**2 * (1 - corpus.first_mention) / np.maximum(usage.uses, 1)


def focus(inputs: NDArray[np.float32], most: Numbers, is_name: NDArray[np.bool_]) -> Numbers:
    """Return the factor by which each phrase's `features` change the odds that it is a subject."""
    model, found, sums = words().model, np.empty(len(is_name), np.float64), np.empty(ROWS_AT_ONCE, np.float32)
    _apply(np.ascontiguousarray(inputs), model["focus_layer"], model["focus_weights"], sums, found)
    return np.exp(found.clip(LOG_ODDS[0], most) * np.where(is_name, FOR_A_NAME, 1))


@kernel
def _apply(
    inputs: NDArray[np.float32], layer: NDArray[np.float32], weights: Numbers, sums: NDArray[np.float32], found: Numbers
) -> None:
    """Fill `found` with log odds. The last row of `layer` and the last weight are the biases.

    A matrix product would add in an order that depends on the batch. Here each phrase's terms are added in order, and
    the innermost loops run over phrases, so that they compile to vector instructions.
    """
    found[:] = weights[HIDDEN]
    for start in range(0, len(found), ROWS_AT_ONCE):
        own = found[start : start + ROWS_AT_ONCE]
        for unit in range(HIDDEN):
            for row in range(len(own)):
                sums[row] = layer[FEATURES, unit]
            for feature in range(FEATURES):
                values, weight = inputs[feature, start:], layer[feature, unit]
                for row in range(len(own)):
                    sums[row] += values[row] * weight
            for row in range(len(own)):
                own[row] += weights[unit] * max(sums[row], sums[row] / LEAK)
