"""Group rows: number their distinct hashes, put them in order, and pick the largest few of each group."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed, vectors

SLOTS_AHEAD, SLOT_BYTES = 40, 16
MIXER, OTHER_MIXER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
NONE = np.iinfo(np.int64).min


class Lookup:
    """Numbers hashes from 0, in the order met. It is a hash table for `capacity`, and `reserve` grows it."""

    def __init__(self, capacity: int) -> None:
        self.size = 0
        self._slots = np.zeros((_slots_for(capacity), 2), np.uint64)
        """Each row is a hash and its number plus one, or zeros if it is empty."""

    @classmethod
    def of(cls, known: NDArray[Any]) -> "Lookup":
        lookup = cls(len(known))
        lookup.number(known)
        return lookup

    def reserve(self, more: int) -> None:
        """Make room for this many new hashes."""
        if _slots_for(self.size + more) > len(self._slots):
            old, self._slots = self._slots, np.zeros((_slots_for(self.size + more), 2), np.uint64)
            _move_slots(old, self._slots)

    def number(self, hashes: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Return each hash's number, and the places of those that are met for the first time."""
        numbers, firsts = np.empty((2, len(hashes)), np.int32)
        new = _number(hashes.astype(np.uint64, copy=False), self._slots, self.size, numbers, firsts)
        self.size += new
        return numbers, firsts[:new]

    def find(self, hashes: NDArray[Any]) -> NDArray[np.int32]:
        """Return each hash's number plus one, or 0 for one that has none."""
        places = np.empty(hashes.size, np.int32)
        _find(hashes.astype(np.uint64, copy=False).ravel(), self._slots, places)
        return places.reshape(hashes.shape)


def numbered(hashes: NDArray[Any]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return each hash's number, and the place of the first that has each number."""
    return Lookup(len(hashes)).number(hashes)


def paired(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.uint64]:
    """Return a hash of each pair of a number and a hash."""
    return first.astype(np.uint64, copy=False) * MIXER + second.astype(np.uint64, copy=False) * OTHER_MIXER


def _slots_for(capacity: int) -> int:
    return 1 << (capacity + capacity // 2).bit_length()


@helper
def _home(hashed: np.uint64, slots: NDArray[np.uint64]) -> int:
    return signed(hashed * MIXER >> np.uint64(32)) & (len(slots) - 1)


@helper
def _slot(hashed: np.uint64, slots: NDArray[np.uint64]) -> np.uint64:
    """Return the slot that holds a hash, or the empty one where it belongs."""
    slot = np.uint64(_home(hashed, slots))
    while (slots[slot, 0] != hashed) & (slots[slot, 1] != 0):
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@helper
def _next_slot(hashes: NDArray[np.uint64], at: int, slots: NDArray[np.uint64]) -> np.uint64:
    """Return the slot of `hashes[at]`, and prefetch that of a later hash."""
    vectors.prefetch(slots, _home(hashes[np.uint64(min(at + SLOTS_AHEAD, len(hashes) - 1))], slots) * SLOT_BYTES)
    return _slot(hashes[at], slots)


@kernel
def _number(
    hashes: NDArray[np.uint64],
    slots: NDArray[np.uint64],
    size: int,
    numbers: NDArray[np.int32],
    firsts: NDArray[np.int32],
) -> int:
    """Fill the last two arrays, and return how many hashes are new."""
    new = 0
    for at in range(len(hashes)):
        slot = _next_slot(hashes, at, slots)
        if not slots[slot, 1]:
            firsts[new] = at
            new += 1
            slots[slot, 0], slots[slot, 1] = hashes[at], size + new
        numbers[at] = signed(slots[slot, 1]) - 1
    return new


@kernel
def _find(hashes: NDArray[np.uint64], slots: NDArray[np.uint64], places: NDArray[np.int32]) -> None:
    for at in range(len(hashes)):
        places[at] = slots[_next_slot(hashes, at, slots), 1]


@kernel
def _move_slots(old: NDArray[np.uint64], slots: NDArray[np.uint64]) -> None:
    for at in range(len(old)):
        if old[at, 1]:
            slot = _slot(old[at, 0], slots)
            slots[slot, 0], slots[slot, 1] = old[at, 0], old[at, 1]


def firsts_of(sizes: NDArray[Any]) -> NDArray[np.int64]:
    """Return the offsets of runs with these sizes: where each starts, and then where the last ends."""
    firsts = np.zeros(len(sizes) + 1, np.int64)
    firsts[1:] = sizes
    _accumulate(firsts)
    return firsts


@kernel
def _accumulate(numbers: NDArray[np.int64]) -> None:
    """NumPy's `cumsum` takes four times as long."""
    total = 0
    for at in range(len(numbers)):
        total += numbers[at]
        numbers[at] = total


def members(firsts: NDArray[np.integer], runs: NDArray[np.integer]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """List the members of some runs, given all runs' offsets. Return each one's place in `runs`, and its own place."""
    starts = firsts.take(runs)
    sizes = firsts.take(runs + 1) - starts
    owners = np.arange(len(runs)).repeat(sizes)
    return owners, (starts - firsts_of(sizes)[:-1]).take(owners) + np.arange(len(owners))


def having(values: NDArray[np.int64], bits: int) -> NDArray[np.int32]:
    """Return the indexes of the values that have any of some bits set. It is fastest where few do."""
    found = np.empty(len(values), np.int32)
    return found[: _find_having(values, bits, found)]


@kernel
def _find_having(values: NDArray[np.int64], bits: int, found: NDArray[np.int32]) -> int:
    count = 0
    for at in range(len(values)):
        if values[at] & bits:
            found[count] = at
            count += 1
    return count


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
