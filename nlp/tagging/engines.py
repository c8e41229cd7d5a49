"""The engines that turn text into tagged tokens."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging import penn, sentences, tokenizer
from nlp.tagging.tagger import Tagger
from nlp.tagging.vocabulary import CAPACITY, Vocabulary


class Tagged(NamedTuple):
    """Whole sentences, with one entry in each array for each token."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    openings: NDArray[np.uint8]
    words: NDArray[np.int32]
    """Numbers in the engine's vocabulary."""
    traits: NDArray[np.int64]
    tags: NDArray[np.uint8]


class Engine(Protocol):
    vocabulary: Vocabulary

    def tag(self, texts: Texts) -> Iterator[Tagged]:
        """Yield the texts' tokens in pieces. A piece's word numbers hold until the next is asked for."""


def tagged(tokens: tokenizer.Tokens, words: NDArray[np.int32], tags: NDArray[np.uint8], known: Vocabulary) -> Tagged:
    """Gather an engine's results. Whatever it says, a token with no letter is no noun or adjective."""
    token_traits = known.traits.take(words)
    letterless = np.flatnonzero((tags <= penn.JJS) & (token_traits & traits.LETTER == 0))
    tags[letterless] = np.where(token_traits[letterless] & traits.DIGIT, penn.CD, penn.SYM)
    return Tagged(*tokens, words, token_traits, tags)


class FastEngine:
    """Our own tokenizer, sentence splitter and tagger."""

    def __init__(self) -> None:
        self._tagger = Tagger(CAPACITY)
        self.vocabulary = Vocabulary(self._tagger)

    def tag(self, texts: Texts) -> Iterator[Tagged]:
        for tokens in tokenizer.split(texts):
            words = self.vocabulary.number(texts.data, tokens.starts, tokens.ends)
            tokens, words = sentences.split_run_ons(texts, tokens, words, self.vocabulary)
            tokens, words = sentences.split(tokens, words, self.vocabulary.traits)
            yield tagged(tokens, words, self._tagger.tag(words, tokens.openings), self.vocabulary)
