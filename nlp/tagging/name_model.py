"""The name model: a small vector for each word, and two networks that read the words in and around a span.

It runs in integers alone, so its choices are the same on every machine and in any batch. `models/names.md` is its card.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import kernel, signed, vectors
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_spans, hash_texts
from nlp.arrays.texts import Texts
from nlp.english import spelling, traits
from nlp.english.lexicon import fold

WIDTH, SLOTS, HIDDEN = 16, 8, 24
INPUTS = WIDTH * SLOTS
ENDINGS, ENDING_BYTES = 4096, 3
SHAPE_TRAITS = (traits.LETTER, traits.DIGIT, traits.CAPITALISED, traits.ALL_CAPITALS, traits.SINGLE_LETTER)
NO_WORD = -1
AHEAD = 4
"""A window's vectors are prefetched this many windows before they are needed."""
DOUBTED = 8
"""Added to the chosen class where class 0, "none of these", scores higher still."""


class Network(NamedTuple):
    """One hidden layer of rectified units."""

    hidden: NDArray[np.int8]
    hidden_bias: NDArray[np.int32]
    output: NDArray[np.int32]
    output_bias: NDArray[np.int64]

    def choose(self, word_vectors: NDArray[np.int8], words: NDArray[np.int32]) -> NDArray[np.uint8]:
        """Return the best of the classes from 1 for each row of `words`, as `windows` gives them."""
        found, inputs, units = np.empty(len(words), np.uint8), np.empty(INPUTS, np.int8), np.empty(HIDDEN, np.int32)
        _choose(word_vectors, words, *self, inputs, units, found)
        return found


class Model:
    """The word vectors, the network that gives a name's type, and the one that finds titles before names."""

    def __init__(self, arrays: dict[str, NDArray[Any]]) -> None:
        self._known = Lookup.of(arrays["word_hashes"])
        self._tables = arrays["words"], arrays["endings"], arrays["shapes"]
        self.types, self.titles = (
            Network(*(arrays[f"{name}_{field}"] for field in Network._fields)) for name in ("types", "titles")
        )
        self.titled_names = Lookup.of(arrays["titled_names"])
        """Names such as Dr Pepper, whose first word is no title, by `pair_hashes`."""

    def vectors(self, folded: Texts, hashes: NDArray[np.uint64], word_traits: NDArray[np.int64]) -> NDArray[np.int8]:
        """Return the vectors of folded words, each of which ends in a line feed."""
        (words, endings, shapes), rows = self._tables, self._known.find(hashes.astype(np.uint32))
        ending_rows, shape_rows = spelling_rows(folded, word_traits)
        # Each table's numbers are small enough for the sum to fit.
        return words.take(rows, axis=0) + endings.take(ending_rows, axis=0) + shapes.take(shape_rows, axis=0)


@cache
def model() -> Model:
    return Model(weights.load("names"))


def spelling_rows(folded: Texts, word_traits: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return each word's row in the table of endings, and in the table of shapes."""
    ends = folded.offsets[1:] - 1
    endings = hash_spans(folded.data, np.maximum(ends - ENDING_BYTES, folded.offsets[:-1]), ends)
    shapes = np.zeros(len(ends), np.int64)
    for bit, trait in enumerate(SHAPE_TRAITS):
        shapes[word_traits & trait != 0] += 1 << bit
    return endings.view(np.int64) & ENDINGS - 1, shapes


def pair_hashes(first_stems: NDArray[np.uint64], second_stems: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return first_stems << np.uint64(1) ^ second_stems


def windows(words: NDArray[np.int32], openings: NDArray[np.uint8], spans: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return the SLOTS words that a network sees of each span, given as its first token and the one after its last.

    They are the two before it, its first two, its last two and the two after it, or NO_WORD.
    """
    found = np.full((len(spans), SLOTS), NO_WORD, np.int32)
    _fill_windows(words, openings, spans, found)
    return found


@kernel
def _fill_windows(
    words: NDArray[np.int32], openings: NDArray[np.uint8], spans: NDArray[np.int32], found: NDArray[np.int32]
) -> None:
    for row in range(len(spans)):
        first, end = signed(spans[row, 0]), signed(spans[row, 1])
        found[row, 2], found[row, 5] = words[first], words[end - 1]
        if end - first > 1:
            found[row, 3], found[row, 4] = words[first + 1], words[end - 2]
        for step in range(2):
            if first == step or openings[first - step]:
                break
            found[row, 1 - step] = words[first - step - 1]
        for step in range(2):
            if end + step == len(words) or openings[end + step]:
                break
            found[row, 6 + step] = words[end + step]


@kernel
def _choose(
    word_vectors: NDArray[np.int8],
    words: NDArray[np.int32],
    hidden: NDArray[np.int8],
    hidden_bias: NDArray[np.int32],
    output: NDArray[np.int32],
    output_bias: NDArray[np.int64],
    inputs: NDArray[np.int8],
    units: NDArray[np.int32],
    found: NDArray[np.uint8],
) -> None:
    """`inputs` and `units` are scratch space. The last row of `word_vectors`, which NO_WORD picks, is zeros."""
    for row in range(len(words)):
        for slot in range(SLOTS):
            vectors.prefetch(word_vectors, signed(words[np.uint64(min(row + AHEAD, len(words) - 1)), slot]) * WIDTH)
            vectors.store(inputs, slot * WIDTH, vectors.load(word_vectors[words[row, slot]], 0, WIDTH))
        window = vectors.load(inputs, 0, INPUTS)
        for unit in range(0, len(units), 4):
            vectors.store(units, unit, vectors.four_dots(hidden, unit, window))
        for unit in range(len(units)):
            units[unit] = max(np.int32(units[unit] + hidden_bias[unit]), np.int32(0))
        best = none = -(1 << 62)
        for option in range(len(output)):
            score = output_bias[option]
            for unit in range(len(units)):
                score += signed(output[option, unit]) * signed(units[unit])
            best, none = (max(best, score << 3 | option), none) if option else (best, score << 3)
        found[row] = (best & 7) + DOUBTED * (none > best)


def types_by_votes(votes: NDArray[np.int64], spell: Callable[[NDArray[np.int64]], list[str]]) -> NDArray[np.int8]:
    """Return each name's place in TYPES, given a row of votes for each type. A name's own words break a tie."""
    tied, doubled = np.flatnonzero((votes == votes.max(axis=0)).sum(axis=0) > 1), 2 * votes
    if len(tied):
        doubled[types_alone(spell(tied)) - 1, tied] += 1
    return doubled.argmax(axis=0).astype(np.int8)


def types_alone(phrases: list[str]) -> NDArray[np.uint8]:
    """Return the type of each name, numbered from 1, judged by its own words with no sentence around them."""
    words = [phrase.split() or ["."] for phrase in phrases]
    plain = spelling.plain("".join(f"{word.rstrip('.') or word}\n" for each in words for word in each))
    folded, ends = spelling.lines(fold(plain)), np.cumsum([0, *map(len, words)], dtype=np.int32)
    word_vectors = model().vectors(folded, hash_texts(folded, less=1), spelling.spelling_traits(spelling.lines(plain)))
    openings = np.zeros(folded.size, np.uint8)
    openings[ends[:-1]] = True
    seen = windows(np.arange(folded.size, dtype=np.int32), openings, np.stack([ends[:-1], ends[1:]], axis=1))
    return model().types.choose(np.pad(word_vectors, ((0, 1), (0, 0))), seen) % DOUBTED
