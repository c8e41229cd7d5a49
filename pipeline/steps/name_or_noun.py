"""Decide, from all the uses of a key, whether it is a name, a common phrase, or both."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


@dataclass
class Readings:
    """The uses of some keys. Each array of numbers has a row for common uses and a row for names."""

    keys: pa.LargeStringArray
    spaced: NDArray[np.bool_]
    """Which keys have several words."""
    count: NDArray[np.int64]
    sure: NDArray[np.int64]
    pages: NDArray[np.int64]


def decide(uses: Readings) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Say which keys keep two rows, as Apple and apple do, and which of the others are names.

    Two rows need sure uses of both kinds, and a key of several words needs more than a stray capital. Otherwise the
    commoner reading takes all.
    """
    needed = np.where(uses.spaced, np.maximum(2, uses.sure.sum(axis=0) / 5), 1)
    weights = uses.count + uses.sure
    return np.minimum(*uses.sure) >= needed, weights[1] > weights[0]
