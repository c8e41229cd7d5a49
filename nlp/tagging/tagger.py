"""The part-of-speech tagger: a small network in 8-bit integers, so that every machine gives the same tags.

A word's vector is the sum of its features' vectors. It is multiplied once, when the word is first met, by the weights
of each of the five places in a window, so a token's hidden layer is five additions. Only the tags that the word can
take are then scored, and a third of all tokens can take just one. A token whose word class is in doubt is passed on to
`word_classes`. `models/tagger.md` has the rest.
"""

import mmap
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel, signed, vectors
from nlp.arrays.grouping import MIXER, Lookup
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging import penn

WIDTH, HIDDEN = 64, 96
REACH = 2
WINDOW = 2 * REACH + 1
SHIFT = 16
"""A layer's sums are scaled by a multiplier and then shifted right by this much."""
AHEAD = 12
"""Words' rows lie far apart in memory, so they are prefetched this many tokens before they are needed."""
Bytes = NDArray[np.int8]
Sums = NDArray[np.int32]
WORD, CASED, LAST_PART, FIRST_PART, SHAPE, PREFIX, LONG_PREFIX, SUFFIX = range(8)
SUFFIXES = 5
FEATURES = SUFFIX + SUFFIXES
"""The columns of a word's features. The last SUFFIXES are its endings of one to five bytes."""
ABSENT = 0
HYPHEN, SLASH = b"-/"
IMPOSSIBLE = -(1 << 30)
WITHOUT_VERB, LONGEST_WITHOUT_VERB = 2, 20
"""In a sentence of up to so many tokens with no finite verb, a noun must lead a verb by so many times the margin."""


class Doubts(NamedTuple):
    """The tokens for which two word classes score nearly alike."""

    tokens: NDArray[np.int32]
    options: NDArray[np.int32]
    """A row for each, with the best tag of each of `penn.CLASSES` as `score << 8 | tag`, or IMPOSSIBLE."""


class Tagger:
    """Tags tokens, given as the numbers of words that were passed to `learn`."""

    def __init__(self, capacity: int, model: dict[str, NDArray[Any]] | None = None) -> None:
        self._model = model or weights.load("tagger")
        self._features = FeatureTable(self._model["features"])
        self._parts = _on_huge_pages((capacity + 1) * WINDOW * HIDDEN).reshape(capacity + 1, -1)
        """What each word adds to the hidden layer from each place in the window. The last row is for padding."""
        self._choice = np.empty(capacity, np.uint16)
        """Each word's row in the model's `choices`, which is a count and then that many tags."""
        padding = np.stack([np.zeros(WIDTH, np.int8), self._model["padding"]])
        self._project(padding, np.eye(1, FEATURES, dtype=np.int32), np.array([capacity]))

    def learn(self, words: NDArray[np.int64], plain: Texts, lower: Texts) -> None:
        """Prepare the words with these numbers."""
        hashes = feature_hashes(plain, lower)
        rows = self._features.rows(hashes)
        by_word = self._model["choice"][self._features.own_rows(hashes, rows)]
        self._choice[words] = np.where(by_word, by_word, self._model["choice"][rows[:, SHAPE]])
        self._project(self._model["table"], rows, words)

    def tag(
        self, words: NDArray[np.int32], token_traits: NDArray[np.int64], openings: NDArray[np.uint8]
    ) -> tuple[NDArray[np.uint8], Doubts]:
        """Return each token's tag, and which are in doubt."""
        tags, padded = np.empty(len(words), np.uint8), np.empty((REACH + 1) * len(words) + REACH, np.int32)
        undecided, choices = np.empty((len(words), 2), np.int32), self._model["choices"]
        count = _lay_out(words, openings, self._choice, choices, padded, undecided, tags)
        doubts = Doubts(np.empty(count, np.int32), np.empty((count, len(penn.CLASSES)), np.int32))
        margins, wider = self._model["margins"] << 8, self._model["margins"] << 8
        wider[penn.NOUN, penn.VERB] *= WITHOUT_VERB
        layers = self._model["hidden_bias"], self._model["output"], self._model["output_scales"]
        count = _tag(
            padded, undecided[:count], self._parts, self._choice, choices, *layers, wider, penn.CLASS_OF, tags, *doubts
        )
        count = _keep_doubts(
            token_traits, tags, openings, margins, margins // 3, penn.CLASS_OF, doubts.tokens[:count], doubts.options
        )
        return tags, Doubts(doubts.tokens[:count], doubts.options[:count])

    def _project(self, table: Bytes, rows: NDArray[np.int32], words: NDArray[np.int64]) -> None:
        sums = np.empty(WINDOW * HIDDEN, np.int32)
        _project(words, table, rows, self._model["window"], self._model["window_scales"], self._parts, sums)


