"""Find, hash or copy many spans of bytes at once. A hash is the same on every machine."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import HIGH_BITS, LOW_BITS, eight_bytes, first_marked, helper, kernel, next_byte, vectors
from nlp.arrays.grouping import MIXER, firsts_of
from nlp.arrays.texts import Texts, read_only

EIGHT = np.uint64(8)
FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
LINE_FEED, SPACE, BLOCK, AHEAD = 10, 32, 8, 12
EQUALS, AT_SIGN, COLON, QUESTION, HASH, SEMICOLON, LESS, GREATER, QUOTE = b'=@:?#;<>"'
SHORT = 4 * BLOCK
"""Most spans are no longer. So many bytes are copied whatever the length, which spares a mispredicted branch."""


def hash_spans(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.uint64]:
    """Return a hash of each `data[starts[i] : ends[i]]`."""
    hashes = np.empty(len(starts), np.uint64)
    _hash_spans(data, read_only(starts), read_only(ends), hashes)
    return hashes


def hash_texts(texts: Texts, less: int = 0) -> NDArray[np.uint64]:
    """Return a hash of each text, without its last `less` bytes."""
    return hash_spans(texts.data, texts.offsets[:-1], texts.offsets[1:] - less if less else texts.offsets[1:])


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
    sizes = ends - starts
    offsets = firsts_of(sizes if line_feeds is False else sizes + line_feeds)
    return _copied(data, starts, sizes, offsets)


def picked(texts: Texts, numbers: NDArray[np.integer]) -> Texts:
    """Return the texts with these numbers."""
    (starts, sizes), offsets = np.empty((2, len(numbers)), np.int64), np.zeros(len(numbers) + 1, np.int64)
    if not _locate(texts.offsets, read_only(numbers.astype(np.int64, copy=False)), starts, sizes, offsets):
        raise IndexError(f"There are only {texts.size} texts to pick from.")
    return _copied(texts.data, starts, sizes, offsets)


def has_space(texts: Texts) -> NDArray[np.bool_]:
    found = np.empty(texts.size, np.bool_)
    _find_spaces(*texts, found)
    return found


def _copied(
    data: NDArray[np.uint8], starts: NDArray[np.int64], sizes: NDArray[np.int64], offsets: NDArray[np.int64]
) -> Texts:
    copied = np.empty(offsets[-1] + SHORT, np.uint8)
    _copy(data, read_only(starts), sizes, offsets, copied)
    return Texts.view(copied[:-SHORT], offsets)


@kernel
def _locate(
    edges: NDArray[np.int64],
    numbers: NDArray[np.int64],
    starts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    offsets: NDArray[np.int64],
) -> bool:
    """Fill the last three arrays: where the chosen texts lie, and where their copies will. Say whether all exist."""
    place = 0
    for at in range(len(numbers)):
        number = np.uint64(numbers[at])
        if number >= np.uint64(len(edges) - 1):
            return False
        starts[at], sizes[at] = edges[number], edges[number + np.uint64(1)] - edges[number]
        place += sizes[at]
        offsets[at + 1] = place
    return True


@kernel
def _copy(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    offsets: NDArray[np.int64],
    copied: NDArray[np.uint8],
) -> None:
    """Copy more than is needed. The next span overwrites the excess, and any line feed that is not wanted."""
    for span in range(len(starts)):
        vectors.prefetch(data, starts[min(span + AHEAD, len(starts) - 1)])
        start, size, place, done = starts[span], sizes[span], offsets[span], 0
        while start + done + SHORT <= len(data):
            vectors.store(copied, place + done, vectors.load(data, start + done, SHORT))
            done += SHORT
            if done >= size:
                break
        for at in range(done, size):
            copied[np.uint64(place + at)] = data[np.uint64(start + at)]
        copied[np.uint64(place + size)] = LINE_FEED


@kernel
def _find_spaces(data: NDArray[np.uint8], offsets: NDArray[np.int64], found: NDArray[np.bool_]) -> None:
    for text in range(len(found)):
        found[text] = next_byte(data, offsets[text], offsets[text + 1], SPACE) < offsets[text + 1]


def links_with_values(texts: Texts) -> NDArray[np.int64]:
    """Return the start and end of each word that may be a link with a parameter (`?a=`) or a password (`:b@`)."""
    spans = np.empty((len(texts.data) // 1024 + 16, 2), np.int64)
    while (count := _find_links(texts.data, texts.offsets, spans)) > len(spans):
        spans = np.empty((count, 2), np.int64)
    return spans[:count]


@helper
def _is_in_link(byte: int) -> bool:
    return byte > SPACE and byte not in (LESS, GREATER, QUOTE)


@kernel
def _find_links(data: NDArray[np.uint8], offsets: NDArray[np.int64], spans: NDArray[np.int64]) -> int:
    """Return how many there are, also if `spans` has no room for all."""
    count = 0
    for text in range(len(offsets) - 1):
        at, end = offsets[text], offsets[text + 1]
        while at < end:
            block = eight_bytes(data, at)
            equals, at_signs = block ^ LOW_BITS * np.uint64(EQUALS), block ^ LOW_BITS * np.uint64(AT_SIGN)
            marks = ((equals - LOW_BITS) & ~equals | (at_signs - LOW_BITS) & ~at_signs) & HIGH_BITS
            if not marks:
                at += 8
                continue
            at += first_marked(marks)
            while offsets[text] < at < end and _is_in_link(data[at - 1]):
                at -= 1
            start, in_query, after_colon, has_value = at, False, False, False
            while at < end and _is_in_link(data[at]):
                in_query |= data[at] in (QUESTION, HASH, SEMICOLON)
                after_colon |= data[at] == COLON
                has_value |= (in_query and data[at] == EQUALS) or (after_colon and data[at] == AT_SIGN)
                at += 1
            if has_value and count < len(spans):
                spans[count, 0], spans[count, 1] = start, at
            count += has_value
    return count
