"""Put rows in order, or pick the first few of each group, faster than `argsort` can."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel

NONE = np.iinfo(np.int64).min


def order_of(numbers: NDArray[Any]) -> NDArray[np.int64]:
    """Return the stable order of fewer than 2³² numbers, each from 0 up to 2³²."""
    packed = numbers.astype(np.uint64) << np.uint64(32) | np.arange(len(numbers), dtype=np.uint64)
    packed.sort()
    return packed.view(np.int64) & 0xFFFFFFFF


def firsts_of(sizes: NDArray[Any]) -> NDArray[np.int64]:
    """Return where each of some runs starts, and then where the last ends."""
    firsts = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=firsts[1:])
    return firsts


def largest(
    groups: NDArray[Any], values: NDArray[np.int64], group_count: int, most: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return how many values each group keeps, and its `most` largest, the largest first, group after group."""
    firsts = firsts_of(np.minimum(np.bincount(groups, minlength=group_count), most))
    kept = np.full(firsts[-1], NONE)
    _keep_largest(groups.astype(np.int32), np.array(values), firsts, kept)
    return np.diff(firsts), kept


@kernel
def _keep_largest(
    groups: NDArray[np.int32], values: NDArray[np.int64], firsts: NDArray[np.int64], kept: NDArray[np.int64]
) -> None:
    for row in range(len(groups)):
        first, place, value = firsts[groups[row]], firsts[groups[row] + 1] - 1, values[row]
        if value > kept[place]:
            while place > first and kept[place - 1] < value:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = value
