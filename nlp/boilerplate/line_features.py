"""Describe each line by its words, its shape and its neighbours. Training and run time both come through here."""

from enum import IntEnum
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel
from nlp.arrays.lines import Lines, copies
from nlp.arrays.spans import MIXER

BYTES_READ = 200
"""A line is judged by its start. Under 256, so that each count of its bytes fits in one."""
BUCKET_BITS = 17
WEIGHT_UNIT = 1 / 16
"""What one step of an int8 word weight is worth, in log odds."""
COUNTED = (ascii_uppercase + digits, ascii_lowercase, digits, " \t", ".,;?!", "|/\\{}<>=_[]#@*&+")
SEAM_SHIFT = np.uint64(8 * len(COUNTED))
"""After the classes comes the count of seams: a capital or digit right after a small letter, as in `HomeShop`."""


class Cue(IntEnum):
    """What a line's words alone suggest. Each is one column of the word weights."""

    MAIN = 0
    BOILERPLATE = 1
    """A menu, a notice, a form or a footer, as opposed to anybody's prose."""
    HEADER = 2
    """Above the main text."""
    TRAILER = 3
    """Below the main text."""


def _byte_tables() -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """Return what each byte is within a word (0 ends a word), and a 1 in the byte of each class that it counts in."""
    folded, classes = np.arange(256, dtype=np.uint8), np.zeros((256, 8), np.uint8)
    folded[:128] = 0
    folded[list((ascii_lowercase + ascii_uppercase + digits).encode())] = list(
        (ascii_lowercase * 2 + "0" * 10).encode()
    )
    for column, members in enumerate(COUNTED):
        classes[list(members.encode()), column] = 1
    return folded, classes.view(np.uint64).ravel()


FOLDED, CLASSES = _byte_tables()
ENDS_SENTENCE = np.array([byte in b".!?\"'\x9d" for byte in range(256)])
STARTS_SMALL = np.array([byte in ascii_lowercase.encode() for byte in range(256)])


class Words(NamedTuple):
    """Line `i` has `buckets[offsets[i] : offsets[i + 1]]`: its hashed words, pairs of words, and outline."""

    buckets: NDArray[np.uint32]
    offsets: NDArray[np.int64]
    counts: NDArray[np.uint8]
    """For each line, how many of its bytes are in each class of `COUNTED`, then how many seams it has."""


def read_words(lines: Lines) -> Words:
    """Hash the words of each line, in lower case and with all digits alike."""
    lengths = np.minimum(lines.ends - lines.starts, BYTES_READ)
    buckets = np.empty(lengths.sum() + 4 * lines.size, np.uint32)
    offsets, counts = np.zeros(lines.size + 1, np.int64), np.empty(lines.size, np.uint64)
    _read_words(lines.data, lines.starts, lines.ends, np.empty(BYTES_READ, np.uint64), buckets, offsets, counts)
    return Words(buckets[: offsets[-1]], offsets, counts.view(np.uint8).reshape(-1, 8))


def score_words(words: Words, weights: NDArray[np.int8]) -> NDArray[np.float32]:
    """Return the log odds of each cue (rows) for each line (columns)."""
    sums = np.empty((len(Cue), len(words.counts)), np.float32)
    _sum_weights(words.buckets, words.offsets, weights.view(np.int32).ravel(), sums)
    sums *= WEIGHT_UNIT / np.sqrt(np.diff(words.offsets).astype(np.float32))
    return sums


