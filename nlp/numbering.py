"""Give each distinct word a number, so that all later work on a word is done once."""

import numpy as np
from numpy.typing import NDArray

from nlp import spelling
from nlp.compiled import kernel

FNV_BASIS, FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
MIXER = np.uint64(0x9E3779B97F4A7C15)


class Numbering:
    """Numbers up to `capacity` words from 0, in the order met. Words are told apart by a 64-bit hash."""

    def __init__(self, capacity: int) -> None:
        self.size = 0
        self._slots = np.zeros((2 << (capacity - 1).bit_length(), 2), np.uint64)

    def number(
        self, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> tuple[NDArray[np.int32], str]:
        """Return each token's number, and the words that are new, each with a line feed after it."""
        numbers = np.empty(len(starts), np.int32)
        new = np.empty(len(starts) * (spelling.STORED_BYTES + 1), np.uint8)
        self.size, used = _number(data, starts, ends, self._slots, self.size, numbers, new)
        return numbers, str(new[:used].data, "utf-8", "replace")


@kernel
def _number(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    slots: NDArray[np.uint64],
    size: int,
    numbers: NDArray[np.int32],
    new: NDArray[np.uint8],
) -> tuple[int, int]:
    """Fill `numbers` and `new`. A row of `slots` is a hash and a number. Return the new size and the bytes used."""
    mask, used = np.uint64(len(slots) - 1), 0
    for token in range(len(starts)):
        start = np.uint64(starts[token])
        end = np.uint64(min(ends[token], starts[token] + spelling.STORED_BYTES))
        hashed = FNV_BASIS
        for at in range(start, end):
            hashed = (hashed ^ data[at]) * FNV_PRIME
        slot = (hashed * MIXER >> np.uint64(32)) & mask
        while slots[slot, 0] != hashed and slots[slot, 0] != 0:
            slot = (slot + np.uint64(1)) & mask
        if slots[slot, 0] == 0:
            slots[slot, 0], slots[slot, 1] = hashed, size
            size += 1
            for at in range(start, end):
                new[used] = 32 if data[at] == 10 else data[at]
                used += 1
            new[used] = 10
            used += 1
        numbers[token] = slots[slot, 1]
    return size, used
