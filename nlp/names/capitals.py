"""What capital letters say: whether a stretch is a heading, and whether a phrase is a name."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.names.use_bits import NAME, SURE
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

PROSE, FIRST_WORD, HEADING = range(3)
"""Where a token stands. Only in PROSE does a capital mark a name."""


def places(tagged: Tagged) -> NDArray[np.uint8]:
    """Return where each token stands."""
    found = np.empty(len(tagged.tags), np.uint8)
    _find_places(tagged.traits, tagged.openings, found)
    return found


def readings(tagged: Tagged, token_places: NDArray[np.uint8], chunks: NDArray[np.int32]) -> NDArray[np.uint8]:
    """Return each chunk's reading."""
    found = np.empty(len(chunks), np.uint8)
    _read_chunks(tagged.traits, tagged.tags, token_places, chunks, found)
    return found


@kernel
def _find_places(token_traits: NDArray[np.int64], openings: NDArray[np.uint8], found: NDArray[np.uint8]) -> None:
    """Judge each sentence, and each label before a colon or a dash, by its words' capitals."""
    first = words = lower = raised = 0
    for token in range(len(found)):
        own = token_traits[token]
        found[token] = PROSE if words else FIRST_WORD
        content = own & (traits.LETTER | traits.FUNCTION_WORD) == traits.LETTER
        lower += content & (own & traits.CAPITALISED == 0)
        raised += (words > 0) & (own & traits.CAPITALISED != 0) & (own & traits.USUALLY_LOWER != 0)
        words += own & traits.LETTER != 0
        if own & traits.DIVIDER or token + 1 == len(found) or openings[token + 1]:
            if (lower == 0 and not own & traits.FULL_STOP) or raised >= 3 + 2 * lower:
                for member in range(first, token + 1):
                    found[member] = HEADING
            first, words, lower, raised = token + 1, 0, 0, 0


@helper
def _reading(token_traits: NDArray[np.int64], tags: NDArray[np.uint8], place: int, first: int, end: int) -> int:
    """Return the reading of one chunk, whose last word stands at `place`."""
    head = end - 1
    while head > first and (not token_traits[head] & traits.LETTER or tags[head] == penn.POS):
        head -= 1
    own, proper, single = token_traits[head], penn.NNP <= tags[head] <= penn.NNPS, end - first == 1
    determined = single and first > 0 and tags[first - 1] in (penn.DT, penn.POSSESSIVE)
    if not own & traits.CAPITALISED:
        if single and own & traits.HARDLY_EVER_LOWER:
            return NAME * proper
        return NAME if proper and token_traits[first] & traits.CAPITALISED else SURE * (determined or not proper)
    if not token_traits[first] & traits.CAPITALISED:  # "smart TV"
        return 0
    ordinary = traits.USUALLY_LOWER
    for token in range(first, end):
        ordinary &= token_traits[token]
    if place == HEADING:
        return NAME * (proper and not ordinary)
    if own & traits.ALL_CAPITALS and head == end - 1:
        # Taggers waver over "API" and "NASA". "US" is told from "us" by its capitals alone, and "FREE" is only loud.
        return NAME | SURE if own & traits.FUNCTION_WORD and proper else NAME * proper
    if place == PROSE and not ordinary and not proper:
        return NAME
    if not proper:
        return NAME * (head < end - 1)
    if place == FIRST_WORD and ordinary and single:  # "Coffee is", unlike "Apple is"
        return NAME
    return 0 if ordinary and determined else NAME | SURE  # "the Company" and "our Service" are no names.


@kernel
def _read_chunks(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    token_places: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    found: NDArray[np.uint8],
) -> None:
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        found[chunk] = _reading(token_traits, tags, token_places[end - 1], first, end)
