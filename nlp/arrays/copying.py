"""Copy many spans of bytes at once."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import eight_bytes, kernel, prefetch, put_eight_bytes
from nlp.arrays.texts import Texts

LINE_FEED, BLOCK, AHEAD = 10, 8, 12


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
    """Copy whole blocks. The next span covers what was copied too much, and a line feed that is not wanted."""
    for span in range(len(starts)):
        prefetch(data, starts[min(span + AHEAD, len(starts) - 1)])
        start, size, place = starts[span], ends[span] - starts[span], offsets[span]
        for step in range(0, size, BLOCK):
            put_eight_bytes(copied, place + step, eight_bytes(data, start + step))
        copied[np.uint64(place + size)] = LINE_FEED
