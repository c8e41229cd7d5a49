"""Noun phrases as Python objects, for callers outside the pipeline."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise, repeat
from typing import NamedTuple, overload

import numpy as np

from nlp.arrays.texts import Texts
from nlp.chunking.grammar import compile_grammar
from nlp.chunking.phrases import chunks_of, engine_for, spans
from nlp.names import capitals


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
    with engine_for() as engine:
        pieces = [
            spans(tagged, chunks_of(tagged, capitals.places(tagged), engine, grammar, Counter()))
            for tagged in engine.tag(texts)
        ]
    places = np.concatenate(pieces, axis=1) if pieces else np.empty((2, 0), np.int64)
    firsts = places[0].searchsorted(texts.offsets).tolist()
    origins = texts.offsets
    if len(texts.data) != sum(map(len, strings)):
        continuations = np.flatnonzero(texts.data & 0xC0 == 0x80)
        places, origins = (at - continuations.searchsorted(at) for at in (places, origins))
    with _collector_paused():
        phrases = [
            _phrases(string, *(places[:, first:end] - origin).tolist())
            for string, origin, (first, end) in zip(strings, origins.tolist(), pairwise(firsts), strict=False)
        ]
    return phrases[0] if isinstance(text, str) else phrases


def _phrases(text: str, starts: list[int], ends: list[int]) -> list[Phrase]:
    """`Phrase(...)` would run Python code for each one, which takes longer than finding it."""
    words = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    return list(map(tuple.__new__, repeat(Phrase), zip(words, starts, ends, strict=True)))


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Phrases hold no cycles. Searching for some, again and again as they are made, takes a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
