"""What the ranker knows of English before it sees a corpus: word vectors, word traits and a list of known terms."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import kernel, prefetch, signed
from nlp.arrays.grouping import Lookup

UNKNOWN = 0
IN_WIKIPEDIA, NOTABLE, IN_WORDNET = LISTS = 1, 2, 4
"""The bits of a known term. A notable one is in the better half of the phrases from Wikipedia."""
LIST_BITS, BUCKET_BITS, AHEAD = 3, 16, 16
VECTOR_LENGTH = 127
TRAITS = "commonness", "noun", "adjective", "verb", "adverb"
"""A third of the logarithm of a word's uses in a million of web prose, and its shares of WordNet's senses."""
TRAIT_UNITS = 64
"""Traits are stored as whole 64ths."""


class Words:
    """Each array has a row for each known word, folded as in keys, after the row UNKNOWN for all the others."""

    def __init__(self, model: Mapping[str, NDArray[Any]]) -> None:
        self.model = model
        self._lookup = Lookup.of(model["word_hashes"])
        self.vectors: NDArray[np.int8] = model["vectors"]
        """Each is VECTOR_LENGTH long, but that of UNKNOWN, which is zero."""
        self.traits: NDArray[np.int8] = model["traits"]

    def rows(self, hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
        """Return the row of each word, given its hash."""
        return self._lookup.find(hashes)

    def lists(self, key_hashes: NDArray[np.uint64]) -> NDArray[np.uint8]:
        """Return the bits LISTS of each key, given its hash."""
        found = np.zeros(len(key_hashes), np.uint8)
        _look_up(key_hashes, self.model["term_shelves"], self.model["term_marks"], found)
        return found


@cache
def words() -> Words:
    return Words(weights.load("ranker"))


def bucketed(key_hashes: NDArray[np.uint64], lists: NDArray[np.uint8]) -> dict[str, NDArray[Any]]:
    """Return the arrays that hold known terms. A hash's top bits choose a shelf, and its low bits are kept there."""
    order = key_hashes.argsort()
    shelves = (key_hashes[order] >> np.uint64(64 - BUCKET_BITS)).searchsorted(np.arange((1 << BUCKET_BITS) + 1))
    marks = key_hashes.astype(np.uint32) >> LIST_BITS << LIST_BITS | lists
    return {"term_shelves": shelves.astype(np.int32), "term_marks": marks[order]}


@kernel
def _look_up(
    hashes: NDArray[np.uint64], shelves: NDArray[np.int32], marks: NDArray[np.uint32], found: NDArray[np.uint8]
) -> None:
    shift = np.uint64(64 - BUCKET_BITS)
    for at in range(len(hashes)):
        prefetch(marks, 4 * shelves[hashes[min(at + AHEAD, len(hashes) - 1)] >> shift])
        shelf, wanted = signed(hashes[at] >> shift), signed(np.uint32(hashes[at])) >> LIST_BITS
        for place in range(shelves[shelf], shelves[shelf + 1]):
            if marks[np.uint64(place)] >> LIST_BITS == wanted:
                found[at] = marks[place] & (1 << LIST_BITS) - 1
