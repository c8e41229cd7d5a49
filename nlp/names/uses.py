"""Classify one use of a phrase: whether it is a name, how sure that is, its type, and whether it is being defined."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.names.use_bits import INTRODUCED, NAME, SURE, TYPE_SHIFT
from nlp.tagging import penn
from nlp.tagging.engines import Tagged
from nlp.tagging.name_model import DOUBTED, model, windows
from nlp.tagging.vocabulary import Vocabulary

PROSE, FIRST_WORD, HEADING = range(3)
"""Where a token stands. Only in PROSE does a capital mark a name."""
Bytes = NDArray[np.uint8]


def use_flags(
    tagged: Tagged, known: Vocabulary, places: NDArray[np.uint8], chunks: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """Return each chunk's flags, as `nlp.names.use_bits` defines them. `places` comes from `capital_places`."""
    found, maybe_names = np.empty(len(chunks), np.uint8), np.empty(len(chunks), np.int32)
    maybe_names = maybe_names[
        : _flag_common_nouns(tagged.traits, tagged.tags, tagged.openings, chunks, found, maybe_names)
    ]
    spans = chunks.take(maybe_names, axis=0)
    votes = model().types.choose(known.name_vectors, windows(tagged.words, tagged.openings, spans))
    _flag_possible_names(tagged.traits, tagged.tags, tagged.openings, places, spans, votes)
    found[maybe_names] = found[maybe_names] & INTRODUCED | votes
    return found


@helper
def _head(token_traits: NDArray[np.int64], tags: NDArray[np.uint8], first: int, end: int) -> int:
    """Return a chunk's last word, before any number or "'s"."""
    head = end - 1
    while (head > first) & ((token_traits[head] & traits.LETTER == 0) | (tags[head] == penn.POS)):
        head -= 1
    return head


@helper
def _is_determined(tags: NDArray[np.uint8], openings: NDArray[np.uint8], first: int) -> bool:
    return (openings[first] == 0) & ((tags[first - 1] == penn.DT) | (tags[first - 1] == penn.POSSESSIVE))


@helper
def _is_introduced(token_traits: NDArray[np.int64], tags: Bytes, openings: Bytes, first: int, end: int) -> bool:
    """Say whether the sentence may define a chunk: "A gene is ...", "known as a gene", "called a gene"."""
    first -= (openings[first] == 0) & (token_traits[first - 1] & traits.ARTICLE != 0)
    if openings[first]:
        return end < len(tags) and not openings[end] and token_traits[end] & traits.EXPLAINS != 0
    if token_traits[first - 1] & traits.AS:  # "known as", "referred to as"
        return not openings[first - 1] and tags[first - 2] in (penn.VBN, penn.TO)
    return token_traits[first - 1] & traits.NAMING != 0


@kernel
def _flag_common_nouns(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    found: NDArray[np.uint8],
    maybe_names: NDArray[np.int32],
) -> int:
    """Flag every chunk as a common noun, list those that may be names, and return how many there are.

    People type names in lower case too, so a lone word is SURE only if it is an everyday one, or is used as no name
    is: "an apple", "apples".
    """
    count = 0
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        head = _head(token_traits, tags, first, end)
        own, opening = token_traits[head], token_traits[first]
        proper, capital = (tags[head] == penn.NNP) | (tags[head] == penn.NNPS), own & traits.CAPITALISED != 0
        plain = (not proper) & ((end - first > 1) | (own & traits.USUALLY_LOWER != 0))
        plural = (tags[head] == penn.NNS) & (own & traits.HARDLY_EVER_LOWER == 0)
        determined = _is_determined(tags, openings, first)
        found[chunk] = SURE * ((plain | plural | determined) & (not capital))
        found[chunk] |= INTRODUCED * _is_introduced(token_traits, tags, openings, first, end)
        # "al-Qaeda" and "obama", but not "smart TV" or "the china".
        lower_case_name = proper & (opening & traits.USUALLY_LOWER == 0) & (not determined)
        maybe_names[np.uint64(count)] = chunk
        count += (opening & traits.CAPITALISED != 0) & (proper | capital) | lower_case_name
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
    """Return the flags of a chunk whose last word stands at `place`. `named` says that the model sees a name."""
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
def _flag_possible_names(
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    places: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    votes: NDArray[np.uint8],
) -> None:
    """Turn the model's choice for each chunk into its flags."""
    for chunk in range(len(chunks)):
        first, end, vote = signed(chunks[chunk, 0]), signed(chunks[chunk, 1]), signed(votes[chunk])
        determined = first == end - 1 and _is_determined(tags, openings, first)
        flags = _flags_of(token_traits, tags, places[end - 1], first, end, vote < DOUBTED, determined)
        votes[chunk] = flags | (vote % DOUBTED) << TYPE_SHIFT if flags else 0


def capital_places(tagged: Tagged) -> NDArray[np.uint8]:
    """Return PROSE, FIRST_WORD or HEADING for each token, which says how much its capital letter means."""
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
