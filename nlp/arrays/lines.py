"""Split texts into lines, hash the lines, and join the chosen ones again, with no Python object per line."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, next_byte
from nlp.arrays.spans import LINE_FEED, gather, hash_spans
from nlp.arrays.texts import Parts, Texts

SPACE = 32


Lines = Parts
"""The lines of some pages, without blank lines and without the white space around each line."""


def split(texts: Texts) -> Lines:
    """Find the lines of each text. Only a line feed ends a line."""
    breaks = np.count_nonzero(texts.data[texts.offsets[0] : texts.offsets[-1]] == LINE_FEED)
    starts, ends = np.empty((2, breaks + texts.size), np.int64)
    firsts = np.zeros(texts.size + 1, np.int64)
    _find_lines(texts.data, texts.offsets, starts, ends, firsts)
    count = firsts[-1]
    starts, ends = starts[:count], ends[:count]
    return Lines(texts.data, starts, ends, hash_spans(texts.data, starts, ends), firsts)


def copies(lines: Lines) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return how many copies of each line stand before it in its page, and how many the page holds in all."""
    longest_page = int(np.diff(lines.firsts).max(initial=0))
    slots = np.full(4 << longest_page.bit_length(), -1, np.int32)
    earlier, total, originals = np.zeros((3, lines.size), np.int32)
    _count_copies(lines.hashes, lines.firsts, slots, originals, earlier, total)
    return earlier, total[originals]


def join(lines: Lines, kept: NDArray[np.bool_]) -> Texts:
    """Return each page as its kept lines, with a line feed between them."""
    chosen = np.flatnonzero(kept)
    return join_spans(lines.data, lines.starts[chosen], lines.ends[chosen], np.searchsorted(chosen, lines.firsts))


def join_spans(
    data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64], firsts: NDArray[np.int64]
) -> Texts:
    """Return text `t` as the spans from `firsts[t]` up to `firsts[t + 1]`, with a line feed between them."""
    goes_on = np.ones(len(starts) + 1, np.bool_)
    goes_on[firsts] = False
    joined, offsets = gather(data, starts, ends, goes_on[1:])
    return Texts.view(joined, offsets[firsts])


@kernel
def _find_lines(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    firsts: NDArray[np.int64],
) -> None:
    """Fill `starts`, `ends` and `firsts`."""
    count = 0
    for page in range(len(offsets) - 1):
        following = offsets[page]
        while following < offsets[page + 1]:
            start, end = following, next_byte(data, following, offsets[page + 1], LINE_FEED)
            following = end + 1
            while start < end and data[start] <= SPACE:
                start += 1
            while start < end and data[end - 1] <= SPACE:
                end -= 1
            if start < end:
                starts[count] = start
                ends[count] = end
                count += 1
        firsts[page + 1] = count


@kernel
def _count_copies(
    hashes: NDArray[np.uint64],
    firsts: NDArray[np.int64],
    slots: NDArray[np.int32],
    originals: NDArray[np.int32],
    earlier: NDArray[np.int32],
    total: NDArray[np.int32],
) -> None:
    """Point each line at its first copy in the page, and count the copies there.

    `slots` is a hash table of line numbers. One from an earlier page counts as empty, so it is never cleared.
    """
    mask = len(slots) - 1
    for page in range(len(firsts) - 1):
        for line in range(firsts[page], firsts[page + 1]):
            slot = np.int64(hashes[line]) & mask
            while slots[slot] >= firsts[page] and hashes[slots[slot]] != hashes[line]:
                slot = (slot + 1) & mask
            if slots[slot] < firsts[page]:
                slots[slot] = line
            original = slots[slot]
            originals[line] = original
            earlier[line] = total[original]
            total[original] += 1
