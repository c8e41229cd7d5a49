"""What we list and what we do not, whatever the tags say: no dates, units or quantifiers, but "5G" and "a for loop".

A rule takes a word out by tagging it XX, and lets one in by tagging it as a noun or an adjective.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.names import uses
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

ANY_TAG = traits.ALL_CAPITALS | traits.LATIN
"""A word with one of these may change whatever its tag is."""
NAMELIKE = traits.CAPITALISED | traits.LETTER | traits.DIGIT
"""A word with all of these, such as "IL-2", is a name whatever its tag."""
LONGEST_LOAN = 3
"""In words. A sentence with more foreign words than this is in another language."""
MAY_BE_LEFT_OUT = (
    traits.NOT_A_WORD | traits.DAMAGED | traits.CLOCK | traits.ALL_CAPITALS | traits.ET | traits.ABBREVIATION
    | traits.CALENDAR | traits.QUANTIFIER | traits.ORDINAL | traits.PRONOUN | traits.FUNCTION_WORD
    | traits.SINGLE_LETTER | traits.UNIT | traits.MEASURE | traits.DIGIT | traits.POINTER
)  # fmt: skip
"""`_is_left_out` is asked only about words with one of these."""


class Word(NamedTuple):
    """A token as a rule sees it."""

    traits: int
    tag: int


def retag(tagged: Tagged, places: NDArray[np.uint8], tags: NDArray[np.uint8]) -> None:
    """Change the `tags` that the chunker will read."""
    changeable = np.empty(len(tags), np.int32)
    changeable = changeable[: _find_changeable(tagged.traits, tagged.tags, changeable)]
    _retag(changeable, tagged.traits, tagged.tags, tagged.openings, places, tags)
    _read_foreign_words(np.flatnonzero(tagged.tags == penn.FW), tagged.traits, tagged.tags, tagged.openings, tags)


@helper
def _is_name(word: Word) -> bool:
    """Say whether a word is a proper noun that is written as one, and is no date."""
    written = word.traits & (traits.CAPITALISED | traits.CALENDAR | traits.NOT_A_WORD) == traits.CAPITALISED
    return written and penn.NNP <= word.tag <= penn.NNPS


@helper
def _is_left_out(before: Word, word: Word, after: Word, place: int) -> bool:
    """Say whether a noun or an adjective is no part of a phrase."""
    capital = word.traits & traits.CAPITALISED != 0
    if word.traits & (traits.NOT_A_WORD | traits.DAMAGED):
        return True
    if (word.traits & traits.CLOCK and before.traits & traits.DIGIT) or (
        before.traits & traits.CLOCK and word.traits & traits.ALL_CAPITALS and after.tag > penn.NNS
    ):  # "3 pm EST"
        return True
    if (word.traits & traits.ET and after.traits & traits.ABBREVIATION) or (
        before.traits & traits.ET and word.traits & traits.ABBREVIATION
    ):
        return True
    if word.traits & traits.CALENDAR and (
        capital or word.tag >= penn.NNP or (before.traits | after.traits) & traits.DIGIT
    ):
        # "Black Friday" and "Sunday Times" are names, but "Updated March 3" is a date.
        named = place != uses.HEADING and (_is_name(after) or (_is_name(before) and after.tag != penn.CD))
        return not named or before.tag == penn.CD or word.traits & traits.ALL_CAPITALS != 0
    if word.traits & (traits.QUANTIFIER | traits.ORDINAL | traits.PRONOUN):
        # "Last Supper", "Capital One"
        raised = place == uses.PROSE or (place == uses.FIRST_WORD and word.traits & traits.ORDINAL != 0)
        return not (capital and raised and (_is_name(after) or _is_name(before)))
    if word.traits & traits.FUNCTION_WORD:  # "IT" and "US" are not.
        return word.tag != penn.NNP and not (capital and place == uses.PROSE)
    if word.traits & traits.SINGLE_LETTER and not capital and after.tag > penn.JJS:  # "radius r", unlike "p value"
        return not before.traits & traits.CLASSIFIER
    if word.traits & traits.UNIT and (before.tag in (penn.CD, penn.SYM) or before.traits & traits.PER):  # "10 mm bolt"
        return True
    if before.tag == penn.CD and not capital:  # "30 day trial"
        return word.traits & traits.MEASURE != 0 and after.tag <= penn.JJS
    if word.traits & traits.DIGIT:  # "Figure 3A"
        return before.traits & traits.POINTER != 0 and word.traits & traits.ALL_CAPITALS != 0
    numbered = (
        after.tag == penn.CD
        or after.traits & (traits.DIGIT | traits.ALL_CAPITALS) == traits.DIGIT | traits.ALL_CAPITALS
    )
    return word.traits & traits.POINTER != 0 and numbered and before.tag > penn.JJS


@helper
def _number_tag(before: Word, word: Word, after: Word, place: int, tag: int) -> int:
    """Return a number's tag, given the one that the network left it. It is a modifier in "type 2 diabetes"."""
    if before.traits & traits.POINTER or before.tag in (penn.CD, penn.DOLLAR):  # "Figure 3A", "$5M"
        return penn.CD
    is_raised = place == uses.PROSE and word.traits & after.traits & traits.CAPITALISED != 0
    if word.traits & traits.DIGIT_AND_CAPITALS or is_raised:  # "5G", "Three Mile Island"
        return penn.NNP
    if not word.traits & traits.SHORT_NUMBER:
        return tag
    if (before.traits | after.traits) & traits.CALENDAR or after.traits & (traits.UNIT | traits.MEASURE):
        return penn.CD
    return penn.JJ if before.traits & traits.CLASSIFIER and before.tag <= penn.NNP and after.tag <= penn.JJS else tag


