"""Describe mentions for the two models: as hashed features for the linear one, and as numbers for the trees."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.definitions.sentences import Numbers, Places
from nlp.definitions.symbols import NAMES, Tokens

BITS = 16
"""Of a hashed feature."""
MIXER = np.uint64(0x9E3779B97F4A7C15)
AROUND, LONGEST_ASIDE = 150, 8
"""In tokens."""
_OF_PAGE = Places._fields.index("in_line")
ON_PAGE = Places._fields.index("on_page") - _OF_PAGE
"""The column of `measured` that counts the term's mentions on the page."""
_VOICES = "I", "was VBD", "he said", "very good", "called known defined term refers means example consists occurs"
"""Who speaks, and how. Reviews and stories define little."""
_KINDS = (
    *_VOICES,
    *("NN NNS kind", "NNP NNPS", "JJ", "JJR JJS", "VBZ VBP have", "VBN used", "VBG", "MD", "RB", "CD SYM", "be", "a"),
    *("the", "of", "that which who", "when", "if", "and", "or", "not", "but", "also", "this", "it", "we you", "IN"),
    *("example", "COMMA", "COLON SEMICOLON DASH", "OPEN", "QUOTE", "ASKS"),
)
"""The symbols that are counted on each side of the term."""


def hashed(tokens: Tokens, at: Places) -> NDArray[np.uint16]:
    """Return a row for each kind of feature, with a column for each mention."""
    start, end = _widened(tokens, at)

    def read(column: NDArray[np.integer], place: Numbers) -> NDArray[np.uint64]:
        inside = (place >= at.opening) & (place < at.closing)
        return (column.take(place, mode="clip").astype(np.uint64) + 1) * inside

    left = [read(tokens.codes, start - 1 - step) for step in range(4)]
    right = [read(tokens.codes, end + step) for step in range(5)]
    article, length = read(tokens.codes, at.first - 1) * (start < at.first), at.closing - at.opening
    opens, is_first, words = start == at.opening, at.earlier == 0, np.minimum(at.end - at.first, 3)
    features: list[Sequence[NDArray[Any]]] = [
        *(left[:size] for size in (1, 2, 3)),
        *(right[:size] for size in (1, 2, 3, 4)),
        *([left[step]] for step in (1, 2, 3)),
        *([right[step], opens] for step in (1, 2, 3, 4)),
        *([left[0], *right[:size]] for size in (1, 2, 3)),
        *([read(tokens.hashes, place)] for place in (start - 1, start - 2, end, end + 1, end + 2, at.opening)),
        [*left[:2], right[0]],
        [left[0], article],
        [opens, article, right[0]],
        [left[0], is_first],
        [right[0], is_first, opens],
        [end > at.end, read(tokens.codes, at.end + 1) * (end > at.end)],
        [read(tokens.codes, at.end - 1), words],
        [read(tokens.codes, at.opening), opens],
        [read(tokens.codes, at.closing - 1)],
        [_digits(at.earlier)],
        [_digits(at.on_page), is_first],
        [_digits(at.since_heading), np.minimum(at.earlier, 2)],
        [_digits(at.since_last)],
        [_digits(at.until_next), is_first],
        [_digits(at.until_third)],
        [np.minimum(at.in_line, 3), opens],
        [np.minimum(length // 5, 10)],
        [_digits(start - at.opening)],
        [_digits(at.closing - end), opens],
    ]
    found = np.empty((len(features), len(start)), np.uint16)
    for number, parts in enumerate(features):
        mixed = np.full(len(start), number + 1, np.uint64) * MIXER
        for part in parts:
            mixed = (mixed ^ part.astype(np.uint64)) * MIXER
        found[number] = mixed >> np.uint64(64 - BITS)
    return found


def measured(tokens: Tokens, at: Places) -> NDArray[np.float32]:
    """Return a row of numbers for each mention."""
    start, end = _widened(tokens, at)
    low, high = np.maximum(at.floor, at.opening - AROUND), np.minimum(at.ceiling, at.closing + AROUND)
    columns = [*at[_OF_PAGE:], at.end - at.first, start - at.opening, at.closing - end]
    columns += [
        at.first - start,
        end - at.end,
        tokens.tags[at.end - 1],
        (at.first - at.floor) / (at.ceiling - at.floor),
    ]
    for names in _KINDS:
        places = np.flatnonzero(np.isin(np.arange(len(NAMES)), list(map(NAMES.index, names.split())))[tokens.codes])
        passed = places.searchsorted([low, at.opening, start, end, at.closing, high])
        columns += [passed[2] - passed[1], passed[4] - passed[3]]
        if names in _VOICES:
            columns.append((passed[5] - passed[0]) / (high - low))
    return np.array(columns, np.float32).T


def _widened(tokens: Tokens, at: Places) -> tuple[Numbers, Numbers]:
    """Return the span of each mention with its article, its quotation marks and a short aside in brackets."""
    start, end = at.first, at.end + (tokens.are("QUOTE", at.end) & (at.end < at.closing))
    for names in "QUOTE", "a the":
        start = start - (tokens.are(names, start - 1) & (start > at.opening))
    closers = np.append(np.flatnonzero(tokens.codes == NAMES.index("CLOSE")), len(tokens.codes))
    closer = closers[closers.searchsorted(end)]
    has_aside = tokens.are("OPEN", end) & (closer < np.minimum(end + LONGEST_ASIDE, at.closing))
    return start, np.where(has_aside, closer + 1, end)


def _digits(numbers: Numbers) -> NDArray[np.integer]:
    """Return the number of binary digits of each, up to 8."""
    return np.minimum(np.frexp(numbers)[1], 8)
