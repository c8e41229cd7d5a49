"""Noun phrases as Python objects, for callers outside the pipeline."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import overload

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.chunking import keys
from nlp.chunking.grammar import compile_grammar
from nlp.chunking.phrases import chunks_of, engine_for, spans
from nlp.names import uses
from nlp.phrase import Notes, Phrase, phrases_of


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
    places, found_keys, flags = _find(texts, grammar)
    firsts = places[0].searchsorted(texts.offsets).tolist()
    origins = texts.offsets
    if len(texts.data) != sum(map(len, strings)):
        continuations = np.flatnonzero(texts.data & 0xC0 == 0x80)
        places, origins = (at - continuations.searchsorted(at) for at in (places, origins))
    phrases = []
    with _collector_paused():
        for string, origin, (first, end) in zip(strings, origins.tolist(), pairwise(firsts), strict=False):
            starts, ends = (places[:, first:end] - origin).tolist()
            phrases.append(phrases_of(string, starts, ends, Notes(starts, first, found_keys, flags)))
    return phrases[0] if isinstance(text, str) else phrases


def _find(texts: Texts, grammar: str | None) -> tuple[NDArray[np.int64], Texts, NDArray[np.uint8]]:
    """Return the phrases' starts and ends in bytes, as two rows, with their keys and their flags."""
    places, found_keys, flags = [np.empty((2, 0), np.int64)], [], [np.empty(0, np.uint8)]
    with engine_for() as engine:
        for tagged in engine.tag(texts):
            token_places = uses.capital_places(tagged)
            chunks = chunks_of(texts.data, tagged, engine, token_places, grammar, Counter())
            places.append(np.array(spans(tagged, chunks)))
            found_keys.append(keys.keys_and_spellings(texts.data, tagged, engine.vocabulary, chunks)[0])
            flags.append(uses.use_flags(tagged, engine.vocabulary, token_places, chunks))
    return np.concatenate(places, axis=1), _joined(found_keys), np.concatenate(flags)


def _joined(pieces: list[Texts]) -> Texts:
    if len(pieces) == 1:
        return pieces[0]
    sizes = np.concatenate([np.zeros(1, np.int64), *(np.diff(piece.offsets) for piece in pieces)])
    return Texts.view(b"".join(piece.data.data for piece in pieces), sizes.cumsum())


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector. Phrases hold no cycles, and its searches for them take a third of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
