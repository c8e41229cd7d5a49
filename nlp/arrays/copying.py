"""Copy many spans of bytes at once."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.texts import Texts

LINE_FEED = 10


def gather(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    line_feeds: NDArray[np.bool_] | bool = False,
) -> Texts:
    """Return each `data[starts[i] : ends[i]]` as a text, with a line feed after it where `line_feeds` says so."""
    offsets = np.zeros(len(starts) + 1, np.int64)
    np.cumsum(ends - starts + line_feeds, out=offsets[1:])
    copied = np.full(offsets[-1], LINE_FEED, np.uint8)
    _copy(data, starts, ends, offsets, copied)
    return Texts.view(copied, offsets)


@kernel
def _copy(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    offsets: NDArray[np.int64],
    copied: NDArray[np.uint8],
) -> None:
    for span in range(len(starts)):
        start, place = starts[span], offsets[span]
        for step in range(ends[span] - start):
            copied[np.uint64(place + step)] = data[np.uint64(start + step)]
