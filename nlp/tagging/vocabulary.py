"""Number the distinct words, and work out everything that depends on a word alone, once for each."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import gather, hash_spans, hash_texts, picked
from nlp.arrays.texts import Texts
from nlp.english import spelling, traits, wordlists
from nlp.english.lexicon import fold, hash_words, lexicon
from nlp.tagging import networks
from nlp.tagging.tagger import Tagger
from nlp.tagging.tokenizer import PIECE_TOKENS

CAPACITY = 2 * PIECE_TOKENS
"""A vocabulary is cleared once it is half full, so memory stays level. No result depends on what it held."""
SHOWN, FOLDED, SINGULAR = range(3)
BLOCK = 16
"""Forms are copied in blocks of this many bytes, so `forms` keeps that much spare at its end."""
LONGEST_ACRONYM = 5
DOT, HYPHEN = b".-"
_TWO_WORDS = re.compile(rb"([a-z0-9-]{2,})\.([a-z]{2,}|i)\n")
Spans = NDArray[np.int64]
"""A row of starts in `Vocabulary.forms`, and a row of ends."""


class Words(NamedTuple):
    """The word number and the traits of each token."""

    numbers: NDArray[np.int32]
    traits: NDArray[np.int64]


class Vocabulary:
    """The words met so far. Every array is indexed by a word's number."""

    def __init__(self, tagger: Tagger | None) -> None:
        self._tagger = tagger
        self.traits = np.zeros(CAPACITY, np.int64)
        self.stems = np.zeros(CAPACITY, np.uint64)
        """A hash of the word's singular."""
        self.spans = np.zeros((CAPACITY, 3, 2), np.int32)
        """Where its SHOWN, FOLDED and SINGULAR forms start and end in `forms`."""
        self.vectors = np.zeros((CAPACITY + 1, networks.WIDTH), np.int8)
        """Its vector in the chunker's model. The last row stands for no word."""
        self.common = np.zeros(CAPACITY, np.uint8)
        """Its number among that model's commonest words, or 0."""
        self.forms = np.empty(1 << 20, np.uint8)
        self._listed = Lookup.of(hash_words(list(wordlists.TRAITS)))
        self._listed_traits = np.array([0, *wordlists.TRAITS.values()])
        self._clear()

    def words(self, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> Words:
        """Return the word of each token of one piece. Earlier numbers still hold if `has_room` said so."""
        if not self.has_room(len(starts)):
            self._clear()
        first = self._numbering.size
        try:
            numbers, new = number_words(self._numbering, data, starts, ends)
            if new.size:
                self._describe(first, new)
        except BaseException:  # If interrupted, the new words would have numbers but no description.
            self._clear()
            raise
        token_traits = np.empty(len(numbers), np.int64)
        _take(self.traits, numbers, token_traits)
        return Words(numbers, token_traits)

    def has_room(self, count: int) -> bool:
        """Say whether this many more tokens can be numbered without clearing the vocabulary."""
        return self._numbering.size <= min(CAPACITY // 2, CAPACITY - count)

    def _clear(self) -> None:
        # A lookup holds half as many again as it is made for, only more slowly. Real text never needs that.
        self._numbering, self._used = Lookup(CAPACITY * 3 // 4), 0
        self._lexicon_spans = self._store(lexicon().words)

    def _describe(self, first: int, words: Texts) -> None:
        """Fill the rows of the words numbered from `first` on."""
        # Python's string functions are many times faster on ASCII with no hyphen, so such words get their own string.
        is_hard = np.logical_or.reduceat((words.data >= 0x80) | (words.data == HYPHEN), words.offsets[:-1])
        groups = np.flatnonzero(~is_hard), np.flatnonzero(is_hard)
        new = first + np.concatenate(groups)
        shown = [spelling.shown(decoded(picked(words, group))) for group in groups]
        plain_words = list(map(spelling.plain, shown))
        plain, lower, folded = (spelling.lines(*map(form, plain_words)) for form in (str, str.lower, fold))
        hashes = hash_texts(folded, less=1)
        rows = lexicon().rows(hashes)
        found = spelling.spelling_traits(plain) | lexicon().traits[rows]
        found |= self._listed_traits[self._listed.find(hash_texts(lower, less=1))]
        is_title = (networks.model().short_titles.find(hashes) != 0) & (found & traits.CAPITALISED != 0)
        found[is_title & (found & traits.ALL_CAPITALS == 0)] |= traits.LEADS_ON
        shown_spans, folded_spans = self._store(spelling.lines(*shown)), self._store(folded)
        singular_spans = self._singulars(folded, folded_spans, rows, found)
        self.spans[new] = np.concatenate([shown_spans, folded_spans, singular_spans]).T.reshape(-1, 3, 2)
        self.stems[new] = hash_spans(np.frombuffer(self.forms.data.toreadonly(), np.uint8), *singular_spans)
        self.vectors[new], self.common[new] = networks.model().describe(folded, hashes, found)
        self.traits[new] = found | run_on_words(lower, found) * traits.RUN_ON
        if self._tagger:
            self._tagger.learn(new, plain, lower)

    def _singulars(self, folded: Texts, spans: Spans, rows: NDArray[np.int32], found: NDArray[np.int64]) -> Spans:
        """Return the span of each word's singular, given its own span, its row in the lexicon and its traits."""
        is_acronym = found & (traits.ALL_CAPITALS | traits.USUALLY_LOWER) == traits.ALL_CAPITALS
        is_acronym &= spans[1] - spans[0] <= LONGEST_ACRONYM  # "HTTPS" is no plural of "HTTP".
        singular, singular_rows = spans.copy(), lexicon().singular_rows[rows]
        plurals = np.flatnonzero((singular_rows != 0) & ~is_acronym)
        singular[:, plurals] = self._lexicon_spans.take(singular_rows[plurals] - 1, axis=1)
        ends = folded.offsets[1:]
        last = folded.data[ends - 2]
        doubtful = (rows == 0) & lexicon().plural_endings[folded.data.take(ends - 3, mode="clip"), last]
        doubtful &= ((last == ord("s")) | (found & traits.HYPHENATED != 0)) & ~is_acronym
        if len(unknown := np.flatnonzero(doubtful)):
            words = decoded(picked(folded, unknown)).split("\n")[:-1]
            singular[:, unknown] = self._store(spelling.lines("\n".join([*lexicon().singulars(words), ""])))
        return singular

    def _store(self, words: Texts) -> Spans:
        """Add words, each with its line feed, to `forms`, and return their spans."""
        data, offsets = words
        if self._used + len(data) + BLOCK > len(self.forms):
            self.forms = np.resize(self.forms, 2 * (self._used + len(data)))
        self.forms[self._used : self._used + len(data)] = data
        spans = np.stack([offsets[:-1], offsets[1:] - 1]) + self._used
        self._used += len(data)
        return spans


@kernel
def _take(word_traits: NDArray[np.int64], numbers: NDArray[np.int32], token_traits: NDArray[np.int64]) -> None:
    """NumPy's `take` would first widen and check every number."""
    for token in range(len(numbers)):
        token_traits[token] = word_traits[np.uint64(numbers[token])]


def number_words(
    known: Lookup, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int32], Texts]:
    """Return each token's number, and the new words, each with a line feed. Words are told apart by a 64-bit hash."""
    numbers, new = known.number(hash_spans(data, starts, ends))
    starts = starts[new]
    return numbers, gather(data, starts, np.minimum(ends[new], starts + spelling.STORED_BYTES), line_feeds=True)


def decoded(words: Texts) -> str:
    """Return words as one string. One that was cut for length may end in part of a character."""
    return str(words.data.data, "utf-8", "replace")


def run_on_words(lower: Texts, word_traits: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Say which words look like "end.then": after the full stop is a word that opens sentences and ends few URLs."""
    found = np.zeros(lower.size, np.bool_)
    dotted = lower.offsets.searchsorted(np.flatnonzero(lower.data == DOT), "right") - 1
    dotted = dotted[word_traits[dotted] & (traits.LETTER | traits.ALL_CAPITALS) == traits.LETTER]
    spans = zip(dotted.tolist(), lower.offsets[dotted].tolist(), lower.offsets[dotted + 1].tolist(), strict=True)
    matches = {
        word: match for word, start, end in spans if (match := _TWO_WORDS.fullmatch(lower.data.data, start, end))
    }
    if matches:
        lefts, rights = ([match[side].decode() for match in matches.values()] for side in (1, 2))
        left, right = lexicon().rows(hash_words(lefts)), lexicon().rows(hash_words(rights))
        # Two letters may be a country's domain, so they need an everyday word before them.
        everyday = (lexicon().traits[left] & traits.USUALLY_LOWER != 0) | [len(word) != 2 for word in rights]
        found[list(matches)] = lexicon().opens_sentences[right] & everyday
    return found
