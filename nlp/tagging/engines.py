"""The engines that turn text into tagged tokens."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging import penn, sentences, tokenizer, word_classes
from nlp.tagging.tagger import Tagger
from nlp.tagging.vocabulary import CAPACITY, Vocabulary, Words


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


def tagged(tokens: tokenizer.Tokens, words: Words, tags: NDArray[np.uint8]) -> Tagged:
    """Gather an engine's results. Whatever it says, a token with no letter is no noun or adjective."""
    _retag_letterless(words.traits, tags)
    return Tagged(*tokens, *words, tags)


@kernel
def _retag_letterless(token_traits: NDArray[np.int64], tags: NDArray[np.uint8]) -> None:
    for token in range(len(tags)):
        if not (tags[token] > penn.JJS) | token_traits[token] & traits.LETTER:
            tags[token] = penn.CD if token_traits[token] & traits.DIGIT else penn.SYM


class FastEngine:
    """Our own tokenizer, sentence splitter and tagger."""

    def __init__(self) -> None:
        self._tagger = Tagger(CAPACITY)
        self.vocabulary = Vocabulary(self._tagger)

    def tag(self, texts: Texts) -> Iterator[Tagged]:
        for tokens in tokenizer.split(texts):
            words = self.vocabulary.words(texts.data, tokens.starts, tokens.ends)
            tokens, words = sentences.split_run_ons(texts, tokens, words, self.vocabulary)
            tokens, words = sentences.split(tokens, words)
            tags, doubts = self._tagger.tag(*words, tokens.openings)
            word_classes.settle(words, tokens.openings, tags, doubts, self.vocabulary)
            yield tagged(tokens, words, tags)
