"""What the tagger sees of a word: hashes of its forms, its shape and its ends."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.hashing import MIXER
from nlp.arrays.lookup import Lookup
from nlp.arrays.texts import Texts

WORD, CASED, LAST_PART, FIRST_PART, SHAPE, PREFIX, LONG_PREFIX, SUFFIX = range(8)
SUFFIXES = 5
COUNT = SUFFIX + SUFFIXES
ABSENT = 0
HYPHEN, SLASH = b"-/"


def hashes(plain: Texts, lower: Texts) -> NDArray[np.uint32]:
    """Return a row of COUNT hashes for each word, given its plain and its lower-case form."""
    found = np.zeros((plain.size, COUNT), np.uint32)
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
        for feature in range(PREFIX, COUNT):
            length = 1 if feature == PREFIX else 3 if feature == LONG_PREFIX else feature - SUFFIX + 1
            first = start if feature < SUFFIX else end - length
            if length < end - start:
                found[word, feature] = _hash(lower, first, first + length, feature)