def _on_huge_pages(size: int) -> Bytes:
    """Return a large array that is read at random. It starts on a page, so a run of HIDDEN spans two cache lines."""
    if not hasattr(mmap, "MADV_HUGEPAGE"):
        return np.frombuffer(mmap.mmap(-1, size), np.int8)
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with suppress(OSError):  # A kernel may have none.
        memory.madvise(mmap.MADV_HUGEPAGE)
    return np.frombuffer(memory, np.int8)


@kernel
def _project(
    words: NDArray[np.int64],
    table: Bytes,
    rows: NDArray[np.int32],
    window: Bytes,
    scales: Sums,
    parts: Bytes,
    sums: Sums,
) -> None:
    """Fill a row of `parts` for each word: what it adds to a hidden layer from each place in the window.

    A word's `rows` are those of its features in `table`. `sums` is scratch space.
    """
    for word in range(len(rows)):
        for row in rows[min(word + 2, len(rows) - 1)]:
            vectors.prefetch(table, signed(row) * WIDTH)
            vectors.prefetch(table, signed(row) * WIDTH + WIDTH - 1)
        total = vectors.add(
            vectors.load(table, rows[word, 0] * WIDTH, WIDTH), vectors.load(table, rows[word, 1] * WIDTH, WIDTH)
        )
        for row in rows[word, 2:]:
            total = vectors.add(total, vectors.load(table, row * WIDTH, WIDTH))
        vector = vectors.clip(total, -127)
        for unit in range(0, len(sums), 4):
            vectors.store(sums, unit, vectors.four_dots(window, unit, vector))
        own = parts[words[word]]
        for unit in range(len(sums)):
            scaled = np.int32(np.int32(sums[unit] * scales[0, unit]) + scales[1, unit]) >> SHIFT
            own[unit] = min(max(np.int16(scaled), np.int16(-127)), np.int16(127))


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
def _part(padded: NDArray[np.int32], place: int, offset: int) -> int:
    """Return where, in the table of parts, to find what one word of a window adds to the hidden layer at `place`."""
    return (signed(padded[np.uint64(place - REACH + offset)]) * WINDOW + offset) * HIDDEN


