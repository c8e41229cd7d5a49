"""The project's own grammar: adjectives and nouns, after these rules have said which words may stand in a phrase.

A rule takes a word out by tagging it XX, and lets one in by tagging it as a noun or an adjective.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.chunking import joining
from nlp.english import traits
from nlp.names import uses
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

ANY_TAG = traits.OF | traits.ALL_CAPITALS | traits.LATIN
"""A word with one of these may change whatever its tag is."""
NAMELIKE = traits.CAPITALISED | traits.LETTER | traits.DIGIT
"""A word with all of these, such as "IL-2", is a name whatever its tag."""
COUNTS = traits.QUANTIFIER | traits.QUANTITY | traits.FOREIGN_PARTICLE
"""With one of these, the article is not the noun's own: "a few snack items", "a la carte dishes"."""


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


def retag(
    tagged: Tagged, places: NDArray[np.uint8], word_stems: NDArray[np.uint64]
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return new tags for the chunker, and its barriers: a token with a barrier cannot continue a phrase."""
    tags, barriers = tagged.tags.copy(), tagged.openings.copy()
    changeable = np.empty(len(tags), np.int32)
    changeable = changeable[: _find_changeable(tagged.traits, tagged.tags, changeable)]
    _retag(changeable, tagged.traits, tagged.tags, tagged.openings, places, tags, barriers)
    _split_at_plural_verbs(tagged.traits, tagged.tags, tagged.openings, tags)
    joining.join(tagged, places, word_stems, tags, barriers)
    return tags, barriers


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
def _modifies(before: Word, word: Word, after: Word) -> bool:
    """Say whether a participle describes the noun after it, as in "fried chicken" and "the rising tide"."""
    if after.tag > penn.JJS or _is_name(after):
        return False
    if before.traits & traits.ARTICLE and not before.traits & traits.ALL_CAPITALS:
        return True
    if word.traits & traits.SELDOM_MODIFIES:
        return False
    if before.tag in (penn.DT, penn.POSSESSIVE, penn.POS):
        return word.tag != penn.VBD or word.traits & traits.OFTEN_MODIFIES != 0
    if before.tag in (penn.CC, penn.COMMA) or before.traits & traits.AUXILIARY:
        return word.traits & traits.OFTEN_MODIFIES != 0 and not before.traits & traits.HAVE
    if penn.VB <= before.tag <= penn.VBZ or before.tag in (penn.IN, penn.JJ, penn.XX):
        return word.tag != penn.VBG or word.traits & traits.OFTEN_MODIFIES != 0
    return False


@helper
def _number_tag(before: Word, word: Word, after: Word, place: int) -> int:
    """Return the tag of a number: a modifier in "type 2 diabetes", and a name's end in "Windows 11"."""
    if word.traits & traits.DIGIT_AND_CAPITALS:  # "5G", but not "$5M" or "Figure 3A"
        return penn.CD if before.tag in (penn.CD, penn.DOLLAR) or before.traits & traits.POINTER else penn.NNP
    if word.traits & (traits.CAPITALISED | traits.ALL_CAPITALS) == traits.CAPITALISED and place == uses.PROSE:
        in_name = after.traits & traits.CAPITALISED or (_is_name(before) and not before.traits & traits.POINTER)
        return penn.NNP if in_name else penn.CD  # "Three Mile Island", "Xbox One"
    if not word.traits & traits.SHORT_NUMBER or after.traits & (traits.UNIT | traits.MEASURE | traits.CALENDAR):
        return penn.CD
    if before.traits & traits.CLASSIFIER and before.tag <= penn.NNP and after.tag <= penn.JJS:
        return penn.JJ
    return penn.NNP if _is_name(before) and not before.traits & traits.POINTER and after.tag != penn.CD else penn.CD


@helper
def _joins_names(before: Word, word: Word, after: Word, place: int) -> bool:
    """Say whether "of" or "&" lies inside a name: "Bank of England", but not "Smith of Microsoft"."""
    if not (_is_name(before) and _is_name(after)) or before.traits & (traits.TITLE | traits.QUANTITY):
        return False
    if word.traits & traits.AMPERSAND:
        return place != uses.HEADING
    if before.traits & traits.INSTITUTION:
        return True
    return (
        place != uses.HEADING and before.traits & (traits.USUALLY_LOWER | traits.ALL_CAPITALS) == traits.USUALLY_LOWER
    )


@helper
def _possessive_tag(before: Word, after: Word) -> int:
    """Return the tag of "'s": it is inside "St Mary's Church", and ends "McDonald's" if that owns nothing."""
    if not before.traits & traits.CAPITALISED or before.tag > penn.NNPS:
        return penn.POS
    if after.traits & traits.INSTITUTION and after.traits & traits.CAPITALISED:
        return penn.JJ
    owns_nothing = after.tag in (penn.VBZ, penn.IN, penn.COMMA) or after.traits & traits.SENTENCE_END != 0
    return penn.NNP if owns_nothing and _is_name(before) else penn.POS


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


@helper
def _may_change(before: Word, word: Word, after_tag: int) -> bool:
    """Say whether any rule can apply to a token. It has no branches, which makes it far cheaper than the rules."""
    is_noun, is_verb = word.tag <= penn.JJS, (word.tag > penn.JJS) & (word.tag <= penn.CC)
    watched = ANY_TAG | MAY_BE_LEFT_OUT * is_noun | (traits.DIGIT | traits.AMPERSAND) * is_verb
    name_after_noun = is_noun & (before.tag <= penn.JJS) & (word.traits & ~before.traits & traits.CAPITALISED != 0)
    participle = (word.tag >= penn.VBD) & (word.tag <= penn.VBN) & (after_tag <= penn.JJS)
    after_article = (word.tag > penn.JJS) & (before.traits & traits.ARTICLE != 0)
    always = (word.tag == penn.CD) | (word.tag == penn.POS)
    return (word.traits & watched != 0) | name_after_noun | participle | after_article | always


@kernel
def _find_changeable(token_traits: NDArray[np.int64], tags: NDArray[np.uint8], found: NDArray[np.int32]) -> int:
    """List the tokens that a rule may change, and return how many there are."""
    count, before = 0, Word(signed(0), signed(penn.XX))
    for token in range(len(tags)):
        word, found[np.uint64(count)] = Word(token_traits[token], signed(tags[token])), token
        count += _may_change(before, word, tags[np.uint64(min(token + 1, len(tags) - 1))])
        before = word
    return count


@kernel
def _retag(
    changeable: NDArray[np.int32],
    token_traits: NDArray[np.int64],
    given: NDArray[np.uint8],
    openings: NDArray[np.uint8],
    places: NDArray[np.uint8],
    tags: NDArray[np.uint8],
    barriers: NDArray[np.uint8],
) -> None:
    """Apply the rules to some tokens. `tags` and `barriers` start as copies of `given` and `openings`."""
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
        elif word.tag <= penn.JJS:
            if _is_left_out(before, word, after, places[token]):
                tags[token] = penn.XX
            elif _is_name(word) and not word.traits & traits.ALL_CAPITALS and after.tag > penn.NNS:
                # "software giant Microsoft" is a phrase and a name.
                barriers[token] |= before.tag <= penn.JJS and not before.traits & (
                    traits.CAPITALISED | traits.FOREIGN_PARTICLE
                )
        elif penn.VBD <= word.tag <= penn.VBN:
            if _modifies(before, word, after):
                tags[token] = penn.JJ
        elif word.tag == penn.CD:
            tags[token] = _number_tag(before, word, after, places[token])
            if tags[token] == penn.NNP and not (
                last or word.traits & traits.LETTER or after.traits & traits.CAPITALISED
            ):
                barriers[token + 1] = True  # Taggers take any word after a number for a noun: "Windows 11 runs".
        elif word.traits & (traits.OF | traits.AMPERSAND) and _joins_names(before, word, after, places[token]):
            tags[token] = penn.JJ
        elif word.tag == penn.POS and word.traits & traits.LETTER:
            tags[token] = _possessive_tag(before, after)
        elif _is_mentioned(before, word, after, places[token]):
            tags[token] = penn.JJ
        elif word.tag >= penn.SYM and word.traits & (traits.ALL_CAPITALS | traits.NOT_A_WORD) == traits.ALL_CAPITALS:
            tags[token] = penn.NNP  # ".NET"


@kernel
def _split_at_plural_verbs(
    token_traits: NDArray[np.int64], given: NDArray[np.uint8], openings: NDArray[np.uint8], tags: NDArray[np.uint8]
) -> None:
    """Take out a plural noun that must be a verb, as the article is singular: "a slow disk causes errors"."""
    for article in range(len(tags)):
        if not token_traits[article] & traits.ONE_OF or given[article] != penn.DT:
            continue
        end, plural, seen = article + 1, 0, 0
        while end < len(tags) and given[end] <= penn.JJS and not openings[end]:
            seen |= token_traits[end]
            if not plural and given[end] == penn.NNS and given[end - 1] in (penn.NN, penn.NNP):
                plural = end
            end += 1
        # A last plural may be none, as in "a bird species".
        if 0 < plural < end - 1 and given[end - 1] == penn.NNS and not seen & COUNTS:
            tags[plural] = penn.XX
