"""Hash or copy many spans of bytes at once. A hash is the same on every machine."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import eight_bytes, helper, kernel, prefetch, put_eight_bytes
from nlp.arrays.texts import Texts

MIXER = np.uint64(0x9E3779B97F4A7C15)
EIGHT = np.uint64(8)
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
LINE_FEED, BLOCK, AHEAD = 10, 8, 12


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
    """Up to 16 bytes, no branch depends on the length. A misprediction would cost more than the hashing."""
    for span in range(len(starts)):
        start, length = starts[span], ends[span] - starts[span]
        state = _mix(np.uint64(length) * MIXER, eight_bytes(data, start) & FIRST_BYTES[min(np.uint64(length), EIGHT)])
        for at in range(start + 8, start + length - 8, 8):
            state = _mix(state, eight_bytes(data, at))
        with_last = _mix(state, eight_bytes(data, start + max(length - 8, 0)))
        hashes[span] = with_last if length > 8 else state


def gather(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    line_feeds: NDArray[np.bool_] | bool = False,
) -> Texts:
    """Return each `data[starts[i] : ends[i]]` as a text, with a line feed after it where `line_feeds` says so."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    np.cumsum(ends - starts + line_feeds, out=offsets[1:])
    copied = np.empty(offsets[-1] + BLOCK, np.uint8)
    _copy(data, starts, ends, offsets, copied)
    return Texts.view(copied[:-BLOCK], offsets)


def picked(texts: Texts, numbers: NDArray[np.integer]) -> Texts:
    """Return the texts with these numbers."""
    return gather(texts.data, texts.offsets[:-1].take(numbers), texts.offsets[1:].take(numbers))


@kernel
def _copy(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    offsets: NDArray[np.int64],
    copied: NDArray[np.uint8],
) -> None:
    """Copy whole blocks. The next span overwrites the excess, and any line feed that is not wanted."""
    for span in range(len(starts)):
        prefetch(data, starts[min(span + AHEAD, len(starts) - 1)])
        start, size, place = starts[span], ends[span] - starts[span], offsets[span]
        for step in range(0, size, BLOCK):
            put_eight_bytes(copied, place + step, eight_bytes(data, start + step))
        copied[np.uint64(place + size)] = LINE_FEED