def describe(lines: Lines, words: Words, cues: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the network's inputs: one row per feature, one column per line."""
    lengths = (lines.ends - lines.starts).astype(np.float32)
    main, boilerplate, _, _ = leanings = cues / (2 + np.abs(cues))
    _, sure_boilerplate, sure_header, sure_trailer = np.maximum(leanings, 0) ** 2
    shares = np.ascontiguousarray(words.counts.T[: len(COUNTED) + 1]) / np.minimum(lengths, BYTES_READ)
    earlier, total = copies(lines)
    size, mass, repeated = lengths / (lengths + 60), np.minimum(lengths, 600) / 100, (total > 1).astype(np.float32)
    edges = [ENDS_SENTENCE[lines.data[lines.ends - 1]], STARTS_SMALL[lines.data[lines.starts]]]
    own = [leanings, shares, np.array([size, *edges, earlier > 0, repeated], np.float32)]

    def around(values: NDArray[np.floating], fade: float) -> NDArray[np.float32]:
        sums = np.empty((2, lines.size), np.float32)
        _sum_either_side(values, lines.firsts, np.float32(fade), sums)
        return sums

    near = [around(main, 0.3), around(size, 0.3), around(boilerplate, 0.5), *(around(cue, 0.8) for cue in leanings[2:])]
    far = [around(sure_header, 0.97), around(sure_trailer, 0.97), around(main, 0.97), around(repeated, 0.9)]
    means = [around(mass * main, fade) / (around(mass, fade) + 0.5) for fade in (0.7, 0.93)]

    main_mass = mass * (1 + main) / 2
    all_main, all_boilerplate, all_lines = (
        around(values, 1) for values in (main_mass, sure_boilerplate, np.ones_like(mass))
    )
    page_main, page_lines = all_main[0] + all_main[1] + main_mass, all_lines[0] + all_lines[1] + 1
    page = [
        all_main[0] / page_main,
        all_lines[0] / page_lines,
        page_main / (page_main + 30),
        page_main / (page_main + page_lines / 4),
        page_lines / (page_lines + 30),
        (all_boilerplate[0] + all_boilerplate[1]) / page_lines,
    ]
    sides = [all_boilerplate / (all_boilerplate + 3), all_main / (all_main + 3)]
    return np.concatenate([*own, *near, *far, *means, np.array(page), *sides])


@helper
def _bucket(key: np.uint64) -> np.uint64:
    return (key * MIXER) >> np.uint64(64 - BUCKET_BITS)


@kernel
def _read_words(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    found: NDArray[np.uint64],
    buckets: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    counts: NDArray[np.uint64],
) -> None:
    """Fill the arrays of `Words`. `found` is room for one line's word hashes."""
    size = 0
    for line in range(len(starts)):
        start, end = starts[line], ends[line]
        word = classes = before = words = np.uint64(0)
        # No branch depends on the text: a wrong guess at each word's end would double the time.
        for at in range(start, end if end - start < BYTES_READ else start + BYTES_READ):
            byte = data[np.uint64(at)]
            letter = FOLDED[byte]
            classes += CLASSES[byte] + ((before >> np.uint64(8) & CLASSES[byte] & np.uint64(1)) << SEAM_SHIFT)
            before = CLASSES[byte]
            found[words] = word
            words += np.uint64((letter == 0) & (word != 0))
            word = word * np.uint64(129) + letter if letter else np.uint64(0)
        found[words] = word
        words += np.uint64(word != 0)
        # Words weigh differently in a sentence: "Contact" alone is a menu, "Contact lenses dry out." is not.
        in_sentence = np.uint64(end - start > 120 or (words > 2 and ENDS_SENTENCE[data[end - 1]]))
        previous = in_sentence + np.uint64(1)
        for number in range(np.int64(words)):
            buckets[np.uint64(size)] = _bucket(found[number]) ^ in_sentence
            buckets[np.uint64(size + 1)] = _bucket(previous * MIXER + found[number])
            previous = found[number]
            size += 2
        outline = (words if words < 8 else np.uint64(8)) << np.uint64(8) | np.uint64(data[end - 1])
        buckets[size] = _bucket(previous * MIXER)
        buckets[size + 1] = _bucket(~outline)
        size += 2
        offsets[line + 1] = size
        counts[line] = classes


@kernel
def _sum_weights(
    buckets: NDArray[np.uint32], offsets: NDArray[np.int64], weights: NDArray[np.int32], sums: NDArray[np.float32]
) -> None:
    """Add up the weights of each line's buckets, for the four cues. One load fetches all four, a byte each."""
    for line in range(len(offsets) - 1):
        main = boilerplate = header = trailer = np.int64(0)
        for at in range(offsets[line], offsets[line + 1]):
            packed = weights[buckets[np.uint64(at)]]
            main += np.int8(packed)
            boilerplate += np.int8(packed >> 8)
            header += np.int8(packed >> 16)
            trailer += np.int8(packed >> 24)
        sums[0, line], sums[1, line], sums[2, line], sums[3, line] = main, boilerplate, header, trailer


@kernel
def _sum_either_side(
    values: NDArray[np.float32], firsts: NDArray[np.int64], fade: np.float32, sums: NDArray[np.float32]
) -> None:
    """Sum the values above each line of a page into row 0, and those below into row 1, times `fade` for each step."""
    for page in range(len(firsts) - 1):
        first, last = firsts[page], firsts[page + 1] - 1
        above = below = np.float32(0)
        for step in range(last + 1 - first):
            down, up = np.uint64(first + step), np.uint64(last - step)
            sums[0, down], sums[1, up] = above, below
            above = above * fade + values[down]
            below = below * fade + values[up]
