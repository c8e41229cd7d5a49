"""How much a phrase looks like the name of a subject, from its words alone."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, prefetch
from nlp.arrays.spans import hash_spans, hash_texts
from nlp.arrays.texts import Parts, Texts
from nlp.ranking.subphrases import is_joining, words_of
from nlp.ranking.words import words

LENGTH_SHIFT = 3
"""A phrase's shape has the bits `words.LISTS`, then two for its length in words, then those below."""
NAME, CAPITAL, NO_LOWER, DIGIT, HYPHEN, PLURAL, JOINED, KNOWN_TAIL = FLAGS = tuple(32 << bit for bit in range(8))
SHAPES = 2 * KNOWN_TAIL
MODIFIER, HEAD, ALONE = range(3)
HIDDEN, LEAK, AHEAD = 8, 4, 16
"""The network has one hidden layer, whose units pass on a part in LEAK of what is under zero."""
LOG_ODDS, MOST_FOR_A_NAME = (-3.0, 1.25), 0.5
"""A name is a subject by being a name. The network only tells which are none."""
_BYTE_SHAPES = np.zeros(256, np.int32)
_BYTE_SHAPES[65:91], _BYTE_SHAPES[97:123], _BYTE_SHAPES[48:58], _BYTE_SHAPES[45] = CAPITAL, NO_LOWER, DIGIT, HYPHEN


def termhood(keys: Texts, spellings: Texts, is_name: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the odds that each phrase names a subject, from 0.05 for filler to 3.5 for a sure term."""
    parts = words_of(keys)
    shapes = shapes_of(keys, parts, spellings, is_name)
    model, found = words().model, np.empty(keys.size, np.float64)
    layers = model["word_units"], model["shape_units"], model["termhood_weights"]
    _apply(words().rows(parts.hashes), parts.firsts, shapes, *layers, found)
    found += model["termhood_biases"][is_name.view(np.uint8)]
    return np.exp(found.clip(LOG_ODDS[0], np.where(is_name, MOST_FOR_A_NAME, LOG_ODDS[1])))


def shapes_of(keys: Texts, parts: Parts, spellings: Texts, is_name: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return what is known of each phrase besides which words it has. `parts` are the words of the keys."""
    shapes = words().lists(hash_texts(keys)) | (np.diff(parts.firsts).clip(max=4) - 1) << LENGTH_SHIFT | is_name * NAME
    shapes[parts.firsts.searchsorted(np.flatnonzero(is_joining(parts)), "right") - 1] |= JOINED
    shapes |= (spellings.data[spellings.offsets[1:] - 1] | 32 != keys.data[keys.offsets[1:] - 1] | 32) * PLURAL
    longer = np.flatnonzero(np.diff(parts.firsts) > 2)
    tails = hash_spans(keys.data, parts.starts[parts.firsts[longer] + 1], keys.offsets[longer + 1])
    shapes[longer[words().lists(tails) > 0]] |= KNOWN_TAIL
    shapes = shapes.astype(np.int32)
    _add_bytes(spellings.data, spellings.offsets, _BYTE_SHAPES, shapes)
    return shapes


def has_capital(spellings: Texts) -> NDArray[np.bool_]:
    """Say which spellings have a letter from A to Z."""
    shapes = np.zeros(spellings.size, np.int32)
    _add_bytes(spellings.data, spellings.offsets, _BYTE_SHAPES, shapes)
    return shapes & CAPITAL != 0


@kernel
def _add_bytes(
    data: NDArray[np.uint8], offsets: NDArray[np.int64], byte_shapes: NDArray[np.int32], shapes: NDArray[np.int32]
) -> None:
    for text in range(len(shapes)):
        seen = 0
        for at in range(offsets[text], offsets[text + 1]):
            seen |= byte_shapes[data[np.uint64(at)]]
        shapes[text] |= seen ^ NO_LOWER


@kernel
def _apply(
    rows: NDArray[np.int32],
    firsts: NDArray[np.int64],
    shapes: NDArray[np.int32],
    word_units: NDArray[np.int8],
    shape_units: NDArray[np.int16],
    weights: NDArray[np.float64],
    found: NDArray[np.float64],
) -> None:
    """Fill `found` with log odds. The first layer was multiplied out in training, for each word and for each shape.

    The modifiers are averaged, with the first counted twice.
    """
    for phrase in range(len(shapes)):
        first, last = firsts[phrase], firsts[phrase + 1] - 1
        for word in range(first, last + 1):
            prefetch(word_units, rows[min(word + AHEAD, len(rows) - 1)] * word_units.strides[0])
        total, share = 0.0, (last > first) / (last - first + 1)
        for unit in range(HIDDEN):
            modifiers = word_units[rows[first], MODIFIER, unit] + 0
            for word in range(first, last):
                modifiers += word_units[np.uint32(rows[np.uint64(word)]), MODIFIER, unit]
            value = shape_units[shapes[phrase], unit] + word_units[rows[last], HEAD if last > first else ALONE, unit]
            summed = value + modifiers * share
            total += weights[unit] * max(summed, summed / LEAK)
        found[phrase] = total
