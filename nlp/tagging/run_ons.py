"""Part two sentences that have no space between them: "the knob.it broke". Addresses and file names stay whole."""

import re

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.tagging import tokenizer
from nlp.tagging.tokenizer import Tokens
from nlp.tagging.vocabulary import Vocabulary

_MORE_WORDS = re.compile(rb",? \w|n?(?:'|\xe2\x80\x99)[a-z]")
_JOINING_WORD = re.compile(rb",| (?:for|to|and|or|in|on|at|with|from|by|if)\b")


def split(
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
