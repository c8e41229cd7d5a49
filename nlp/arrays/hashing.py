"""Hash spans of bytes, the same way on every machine."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import eight_bytes, helper, kernel
from nlp.arrays.texts import Texts

MIXER = np.uint64(0x9E3779B97F4A7C15)
EIGHT = np.uint64(8)
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


def hash_spans(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.uint64]:
    """Return a hash of each `data[starts[i] : ends[i]]`."""
    hashes = np.empty(len(starts), np.uint64)
    _hash_spans(data, starts, ends, hashes)
    return hashes


def hash_texts(texts: Texts, less: int = 0) -> NDArray[np.uint64]:
    """Return a hash of each text, without its last `less` bytes."""
    return hash_spans(texts.data, texts.offsets[:-1].copy(), texts.offsets[1:] - less)


@helper
def _mix(state: np.uint64, block: np.uint64) -> np.uint64:
    state = (state ^ block) * MIXER
    return state ^ (state >> np.uint64(32))


@kernel
def _hash_spans(
    data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64], hashes: NDArray[np.uint64]
) -> None:
    """Up to 16 bytes, no branch depends on the length. A wrong guess would cost more than the rest of the work."""
    for span in range(len(starts)):
        start, length = starts[span], ends[span] - starts[span]
        state = _mix(np.uint64(length) * MIXER, eight_bytes(data, start) & FIRST_BYTES[min(np.uint64(length), EIGHT)])
        for at in range(start + 8, start + length - 8, 8):
            state = _mix(state, eight_bytes(data, at))
        with_last = _mix(state, eight_bytes(data, start + max(length - 8, 0)))
        hashes[span] = with_last if length > 8 else state
