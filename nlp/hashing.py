"""Hash spans of bytes, the same way on every machine."""

import numpy as np
from numpy.typing import NDArray

from nlp.compiled import helper, kernel
from nlp.texts import Texts

MIXER = np.uint64(0x9E3779B97F4A7C15)


def hash_spans(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.uint64]:
    """Return a hash of each `data[starts[i] : ends[i]]`."""
    hashes = np.empty(len(starts), np.uint64)
    _hash_spans(data, starts, ends, hashes)
    return hashes


def hash_texts(texts: Texts, less: int = 0) -> NDArray[np.uint64]:
    """Return a hash of each text, without its last `less` bytes."""
    return hash_spans(texts.data, texts.offsets[:-1].copy(), texts.offsets[1:] - less)


@helper
def _mix(state: np.uint64, data: NDArray[np.uint8], at: int, count: int) -> np.uint64:
    """Stir up to eight bytes into a hash. With a count of eight, the loop compiles to one load."""
    for byte in range(count):
        state ^= np.uint64(data[np.uint64(at + byte)]) << np.uint64(8 * byte)
    state *= MIXER
    return state ^ (state >> np.uint64(32))


@kernel
def _hash_spans(
    data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64], hashes: NDArray[np.uint64]
) -> None:
    for span in range(len(starts)):
        at, end = starts[span], ends[span]
        state = np.uint64(end - at) * MIXER
        while at + 8 < end:
            state = _mix(state, data, at, 8)
            at += 8
        long = end - starts[span] >= 8
        hashes[span] = _mix(state, data, end - 8, 8) if long else _mix(state, data, at, end - at)
