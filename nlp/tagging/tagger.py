"""The part-of-speech tagger: a small network in 8-bit integers, so that every machine gives the same tags.

A word's vector is the sum of its features' vectors. It is multiplied once, when the word is first met, by the weights
of each of the five places in a window, so a token's hidden layer is five additions. Only the tags that the word can
take are then scored, and a third of all tokens can take just one. `models/tagger.md` has the rest.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel, prefetch, signed
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import MIXER
from nlp.arrays.texts import Texts

WIDTH, HIDDEN = 64, 96
REACH = 2
WINDOW = 2 * REACH + 1
CACHE_LINE = 64
SHIFT = 16
"""A layer's sums are scaled by a multiplier and then shifted right by this much."""
AHEAD = 8
"""Words' rows lie far apart in memory, so they are asked for this many tokens before they are needed."""
Bytes = NDArray[np.int8]
Sums = NDArray[np.int32]
WORD, CASED, LAST_PART, FIRST_PART, SHAPE, PREFIX, LONG_PREFIX, SUFFIX = range(8)
SUFFIXES = 5
FEATURES = SUFFIX + SUFFIXES
ABSENT = 0
HYPHEN, SLASH = b"-/"


class Tagger:
    """Tags tokens, given as the numbers of words that it has been shown."""

    def __init__(self, capacity: int) -> None:
        self._model = weights.load("tagger")
        self._features = FeatureTable(self._model["features"])
        self._parts = _aligned((capacity + 1) * WINDOW * HIDDEN).reshape(capacity + 1, -1)
        self._choice = np.empty(capacity, np.uint16)
        """Each word's row in the model's `choices`, which is a count and then that many tags."""
        padding = np.stack([np.zeros(WIDTH, np.int8), self._model["padding"]])
        self._project(padding, np.eye(1, FEATURES, dtype=np.int32), capacity)

    def learn(self, first: int, plain: Texts, lower: Texts) -> None:
        """Prepare the words numbered from `first` on."""
        hashes = feature_hashes(plain, lower)
        rows = self._features.rows(hashes)
        by_word = self._model["choice"][self._features.own_rows(hashes, rows)]
        self._choice[first : first + plain.size] = np.where(by_word, by_word, self._model["choice"][rows[:, SHAPE]])
        self._project(self._model["table"], rows, first)

    def tag(self, words: NDArray[np.int32], openings: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Return each token's tag."""
        tags, padded = np.empty(len(words), np.uint8), np.empty((REACH + 1) * len(words) + REACH, np.int32)
        undecided, choices = np.empty((len(words), 2), np.int32), self._model["choices"]
        count = _lay_out(words, openings, self._choice, choices, padded, undecided, tags)
        layers = (self._model[name] for name in ("hidden_bias", "output", "output_scales"))
        _tag(
            padded,
            undecided[:count],
            self._parts,
            self._choice,
            choices,
            np.empty(HIDDEN, np.int8),
            tags,
            *layers,
        )
        return tags

    def _project(self, table: Bytes, rows: NDArray[np.int32], first: int) -> None:
        room = np.empty(WIDTH, np.int16), np.empty(WIDTH, np.int8), np.empty(WINDOW * HIDDEN, np.int32)
        _project(table, rows, self._model["window"], self._model["window_scales"], self._parts[first:], *room)


def _aligned(size: int) -> Bytes:
    """Return room that starts where a line of the processor's cache does. A part then spans two lines, never three."""
    room = np.empty(size + CACHE_LINE, np.int8)
    return room[-room.ctypes.data % CACHE_LINE :][:size]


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
    table: Bytes,
    rows: NDArray[np.int32],
    window: Bytes,
    scales: Sums,
    parts: Bytes,
    totals: NDArray[np.int16],
    vector: Bytes,
    sums: Sums,
) -> None:
    """Fill a row of `parts` for each word: what it adds to a hidden layer from each place in the window.

    The last three arrays are room to work in. Loops run to their lengths, since LLVM would unroll a constant one
    before it could make vector instructions of it.
    """
    for word in range(len(rows)):
        for at in range(len(totals)):
            totals[at] = 0
        for feature in range(rows.shape[1]):
            prefetch(table, signed(rows[min(word + 2, len(rows) - 1), feature]) * WIDTH)
            row = np.uint64(rows[word, feature])
            for at in range(len(totals)):
                totals[at] += table[row, at]
        for at in range(len(vector)):
            vector[at] = min(max(totals[at], np.int16(-127)), np.int16(127))
        for unit in range(0, WINDOW * HIDDEN, 4):  # Four rows share one load of the vector.
            first, second = _dot_vector(window, unit, vector), _dot_vector(window, unit + 1, vector)
            third, fourth = _dot_vector(window, unit + 2, vector), _dot_vector(window, unit + 3, vector)
            sums[unit], sums[unit + 1], sums[unit + 2], sums[unit + 3] = first, second, third, fourth
        for unit in range(len(sums)):
            scaled = np.int32(np.int32(sums[unit] * scales[0, unit]) + scales[1, unit]) >> SHIFT
            parts[word, unit] = min(max(np.int16(scaled), np.int16(-127)), np.int16(127))


