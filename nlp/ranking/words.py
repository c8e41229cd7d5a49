"""What the ranker knows of English before it sees a corpus: word vectors, word traits and a list of known terms."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import kernel, signed, vectors
from nlp.arrays.grouping import Lookup

UNKNOWN = 0
IN_WIKIPEDIA, NOTABLE, IN_WORDNET = LISTS = 1, 2, 4
"""Bits that say which lists hold a term. A notable one is in the better half of the phrases from Wikipedia."""
LIST_BITS, BUCKET_BITS, AHEAD = 3, 16, 16
VECTOR_LENGTH = 127
TRAITS = "commonness", "noun", "adjective", "verb", "adverb"
"""Commonness is log10(uses per million words of web prose) / 3. The others are shares of the word's WordNet senses."""
TRAIT_UNITS = 64
"""Traits are stored as whole 64ths."""


class Words:
    """Each array has a row for each known word, folded as in keys, after the row UNKNOWN for all the others."""

    def __init__(self, model: Mapping[str, NDArray[Any]]) -> None:
        self.model = model
        self._lookup = Lookup.of(model["word_hashes"])
        self.vectors: NDArray[np.int8] = model["vectors"]
        """Each has the norm VECTOR_LENGTH, except that of UNKNOWN, which is zero."""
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


@kernel
def _look_up(
    hashes: NDArray[np.uint64], buckets: NDArray[np.int32], entries: NDArray[np.uint32], found: NDArray[np.uint8]
) -> None:
    """A hash's top bits choose a bucket. Each entry there is the low half of a hash, ending in the bits LISTS."""
    shift = np.uint64(64 - BUCKET_BITS)
    for at in range(len(hashes)):
        vectors.prefetch(entries, 4 * buckets[hashes[min(at + AHEAD, len(hashes) - 1)] >> shift])
        bucket, wanted = signed(hashes[at] >> shift), signed(np.uint32(hashes[at])) >> LIST_BITS
        for place in range(buckets[bucket], buckets[bucket + 1]):
            if entries[np.uint64(place)] >> LIST_BITS == wanted:
                found[at] = entries[place] & (1 << LIST_BITS) - 1
