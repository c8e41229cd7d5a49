"""Tell "knob.it", where a space was lost, from "amazon.it", "notes.txt" and "Node.js", by the words alone."""

import re

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.english.lexicon import hash_words, lexicon

DOT = ord(".")
_TWO_WORDS = re.compile(rb"([a-z0-9-]{2,})\.([a-z]{2,}|i)\n")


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
