"""Noun phrases as Python objects, for callers outside the pipeline."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, overload

import numpy as np

from nlp.grammar import compile_grammar
from nlp.phrases import engine_for, find
from nlp.texts import Texts


class Phrase(NamedTuple):
    """A phrase, and where it stands: `text[start:end] == phrase.text`."""

    text: str
    start: int
    end: int


@overload
def noun_phrases(text: str, grammar: str | None = None) -> list[Phrase]: ...  # type: ignore[overload-overlap]
@overload
def noun_phrases(text: Iterable[str], grammar: str | None = None) -> list[list[Phrase]]: ...
def noun_phrases(text: str | Iterable[str], grammar: str | None = None) -> list[Phrase] | list[list[Phrase]]:
    """Return the noun phrases of a text, or a list of them for each of several texts.

    With `grammar`, a tag pattern in NLTK's notation, they are its longest matches, untrimmed.
    """
    strings = [text] if isinstance(text, str) else list(text)
    if grammar is not None:
        compile_grammar(grammar)  # A bad pattern is an error even where there is no text.
    texts = Texts.of(strings)
    continuations = np.flatnonzero(texts.data & 0xC0 == 0x80)
    phrases: list[list[Phrase]] = [[] for _ in strings]
    with engine_for() as engine:
        pieces = find(texts, engine, grammar, Counter())
    for found in pieces:
        starts, ends = found.start, found.end
        if len(continuations):
            origin = texts.offsets[found.text]
            before = continuations.searchsorted(origin)
            starts, ends = (at - continuations.searchsorted(origin + at) + before for at in (starts, ends))
        for number, start, end in zip(found.text.tolist(), starts.tolist(), ends.tolist(), strict=True):
            phrases[number].append(Phrase(strings[number][start:end], start, end))
    return phrases[0] if isinstance(text, str) else phrases
