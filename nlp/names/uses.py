"""Classify one use of a phrase: whether it is a name, how sure that is, its type, and whether it is being defined."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.names.model import DOUBTED, model, windows
from nlp.names.use_bits import INTRODUCED, NAME, SURE, TYPE_SHIFT
from nlp.tagging import penn
from nlp.tagging.engines import Tagged
from nlp.tagging.vocabulary import Vocabulary

PROSE, FIRST_WORD, HEADING = range(3)
"""Where a token stands. Only in PROSE does a capital mark a name."""
Bytes = NDArray[np.uint8]


def use_flags(
    tagged: Tagged, known: Vocabulary, places: NDArray[np.uint8], chunks: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """Return each chunk's reading, in the bits of `nlp.names.use_bits`."""
    found, doubtful = np.empty(len(chunks), np.uint8), np.empty(len(chunks), np.int32)
    doubtful = doubtful[: _read_plain(tagged.traits, tagged.tags, tagged.openings, chunks, found, doubtful)]
    spans = chunks.take(doubtful, axis=0)
    votes = model().types.choose(known.name_vectors, windows(tagged.words, tagged.openings, spans))
    _read_doubtful(tagged.traits, tagged.tags, tagged.openings, places, spans, votes)
    found[doubtful] = votes
    return found


@helper
def _head(token_traits: NDArray[np.int64], tags: NDArray[np.uint8], first: int, end: int) -> int:
    """Return a chunk's last word, before any number or "'s"."""
    head = end - 1
    while head > first and (not token_traits[head] & traits.LETTER or tags[head] == penn.POS):
        head -= 1
    return head


@helper
def _is_determined(tags: NDArray[np.uint8], openings: NDArray[np.uint8], first: int) -> bool:
    return not openings[first] and tags[first - 1] in (penn.DT, penn.POSSESSIVE)


@kernel
def _read_plain(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    found: NDArray[np.uint8],
    doubtful: NDArray[np.int32],
) -> int:
    """Read every chunk as a common noun, list those that may be names, and return how many there are.

    People type names in lower case too, so a lone word is sure only if it is an everyday one, or stands where no name
    would: "an apple", "apples".
    """
    count = 0
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        head = _head(token_traits, tags, first, end)
        own, opening = token_traits[head], token_traits[first]
        proper = penn.NNP <= tags[head] <= penn.NNPS
        plain = not proper and (end - first > 1 or own & traits.USUALLY_LOWER != 0)
        plural = tags[head] == penn.NNS and not own & traits.HARDLY_EVER_LOWER
        determined = _is_determined(tags, openings, first)
        found[chunk] = SURE * ((plain or plural or determined) and not own & traits.CAPITALISED)
        doubtful[count] = chunk
        if opening & traits.CAPITALISED:
            count += proper or own & traits.CAPITALISED != 0
        else:  # "al-Qaeda" and "obama", but not "smart TV" or "the china".
            count += proper and not opening & traits.USUALLY_LOWER and not determined
    return count


@helper
def _flags_of(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    place: int,
    first: int,
    end: int,
    named: bool,
    determined: bool,
) -> int:
    """Return the reading of a chunk whose last word stands at `place`. `named` is the model's opinion."""
    head = _head(token_traits, tags, first, end)
    own, proper = token_traits[head], penn.NNP <= tags[head] <= penn.NNPS
    if not own & token_traits[first] & traits.CAPITALISED:
        return NAME * (named or (own | token_traits[first]) & (traits.CAPITALISED | traits.HARDLY_EVER_LOWER) != 0)
    if own & traits.ALL_CAPITALS and first == end - 1:
        # Capitals cannot tell "API" from "NASA", nor either from a loud "FREE". They do tell "US" from "us".
        return NAME | SURE if own & traits.FUNCTION_WORD and proper and place == PROSE else NAME * named
    ordinary = traits.USUALLY_LOWER
    for token in range(first, end):
        ordinary &= token_traits[token]
    if place == HEADING or (place == FIRST_WORD and (ordinary or not named)):
        return NAME * (named and proper if ordinary else named or proper)
    if named:
        return NAME | SURE if proper and not determined else NAME
    if head < end - 1:
        return NAME
    return NAME * (proper and not (ordinary and determined))  # "the Company" and "our Service" are no names.


@kernel
def _read_doubtful(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    places: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    votes: NDArray[np.uint8],
) -> None:
    """Turn the model's choice for each chunk into its reading."""
    for chunk in range(len(chunks)):
        first, end, vote = signed(chunks[chunk, 0]), signed(chunks[chunk, 1]), signed(votes[chunk])
        determined = first == end - 1 and _is_determined(tags, openings, first)
        reading = _flags_of(token_traits, tags, places[end - 1], first, end, vote < DOUBTED, determined)
        votes[chunk] = reading | (vote % DOUBTED) << TYPE_SHIFT if reading else 0


def capital_places(tagged: Tagged) -> NDArray[np.uint8]:
    """Return where each token stands."""
    found = np.empty(len(tagged.tags), np.uint8)
    _find_places(tagged.traits, tagged.openings, found)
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


def mark_introductions(tagged: Tagged, chunks: NDArray[np.int32], readings: Bytes) -> None:
    """Set INTRODUCED in the readings of such chunks."""
    _mark_introductions(tagged.traits, tagged.tags, tagged.openings, chunks, readings)


@kernel
def _mark_introductions(
    token_traits: NDArray[np.int64], tags: Bytes, openings: Bytes, chunks: NDArray[np.int32], readings: Bytes
) -> None:
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        first -= (openings[first] == 0) & (token_traits[first - 1] & traits.ARTICLE != 0)
        if openings[first]:
            found = end < len(tags) and not openings[end] and token_traits[end] & traits.EXPLAINS != 0
        elif token_traits[first - 1] & traits.AS:  # "known as", "referred to as"
            found = not openings[first - 1] and tags[first - 2] in (penn.VBN, penn.TO)
        else:
            found = token_traits[first - 1] & traits.NAMING != 0
        readings[chunk] |= INTRODUCED * found
