"""Find hashes in a fixed list of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nlp.compiled import helper, kernel, signed

MIXER = np.uint64(0x9E3779B97F4A7C15)


class Lookup:
    """A hash table of the places in `known`."""

    def __init__(self, known: NDArray[Any]) -> None:
        self._known = known.astype(np.uint64)
        self._slots = np.zeros(2 << len(known).bit_length(), np.int32)
        _fill(self._known, self._slots)

    def find(self, hashes: NDArray[Any]) -> NDArray[np.int32]:
        """Return each hash's place in `known`, counted from 1, or 0 for one that is not there."""
        places = np.empty(hashes.size, np.int32)
        _find(hashes.astype(np.uint64, copy=False).ravel(), self._known, self._slots, places)
        return places.reshape(hashes.shape)


@helper
def _slot(hashed: np.uint64, known: NDArray[np.uint64], slots: NDArray[np.int32]) -> int:
    """Return the slot that holds a hash, or the empty one where it belongs."""
    slot = signed(hashed * MIXER >> np.uint64(32)) & (len(slots) - 1)
    while slots[slot] and known[slots[slot] - 1] != hashed:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@kernel
def _fill(known: NDArray[np.uint64], slots: NDArray[np.int32]) -> None:
    for place in range(len(known)):
        slots[_slot(known[place], known, slots)] = place + 1


@kernel
def _find(
    hashes: NDArray[np.uint64], known: NDArray[np.uint64], slots: NDArray[np.int32], places: NDArray[np.int32]
) -> None:
    for at in range(len(hashes)):
        places[at] = slots[_slot(hashes[at], known, slots)]
