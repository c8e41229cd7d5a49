"""Find where sentences open, and join the full stop of an abbreviation to it."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.english import traits
from nlp.tagging import tokenizer
from nlp.tagging.tokenizer import Tokens


def split(tokens: Tokens, words: NDArray[np.int32], word_traits: NDArray[np.int64]) -> tuple[Tokens, NDArray[np.int32]]:
    """Return the tokens and their word numbers, with each sentence's opening marked. The arguments are used up."""
    count = _split(tokens.starts, tokens.ends, tokens.openings, words, word_traits)
    return Tokens(tokens.starts[:count], tokens.ends[:count], tokens.openings[:count]), words[:count]


@helper
def _owns_full_stop(before: int, word: int, following: int) -> tuple[bool, bool]:
    """Say whether a full stop belongs to `word`, and whether it ends the sentence. The arguments are traits."""
    capital = following & (traits.CAPITALISED | traits.DIGIT_AND_CAPITALS) == traits.CAPITALISED
    opener = capital and following & (traits.FUNCTION_WORD | traits.SINGLE_LETTER) == traits.FUNCTION_WORD
    ordinary = capital and following & (traits.USUALLY_LOWER | traits.SINGLE_LETTER) == traits.USUALLY_LOWER
    if word & traits.LEADS_ON and not (word & traits.UNIT and before & traits.DIGIT):
        return True, opener and word & traits.DOTTED == 0
    if word & traits.DOTTED:
        return True, opener or (capital and word & traits.CAPITALISED == 0)
    if word & traits.ABBREVIATION:
        return True, capital
    if word & traits.SINGLE_LETTER and word & traits.CAPITALISED:
        # An initial, as in "John F. Kennedy", unless it is "vitamin C. Oranges".
        after_noun = before & traits.USUALLY_LOWER != 0 and before & (traits.CAPITALISED | traits.FUNCTION_WORD) == 0
        initial = following & traits.LETTER != 0 and not (opener or ordinary or (capital and after_noun))
        return initial, not initial
    return False, True


@helper
def _continues_code(word: int) -> bool:
    """Say whether a word, straight after a full stop, belongs to the same expression: "find(row).text"."""
    return word & traits.CONTINUES_CODE != 0 or word & (traits.LETTER | traits.CAPITALISED) == traits.LETTER


@kernel
def _split(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: NDArray[np.uint8],
    words: NDArray[np.int32],
    word_traits: NDArray[np.int64],
) -> int:
    """Move the tokens that remain to the front of the arrays, and return how many there are."""
    count, ended, pending = 0, False, 0
    for token in range(len(words)):
        own, opening = word_traits[words[token]], max(pending, signed(openings[token]))
        pending = opening if own & traits.BLANK else 0
        if own & traits.BLANK:
            continue
        attached = opening == tokenizer.GOES_ON and starts[token] == ends[count - 1]
        if ended and opening == tokenizer.GOES_ON and not (attached and own & traits.CLOSER):
            opening = tokenizer.OPENS
        if opening != tokenizer.GOES_ON:
            ended = False
        if own & traits.SENTENCE_END:
            goes_on = token + 1 < len(words) and openings[token + 1] == tokenizer.GOES_ON
            following = word_traits[words[token + 1]] if goes_on else 0
            ended = own & traits.FULL_STOP != 0 or following & (traits.LETTER | traits.CAPITALISED) != traits.LETTER
            if attached and own & traits.FULL_STOP:
                before = word_traits[words[count - 2]] if openings[count - 1] == tokenizer.GOES_ON else 0
                owned, ended = _owns_full_stop(before, word_traits[words[count - 1]], following)
                if owned:
                    ends[count - 1] = ends[token]
                    continue
            ended &= not (goes_on and starts[token + 1] == ends[token] and _continues_code(following))
        starts[count], ends[count], openings[count], words[count] = starts[token], ends[token], opening, words[token]
        count += 1
    return count
