"""What the training text shows of each word: how common it is, its usual case, and its singular."""

import re
from functools import cache
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from nlp import traits, weights

_INNER_DOT = re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)")
_PLURAL_ENDING = re.compile(r"(?<=\w[^aeiou])ies$|(?<=ss|ch|sh)es$|(?<=x)es$|(?<=\w\w[^siu\W])s$")


def fold(plain_words: str) -> str:
    """Return words as keys hold them: in lower case, with spaces for hyphens, and "U.S" as "us"."""
    return _INNER_DOT.sub("", plain_words.casefold().replace("-", " "))


def guess_singular(word: str) -> str:
    """Return the singular of a folded word, by the regular rules."""
    return _PLURAL_ENDING.sub(lambda ending: "y" if ending[0] == "ies" else "", word, count=1)


class Lexicon:
    """All its words are folded."""

    def __init__(self) -> None:
        model = weights.load("lexicon")
        words, singulars = (model[name].tobytes().decode() for name in ("words", "singulars"))
        self._rows = dict(zip(words.split("\n"), range(len(model["lower_share"])), strict=True))
        self._singulars = dict(line.split("\t") for line in singulars.split("\n"))
        # Unknown words take the last row.
        share = np.append(model["lower_share"], 0.25)
        self._traits = (share >= 0.5) * traits.USUALLY_LOWER | (share < 0.03) * traits.HARDLY_EVER_LOWER
        self._per_million = np.append(model["per_million"], 0)
        self._topicality = np.append(model["topicality"], 1)

    def traits(self, words: list[str]) -> NDArray[np.int64]:
        return self._traits[self._find(words)]

    def per_million(self, words: list[str]) -> NDArray[np.float64]:
        """Return how often each word, singular and plural together, is used in a million words of prose."""
        return self._per_million[self._find(words)]

    def topicality(self, words: list[str]) -> NDArray[np.float64]:
        """Return how far each word keeps to pages that are about it: from 0, spread evenly, to 1."""
        return self._topicality[self._find(words)]

    def singular(self, word: str) -> str:
        """Return a word's singular, or the word if it is no plural. In a compound, only the last part changes."""
        start, space, last = word.rpartition(" ")
        return start + space + (self._singulars.get(last, last) if last in self._rows else guess_singular(last))

    def singulars(self, words: list[str]) -> list[str]:
        irregular = self._singulars
        return [self.singular(word) if word[-1:] == "s" or word in irregular or " " in word else word for word in words]

    def _find(self, words: list[str]) -> NDArray[np.int32]:
        return np.fromiter(map(self._rows.get, words, repeat(-1)), np.int32, len(words))


@cache
def lexicon() -> Lexicon:
    return Lexicon()
