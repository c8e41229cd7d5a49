"""Find where sentences start, also where a full stop has no space after it, and join an abbreviation to its stop."""

import re

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging import tokenizer
from nlp.tagging.tokenizer import Tokens
from nlp.tagging.vocabulary import Vocabulary

_MORE_WORDS = re.compile(rb",? \w|n?(?:'|\xe2\x80\x99)[a-z]")
_JOINING_WORD = re.compile(rb",| (?:for|to|and|or|in|on|at|with|from|by|if)\b")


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


def split_run_ons(
    texts: Texts, tokens: Tokens, words: NDArray[np.int32], known: Vocabulary
) -> tuple[Tokens, NDArray[np.int32]]:
    """Return the tokens and their word numbers, with each run-on word as a word, a full stop and a word."""
    suspects = np.flatnonzero(known.run_ons.take(words))
    dots = [(token, _dot(texts, tokens, token)) for token in suspects.tolist()]
    chosen, stops = np.array([pair for pair in dots if pair[1]], np.int64).reshape(-1, 2).T
    if not len(chosen):
        return tokens, words
    places, edges = np.repeat(chosen + 1, 2), np.column_stack([stops, stops + 1]).ravel()
    starts, ends = np.insert(tokens.starts, places, edges), np.insert(tokens.ends, places - 1, edges)
    openings = np.insert(tokens.openings, places, np.tile([tokenizer.GOES_ON, tokenizer.OPENS], len(chosen)))
    words = np.insert(words, places, 0)
    parts = ((chosen + 2 * np.arange(len(chosen)))[:, None] + np.arange(3)).ravel()
    anew = parts if known.has_room(len(parts)) else np.arange(len(words))
    words[anew] = known.number(texts.data, starts[anew], ends[anew])
    return Tokens(starts, ends, openings), words


def _dot(texts: Texts, tokens: Tokens, token: int) -> int:
    """Return the place of a token's full stop if what stands around the token makes two sentences of it, or else 0."""
    start, end = int(tokens.starts[token]), int(tokens.ends[token])
    limit = int(texts.offsets[texts.offsets.searchsorted(start, "right")])
    left, _, right = texts.data[start:end].tobytes().partition(b".")
    following = texts.data[end : min(end + 8, limit)].tobytes()
    if not right or not _MORE_WORDS.match(following):
        return 0
    if len(right) == 2 and _JOINING_WORD.match(following):  # It may be a country's domain: "see shop.it for more".
        return 0
    return start + len(left)