@helper
def _is_mentioned(before: Word, word: Word, after: Word, place: int) -> bool:
    """Say whether a word of another class stands where only a modifier can: "a for loop", "the GROUP BY clause"."""
    if after.tag > penn.JJS or word.traits & (traits.LETTER | traits.NOT_A_WORD) != traits.LETTER:
        return False
    if word.traits & traits.SINGLE_LETTER:  # "type I error"
        return before.traits & traits.CLASSIFIER != 0 and word.traits & traits.CAPITALISED != 0
    after_article = before.traits & (traits.ARTICLE | traits.ALL_CAPITALS) == traits.ARTICLE
    if word.traits & traits.ALL_CAPITALS and place == uses.PROSE:
        if before.traits & traits.ALL_CAPITALS:  # Unless the whole clause is shouted.
            return before.tag <= penn.JJS and after.tag <= penn.NNS and not after.traits & traits.CAPITALISED
        leads = after.traits & traits.ALL_CAPITALS != 0 and word.tag != penn.DT and not before.traits & traits.AUXILIARY
        return leads or (after_article and after.tag <= penn.NNPS)
    return after_article and word.tag in (penn.IN, penn.FW, penn.VB) and not word.traits & traits.OF


@kernel
def _find_changeable(token_traits: NDArray[np.int64], tags: NDArray[np.uint8], found: NDArray[np.int32]) -> int:
    """List the tokens that a rule may change, and return how many there are. With no branches, that is cheap."""
    count = before = 0
    for token in range(len(tags)):
        own, is_noun, found[np.uint64(count)] = token_traits[token], tags[token] <= penn.JJS, token
        watched = ANY_TAG | traits.DIGIT | traits.QUANTIFIER | (MAY_BE_LEFT_OUT if is_noun else traits.CAPITALISED)
        count += (own & watched != 0) | ((not is_noun) & (before & traits.ARTICLE != 0))
        before = own
    return count


@kernel
def _retag(
    changeable: NDArray[np.int32],
    token_traits: NDArray[np.int64],
    given: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    places: NDArray[np.uint8],
    tags: NDArray[np.uint8],
) -> None:
    """Apply the rules to some tokens. `given` are the engine's tags."""
    edge = Word(signed(0), signed(penn.XX))
    for token in changeable:
        word = Word(token_traits[token], signed(given[token]))
        before = edge if openings[token] else Word(token_traits[token - 1], signed(given[token - 1]))
        last = token + 1 == len(tags) or openings[token + 1] != 0
        after = edge if last else Word(token_traits[token + 1], signed(given[token + 1]))
        if word.traits & (NAMELIKE | traits.DIGIT_AND_CAPITALS) == NAMELIKE and word.tag > penn.JJS:
            word, tags[token] = Word(word.traits, signed(penn.NNP)), penn.NNP
        if word.traits & traits.LATIN and before.traits & traits.LETTER:
            tags[token - 1] = tags[token] = penn.JJ
        elif word.tag <= penn.JJS or word.traits & traits.QUANTIFIER:
            if _is_left_out(before, word, after, places[token]):
                tags[token] = penn.XX
        elif word.tag == penn.CD:
            tags[token] = _number_tag(before, word, after, places[token], tags[token])
        elif _is_mentioned(before, word, after, places[token]):
            tags[token] = penn.JJ
        elif word.tag >= penn.SYM and word.traits & (traits.ALL_CAPITALS | traits.NOT_A_WORD) == traits.ALL_CAPITALS:
            tags[token] = penn.NNP  # ".NET"


@kernel
def _read_foreign_words(
    foreign: NDArray[np.int64],
    token_traits: NDArray[np.int64],
    given: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    tags: NDArray[np.uint8],
) -> None:
    """Make nouns of a few foreign words, as in "a quid pro quo". With more, as in "Lorem ipsum", no word is a noun."""
    end = 0
    for start in foreign:
        if start < end:
            continue
        first, end, words, borrowed = start, start + 1, 0, 0
        while first > 0 and not openings[first]:
            first -= 1
        while end < len(tags) and not openings[end]:
            end += 1
        for token in range(first, end):
            words += token_traits[token] & traits.LETTER != 0
            borrowed += given[token] == penn.FW and not token_traits[token] & MAY_BE_LEFT_OUT
        is_english = 2 * borrowed <= words and (borrowed <= LONGEST_LOAN or 4 * borrowed <= words)
        for token in range(first, end):
            is_word = token_traits[token] & (traits.LETTER | MAY_BE_LEFT_OUT) == traits.LETTER
            ends_loan = tags[token] == penn.JJ and token > first and given[token - 1] == penn.FW
            if not is_english:
                tags[token] = penn.XX
            elif is_word and (tags[token] == penn.FW or ends_loan):
                tags[token] = penn.NN
