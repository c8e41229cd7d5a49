"""What the training text shows of each word: how common it is, its usual case, and its singular.

This also folds words into the form that keys hold.
"""

import re
from collections import defaultdict
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_texts
from nlp.english import spelling, traits, wordlists

UNKNOWN = 0
_INNER_DOT = re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)")
_PREPOSITIONS = "|".join(word for word, own in wordlists.TRAITS.items() if own & traits.PREPOSITION)
_BEFORE_PREPOSITION = re.compile(rf"\S+(?= (?:{_PREPOSITIONS}) )")
_PLURAL_ENDING = re.compile(r"(?<=\w[^aeiou])ies$|(?<=ss|ch|sh)es$|(?<=x)es$|(?<=\w\w[^siu\W])s$")
TWO_PARTS = re.compile(r"(?<![\w-])[a-z]++-[a-z]++(?![\w-])")


def fold(plain_words: str) -> str:
    """Return words as keys hold them: in lower case, "e-mail" solid, spaces for other hyphens, and "U.S" as "us"."""
    return _INNER_DOT.sub("", close_compounds(plain_words.casefold()).replace("-", " "))


def guess_singular(word: str) -> str:
    """Return the singular of a folded word, by the regular rules."""
    ending = _PLURAL_ENDING.search(word, max(len(word) - 3, 0))
    return word[: ending.start()] + "y" * (ending[0] == "ies") if ending else word


def hash_words(words: list[str]) -> NDArray[np.uint64]:
    return hash_texts(spelling.lines("\n".join([*words, ""])), less=1)


class Lexicon:
    """Each array has a row for each known word, folded, after the row UNKNOWN for all the others."""

    def __init__(self) -> None:
        model = weights.load("lexicon")
        self.words = spelling.lines(model["words"].tobytes().decode())
        self._lookup = Lookup.of(hash_texts(self.words, less=1))
        self.singular_rows = np.append(UNKNOWN, model["singular_rows"])
        """The row of a plural's singular, and UNKNOWN for a word that is no plural."""
        self.plural_endings = np.zeros((256, 256), np.bool_)
        """Whether a plural can end in these two bytes."""
        ends = self.words.offsets[np.flatnonzero(self.singular_rows)]
        self.plural_endings[self.words.data[ends - 3], self.words.data[ends - 2]] = True
        self.plural_endings[:, ord("s")] = True
        share = np.append(0.25, model["lower_share"])
        self.traits = (share >= 0.5) * traits.USUALLY_LOWER | (share < 0.03) * traits.HARDLY_EVER_LOWER
        share = np.append(0.1, model["modifier_share"])
        self.traits |= (share < 0.02) * traits.SELDOM_MODIFIES
        self.opens_sentences = np.append(False, model["opens_sentences"])
        """Whether, after a full stop with no space, it more likely opens a sentence than ends an address."""
        self.per_million = np.append(0.0, model["per_million"].astype(float))
        """Uses in a million words of prose, singular and plural together."""

    def rows(self, hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
        """Return the row of each word, given its hash."""
        return self._lookup.find(hashes)

    def frequencies(self, words: list[str]) -> NDArray[np.float64]:
        """Return `per_million` of each folded word."""
        return self.per_million[self.rows(hash_words(words))]

    def singulars(self, words: list[str]) -> list[str]:
        """Return the singular of each folded word, or the word itself.

        In a compound, the last part changes, and any before a preposition: "points of view".
        """
        parts = [(self._heads_in_singular(word) if word.count(" ") > 1 else word).rpartition(" ") for word in words]
        rows = self.rows(hash_words([last for _, _, last in parts]))
        return [
            start + space + (self._word(singular) if singular else last if row else guess_singular(last))
            for (start, space, last), row, singular in zip(
                parts, rows.tolist(), self.singular_rows[rows].tolist(), strict=True
            )
        ]

    def plurals(self, singular: str) -> list[str]:
        """Return the words that have a folded word as their singular. "news" is not among those of "new"."""
        stem = re.sub(r"(?<=[^aeiou])y$", "ie", singular)
        regular = stem + ("es" if singular.endswith(("s", "x", "ch", "sh")) else "s")
        listed = map(self._word, self._plural_rows.get(self.rows(hash_words([singular])).item(), ()))
        return [*listed, *[regular] * (self.singulars([regular]) == [singular])]

    @cached_property
    def _plural_rows(self) -> dict[int, list[int]]:
        rows, plurals = defaultdict(list), np.flatnonzero(self.singular_rows)
        for singular, plural in zip(self.singular_rows[plurals].tolist(), plurals.tolist(), strict=True):
            rows[singular].append(plural)
        return rows

    def _heads_in_singular(self, compound: str) -> str:
        return _BEFORE_PREPOSITION.sub(lambda head: self.singulars([head[0]])[0], compound)

    def _word(self, row: int) -> str:
        return self.words.data[self.words.offsets[row - 1] : self.words.offsets[row] - 1].tobytes().decode()


@cache
def lexicon() -> Lexicon:
    return Lexicon()


def possible_keys(phrase: str) -> set[str]:
    """Return the key of a phrase as someone typed it, and the key that it has if it ends in an acronym ("HTTPS").

    A typed hyphen may also stand for a space.
    """
    plain = spelling.plain(spelling.shown(phrase))
    folded = [
        " ".join(word.rstrip(".") or word for word in re.sub(r"(?='s\b)", " ", fold(each)).split())
        for each in {plain, plain.replace("-", " ")}
    ]
    return {*folded, *lexicon().singulars(folded)}


def inflected_words(phrase: str) -> list[tuple[int, int]]:
    """Return the spans of the words that `Lexicon.singulars` may change: any before a preposition, and the last."""
    spaced = phrase.replace("-", " ")
    return [word.span() for word in (*_BEFORE_PREPOSITION.finditer(spaced), *re.finditer(r"\S+$", spaced))]


def close_compounds(lower_words: str) -> str:
    """Return words with each listed compound written solid: "e-mail" as "email"."""
    if "-" not in lower_words:
        return lower_words
    solid = _solid_forms()
    return TWO_PARTS.sub(lambda found: solid.get(found[0], found[0]), lower_words)


def hyphenate_compounds(words: str) -> str:
    """Return words with a hyphen in each listed compound: "email" as "e-mail"."""
    return re.sub(r"\w+", lambda found: _hyphenated_forms().get(found[0].lower(), found[0]), words)


@cache
def _solid_forms() -> dict[str, str]:
    return {word: word.replace("-", "") for word in weights.load("compounds")["words"].tobytes().decode().split()}


@cache
def _hyphenated_forms() -> dict[str, str]:
    return {solid: word for word, solid in _solid_forms().items()}
