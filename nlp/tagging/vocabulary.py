"""Number the distinct words, and work out everything that depends on a word alone, once for each."""

import re

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import gather, hash_spans, hash_texts
from nlp.arrays.texts import Texts
from nlp.english import spelling, traits, wordlists
from nlp.english.lexicon import fold, hash_words, lexicon
from nlp.names import model as names
from nlp.tagging.tagger import Tagger
from nlp.tagging.tokenizer import PIECE_TOKENS

CAPACITY = 4 * PIECE_TOKENS
"""A full vocabulary starts afresh, so memory stays level. No result depends on what it held."""
SHOWN, FOLDED, SINGULAR = range(3)
BLOCK = 16
"""This many bytes can always be read from the start of a form."""
LONGEST_ACRONYM = 5
DOT = ord(".")
_TWO_WORDS = re.compile(rb"([a-z0-9-]{2,})\.([a-z]{2,}|i)\n")


class Vocabulary:
    """The words met so far. Every array is indexed by a word's number."""

    def __init__(self, tagger: Tagger | None) -> None:
        self._tagger = tagger
        self.traits = np.zeros(CAPACITY, np.int64)
        self.stems = np.zeros(CAPACITY, np.uint64)
        """A hash of the word's singular."""
        self.spans = np.zeros((CAPACITY, 3, 2), np.int32)
        """Where its SHOWN, FOLDED and SINGULAR forms start and end in `forms`."""
        self.name_vectors = np.zeros((CAPACITY + 1, names.WIDTH), np.int8)
        """What the name model knows of it. The last row stands for no word."""
        self.run_ons = np.zeros(CAPACITY, np.bool_)
        """Whether it looks like two words with a sentence's full stop between them."""
        self.forms = np.empty(1 << 20, np.uint8)
        self._listed = Lookup.of(hash_words(list(wordlists.TRAITS)))
        self._listed_traits = np.array([0, *wordlists.TRAITS.values()])
        self._clear()

    def number(self, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int32]:
        """Return the number of each of at most CAPACITY tokens. Earlier numbers hold if there was room for these."""
        if not self.has_room(len(starts)):
            self._clear()
        first = self._numbering.size
        try:
            numbers, new = number_words(self._numbering, data, starts, ends)
            if new:
                self._describe(slice(first, self._numbering.size), new)
        except BaseException:  # Interrupted, the words would keep their numbers and have nothing behind them.
            self._clear()
            raise
        return numbers

    def has_room(self, count: int) -> bool:
        return self._numbering.size + count <= CAPACITY

    def _clear(self) -> None:
        self._numbering, self._used = Lookup(CAPACITY), 0
        self._lexicon_spans = self._store(lexicon().words)

    def _describe(self, new: slice, words: str) -> None:
        shown = spelling.shown(words)
        plain_words = spelling.plain(shown)
        plain, lower, folded = map(spelling.lines, (plain_words, plain_words.lower(), fold(plain_words)))
        hashes = hash_texts(folded, less=1)
        rows = lexicon().rows(hashes)
        found = spelling.spelling_traits(plain) | lexicon().traits[rows]
        found |= self._listed_traits[self._listed.find(hash_texts(lower, less=1))]
        self.spans[new, SHOWN] = self._store(spelling.lines(shown))
        self.spans[new, FOLDED] = folded_spans = self._store(folded)
        self.spans[new, SINGULAR] = singular = self._singulars(folded, folded_spans, rows, found)
        self.stems[new] = hash_spans(
            np.frombuffer(self.forms.data.toreadonly(), np.uint8), *singular.T.astype(np.int64, order="C")
        )
        self.name_vectors[new] = names.model().vectors(folded, hashes, found)
        self.traits[new] = found
        self.run_ons[new] = run_on_words(lower, found)
        if self._tagger:
            self._tagger.learn(new.start, plain, lower)

    def _singulars(
        self, folded: Texts, spans: NDArray[np.int64], rows: NDArray[np.int32], found: NDArray[np.int64]
    ) -> NDArray[np.int64]:
        """Return the span of each word's singular, given its own span, its row in the lexicon and its traits."""
        singular_rows = lexicon().singular_rows[rows]
        singular = np.where(singular_rows[:, None], self._lexicon_spans[singular_rows - 1], spans)
        ends = folded.offsets[1:]
        last = folded.data[ends - 2]
        doubtful = (rows == 0) & lexicon().plural_endings[folded.data.take(ends - 3, mode="clip"), last]
        doubtful &= (last == ord("s")) | (found & traits.HYPHENATED != 0)
        acronym = found & (traits.ALL_CAPITALS | traits.USUALLY_LOWER) == traits.ALL_CAPITALS
        acronym &= spans[:, 1] - spans[:, 0] <= LONGEST_ACRONYM  # "HTTPS" is no plural of "HTTP".
        if doubtful.any():
            words = [self.forms[start:end].tobytes().decode() for start, end in spans[doubtful].tolist()]
            singular[doubtful] = self._store(spelling.lines("\n".join([*lexicon().singulars(words), ""])))
        return np.where(acronym[:, None], spans, singular)

    def _store(self, words: Texts) -> NDArray[np.int64]:
        """Add words, each with its line feed, to `forms`, and return their spans."""
        data, offsets = words
        if self._used + len(data) + BLOCK > len(self.forms):
            self.forms = np.resize(self.forms, 2 * (self._used + len(data)))
        self.forms[self._used : self._used + len(data)] = data
        spans = np.empty((words.size, 2), np.int64)
        spans[:, 0], spans[:, 1] = offsets[:-1] + self._used, offsets[1:] + (self._used - 1)
        self._used += len(data)
        return spans


def number_words(
    known: Lookup, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int32], str]:
    """Return each token's number, and the new words, each with a line feed. Words are told apart by a 64-bit hash."""
    numbers, new = known.number(hash_spans(data, starts, ends))
    if not len(new):
        return numbers, ""
    starts = starts[new]
    words = gather(data, starts, np.minimum(ends[new], starts + spelling.STORED_BYTES), line_feeds=True)
    return numbers, str(words.data.data, "utf-8", "replace")


def run_on_words(lower: Texts, word_traits: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Say which words have one full stop, before a word that opens sentences far more often than it ends addresses."""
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
