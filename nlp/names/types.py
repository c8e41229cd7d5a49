"""Give names their types."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.hashing import hash_texts
from nlp.english import spelling
from nlp.english.lexicon import fold
from nlp.names.model import DOUBTED, model, windows


def types_by_votes(votes: NDArray[np.int64], spell: Callable[[NDArray[np.int64]], list[str]]) -> NDArray[np.int8]:
    """Return each name's place in TYPES, given a row of votes for each type. A name's own words break a tie."""
    tied, doubled = np.flatnonzero((votes == votes.max(axis=0)).sum(axis=0) > 1), 2 * votes
    if len(tied):
        doubled[types_alone(spell(tied)) - 1, tied] += 1
    return doubled.argmax(axis=0).astype(np.int8)


def types_alone(phrases: list[str]) -> NDArray[np.uint8]:
    """Return the votes of names that stand in no sentence."""
    words = [phrase.split() or ["."] for phrase in phrases]
    plain = spelling.plain("".join(f"{word.rstrip('.') or word}\n" for each in words for word in each))
    folded, ends = spelling.lines(fold(plain)), np.cumsum([0, *map(len, words)], dtype=np.int32)
    vectors = model().vectors(folded, hash_texts(folded, less=1), spelling.spelling_traits(spelling.lines(plain)))
    openings = np.zeros(folded.size, np.uint8)
    openings[ends[:-1]] = True
    seen = windows(np.arange(folded.size, dtype=np.int32), openings, np.stack([ends[:-1], ends[1:]], axis=1))
    return model().types.choose(np.pad(vectors, ((0, 1), (0, 0))), seen) % DOUBTED
