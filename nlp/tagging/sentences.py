"""Find where sentences start, also where a full stop has no space after it, and join an abbreviation to its stop."""

import re
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.grouping import having
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging import tokenizer
from nlp.tagging.tokenizer import Tokens
from nlp.tagging.vocabulary import Vocabulary, Words

_MORE_WORDS = re.compile(rb",? \w|n?(?:'|\xe2\x80\x99)[a-z]")
_JOINING_WORD = re.compile(rb",| (?:for|to|and|or|in|on|at|with|from|by|if)\b")


def split(tokens: Tokens, words: Words) -> tuple[Tokens, Words]:
    """Return the tokens and their words, with each sentence's opening marked. The arguments are overwritten."""
    count = _split(*tokens, *words)
    return Tokens._make(column[:count] for column in tokens), Words._make(column[:count] for column in words)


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


@helper
def _move(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: NDArray[np.uint8],
    words: NDArray[np.int32],
    token_traits: NDArray[np.int64],
    token: int,
    count: int,
) -> int:
    """Put a token after the `count` that are kept so far, and return the new count."""
    place = np.uint64(count)
    starts[place], ends[place], openings[place] = starts[token], ends[token], openings[token]
    words[place], token_traits[place] = words[token], token_traits[token]
    return count + 1


@kernel
def _split(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: NDArray[np.uint8],
    words: NDArray[np.int32],
    token_traits: NDArray[np.int64],
) -> int:
    """Move the tokens that remain to the front of the arrays, and return how many there are."""
    count, ended, pending = 0, False, 0  # `pending` is the opening of a blank token, which the next one inherits.
    for token in range(len(words)):
        own, opening = token_traits[token], max(pending, signed(openings[token]))
        if not ended | pending | own & (traits.BLANK | traits.SENTENCE_END):
            count = _move(starts, ends, openings, words, token_traits, token, count)
            continue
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
            following = token_traits[token + 1] if goes_on else 0
            ended = own & traits.FULL_STOP != 0 or following & (traits.LETTER | traits.CAPITALISED) != traits.LETTER
            if attached and own & traits.FULL_STOP:
                before = token_traits[count - 2] if openings[count - 1] == tokenizer.GOES_ON else 0
                owned, ended = _owns_full_stop(before, token_traits[count - 1], following)
                if owned:
                    ends[count - 1] = ends[token]
                    continue
            ended &= not (goes_on and starts[token + 1] == ends[token] and _continues_code(following))
        openings[token] = opening
        count = _move(starts, ends, openings, words, token_traits, token, count)
    return count


def split_run_ons(texts: Texts, tokens: Tokens, words: Words, known: Vocabulary) -> tuple[Tokens, Words]:
    """Return the tokens and their words, with each run-on word as a word, a full stop and a word."""
    dots = [(token, _dot(texts, tokens, token)) for token in having(words.traits, traits.RUN_ON).tolist()]
    chosen, stops = np.array([pair for pair in dots if pair[1]], np.int64).reshape(-1, 2).T
    if not len(chosen):
        return tokens, words
    tokens = Tokens(*(_tripled(column, chosen) for column in tokens))
    words = Words(*(_tripled(column, chosen) for column in words))
    parts = (chosen + 2 * np.arange(len(chosen)))[:, None] + np.arange(3)
    tokens.starts[parts[:, 1:]] = tokens.ends[parts[:, :2]] = np.column_stack([stops, stops + 1])
    tokens.openings[parts[:, 1:]] = tokenizer.GOES_ON, tokenizer.OPENS
    anew = parts.ravel() if known.has_room(parts.size) else slice(None)
    words.numbers[anew], words.traits[anew] = known.words(texts.data, tokens.starts[anew], tokens.ends[anew])
    return tokens, words


def _tripled(column: NDArray[Any], chosen: NDArray[np.int64]) -> NDArray[Any]:
    """Return a column with three copies of each chosen entry. It is much faster than `np.insert`."""
    edges = [0, *chosen.repeat(2).tolist(), len(column) - 1]
    return np.concatenate([column[first : last + 1] for first, last in pairwise(edges)])


def _dot(texts: Texts, tokens: Tokens, token: int) -> int:
    """Return the place of a token's full stop if the text after it shows that a sentence ends there, or else 0."""
    start, end = int(tokens.starts[token]), int(tokens.ends[token])
    limit = int(texts.offsets[texts.offsets.searchsorted(start, "right")])
    left, _, right = texts.data[start:end].tobytes().partition(b".")
    following = texts.data[end : min(end + 8, limit)].tobytes()
    if not right or not _MORE_WORDS.match(following):
        return 0
    if len(right) == 2 and _JOINING_WORD.match(following):  # It may be a country's domain: "see shop.it for more".
        return 0
    return start + len(left)
