"""A phrase as the library hands it out: a tuple of three that also knows its key and its kind."""

from collections import deque
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.names.use_bits import NAME


class _Place(NamedTuple):
    text: str
    start: int
    end: int


class Phrase(_Place):
    """A phrase, and where it stands: `text[start:end] == phrase.text`. It equals `(text, start, end)`."""

    _notes: "Notes | _OwnNotes"

    @property
    def key(self) -> str:
        """What its spellings share, as in the tables' `key`: "echo dot" for "Echo Dots"."""
        return self._notes.by_start[self.start][0]

    @property
    def kind(self) -> str:
        """`name`, `phrase` or `noun`, judged by this use alone."""
        if self._notes.by_start[self.start][1] & NAME:
            return "name"
        return "phrase" if len(self.text.split()) > 1 else "noun"

    def __getstate__(self) -> dict[str, Any] | None:
        """A pickle takes this phrase's notes, and not those of the whole text."""
        return {"_notes": _OwnNotes({self.start: self._notes.by_start[self.start]})} if vars(self) else None


class _OwnNotes(NamedTuple):
    by_start: dict[int, tuple[str, int]]


class Notes:
    """The keys and flags of one text's phrases. They become strings only if someone asks for one."""

    def __init__(self, starts: list[int], first: int, keys: Texts, flags: NDArray[np.uint8]) -> None:
        self._starts, self._first, self._keys, self._flags = starts, first, keys, flags

    @cached_property
    def by_start(self) -> dict[int, tuple[str, int]]:
        first, end = self._first, self._first + len(self._starts)
        keys = Texts(self._keys.data, self._keys.offsets[first : end + 1]).strings()
        return dict(zip(self._starts, zip(keys, self._flags[first:end].tolist(), strict=True), strict=True))


def phrases_of(text: str, starts: list[int], ends: list[int], notes: Notes) -> list[Phrase]:
    """Make the phrases of a text in bulk. They share one `__dict__`, since one each would double their size."""
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    phrases = list(map(tuple.__new__, repeat(Phrase), zip(words, starts, ends, strict=True)))
    deque(map(vars(Phrase)["__dict__"].__set__, phrases, repeat({"_notes": notes})), maxlen=0)
    return phrases