@kernel
def _lay_out(
    words: NDArray[np.int32],
    openings: NDArray[np.uint8],
    choice: NDArray[np.uint16],
    choices: NDArray[np.uint8],
    padded: NDArray[np.int32],
    undecided: NDArray[np.int32],
    tags: NDArray[np.uint8],
) -> int:
    """Give each token its first possible tag, and write the words to `padded` with padding around each sentence.

    A row of `undecided` is a token that has a choice, and its place in `padded`. Return how many there are.
    """
    count, size, padding = 0, 0, len(choice)
    for token in range(len(words)):
        padded[np.uint64(size)] = padded[np.uint64(size + 1)] = padding
        size += REACH * ((openings[token] != 0) | (token == 0))
        padded[np.uint64(size)] = words[token]
        allowed = choices[choice[np.uint64(words[token])]]
        tags[token], undecided[np.uint64(count), 0], undecided[np.uint64(count), 1] = allowed[1], token, size
        count += allowed[0] > 1
        size += 1
    padded[size] = padded[size + 1] = padding
    return count


@helper
def _fill_hidden(padded: NDArray[np.int32], place: int, parts: Bytes, bias: NDArray[np.int16], hidden: Bytes) -> None:
    """Work out the hidden layer of the word at a place."""
    window = padded[place - REACH : place + REACH + 1]
    far_left, left, middle = parts[np.uint64(window[0])], parts[np.uint64(window[1])], parts[np.uint64(window[2])]
    right, far_right = parts[np.uint64(window[3])], parts[np.uint64(window[4])]
    for unit in range(HIDDEN):
        total = bias[unit] + far_left[unit] + left[HIDDEN + unit] + middle[2 * HIDDEN + unit]
        total = np.int16(total + right[3 * HIDDEN + unit] + far_right[4 * HIDDEN + unit])
        hidden[unit] = min(max(total, np.int16(0)), np.int16(127))


@kernel
def _tag(
    padded: NDArray[np.int32],
    undecided: NDArray[np.int32],
    parts: Bytes,
    choice: NDArray[np.uint16],
    choices: NDArray[np.uint8],
    hidden: Bytes,
    tags: NDArray[np.uint8],
    bias: NDArray[np.int16],
    output: Bytes,
    scales: Sums,
) -> None:
    """Fill in the `tags` of the undecided tokens. `hidden` is room to work in."""
    for number in range(len(undecided)):
        token, place = undecided[number, 0], signed(undecided[number, 1])
        coming = signed(undecided[min(number + AHEAD, len(undecided) - 1), 1])
        for offset in range(WINDOW):
            part = (signed(padded[np.uint64(coming - REACH + offset)]) * WINDOW + offset) * HIDDEN
            prefetch(parts, part)
            prefetch(parts, part + HIDDEN - 1)
        _fill_hidden(padded, place, parts, bias, hidden)
        allowed, best = choices[choice[np.uint64(padded[np.uint64(place)])]], -(1 << 62)
        for option in range(1, allowed[0] + 1):
            tag = allowed[option]
            best = max(best, (signed(_dot_hidden(output, tag, hidden)) * scales[0, tag] + scales[1, tag]) << 8 | tag)
        tags[np.uint64(token)] = best & 0xFF


