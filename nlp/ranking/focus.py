"""How far a corpus treats a phrase as one of its subjects: a small network over the way that it uses it."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.lookup import Lookup
from nlp.arrays.texts import Parts
from nlp.ranking.evidence import Corpus, Nesting, Numbers, Usage, mentions, mentions_inside
from nlp.ranking.subject import Subject
from nlp.ranking.words import words

FEATURES, HIDDEN, LEAK = 37, 16, 4
LOG_ODDS, FOR_ONE_SOURCE = (-2.5, 2.0), 4
FOR_A_NAME = 0.4
"""The share of the log odds that a name gets. The term lists that taught the network hold few names."""
MOST_INTRODUCTIONS = 3
ENOUGH = 40
"""No feature tells larger numbers from this one, so a crawl looks to the network like the corpora that taught it."""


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
