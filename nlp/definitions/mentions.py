"""Find where terms stand in texts, in either number, and with or without their hyphens."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp import keywords
from nlp.arrays.grouping import members
from nlp.arrays.texts import Texts
from nlp.english.written_forms import in_either_number, is_acronym, written_forms


class Mentions(NamedTuple):
    """In the order of the texts. Places are bytes from the start of `Texts.data`."""

    term: NDArray[np.int64]
    text: NDArray[np.int64]
    start: NDArray[np.int64]
    end: NDArray[np.int64]

    def only(self, kept: NDArray[np.bool_]) -> "Mentions":
        return Mentions(*(column[kept] for column in self))


class Terms:
    """Some terms, each with its spellings. One word with a capital, such as "WAL", matches only in that case."""

    def __init__(self, spellings: Sequence[Sequence[str]]) -> None:
        self.in_capitals = [any(spelling.isupper() for spelling in own[:1]) for own in spellings]
        self.is_name = [any(spelling.istitle() for spelling in own[:1]) for own in spellings]
        self._matchers = []
        for match_case in False, True:
            forms = [
                (form, term)
                for term, own in enumerate(spellings)
                for spelling in dict.fromkeys(own)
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
            match, places = members(firsts, forms)
            pieces.append(np.array([terms[places], starts[match], ends[match]]))
        term, start, end = found = np.concatenate(pieces, axis=1)
        term, start, end = found = found[:, np.lexsort((-end, start, term))]
        apart = np.ones(len(term), np.bool_)
        apart[1:] = (term[1:] != term[:-1]) | (start[1:] >= end[:-1])  # Two spellings may match in one place.
        term, start, end = found[:, apart][:, np.argsort(start[apart], kind="stable")]
        return Mentions(term, np.searchsorted(texts.offsets, start, "right") - 1, start, end)


def _keeps_case(spelling: str) -> bool:
    return spelling.isupper() or (" " not in spelling and "-" not in spelling[2:] and spelling != spelling.lower())


def _forms(spelling: str) -> Collection[str]:
    if not _keeps_case(spelling):
        return written_forms(spelling.lower())
    return in_either_number(spelling) if is_acronym(spelling) else {spelling}  # "Windows" is no plural of "Window".
