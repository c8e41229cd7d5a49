"""Take about a thousand bytes from the parts of each text that look most like prose, without reading all of it."""

from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.texts import Texts

WINDOW = 80
"""The bytes in a window. A long text is sampled by the best `WINDOWS_TAKEN` of `WINDOWS_SEEN` evenly spaced ones."""
WINDOWS_SEEN = 48
WINDOWS_TAKEN = 12
LONGEST_WORD = 40
"""How far a window's edge moves to reach white space."""
COST_STEP = 12
"""Costs are compared in steps of this size. Otherwise German, with its many capitals, would lose to any English."""
SPACE, DOT, SLASH, AT_SIGN = b" ./@"

BYTE_COSTS = np.full(256, 2, np.uint8)
BYTE_COSTS[list(f"{ascii_lowercase} ,.'".encode())] = BYTE_COSTS[128:] = 0
BYTE_COSTS[list(ascii_uppercase.encode())] = 1
BYTE_COSTS[ord("\n")] = 6
PLACES = np.arange(WINDOWS_SEEN) * 29 % WINDOWS_SEEN
"""The order in which windows are tried. It jumps about, so that the first of equally good ones cover the whole text."""
ADDRESS_MARKS = np.zeros((2, 256), np.uint8)
"""How much each byte suggests an address, after a dot (row 1) or any other byte. A word with 2 or more is one."""
ADDRESS_MARKS[:, SLASH] = 1
ADDRESS_MARKS[:, AT_SIGN] = ADDRESS_MARKS[1, list(ascii_lowercase.encode())] = 2


def prose_sample(texts: Texts) -> Texts:
    """Return words from each text, each followed by a space, without web and e-mail addresses."""
    windows = np.minimum(-(-np.diff(texts.offsets) // WINDOW), WINDOWS_TAKEN).sum()
    sample, offsets = np.empty(windows * (WINDOW + LONGEST_WORD + 1), np.uint8), np.zeros(texts.size + 1, np.int64)
    starts, ranks = np.empty((2, WINDOWS_TAKEN + 1), np.int64)
    _sample(texts.data, texts.offsets, starts, ranks, sample, offsets)
    return Texts.view(sample[: offsets[-1]], offsets)


@kernel
def _sample(
    data: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    starts: NDArray[np.int64],
    ranks: NDArray[np.int64],
    sample: NDArray[np.uint8],
    offsets: NDArray[np.int64],
) -> None:
    """Fill `sample` and its `offsets`. `starts` and `ranks` are room for one text's windows."""
    size = 0
    for text in range(len(bounds) - 1):
        first, last = bounds[text], bounds[text + 1]
        is_long = last - first > WINDOWS_TAKEN * WINDOW
        if is_long:
            _choose_windows(data, first, last, starts, ranks)
        for window in range(min((last - first + WINDOW - 1) // WINDOW, WINDOWS_TAKEN)):
            start = starts[window] if is_long else first + window * WINDOW
            size = _copy_words(data, start, first, last, sample, size)
        offsets[text + 1] = size


@helper
def _choose_windows(
    data: NDArray[np.uint8], first: int, last: int, starts: NDArray[np.int64], ranks: NDArray[np.int64]
) -> None:
    """Sort the best windows of the text from `first` to `last` into `starts`. Of equal ones, the first tried wins."""
    spacing, taken = max((last - first) // WINDOWS_SEEN, WINDOW), 0
    for seen in range(WINDOWS_SEEN):
        start = first + PLACES[seen] * spacing
        if start >= last:
            continue
        rank, place = _cost(data, start, min(start + WINDOW, last)) // COST_STEP, taken
        while place > 0 and ranks[place - 1] > rank:
            starts[place], ranks[place] = starts[place - 1], ranks[place - 1]
            place -= 1
        starts[place], ranks[place] = start, rank
        taken = min(taken + 1, WINDOWS_TAKEN)
        if taken == WINDOWS_TAKEN and ranks[taken - 1] == 0:  # No later window can be better.
            return


@helper
def _cost(data: NDArray[np.uint8], start: int, end: int) -> int:
    """Say how unlike prose a window is, by its line breaks, digits, signs, capitals and padding."""
    cost, before = 0, np.uint8(0)
    for at in range(start, end):
        byte = data[np.uint64(at)]
        cost += BYTE_COSTS[byte] + (byte == before)
        before = byte
    return cost


@helper
def _copy_words(data: NDArray[np.uint8], at: int, first: int, last: int, sample: NDArray[np.uint8], size: int) -> int:
    """Append the words that start in the window at `at`, and return the sample's new size.

    The text runs from `first` to `last`. A word too long to see whole is taken only if it is not ASCII.
    """
    end = min(at + WINDOW, last)
    limit = min(end + LONGEST_WORD, last)
    while first < at < end and (SPACE < data[at - 1] < 0x80 or data[at] & 0xC0 == 0x80):
        at += 1
    word_start, marks, before = size, 0, np.uint8(SPACE)
    # A word's end takes no branch, since the processor would guess wrongly at most of them.
    while at < end or (at < limit and before > SPACE):
        byte = data[np.uint64(at)]
        marks += ADDRESS_MARKS[np.uint64(before == DOT), byte]
        sample[np.uint64(size)] = max(byte, SPACE)
        size += signed(max(byte, before) > SPACE)
        if marks and byte <= SPACE:
            size, marks = word_start if marks > 1 else size, 0
        word_start = size if byte <= SPACE else word_start
        before = byte
        at += 1
    while size > word_start and at < last and data[at] & 0xC0 == 0x80:  # The limit fell inside a character.
        size -= 1
        at -= 1
    sample[np.uint64(size)] = SPACE
    return word_start if marks > 1 else size + (size > word_start)
