"""spaCy and NLTK as engines: their tokens and tags, and our chunker, keys and counts."""

import abc
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nlp.arrays.texts import Texts
from nlp.english import characters, spelling
from nlp.tagging import penn, tokenizer
from nlp.tagging.engines import Tagged, tagged
from nlp.tagging.vocabulary import Vocabulary

LONGEST_STRETCH = 4000
"""In characters. spaCy's memory, and its time on runs of punctuation, grow steeply with length."""
GROUP_CHARACTERS = 1 << 16
"""Stretches are tagged in groups of at most this size, which must not exceed `tokenizer.PIECE_TOKENS`."""
_LONGEST_TOKEN = 4 * spelling.LONGEST_WORD
_BOUNDARY = re.compile(f"[{characters.BREAKS}]|(?<!\\S)\\S{{{_LONGEST_TOKEN},}}")
_STRAIGHT = str.maketrans(dict.fromkeys(characters.APOSTROPHES + "‘", "'") | dict.fromkeys("“”", '"'))
_NLTK_QUOTES = re.compile("\"|``|''")


class Token(NamedTuple):
    """Its span is in characters."""

    start: int
    end: int
    tag: str
    opens: bool


class BorrowedEngine(abc.ABC):
    """An engine that is given short stretches of one line, with straight quotes."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary(None)

    @abc.abstractmethod
    def tokens(self, stretches: list[str]) -> Iterable[list[Token]]:
        """Return the tokens of each stretch."""

    def tag(self, texts: Texts) -> Iterator[Tagged]:
        for origin, text in zip(texts.offsets.tolist(), texts.strings(), strict=False):
            codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
            byte_at = origin + np.concatenate(([0], np.cumsum(1 + (codes > 0x7F) + (codes > 0x7FF) + (codes > 0xFFFF))))
            for spans in _groups(_stretches(text)):
                stretches = [text[start:end].translate(_STRAIGHT) for start, end in spans]
                rows = [
                    (start + first, start + end, start + bare_end, opens, tag)
                    for (start, _), stretch, tokens in zip(spans, stretches, self.tokens(stretches), strict=True)
                    for first, end, bare_end, opens, tag in _joined(stretch, tokens)
                ]
                if rows:
                    *positions, openings, tags = np.array(rows).T
                    starts, ends, bare_ends = (byte_at[position] for position in positions)
                    words = self.vocabulary.words(texts.data, starts, bare_ends)
                    found = tokenizer.Tokens(starts, ends, openings.astype(np.uint8))
                    yield tagged(found, words, tags.astype(np.uint8))


def _stretches(text: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of a text's lines, less overlong tokens. A long line is cut, after a sentence if possible."""
    edges = [0, *(edge for boundary in _BOUNDARY.finditer(text) for edge in boundary.span()), len(text)]
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        while end - start > LONGEST_STRETCH:
            limit = start + LONGEST_STRETCH
            cut = text.rfind(". ", start, limit) + 1 or text.rfind(" ", start + 1, limit) + 1 or limit
            yield start, cut
            start = cut
        if text[start:end].strip():
            yield start, end


def _groups(spans: Iterable[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """Gather spans into groups of at most GROUP_CHARACTERS."""
    group: list[tuple[int, int]] = []
    for span in spans:
        if group and span[1] - group[0][0] > GROUP_CHARACTERS:
            yield group
            group = []
        group.append(span)
    if group:
        yield group


def _joined(stretch: str, tokens: list[Token]) -> Iterator[tuple[int, int, int, bool, int]]:
    """Yield each word's start, end, end less an abbreviation's full stop, opening and tag. Hyphens close up."""
    inside = [
        left.end == right.start and (_is_inner_hyphen(stretch, left.end) or _is_inner_hyphen(stretch, left.end - 1))
        for left, right in pairwise(tokens)
    ]
    first = 0
    for last, token in enumerate(tokens):
        if last == len(inside) or not inside[last]:
            tag, start = penn.NUMBERS.get(token.tag, penn.XX), tokens[first].start
            dotted = token.end - start > 1 and stretch[token.end - 1] == "." and stretch[token.end - 2].isalpha()
            opens = first == 0 or tokens[first].opens
            yield start, token.end, token.end - dotted, opens, penn.of_hyphenated(tag) if last > first else tag
            first = last + 1


def _is_inner_hyphen(stretch: str, at: int) -> bool:
    return stretch[at] in characters.HYPHENS and 0 < at < len(stretch) - 1 and stretch[at - 1 : at + 2 : 2].isalnum()


class SpacyEngine(BorrowedEngine):
    """A spaCy model's tagger, with its rule-based sentence splitter."""

    def __init__(self, model: str) -> None:
        import spacy

        super().__init__()
        self._pipeline = spacy.load(model, exclude=["parser", "senter", "ner", "lemmatizer", "attribute_ruler"])
        self._pipeline.add_pipe("sentencizer", name="phrasemill_sentences")

    def tokens(self, stretches: list[str]) -> Iterable[list[Token]]:
        with self._pipeline.memory_zone():  # Or spaCy would remember every word.
            return [
                [
                    Token(word.idx, word.idx + len(word), word.tag_, bool(word.is_sent_start))
                    for word in doc
                    if not word.is_space
                ]
                for doc in self._pipeline.pipe(stretches, batch_size=128)
            ]


class NltkEngine(BorrowedEngine):
    """NLTK's Punkt sentences, word tokenizer and perceptron tagger."""

    def __init__(self) -> None:
        import nltk

        super().__init__()
        self._sentences, self._words, self._tagger = (
            nltk.PunktTokenizer(),
            nltk.NLTKWordTokenizer(),
            nltk.PerceptronTagger(),
        )

    def tokens(self, stretches: list[str]) -> Iterable[list[Token]]:
        return [list(self._tokens(stretch)) for stretch in stretches]

    def _tokens(self, stretch: str) -> Iterator[Token]:
        for start, end in self._sentences.span_tokenize(stretch):
            at = start
            for word, tag in self._tagger.tag(self._words.tokenize(stretch[start:end])):
                # NLTK rewrites double quotes, and nothing else.
                pattern = (
                    "(?:\"|``|'')".join(map(re.escape, _NLTK_QUOTES.split(word))) if _NLTK_QUOTES.search(word) else None
                )
                if found := pattern and re.compile(pattern).search(stretch, at, end):
                    first, following = found.span()
                elif (first := stretch.find(word, at, end)) >= 0:
                    following = first + len(word)
                else:
                    continue
                yield Token(first, following, tag, at == start)
                at = following
