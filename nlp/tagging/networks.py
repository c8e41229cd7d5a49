"""The chunker's model: one small vector for each word, and the three networks that share those vectors.

A network reads some words of a sentence, and some numbered features of it. It runs in integers alone, so it gives the
same scores on every machine and in any batch. `models/chunker.md` is the card.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import kernel, signed, vectors
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_spans
from nlp.arrays.texts import Texts
from nlp.english import traits

WIDTH, WORDS_AT_ONCE, UNITS_AT_ONCE = 32, 4, 32
BLOCK = WIDTH * WORDS_AT_ONCE
AFFIXES, AFFIX_BYTES = 4096, 3
SHAPE_TRAITS = (traits.LETTER, traits.DIGIT, traits.CAPITALISED, traits.ALL_CAPITALS, traits.SINGLE_LETTER)
NO_WORD = -1
VALUES = 256
"""Each feature is a number below this."""
COMMON_WORDS = 180
"""The first words of the table, which a feature can name."""
SHIFT, LOGIT = 16, 256
"""A layer's sums are multiplied and then shifted right by SHIFT. LOGIT is the score that stands for 1."""
AHEAD = 4
"""An input's word vectors are prefetched this many inputs before they are needed."""


class Inputs(NamedTuple):
    """A row for each choice that a network is to make."""

    words: NDArray[np.int32]
    """Numbers in a vocabulary, or NO_WORD."""
    features: NDArray[np.uint8]

    @classmethod
    def empty(cls, rows: int, words: int, features: int) -> "Inputs":
        return cls(np.empty((rows, words), np.int32), np.empty((rows, features), np.uint8))


class Network(NamedTuple):
    """One hidden layer of rectified units, and four or eight scores."""

    word_weights: NDArray[np.int8]
    """For each block of four words, a row for each unit."""
    word_scales: NDArray[np.int32]
    feature_weights: NDArray[np.int8]
    """For each feature and value, what it adds to each unit."""
    bias: NDArray[np.int16]
    output: NDArray[np.int8]
    """For each block of units, a row for each score."""
    output_scales: NDArray[np.int64]
    """A row of multipliers and a row of offsets."""

    def scores(self, word_vectors: NDArray[np.int8], inputs: Inputs) -> NDArray[np.int32]:
        """The last row of `word_vectors`, which NO_WORD picks, is zeros."""
        found, size = np.empty((len(inputs.words), self.output.shape[1]), np.int32), len(self.bias)
        sums = np.empty(len(self.word_weights) * size, np.int32)
        dots = np.empty(self.output.shape[:2], np.int32)
        arguments: list[Any] = [*inputs, *self, np.empty(BLOCK, np.int8), sums, dots, found]
        _score(word_vectors, *arguments)
        return found


class Model:
    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._known = Lookup.of(arrays["word_hashes"])
        self._words, self._spellings = arrays["words"], [arrays[name] for name in ("endings", "starts", "shapes")]
        self.classes, self.bounds, self.types = (
            Network(*(arrays[f"{name}_{field}"] for field in Network._fields))
            for name in ("classes", "bounds", "types")
        )
        self.titled_names = Lookup.of(arrays["titled_names"])
        """Names such as Dr Pepper, whose first word is no title, by `pair_hashes`."""
        self.short_titles = Lookup.of(arrays["short_titles"])
        """The hashes of folded words such as "insp", whose full stop ends no sentence."""

    def describe(
        self, folded: Texts, hashes: NDArray[np.uint64], word_traits: NDArray[np.int64]
    ) -> tuple[NDArray[np.int8], NDArray[np.uint8]]:
        """Return the vectors of folded words, which end in line feeds, and their numbers among COMMON_WORDS or 0."""
        rows = self._known.find(hashes.astype(np.uint32))
        found = self._words.take(rows, axis=0)
        for table, own in zip(self._spellings, spelling_rows(folded, word_traits), strict=True):
            found += table.take(own, axis=0)  # Each table's numbers are small enough for the sum to fit.
        return found, common_numbers(rows)


@cache
def model() -> Model:
    return Model(weights.load("chunker"))


def common_numbers(rows: NDArray[np.integer]) -> NDArray[np.uint8]:
    return (rows * (rows < COMMON_WORDS)).astype(np.uint8)


def spelling_rows(folded: Texts, word_traits: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    """Return each word's row in the tables of endings, of starts and of shapes."""
    starts, ends = folded.offsets[:-1], folded.offsets[1:] - 1
    affixes = (np.maximum(ends - AFFIX_BYTES, starts), ends), (starts, np.minimum(starts + AFFIX_BYTES, ends))
    shapes = np.zeros(len(ends), np.int64)
    for bit, trait in enumerate(SHAPE_TRAITS):
        shapes[word_traits & trait != 0] += 1 << bit
    return [*(hash_spans(folded.data, *span).view(np.int64) & AFFIXES - 1 for span in affixes), shapes]


def pair_hashes(first_stems: NDArray[np.uint64], second_stems: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return first_stems << np.uint64(1) ^ second_stems


@kernel
def _score(
    word_vectors: NDArray[np.int8],
    words: NDArray[np.int32],
    features: NDArray[np.uint8],
    word_weights: NDArray[np.int8],
    word_scales: NDArray[np.int32],
    feature_weights: NDArray[np.int8],
    bias: NDArray[np.int16],
    output: NDArray[np.int8],
    output_scales: NDArray[np.int64],
    gathered: NDArray[np.int8],
    sums: NDArray[np.int32],
    dots: NDArray[np.int32],
    found: NDArray[np.int32],
) -> None:
    """Fill `found`. `gathered`, `sums` and `dots` are scratch space."""
    size, choices, last, no_word = len(bias), found.shape[1], len(words) - 1, len(word_vectors) - 1
    for row in range(len(words)):
        at, coming = np.uint64(row), np.uint64(min(row + AHEAD, last))
        for block in range(len(word_weights)):
            for slot in range(WORDS_AT_ONCE):
                column = np.uint64(block * WORDS_AT_ONCE + slot)
                vectors.prefetch(word_vectors, signed(words[coming, column]) * WIDTH)
                word = no_word if words[at, column] == NO_WORD else signed(words[at, column])
                vectors.store(gathered, slot * WIDTH, vectors.load(word_vectors, word * WIDTH, WIDTH))
            four_words = vectors.load(gathered, 0, BLOCK)
            for unit in range(block * size, (block + 1) * size, 4):
                vectors.store(sums, unit, vectors.four_dots(word_weights, unit, four_words))
        for part in range(len(output)):
            first = part * UNITS_AT_ONCE
            total, scales = vectors.load(bias, first, UNITS_AT_ONCE), vectors.load(word_scales, first, UNITS_AT_ONCE)
            for feature in range(features.shape[1]):
                place = (feature * VALUES + signed(features[at, np.uint64(feature)])) * size + first
                total = vectors.add(total, vectors.load(feature_weights, place, UNITS_AT_ONCE))
            for block in range(len(word_weights)):
                total = vectors.add(
                    total, vectors.scaled(vectors.load(sums, block * size + first, UNITS_AT_ONCE), scales)
                )
            hidden = vectors.clip(total, 0)
            for choice in range(part * choices, (part + 1) * choices, 4):
                vectors.store(dots, choice, vectors.four_dots(output, choice, hidden))
        for choice in range(choices):
            score, column = 0, np.uint64(choice)
            for part in range(len(output)):
                score += dots[np.uint64(part), column]
            found[at, column] = score * output_scales[0, column] + output_scales[1, column] >> SHIFT
