"""Take about a thousand bytes from the parts of each text that look most like prose, without reading all of it."""

from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.texts import Texts

WINDOW = 80
WINDOWS_SEEN = 48
WINDOWS_TAKEN = 12
LONGEST_WORD = 40
"""How far a window's edge moves to reach white space."""
COST_STEP = 12
"""Windows whose costs differ by less are equally good, or German's capitals would lose to any English nearby."""
SPACE, DOT, SLASH, AT_SIGN = b" ./@"

BYTE_COSTS = np.full(256, 2, np.uint8)
BYTE_COSTS[list(f"{ascii_lowercase} ,.'".encode())] = BYTE_COSTS[128:] = 0
BYTE_COSTS[list(ascii_uppercase.encode())] = 1
BYTE_COSTS[ord("\n")] = 6
# Neighbours in this order lie far apart in the text, so that the first of equal windows cover all of it.
PLACES = np.arange(WINDOWS_SEEN) * 29 % WINDOWS_SEEN


def prose_sample(texts: Texts) -> Texts:
    """Return words from each text, each followed by a space, without web and e-mail addresses."""
    lengths = np.diff(texts.offsets)
    taken = np.minimum(-(-lengths // WINDOW), WINDOWS_TAKEN)
    owners, firsts = np.repeat(np.arange(texts.size), taken), np.cumsum(taken) - taken
    starts = texts.offsets[owners] + (np.arange(len(owners)) - firsts[owners]) * WINDOW
    long = np.flatnonzero(lengths > WINDOWS_TAKEN * WINDOW)
    starts[firsts[long, None] + np.arange(WINDOWS_TAKEN)] = _best_windows(texts, long)
    ends = np.minimum(starts + WINDOW, texts.offsets[owners + 1])
    sample = np.empty((ends - starts).sum() + len(starts) * (LONGEST_WORD + 1), np.uint8)
    offsets = np.zeros(texts.size + 1, np.int64)
    _copy_words(texts.data, texts.offsets, owners, starts, ends, sample, offsets)
    np.maximum.accumulate(offsets, out=offsets)  # An empty text has no window to set its end.
    return Texts.view(sample[: offsets[-1]], offsets)


def _best_windows(texts: Texts, chosen: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a row of the starts of windows for each chosen text."""
    begins, limits = texts.offsets[chosen, None], texts.offsets[chosen + 1, None]
    starts = begins + PLACES * np.maximum((limits - begins) // WINDOWS_SEEN, WINDOW)
    ends = np.minimum(starts + WINDOW, limits)
    costs = np.empty(starts.size, np.int16)
    _cost_windows(texts.data, starts.ravel(), ends.ravel(), costs)
    ranks = np.where(starts < ends, costs.reshape(starts.shape) // COST_STEP, 255).astype(np.uint8)
    return np.take_along_axis(starts, np.argsort(ranks, axis=1, kind="stable")[:, :WINDOWS_TAKEN], 1)


@kernel
def _cost_windows(
    data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64], costs: NDArray[np.int16]
) -> None:
    """Say how unlike prose each window is, by its line breaks, digits, signs, capitals and padding."""
    for window in range(len(starts)):
        cost, before = 0, np.uint8(0)
        for at in range(starts[window], ends[window]):
            byte = data[np.uint64(at)]
            cost += BYTE_COSTS[byte] + (byte == before)
            before = byte
        costs[window] = cost


@kernel
def _copy_words(
    data: NDArray[np.uint8],
    bounds: NDArray[np.int64],
    owners: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    sample: NDArray[np.uint8],
    offsets: NDArray[np.int64],
) -> None:
    """Copy the words that start in each window. A word too long to see whole is taken only if it is not ASCII."""
    size = 0
    for window in range(len(starts)):
        text = owners[window]
        at, end = starts[window], ends[window]
        limit = end + LONGEST_WORD if end + LONGEST_WORD < bounds[text + 1] else bounds[text + 1]
        while bounds[text] < at < end and (SPACE < data[at - 1] < 0x80 or data[at] & 0xC0 == 0x80):
            at += 1
        while at < end:
            word_start, marks, before = size, 0, np.uint8(SPACE)
            while at < limit and data[at] > SPACE:
                byte = data[at]
                marks += (byte == AT_SIGN) * 2 + (byte == SLASH) + ((before == DOT) & (0x60 < byte < 0x7B)) * 2
                sample[size] = before = byte
                size += 1
                at += 1
            while size > word_start and at < bounds[text + 1] and data[at] & 0xC0 == 0x80:
                size -= 1
                at -= 1
                end = at
            if marks > 1:
                size = word_start
            elif size > word_start:
                sample[size] = SPACE
                size += 1
            at += 1
        offsets[text + 1] = size
