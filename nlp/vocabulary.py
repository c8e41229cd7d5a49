"""All that is worked out once for each distinct word."""

import zlib
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from nlp import spelling, traits, wordlists
from nlp.lexicon import fold, lexicon
from nlp.numbering import Numbering
from nlp.tagger import Tagger
from nlp.tokenizer import PIECE_TOKENS

CAPACITY = 4 * PIECE_TOKENS
"""A full vocabulary starts afresh, so memory stays level. No result depends on what it held."""
SHOWN, FOLDED, SINGULAR = range(3)


class Vocabulary:
    """The words met so far. Every array is indexed by a word's number."""

    def __init__(self, tagger: Tagger | None) -> None:
        self._tagger = tagger
        self.traits = np.zeros(CAPACITY, np.int64)
        self.stems = np.zeros(CAPACITY, np.int64)
        """A hash of the word's singular."""
        self.spans = np.zeros((CAPACITY, 3, 2), np.int32)
        """Where its SHOWN, FOLDED and SINGULAR forms start and end in `forms`."""
        self.forms = np.empty(1 << 20, np.uint8)
        self._term_openers = {term[0] for term in wordlists.TERMS}
        self._clear()

    def number(self, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.int32]:
        """Return the number of each of at most PIECE_TOKENS tokens. The numbers hold until the next call."""
        if self._numbering.size + len(starts) > CAPACITY:
            self._clear()
        first = self._numbering.size
        numbers, new = self._numbering.number(data, starts, ends)
        if new:
            self._describe(slice(first, self._numbering.size), new)
        return numbers

    def _clear(self) -> None:
        self._numbering, self._used = Numbering(CAPACITY), 0

    def _describe(self, new: slice, words: str) -> None:
        shown = spelling.shown(words)
        plain = spelling.plain(shown)
        lower, folded = plain.lower(), fold(plain)
        plain_lines, folded_words = spelling.lines(plain), folded.split("\n")[:-1]
        found = spelling.spelling_traits(plain_lines) | lexicon().traits(folded_words)
        found |= np.fromiter(map(wordlists.TRAITS.get, lower.split("\n"), repeat(0)), np.int64, len(found))
        singulars = lexicon().singulars(folded_words)
        for word in np.flatnonzero(
            found & (traits.ALL_CAPITALS | traits.USUALLY_LOWER) == traits.ALL_CAPITALS
        ).tolist():
            if len(folded_words[word]) <= 5:  # "HTTPS" is no plural of "HTTP".
                singulars[word] = folded_words[word]
        found |= np.fromiter(map(self._term_openers.__contains__, singulars), np.int64) * traits.OPENS_TERM
        self.traits[new], self.stems[new] = found, stems(singulars)
        for form, text in (SHOWN, shown), (FOLDED, folded), (SINGULAR, "\n".join(singulars) + "\n"):
            self._store(new, form, text)
        if self._tagger:
            self._tagger.learn(new.start, plain_lines, spelling.lines(lower))

    def _store(self, new: slice, form: int, words: str) -> None:
        data, offsets = spelling.lines(words)
        if self._used + len(data) > len(self.forms):
            self.forms = np.resize(self.forms, 2 * (self._used + len(data)))
        self.forms[self._used : self._used + len(data)] = data
        self.spans[new, form, 0], self.spans[new, form, 1] = self._used + offsets[:-1], self._used + offsets[1:] - 1
        self._used += len(data)


def stems(singulars: list[str]) -> NDArray[np.int64]:
    """Hash words to 32 bits, so that a pair of them fits one number."""
    return np.fromiter(map(zlib.crc32, map(str.encode, singulars)), np.int64, len(singulars))
