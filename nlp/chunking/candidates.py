"""Longer phrases that only a corpus can confirm: "angle of repose", "third quartile", "interleukin 6".

Most are used once and then dropped, yet cost as much to count as any phrase. So shapes that are seldom terms, such as
long ones and two phrases with "and" between them, are not proposed.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.grouping import MIXER
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

MOST_WORDS = 4
"""Of the two phrases that a link joins, together."""
LINK_BITS = 18

Bytes = NDArray[np.uint8]
Traits = NDArray[np.int64]
Chunks = NDArray[np.int32]


def added(tagged: Tagged, word_stems: NDArray[np.uint64], chunks: Chunks) -> tuple[Chunks, NDArray[np.bool_]]:
    """Return the chunks with the candidates among them, in the order of their starts, and which are candidates."""
    found, tentative = np.empty((4 * len(chunks), 2), np.int32), np.zeros(4 * len(chunks), np.bool_)
    tokens = tagged.traits, tagged.tags, tagged.openings, tagged.words
    count = _add(*tokens, word_stems, _known_links(), chunks, found, tentative)
    return found[:count], tentative[:count]


@cache
def _known_links() -> Bytes:
    """Return the `link_bits` of the nouns and prepositions that known terms have side by side."""
    return weights.load("known_terms")["links"]


def link_bits(noun_stems: NDArray[np.uint64], preposition_stems: NDArray[np.uint64]) -> Bytes:
    """Return the bits that stand for these pairs of a noun and a preposition."""
    bits = np.zeros(1 << LINK_BITS - 3, np.uint8)
    _set_links(noun_stems, preposition_stems, bits)
    return bits


@kernel
def _set_links(noun_stems: NDArray[np.uint64], preposition_stems: NDArray[np.uint64], bits: Bytes) -> None:
    for pair in range(len(noun_stems)):
        place = _link_place(noun_stems[pair], preposition_stems[pair])
        bits[place >> 3] |= 1 << (place & 7)


@helper
def _link_place(noun_stem: np.uint64, preposition_stem: np.uint64) -> int:
    return signed((noun_stem ^ preposition_stem >> np.uint64(1)) * MIXER >> np.uint64(64 - LINK_BITS))


@helper
def _may_modify(own: int, tag: int) -> bool:
    return penn.VBD <= tag <= penn.VBN and own & (traits.SELDOM_MODIFIES | traits.NOT_A_WORD) == 0


@helper
def _is_manner(own: int, tag: int) -> bool:
    return tag == penn.RB and not own & (traits.FUNCTION_WORD | traits.QUANTIFIER | traits.ORDINAL)


@helper
def _is_greek(own: int) -> bool:
    return own & (traits.SINGLE_LETTER | traits.NOT_A_WORD) == traits.SINGLE_LETTER | traits.NOT_A_WORD


@helper
def _awaits_verb(token_traits: Traits, tags: Bytes, openings: Bytes, token: int) -> bool:
    """Say whether a subject or an auxiliary stands before a token, so that a participle from there on is a verb."""
    subject = tags[token - 1] <= penn.NNPS or tags[token - 1] == penn.PRP
    return not openings[token] and (subject or token_traits[token - 1] & traits.AUXILIARY != 0)


@helper
def _longer_start(token_traits: Traits, tags: Bytes, openings: Bytes, first: int, end: int) -> int:
    """Return where else the phrase from `first` to `end` may start, or else `first`."""
    own, tag = token_traits[first - 1], tags[first - 1]
    if own & (traits.QUANTIFIER | traits.ORDINAL):  # But not "last year".
        return first - (not own & traits.GRADING and not token_traits[end - 1] & traits.MEASURE)
    if _is_greek(own) or (tags[first] == penn.VBN and _is_manner(own, tag)):
        return first - 1
    if tag not in (penn.VBG, penn.VBN) or penn.NNP <= tags[first] <= penn.NNPS:
        return first
    before, before_tag = (0, penn.XX) if openings[first - 1] else (token_traits[first - 2], tags[first - 2])
    if tag == penn.VBN and _is_manner(before, before_tag):  # "negatively charged ion"
        start = first - 2
    elif _may_modify(own, tag):  # "short interfering RNA"
        start = first - 1 - (before_tag == penn.JJ and not before & traits.QUANTIFIER)
    else:
        return first
    return first if _awaits_verb(token_traits, tags, openings, start) else start


@helper
def _may_link(token_traits: Traits, tags: Bytes, link: int, following: int, left_words: int, words: int) -> bool:
    """Say whether the one or two tokens from `link` may join two phrases, which have so many words in all."""
    own, tag = token_traits[link], tags[link]
    if following == link + 2:  # "head of the femur", "law of diminishing returns"
        second, named = token_traits[link + 1], token_traits[following] & ~token_traits[link - 1] & traits.CAPITALISED
        inner = (second & traits.ARTICLE != 0 and not named) or _may_modify(second, tags[link + 1])
        return own & traits.OF != 0 and inner and words <= MOST_WORDS
    if tag == penn.POS:  # "Bowman's capsule"
        return words == 2
    if own & (traits.OF | traits.PER):
        return words <= MOST_WORDS
    if own & traits.AND:  # Two modifiers of one noun: "estate and gift tax"
        shaped = left_words == 1 and words == 3 and tags[following] <= penn.NNPS
        return shaped and token_traits[following + 1] & traits.USUALLY_LOWER != 0
    # "TATA box binding protein", "chromosome 15 deletion"
    numbered = own & traits.SHORT_NUMBER != 0 and not token_traits[following] & (traits.MEASURE | traits.UNIT)
    joins = (own & traits.SLASH != 0 and words > 2) or numbered or (_may_modify(own, tag) and tag != penn.VBD)
    return joins and words <= MOST_WORDS + 1


@helper
def _may_close(token_traits: Traits, tags: Bytes, openings: Bytes, token: int) -> bool:
    """Say whether a token may be the last word of the phrase before it: "keratin 5", "gene silencing"."""
    last = token + 1 == len(tags) or openings[token + 1] != 0
    if not last and (tags[token + 1] <= penn.JJS or tags[token + 1] in (penn.CD, penn.DT, penn.POSSESSIVE, penn.TO)):
        return False
    if _is_greek(token_traits[token]):
        return True
    if token_traits[token] & traits.SHORT_NUMBER:
        labelled = token_traits[token - 1] & (traits.POINTER | traits.CAPITALISED) != 0  # "Caption 12"
        return not labelled and (last or not token_traits[token + 1] & traits.MEASURE)
    if token_traits[token] & (traits.DIGIT | traits.LETTER) == traits.DIGIT:  # "ISO 9000"
        return token_traits[token - 1] & traits.ALL_CAPITALS != 0
    return tags[token] == penn.VBG and tags[token - 1] == penn.NN and _may_modify(token_traits[token], tags[token])


@kernel
def _add(
    token_traits: Traits,
    tags: Bytes,
    openings: Bytes,
    words: NDArray[np.int32],
    word_stems: NDArray[np.uint64],
    known_links: Bytes,
    chunks: Chunks,
    found: Chunks,
    tentative: NDArray[np.bool_],
) -> int:
    """Fill the last two arrays, and return how many rows they have."""
    count = previous_end = 0
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        if first > previous_end and not openings[first]:
            start = _longer_start(token_traits, tags, openings, first, end)
            start = start if start >= previous_end else first
            found[count, 0], found[count, 1], tentative[count] = start, end, start < first
            count += start < first
        last = previous_end = end
        if end < len(tags) and not openings[end]:
            following = signed(chunks[chunk + 1, 0]) if chunk + 1 < len(chunks) else 0
            if end < following <= end + 2 and not openings[following] and not openings[following - 1]:
                size = end - first + chunks[chunk + 1, 1] - following
                joins = _may_link(token_traits, tags, end, following, end - first, size)
                if not joins and token_traits[end] & traits.PREPOSITION and following == end + 1 and size <= MOST_WORDS:
                    place = _link_place(word_stems[words[end - 1]], word_stems[words[end]])  # "barrier to"
                    joins = known_links[place >> 3] >> (place & 7) & 1 != 0
                last = signed(chunks[chunk + 1, 1]) if joins else end
            elif following == end and _may_modify(token_traits[end], tags[end]):  # "zinc" and "binding site"
                last = signed(chunks[chunk + 1, 1]) if chunks[chunk + 1, 1] - first <= MOST_WORDS + 1 else end
            if last == end and following != end and _may_close(token_traits, tags, openings, end):
                last = end + 1
        found[count, 0], found[count, 1], tentative[count] = first, last, last > end
        count += last > end
        found[count, 0], found[count, 1], tentative[count] = first, end, False
        count += 1
        if (
            last == end + 2
            and token_traits[end] & traits.OF
            and penn.JJ <= tags[first] <= penn.JJS
            and first + 2 == end
        ):
            # "A larger angle of repose" is a use of "angle of repose" too.
            found[count, 0], found[count, 1], tentative[count] = first + 1, last, True
            count += 1
    return count