@kernel
def _tag(
    padded: NDArray[np.int32],
    undecided: NDArray[np.int32],
    parts: Bytes,
    choice: NDArray[np.uint16],
    choices: NDArray[np.uint8],
    bias: NDArray[np.int16],
    output: Bytes,
    scales: Sums,
    margins: Sums,
    class_of: NDArray[np.uint8],
    tags: NDArray[np.uint8],
    doubted: Sums,
    options: Sums,
) -> int:
    """Fill in the `tags` of the undecided tokens, and the `Doubts`. Return how many of those there are."""
    count = 0
    for number in range(len(undecided)):
        token, place = undecided[number, 0], signed(undecided[number, 1])
        coming = signed(undecided[np.uint64(min(number + AHEAD, len(undecided) - 1)), 1])
        total = vectors.load(bias, 0, HIDDEN)
        for offset in range(WINDOW):
            vectors.prefetch(parts, _part(padded, coming, offset))
            vectors.prefetch(parts, _part(padded, coming, offset) + HIDDEN - 1)
            total = vectors.add(total, vectors.load(parts, _part(padded, place, offset), HIDDEN))
        hidden = vectors.clip(total, 0)
        allowed = choices[choice[np.uint64(padded[np.uint64(place)])]]
        noun = adjective = verb = other = IMPOSSIBLE
        for option in range(1, allowed[0] + 1):
            tag = allowed[option]
            scored = (signed(vectors.dot(output, tag, hidden)) * scales[0, tag] + scales[1, tag]) >> SHIFT << 8 | tag
            noun = max(noun, scored if tag <= penn.NNPS else IMPOSSIBLE)
            adjective = max(adjective, scored if penn.JJ <= tag <= penn.JJS else IMPOSSIBLE)
            verb = max(verb, scored if penn.VB <= tag <= penn.VBZ else IMPOSSIBLE)
            other = max(other, scored if tag > penn.VBZ else IMPOSSIBLE)
        own = options[np.uint64(count)]
        own[0], own[1], own[2], own[3] = noun, adjective, verb, other
        tags[np.uint64(token)], doubted[np.uint64(count)] = max(noun, adjective, verb, other) & 0xFF, token
        count += _is_doubted(noun, adjective, verb, other, margins, class_of)
    return count


@helper
def _is_doubted(noun: int, adjective: int, verb: int, other: int, margins: Sums, class_of: NDArray[np.uint8]) -> bool:
    """Say whether the best of these scores leads another by less than the `margins` of their two classes."""
    best = max(noun, adjective, verb, other)
    least = margins[class_of[best & 0xFF]]
    return max(noun + least[0], adjective + least[1], verb + least[2], other + least[3]) > best


@kernel
def _keep_doubts(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    margins: Sums,
    narrow_margins: Sums,
    class_of: NDArray[np.uint8],
    tokens: Sums,
    options: Sums,
) -> int:
    """Keep the `Doubts` that are within the margins, or in a sentence that lacks a verb. Return how many.

    A capital in a heading or a menu gets the narrow margins, since there is no sentence around it to read. Two
    singular nouns that open a sentence stay nouns: a title with a stop has the outline of an order, with no other verb.
    """
    count, end, is_whole, lacks_verb = 0, 0, False, False
    for row in range(len(tokens)):
        token, own = signed(tokens[row]), options[row]
        if token >= end:
            first, end = token, token + 1
            while first > 0 and not openings[np.uint64(first)]:
                first -= 1
            while end < len(tags) and not openings[np.uint64(end)]:
                end += 1
            is_whole = tags[end - 1] == penn.STOP
            lacks_verb = is_whole and end - first <= LONGEST_WITHOUT_VERB
            for at in range(first, end if lacks_verb else first):
                lacks_verb &= not penn.FINITE >> tags[np.uint64(at)] & 1
        least = narrow_margins if token_traits[token] & traits.CAPITALISED and not is_whole else margins
        is_kept = lacks_verb | _is_doubted(own[0], own[1], own[2], own[3], least, class_of)
        if openings[token] and token + 1 < end and tags[token] == tags[token + 1] == penn.NN:
            is_kept = False
        tokens[count] = token
        for column in range(4):
            options[count, column] = own[column]
        count += is_kept
    return count


def feature_hashes(plain: Texts, lower: Texts) -> NDArray[np.uint32]:
    """Return a row of FEATURES hashes for each word, given its plain and its lower-case form."""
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
        # An unknown hyphenated word borrows the row of its last part. A known one does not need it.
        rows[rows[:, WORD] != 0, LAST_PART] = 0
        return rows

    @staticmethod
    def own_rows(features: NDArray[np.uint32], rows: NDArray[np.int32]) -> NDArray[np.int32]:
        """Return the row of each word as it is capitalised here, or 0 if that form is unknown."""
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
