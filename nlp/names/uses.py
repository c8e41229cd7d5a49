"""Classify one use of a phrase: whether it is a name, how sure that is, its type, and whether it is being defined."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.spans import hash_texts
from nlp.english import spelling, traits
from nlp.english.lexicon import fold
from nlp.names.use_bits import INTRODUCED, NAME, SURE, TYPE_SHIFT, TYPES
from nlp.tagging import penn
from nlp.tagging.engines import Tagged
from nlp.tagging.networks import LOGIT, NO_WORD, Inputs, model
from nlp.tagging.vocabulary import Vocabulary

PROSE, FIRST_WORD, HEADING = range(3)
"""Where a token stands. Only in PROSE does a capital mark a name."""
Bytes = NDArray[np.uint8]
WORDS, FEATURES, NO_TAG, TYPE_COUNT = 8, 8, len(penn.NAMES), len(TYPES)
CLEAR_LEAD = 2 * LOGIT
"""The network is sure of a name, or of none, if that scores this much higher."""


def use_flags(
    tagged: Tagged, known: Vocabulary, places: NDArray[np.uint8], chunks: NDArray[np.int32]
) -> NDArray[np.uint8]:
    """Return each chunk's flags, as `nlp.names.use_bits` defines them. `places` comes from `capital_places`."""
    found, maybe_names = np.empty(len(chunks), np.uint8), np.empty(len(chunks), np.int32)
    maybe_names = maybe_names[
        : _flag_common_nouns(tagged.traits, tagged.tags, tagged.openings, chunks, found, maybe_names)
    ]
    spans = chunks.take(maybe_names, axis=0)
    scores = model().types.scores(known.vectors, inputs(tagged, places, known.common, spans))
    flags = np.empty(len(spans), np.uint8)
    _flag_possible_names(tagged.traits, tagged.tags, places, spans, scores, flags)
    found[maybe_names] = found[maybe_names] & INTRODUCED | flags
    return found


def inputs(tagged: Tagged, places: Bytes, common: Bytes, spans: NDArray[np.int32]) -> Inputs:
    """Return what the network sees of each span, given as its first token and the one after its last."""
    found = Inputs.empty(len(spans), WORDS, FEATURES)
    _describe(tagged.words, tagged.tags, tagged.openings, places, common, spans, *found)
    return found


def types_by_votes(votes: NDArray[np.int64], spell: Callable[[NDArray[np.int64]], list[str]]) -> NDArray[np.int8]:
    """Return each name's place in TYPES, given a row of votes for each type. A name's own words break a tie."""
    tied, doubled = np.flatnonzero((votes == votes.max(axis=0)).sum(axis=0) > 1), 2 * votes
    if len(tied):
        doubled[types_alone(spell(tied)) - 1, tied] += 1
    return doubled.argmax(axis=0).astype(np.int8)


def types_alone(phrases: list[str]) -> NDArray[np.uint8]:
    """Return the type of each name, numbered from 1, judged by its own words with no sentence around them."""
    words = [phrase.split() or ["."] for phrase in phrases]
    plain = spelling.plain("".join(f"{word.rstrip('.') or word}\n" for each in words for word in each))
    folded, ends = spelling.lines(fold(plain)), np.cumsum([0, *map(len, words)], dtype=np.int32)
    described = model().describe(folded, hash_texts(folded, less=1), spelling.spelling_traits(spelling.lines(plain)))
    openings, spans = np.zeros(folded.size, np.uint8), np.stack([ends[:-1], ends[1:]], axis=1)
    openings[ends[:-1]] = True
    tags, places = (np.full(folded.size, each, np.uint8) for each in (penn.NNP, HEADING))
    seen = Inputs.empty(len(spans), WORDS, FEATURES)
    _describe(np.arange(folded.size, dtype=np.int32), tags, openings, places, described[1], spans, *seen)
    scores = model().types.scores(np.pad(described[0], ((0, 1), (0, 0))), seen)
    return (scores[:, 1 : TYPE_COUNT + 1].argmax(axis=1) + 1).astype(np.uint8)


@kernel
def _describe(
    words: NDArray[np.int32],
    tags: Bytes,
    openings: Bytes,
    places: Bytes,
    common: Bytes,
    spans: NDArray[np.int32],
    seen: NDArray[np.int32],
    features: Bytes,
) -> None:
    """Fill the `Inputs`. The words are the two before a span, its first two, its last two and the two after it."""
    for row in range(len(spans)):
        first, end = signed(spans[row, 0]), signed(spans[row, 1])
        left = right = 0
        while left < min(3, first) and not openings[first - left]:
            left += 1
        while right < min(3, len(words) - end) and not openings[end + right]:
            right += 1
        for step in range(2):
            seen[row, 1 - step] = words[first - step - 1] if step < left else NO_WORD
            seen[row, 2 + step] = words[first + step] if step < end - first else NO_WORD
            seen[row, 5 - step] = words[end - step - 1] if step < end - first else NO_WORD
            seen[row, 6 + step] = words[end + step] if step < right else NO_WORD
        own = features[row]
        own[0], own[1] = tags[first - 1] if left else NO_TAG, tags[end] if right else NO_TAG
        own[2], own[3] = common[words[first - 3]] if left == 3 else 0, common[words[end + 2]] if right == 3 else 0
        own[4], own[5], own[6] = tags[first], tags[end - 1], 3 * min(end - first, 6) + places[end - 1]
        own[7] = common[words[first + 2]] if end - first > 4 else 0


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
def _flags_of(own: int, first_word: int, is_alone: bool, is_proper: bool, place: int, lead: int) -> int:
    """Return the flags of a chunk, given the traits of its head and its first word, and how far "name" leads."""
    if not own & first_word & traits.CAPITALISED:
        # Whoever types "Marsh gas" with one capital would have given a name two.
        return NAME * (lead > 0 and not (first_word & traits.CAPITALISED and own & traits.USUALLY_LOWER))
    if own & traits.ALL_CAPITALS and is_alone:
        # Capitals cannot tell "API" from "NASA", nor either from a loud "FREE". They do tell "US" from "us".
        return NAME | SURE if own & traits.FUNCTION_WORD and is_proper and place == PROSE else NAME * (lead > 0)
    if place == PROSE:
        return NAME * (lead > -CLEAR_LEAD * is_proper) | SURE * (lead > CLEAR_LEAD)
    is_everyday = own & first_word & traits.USUALLY_LOWER != 0
    return NAME * (lead > 0) | SURE * (place == FIRST_WORD and not is_everyday and lead > CLEAR_LEAD)


@kernel
def _flag_possible_names(
    token_traits: NDArray[np.int64],
    tags: Bytes,
    places: Bytes,
    chunks: NDArray[np.int32],
    scores: NDArray[np.int32],
    found: Bytes,
) -> None:
    """Turn the network's scores for each chunk, of no name and of each type, into its flags."""
    for chunk in range(len(chunks)):
        first, end, vote = signed(chunks[chunk, 0]), signed(chunks[chunk, 1]), 1
        for option in range(2, TYPE_COUNT + 1):
            vote = option if scores[chunk, option] > scores[chunk, vote] else vote
        head, lead = _head(token_traits, tags, first, end), scores[chunk, vote] - scores[chunk, 0]
        is_proper = penn.NNP <= tags[head] <= penn.NNPS
        flags = _flags_of(token_traits[head], token_traits[first], end - first == 1, is_proper, places[end - 1], lead)
        found[chunk] = flags | vote << TYPE_SHIFT if flags else 0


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
