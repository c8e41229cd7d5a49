"""The sentence around any span of text, found without tokens, so that it serves every language and HTML too."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel
from nlp.arrays.spans import hash_spans
from nlp.arrays.texts import Texts

REACH = 160
"""The most bytes that are taken on either side of a span."""
READABLE_BYTES = 40
LINE_FEED, SPACE, DOT, EXCLAMATION, QUESTION = b"\n .!?"


def around(
    texts: Texts, rows: NDArray[np.int64], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """Return where each span's sentence starts and ends, and its hash, which is lower for a whole, readable one.

    Span `i` lies in text `rows[i]`. Places are bytes from the start of `texts.data`.
    """
    firsts, lasts, flaws = np.empty((3, len(rows)), np.int64)
    _widen(texts.data, texts.offsets[rows], texts.offsets[rows + 1], starts, ends, firsts, lasts, flaws)
    return firsts, lasts, flaws << 61 | (hash_spans(texts.data, firsts, lasts) >> np.uint64(3)).astype(np.int64)


@helper
def _is_stop(byte: int) -> bool:
    return byte in (DOT, EXCLAMATION, QUESTION)


@helper
def _ends_sentence(data: NDArray[np.uint8], at: int, floor: int, ceiling: int) -> bool:
    """Say whether a byte is a line feed, or a space after a stop that no lower-case letter follows."""
    byte = data[np.uint64(at)]
    if byte > SPACE or not floor < at < ceiling - 1:
        return byte == LINE_FEED
    return byte == LINE_FEED or (_is_stop(data[np.uint64(at - 1)]) and not 0x61 <= data[np.uint64(at + 1)] <= 0x7A)


@kernel
def _widen(
    data: NDArray[np.uint8],
    floors: NDArray[np.int64],
    ceilings: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    firsts: NDArray[np.int64],
    lasts: NDArray[np.int64],
    flaws: NDArray[np.int64],
) -> None:
    """Fill the last three arrays. Each span's text runs from its floor to its ceiling."""
    for span in range(len(starts)):
        floor, ceiling, start, end = floors[span], ceilings[span], starts[span], ends[span]
        first, last = start, end
        while first > max(floor, start - REACH) and not _ends_sentence(data, first - 1, floor, ceiling):
            first -= 1
        while last < min(ceiling, end + REACH) and not _ends_sentence(data, last, floor, ceiling):
            last += 1
        cut_before, cut_after = first == start - REACH and first > floor, last == end + REACH and last < ceiling
        while cut_before and first < start and data[first - 1] > SPACE:  # Leave no part of a word or a character.
            first += 1
        while cut_after and last > end and data[last] > SPACE:
            last -= 1
        firsts[span], lasts[span] = first, last
        flaws[span] = 2 * (cut_before or cut_after or last - first < READABLE_BYTES) + (not _is_stop(data[last - 1]))
