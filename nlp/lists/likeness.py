"""How like some examples a phrase is by its words alone, apart from the lists that hold it."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.lists.forms import DOUBT
from nlp.names.use_bits import TYPES
from nlp.names.uses import types_alone
from nlp.ranking.subphrases import words_of
from nlp.ranking.words import UNKNOWN, VECTOR_LENGTH, words

ALIKE, UNKNOWN_COSINE = 0.85, 0.6
"""Cosines above ALIKE all count as equal, since there the lists rank items better. An unknown word gets the second."""
STEEPNESS, STEEPNESS_FOR_NAMES = 20, 2
"""How fast the factor falls with the cosine. A name's vector is often that of another sense, as with Safari."""
FIRM_TYPES = [1 + TYPES.index(kind) for kind in ("person", "place")]
"""Organisations and their products are too often listed together, and mistaken for each other, to be told apart."""


def likeness(items: dict[str, str], examples: dict[str, str]) -> NDArray[np.float64]:
    """Return a factor of up to 1 for each item. Both hold keys with their spellings."""
    if not items:
        return np.empty(0)
    shortfall = np.maximum(ALIKE - _cosines(list(items), list(examples)), 0)
    if any(map(str.islower, examples.values())):
        # Several words are mostly a narrower thing, and seem alike by any one of them: "violin lessons".
        by_length = [DOUBT if " " in key and not any(" " in each for each in examples) else 1 for key in items]
        return np.exp(-STEEPNESS * shortfall) * _by_words(items, examples) * by_length
    return np.exp(-STEEPNESS_FOR_NAMES * shortfall) * _by_words(items, examples) * _by_types(items, examples)


def _vectors(keys: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Return each key's sum of vectors, where the last word weighs two, and the weight of its known and all words."""
    parts = words_of(Texts.of(keys))
    rows, weights = words().rows(parts.hashes), np.ones(parts.size, np.int64)
    weights[parts.firsts[1:] - 1] = 2
    vectors, known, total = (
        np.add.reduceat(each, parts.firsts[:-1])
        for each in (words().vectors[rows] * weights[:, None], (rows != UNKNOWN) * weights, weights)
    )
    return vectors, known, total


def _cosines(items: list[str], examples: list[str]) -> NDArray[np.float64]:
    vectors, _, total = _vectors(examples)
    centre = (vectors // total[:, None]).sum(axis=0)  # In whole numbers, so that every machine gets the same.
    if not centre.any():
        return np.ones(len(items))
    vectors, known, total = _vectors(items)
    return (vectors @ centre / np.sqrt(centre @ centre) / VECTOR_LENGTH + UNKNOWN_COSINE * (total - known)) / total


def _by_types(items: dict[str, str], examples: dict[str, str]) -> NDArray[np.float64]:
    """Lower the factor of an item if either it or the examples are places, but not both. The same holds for people."""
    wanted, found = types_alone(list(examples.values())), types_alone(list(items.values()))
    if wanted.min() != wanted.max():
        return np.ones(len(found))
    return np.where((found != wanted[0]) & (np.isin(found, FIRM_TYPES) | (wanted[0] in FIRM_TYPES)), DOUBT, 1)


def _by_words(items: dict[str, str], examples: dict[str, str]) -> NDArray[np.float64]:
    """Lower the factor of an example with a word added, such as "Google Chrome" or "free wine"."""
    return np.array([DOUBT**2 if any(f" {example} " in f" {key} " for example in examples) else 1 for key in items])