def feature_hashes(plain: Texts, lower: Texts) -> NDArray[np.uint32]:
    """Return a row of COUNT hashes for each word, given its plain and its lower-case form."""
    found = np.zeros((plain.size, FEATURES), np.uint32)
    _hash_features(plain.data, plain.offsets, lower.data, lower.offsets, found)
    return found


class FeatureTable:
    """Finds a feature's place among the hashes of those that the tagger knows. The first is ABSENT."""

    def __init__(self, known: NDArray[np.uint32]) -> None:
        self._lookup = Lookup.of(known[1:])

    def rows(self, features: NDArray[np.uint32]) -> NDArray[np.int32]:
        """Return each feature's place, or 0 for one that is unknown."""
        rows = self._lookup.find(features)
        # The last part stands in for an unknown hyphenated word, and has the row that it has as a word.
        rows[rows[:, WORD] != 0, LAST_PART] = 0
        return rows

    @staticmethod
    def own_rows(features: NDArray[np.uint32], rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return the row that stands for each word in just its own case, or 0."""
        return np.where(features[:, CASED] == ABSENT, rows[:, WORD], rows[:, CASED])


@helper
def _hash(data: NDArray[np.uint8], start: int, end: int, feature: int) -> int:
    """Hash some bytes, with all digits alike."""
    hashed = np.uint64(feature + 1) * MIXER
    for at in range(start, end):
        byte = data[np.uint64(at)]
        hashed = (hashed ^ np.uint64(0x30 if 0x30 <= byte <= 0x39 else byte)) * MIXER
        hashed ^= hashed >> np.uint64(29)
    return signed(hashed >> np.uint64(32)) | 1


@helper
def _shape(data: NDArray[np.uint8], start: int, end: int) -> int:
    """Hash a word's pattern of capitals, small letters, digits and symbols. Runs count up to three."""
    hashed, previous, run = MIXER, 0, 0
    for at in range(start, end):
        byte = signed(data[at])
        sort = 1 if 0x41 <= byte <= 0x5A else 2 if byte >= 0x80 or 0x61 <= byte <= 0x7A else byte
        sort = 3 if 0x30 <= byte <= 0x39 else sort
        if byte == SLASH and previous == 1:  # "I/O" is tagged like any other acronym.
            continue
        run = run + 1 if sort == previous else 0
        previous = sort
        if run < 3:
            hashed = (hashed + np.uint64(sort)) * MIXER
    return signed(hashed >> np.uint64(32)) | 1


@kernel
def _hash_features(
    plain: NDArray[np.uint8],
    plain_offsets: NDArray[np.int64],
    lower: NDArray[np.uint8],
    lower_offsets: NDArray[np.int64],
    found: NDArray[np.uint32],
) -> None:
    for word in range(len(found)):
        start, end = plain_offsets[word], plain_offsets[word + 1] - 1
        found[word, SHAPE] = _shape(plain, start, end)
        cased = _hash(plain, start, end, signed(WORD))
        start, end = lower_offsets[word], lower_offsets[word + 1] - 1
        found[word, WORD] = _hash(lower, start, end, signed(WORD))
        if cased != found[word, WORD]:
            found[word, CASED] = cased ^ 0x5BD1E994
        for at in range(start + 1, end - 1):
            if lower[at] == HYPHEN:
                found[word, LAST_PART] = _hash(lower, at + 1, end, signed(WORD))
                if found[word, FIRST_PART] == ABSENT:
                    found[word, FIRST_PART] = _hash(lower, start, at, signed(FIRST_PART))
        for feature in range(PREFIX, FEATURES):
            length = 1 if feature == PREFIX else 3 if feature == LONG_PREFIX else feature - SUFFIX + 1
            first = start if feature < SUFFIX else end - length
            if length < end - start:
                found[word, feature] = _hash(lower, first, first + length, feature)
