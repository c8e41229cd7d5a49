"""Find where terms stand in texts, in either number, and with or without their hyphens."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import keywords
from nlp.arrays.texts import Texts
from nlp.english.lexicon import lexicon


class Mentions(NamedTuple):
    """In the order of the texts. Places are bytes from the start of `Texts.data`."""

    term: NDArray[np.int64]
    text: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]

    def only(self, kept: NDArray[np.bool_]) -> "Mentions":
        return Mentions(*(column[kept] for column in self))


class Terms:
    """Some terms, each with its spellings. One word with a capital, such as "WAL", must be written just so."""

    def __init__(self, spellings: Sequence[Sequence[str]]) -> None:
        self.in_capitals = [any(spelling.isupper() for spelling in own[:1]) for own in spellings]
        self._matchers = []
        for match_case in False, True:
            forms = [
                (form, term)
                for term, own in enumerate(spellings)
                for spelling in own
                if spelling.strip() and _keeps_case(spelling) == match_case
                for form in _forms(spelling.strip())
            ]
            owners = defaultdict(set)
            for key, (_, term) in zip(keywords.keys([form for form, _ in forms], match_case), forms, strict=True):
                owners[key].add(term)
            if owners:
                firsts = np.cumsum([0, *map(len, owners.values())])
                terms = np.array([term for own in owners.values() for term in own])
                self._matchers.append((keywords.Matcher(list(owners), match_case), firsts, terms))

    def find(self, texts: Texts) -> Mentions:
        """Return every mention, also those inside a longer phrase or another term."""
        pieces = [np.empty((3, 0), np.int64)]
        for matcher, firsts, terms in self._matchers:
            forms, starts, ends = matcher.find(texts)
            sizes = np.diff(firsts)[forms]
            places = np.repeat(firsts[forms] - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
            pieces.append(np.array([terms[places], starts.repeat(sizes), ends.repeat(sizes)]))
        term, start, end = found = np.concatenate(pieces, axis=1)
        term, start, end = found = found[:, np.lexsort((-end, start, term))]
        apart = np.ones(len(term), np.bool_)
        apart[1:] = (term[1:] != term[:-1]) | (start[1:] >= end[:-1])  # Two spellings may match in one place.
        term, start, end = found[:, apart][:, np.argsort(start[apart], kind="stable")]
        return Mentions(term, np.searchsorted(texts.offsets, start, "right") - 1, start, end)


def _keeps_case(spelling: str) -> bool:
    return spelling.isupper() or (" " not in spelling and "-" not in spelling[2:] and spelling != spelling.lower())


def _forms(spelling: str) -> set[str]:
    if _keeps_case(spelling):
        singular = re.sub(r"(?<=[A-Z])s$", "", spelling)
        return {spelling, singular, f"{singular}s"} if singular[-1].isupper() else {spelling}
    head, joint, tail = re.split(r"( (?:of|for|to) |$)", spelling.lower(), maxsplit=1)
    start, last = re.split(r"(?=[^ -]*$)", head, maxsplit=1)
    (singular,) = lexicon().singulars([last])
    plural = re.sub(r"(?<=[^aeiou])y$", "ie", singular) + ("es" if singular.endswith(("s", "x", "ch", "sh")) else "s")
    # "new" is not "news", and "right" is seldom "rights".
    numbers = {last, singular, *[plural] * (lexicon().singulars([plural]) == [singular])}
    written = {start + word + joint + tail for word in numbers}
    return {form.replace(old, new) for form in written for old, new in ("--", "- ", " -") if form.strip("-")}
