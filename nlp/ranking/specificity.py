"""How much the words of a phrase mark it as a subject, apart from how often the phrase is used."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Parts, Texts
from nlp.english import traits
from nlp.english.lexicon import lexicon

MOST_SLOT_BITS = 23
"""Words are counted by hash in a table of bounded size, so memory does not grow with the corpus."""
MOST_KEYNESS, KEYNESS_PER_USE = 1.5, 0.3
AFTER_A_NAME = 0.3
"""The discount for a name and a plain noun, such as "NATO officials", which owes its rare word to the name."""


class Specificity:
    """Show it every key with `count`, and then ask it about them with `of`."""

    def __init__(self, keys: int) -> None:
        self._bits = min(max(keys.bit_length() + 2, 20), MOST_SLOT_BITS)
        self._phrases_with = np.zeros(1 << self._bits, np.float64)
        self._words = 0.0

    def count(self, words: Parts, weights: NDArray[np.float64]) -> None:
        """Note how many distinct phrases hold each word. The weights must be exact in binary, so sums have no order."""
        hashes, firsts = words.hashes, words.firsts
        weights = np.repeat(weights, np.diff(firsts))
        np.add.at(self._phrases_with, self._slots(hashes), weights)
        self._words += weights.sum()

    def of(
        self, words: Parts, spellings: Texts, is_name: NDArray[np.bool_], support: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        """Return rarity squared, times topicality, times keyness. Each is a mean over the key's words.

        One page can put a word in any number of phrases, so a phrase gets keyness only as far as it has `support`:
        uses beyond its first.
        """
        hashes, firsts = words.hashes, words.firsts
        rows, lengths = lexicon().rows(hashes), np.diff(firsts)
        expected = 3 + lexicon().per_million.take(rows) * (2 * self._words / 1e6)
        keyness = np.log10(1 + (self._phrases_with[self._slots(hashes)] - 1).clip(0) / expected).clip(max=MOST_KEYNESS)
        per_word = lexicon().rarity.take(rows), lexicon().topicality.take(rows), keyness
        rarity, topicality, keyness = (np.add.reduceat(values, firsts[:-1]) / lengths for values in per_word)
        initials = spellings.data[spellings.offsets[:-1]]
        leads_with_name = (initials >= ord("A")) & (initials <= ord("Z")) & ~is_name & (lengths > 1)
        leads_with_name &= lexicon().traits[rows[firsts[:-1]]] & traits.USUALLY_LOWER == 0
        # A noun has no second word to narrow it, so it must keep to its own pages all the more.
        topicality = np.where(is_name | (lengths > 1), topicality, 2 * topicality**2)
        return (
            rarity**2
            * topicality
            * (np.where(is_name, 0.5, 0.1) + np.minimum(keyness, KEYNESS_PER_USE * support**2))
            * np.where(leads_with_name, AFTER_A_NAME, 1)
        )

    def _slots(self, hashes: NDArray[np.uint64]) -> NDArray[np.int64]:
        return (hashes >> np.uint64(64 - self._bits)).view(np.int64)
