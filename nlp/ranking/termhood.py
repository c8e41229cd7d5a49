"""What a phrase's words alone say of it: its kind, and how much it looks like the name of a subject."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, vectors
from nlp.arrays.spans import hash_spans
from nlp.ranking.subphrases import HAS_LOWER, Phrases
from nlp.ranking.words import words

KINDS = "noun", "phrase", "name"
LENGTH_SHIFT = 3
"""A phrase's shape has the bits `words.LISTS`, then two for its length in words, then the FLAGS.

CAPITAL to HYPHEN are in the order of the bits of `Phrases.byte_classes`.
"""
NAME, CAPITAL, NO_LOWER, DIGIT, HYPHEN, PLURAL, JOINED, KNOWN_TAIL = FLAGS = tuple(32 << bit for bit in range(8))
SHAPES = 2 * KNOWN_TAIL
MODIFIER, HEAD, ALONE = range(3)
HIDDEN, LEAK, AHEAD = 8, 4, 16
"""The network has one hidden layer of leaky ReLUs, which divide a negative input by LEAK."""
LOG_ODDS, MOST_FOR_A_NAME = (-3.0, 1.25), 0.5
"""Nearly any name could be a subject, so the network may lower a name's odds, but hardly raise them."""


def kinds_of(is_name: NDArray[np.bool_], has_space: NDArray[np.bool_]) -> NDArray[np.int8]:
    """Return each phrase's place in KINDS."""
    return np.where(is_name, np.int8(KINDS.index("name")), has_space)


def termhood(phrases: Phrases, is_name: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return the odds that each phrase names a subject, from 0.05 for filler to 3.5 for a sure term."""
    model, found = words().model, np.empty(len(is_name), np.float64)
    layers = model["word_units"], model["shape_units"], model["termhood_weights"]
    _apply(phrases.word_rows, phrases.words.firsts, shapes_of(phrases, is_name), *layers, found)
    found += model["termhood_biases"].take(is_name.view(np.uint8))
    most = np.array([LOG_ODDS[1], MOST_FOR_A_NAME]).take(is_name.view(np.uint8))
    return np.exp(np.minimum(np.maximum(found, LOG_ODDS[0]), most))


def shapes_of(phrases: Phrases, is_name: NDArray[np.bool_]) -> NDArray[np.int32]:
    """Return what the network sees of each phrase, besides which words it has."""
    parts, sizes = phrases.words, phrases.sizes
    shapes = (np.minimum(sizes, 4) - 1).astype(np.int32) << LENGTH_SHIFT | words().lists(phrases.hashes)
    shapes |= is_name * np.int32(NAME) | (phrases.byte_classes ^ HAS_LOWER) * np.int32(CAPITAL)
    shapes[parts.firsts.searchsorted(np.flatnonzero(phrases.is_joining), "right") - 1] |= JOINED
    shown, folded = (texts.data.take(texts.offsets[1:] - 1) | 32 for texts in (phrases.spellings, phrases.keys))
    shapes |= (shown != folded) * np.int32(PLURAL)
    longer = np.flatnonzero(sizes > 2)
    seconds, lasts = parts.firsts.take(longer) + 1, parts.firsts.take(longer + 1) - 1
    tails = hash_spans(parts.data, parts.starts.take(seconds), parts.ends.take(lasts))
    shapes[longer[words().lists(tails) > 0]] |= KNOWN_TAIL
    return shapes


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
            vectors.prefetch(word_units, rows[min(word + AHEAD, len(rows) - 1)] * word_units.strides[0])
        total, share = 0.0, (last > first) / (last - first + 1)
        for unit in range(HIDDEN):
            modifiers = word_units[rows[first], MODIFIER, unit] + 0
            for word in range(first, last):
                modifiers += word_units[np.uint32(rows[np.uint64(word)]), MODIFIER, unit]
            value = shape_units[shapes[phrase], unit] + word_units[rows[last], HEAD if last > first else ALONE, unit]
            summed = value + modifiers * share
            total += weights[unit] * max(summed, summed / LEAK)
        found[phrase] = total
