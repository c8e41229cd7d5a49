"""The part-of-speech tagger: a small network in 8-bit integers, so that every machine gives the same tags.

A word's vector is the sum of its features' vectors. It is multiplied once, when the word is first met, by the weights
of each of the five places in a window, so a token's hidden layer is five additions. Only the tags that the word can
take are then scored, and half of all tokens can take just one. `models/tagger.md` has the rest.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nlp import features, weights
from nlp.compiled import helper, kernel, signed
from nlp.texts import Texts

WIDTH, HIDDEN = 64, 96
REACH = 2
WINDOW = 2 * REACH + 1
SHIFT = 16
"""A layer's sums are scaled by a multiplier and then shifted right by this much."""

Bytes = NDArray[np.int8]
Sums = NDArray[np.int32]


class Tagger:
    """Tags tokens, given as the numbers of words that it has been shown."""

    def __init__(self, capacity: int) -> None:
        self._model = weights.load("tagger")
        self._features = features.FeatureTable(self._model["features"])
        self._parts = np.empty((capacity + 1, WINDOW * HIDDEN), np.int8)
        self._choice = np.empty(capacity, np.uint16)
        """Each word's row in the model's `choices`, which is a count and then that many tags."""
        padding = np.stack([np.zeros(WIDTH, np.int8), self._model["padding"]])
        self._project(padding, np.eye(1, features.COUNT, dtype=np.int32), capacity)

    def learn(self, first: int, plain: Texts, lower: Texts) -> None:
        """Prepare the words numbered from `first` on."""
        hashes = features.hashes(plain, lower)
        rows = self._features.rows(hashes)
        by_word = self._model["choice"][self._features.own_rows(hashes, rows)]
        self._choice[first : first + plain.size] = np.where(
            by_word, by_word, self._model["choice"][rows[:, features.SHAPE]]
        )
        self._project(self._model["table"], rows, first)

    def tag(self, words: NDArray[np.int32], openings: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return each token's tag."""
        tags, hidden = np.empty(len(words), np.uint8), np.empty(HIDDEN, np.int8)
        names = "choices", "hidden_bias", "output", "output_scales"
        choices, bias, output, scales = (self._model[name] for name in names)
        _tag(
            words,
            openings,
            self._parts,
            self._choice,
            choices,
            bias,
            output,
            scales,
            hidden,
            np.empty_like(words),
            tags,
        )
        return tags

    def _project(self, table: Bytes, rows: NDArray[np.int32], first: int) -> None:
        vector, sums = np.empty(WIDTH, np.int8), np.empty(WINDOW * HIDDEN, np.int32)
        _project(table, rows, self._model["window"], self._model["window_scales"], vector, sums, self._parts[first:])


def _dot_product(length: int) -> Callable[[Bytes, int, Bytes], np.int32]:
    """Return a loop that multiplies a row by a vector. At a fixed length, LLVM makes dot-product instructions of it."""

    @helper
    def dot(matrix: Bytes, row: int, inputs: Bytes) -> np.int32:
        total = np.int32(0)
        for at in range(length):
            total = np.int32(total + np.int32(matrix[np.uint64(row), at]) * np.int32(inputs[at]))
        return total

    return dot


_dot_vector, _dot_hidden = _dot_product(WIDTH), _dot_product(HIDDEN)


@kernel
def _project(
    table: Bytes, rows: NDArray[np.int32], window: Bytes, scales: Sums, vector: Bytes, sums: Sums, parts: Bytes
) -> None:
    """Fill a row of `parts` for each word: what it adds to a hidden layer from each place in the window."""
    for word in range(len(rows)):
        for at in range(WIDTH):
            total = np.int16(0)
            for feature in range(features.COUNT):
                total = np.int16(total + table[np.uint64(rows[word, feature]), at])
            vector[at] = min(max(total, np.int16(-127)), np.int16(127))
        for unit in range(WINDOW * HIDDEN):
            sums[unit] = _dot_vector(window, unit, vector)
        for unit in range(WINDOW * HIDDEN):
            scaled = np.int32(np.int32(sums[unit] * scales[0, unit]) + scales[1, unit]) >> SHIFT
            parts[word, unit] = min(max(np.int16(scaled), np.int16(-127)), np.int16(127))


@helper
def _fill_hidden(
    words: NDArray[np.int32],
    openings: NDArray[np.uint8],
    token: int,
    parts: Bytes,
    bias: NDArray[np.int16],
    hidden: Bytes,
) -> None:
    """Work out the hidden layer of a token. Beyond its sentence lies padding."""
    padding, last = len(parts) - 1, len(words) - 1
    has_left, has_right = not openings[token], token < last and not openings[token + 1]
    far_left = parts[words[token - 2] if has_left and not openings[token - 1] else padding]
    left = parts[words[token - 1] if has_left else padding]
    middle = parts[words[token]]
    right = parts[words[token + 1] if has_right else padding]
    far_right = parts[words[token + 2] if has_right and token + 1 < last and not openings[token + 2] else padding]
    for unit in range(HIDDEN):
        total = bias[unit] + far_left[unit] + left[HIDDEN + unit] + middle[2 * HIDDEN + unit]
        total = np.int16(total + right[3 * HIDDEN + unit] + far_right[4 * HIDDEN + unit])
        hidden[unit] = min(max(total, np.int16(0)), np.int16(127))


@kernel
def _tag(
    words: NDArray[np.int32],
    openings: NDArray[np.uint8],
    parts: Bytes,
    choice: NDArray[np.uint16],
    choices: NDArray[np.uint8],
    bias: NDArray[np.int16],
    output: Bytes,
    scales: Sums,
    hidden: Bytes,
    undecided: NDArray[np.int32],
    tags: NDArray[np.uint8],
) -> None:
    """Fill `tags`. `hidden` and `undecided` are room to work in."""
    # Tokens with a choice are listed first. A loop over just those has no branch to guess, so it can load ahead.
    count = 0
    for token in range(len(words)):
        allowed = choices[choice[words[token]]]
        tags[token], undecided[count] = allowed[1], token
        count += allowed[0] > 1
    for number in range(count):
        token = undecided[number]
        _fill_hidden(words, openings, token, parts, bias, hidden)
        allowed, best = choices[choice[words[token]]], -(1 << 62)
        for place in range(1, allowed[0] + 1):
            tag = signed(allowed[place])
            best = max(best, (signed(_dot_hidden(output, tag, hidden)) * scales[0, tag] + scales[1, tag]) << 8 | tag)
        tags[token] = best & 0xFF
