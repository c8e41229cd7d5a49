"""Decide, from all the uses of a key, whether it is a name, a common phrase, or both."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

SLIPS = 0.02
"""This share of a word's sure uses may be misread or mistyped."""
SURE_OF_ROW, SURE_OF_ALL = 1 / 4, 1 / 2
"""The least share of sure uses. "The Pope" and "the pope" fall short, since a capital after "the" is never sure."""


@dataclass
class Readings:
    """The uses of some keys. Each array of numbers has a row for common uses and a row for names."""

    spaced: NDArray[np.bool_]
    """Which keys have several words."""
    count: NDArray[np.int64]
    sure: NDArray[np.int64]


def decide(uses: Readings) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Say which keys keep two rows, as Apple and apple do, and which of the others are names.

    Two rows need evidence of two things: a lone word with sure uses of both kinds, too many to be slips, and enough
    to say what each row would hold. Several words are one thing, however they are typed. The commoner reading then
    takes all, and a sure use counts twice.
    """
    sure, weights = uses.sure.sum(axis=0), uses.count + uses.sure
    both = (uses.sure >= np.maximum(1, SLIPS * sure)) & (uses.sure >= SURE_OF_ROW * uses.count)
    return both.all(axis=0) & (sure >= SURE_OF_ALL * uses.count.sum(axis=0)) & ~uses.spaced, weights[1] > weights[0]
