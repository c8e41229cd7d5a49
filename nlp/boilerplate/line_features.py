"""Describe each line by its words, its shape and its neighbours. Training and run time both come through here."""

from enum import IntEnum
from string import ascii_lowercase, ascii_uppercase, digits
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import HIGH_BITS, eight_bytes, helper, kernel, signed
from nlp.arrays.grouping import MIXER
from nlp.arrays.lines import Lines, copies
from nlp.arrays.spans import FIRST_BYTES

BYTES_READ = 200
"""A line is judged by its start. Under 256, so that each count of its bytes fits in one."""
FEATURES = 48
BUCKET_BITS = 17
WEIGHT_UNIT = 1 / 16
"""What one step of an int8 word weight is worth, in log odds."""
COUNTED = (ascii_uppercase + digits, ascii_lowercase, digits, " \t", ".,;?!", "|/\\{}<>=_[]#@*&+")
"""The classes of bytes that are counted in each line."""
SEAMS, WORD_ENDS = len(COUNTED), len(COUNTED) + 1
"""The two counts that follow those of the classes. A seam is a capital or digit after a small letter: `HomeShop`."""
LETTER, MULTIPLIER, KIND = range(3)
"""The columns of `BYTES`. A word's hash is multiplied, and the letter added. Both are 0 for a byte that ends a word."""
EVERY_OTHER_BYTE = np.uint64(0x00FF00FF00FF00FF)


class Cue(IntEnum):
    """What a line's words alone suggest. Each is one column of the word weights."""

    MAIN = 0
    BOILERPLATE = 1
    """A menu, a notice, a form or a footer, as opposed to anybody's prose."""
    HEADER = 2
    """Above the main text."""
    TRAILER = 3
    """Below the main text."""


def _byte_tables() -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """Return what each byte does to a word's hash, and what it adds to eight counts that share one number.

    The second table is indexed by the byte plus the `KIND` of the byte before it: outside a word, a small letter, or
    another part of a word.
    """
    described, counts = np.zeros((256, 4), np.uint64), np.zeros((3, 256, 8), np.uint8)
    described[128:, LETTER] = np.arange(128, 256)
    described[list((ascii_lowercase + ascii_uppercase + digits).encode()), LETTER] = list(
        (ascii_lowercase * 2 + "0" * 10).encode()
    )
    in_word = described[:, LETTER] > 0
    described[in_word, MULTIPLIER], described[in_word, KIND] = 129, 2 * 256
    described[list(ascii_lowercase.encode()), KIND] = 256
    for column, members in enumerate(COUNTED):
        counts[:, list(members.encode()), column] = 1
    counts[1, :, SEAMS], counts[1:, :, WORD_ENDS] = counts[1, :, 0], ~in_word
    return described, counts.view(np.uint64).ravel()


BYTES, COUNTS = _byte_tables()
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
    _sum_weights(words.buckets, words.offsets, weights.view(np.uint32).ravel(), sums)
    sums *= WEIGHT_UNIT / np.sqrt(np.diff(words.offsets).astype(np.float32))
    return sums


def describe(lines: Lines, words: Words, cues: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the network's inputs: one row per feature, one column per line."""
    features = np.empty((FEATURES, lines.size), np.float32)
    leanings, shares, own, sums = features[:4], features[4:11], features[11:16], features[16:]
    lengths = (lines.ends - lines.starts).astype(np.float32)
    main, boilerplate, header, trailer = np.divide(cues, 2 + np.abs(cues), out=leanings)
    sure_boilerplate, sure_header, sure_trailer = np.maximum(leanings[1:], 0) ** 2
    shares[:] = words.counts.T[: len(shares)]
    shares /= np.minimum(lengths, BYTES_READ)
    earlier, total = copies(lines)
    size, ends_sentence, starts_small, is_copy, repeated = own
    size[:], is_copy[:], repeated[:] = lengths / (lengths + 60), earlier > 0, total > 1
    ends_sentence[:] = ENDS_SENTENCE.take(lines.data.take(lines.ends - 1))
    starts_small[:] = STARTS_SMALL.take(lines.data.take(lines.starts))
    mass = np.minimum(lengths, 600) / 100
    leaning_mass, main_mass = mass * main, mass * (1 + main) / 2

    near = (main, 0.3), (size, 0.3), (boilerplate, 0.5), (header, 0.8), (trailer, 0.8)
    far = (sure_header, 0.97), (sure_trailer, 0.97), (main, 0.97), (repeated, 0.9)
    for_means = (leaning_mass, 0.7), (leaning_mass, 0.93), (mass, 0.7), (mass, 0.93)
    for_page = (main_mass, 1), (sure_boilerplate, 1), (np.ones_like(mass), 1)
    values, fades = zip(*near, *far, *for_means, *for_page, strict=True)
    _sum_either_side(np.array(values), np.array(fades, np.float32), lines.firsts, sums)

    # The sums of the last two groups are not features themselves. Those that are made of them take their rows.
    rest = sums[2 * len(near + far) :]
    leaning_masses, masses, all_main, all_boilerplate, all_lines = rest[:4], rest[4:8], *rest[8:].reshape(3, 2, -1)
    page_main, page_lines = all_main[0] + all_main[1] + main_mass, all_lines[0] + all_lines[1] + 1
    page = [
        all_main[0] / page_main,
        all_lines[0] / page_lines,
        page_main / (page_main + 30),
        page_main / (page_main + page_lines / 4),
        page_lines / (page_lines + 30),
        (all_boilerplate[0] + all_boilerplate[1]) / page_lines,
    ]
    sides = [*all_boilerplate / (all_boilerplate + 3), *all_main / (all_main + 3)]
    np.stack([*leaning_masses / (masses + 0.5), *page, *sides], out=rest)
    return features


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
        word = counted = kind = np.uint64(0)
        stop = min(end, start + BYTES_READ)
        # No branch depends on the text: a wrong guess at each word's end would double the time.
        for at in range(start, stop, 8):
            eight = eight_bytes(data, at) & FIRST_BYTES[np.uint64(min(stop - at, 8))]
            for shift in range(0, 64, 8):
                byte = eight >> np.uint64(shift) & np.uint64(0xFF)
                found[counted >> np.uint64(8 * WORD_ENDS)] = word
                counted += COUNTS[kind + byte]
                word, kind = word * BYTES[byte, MULTIPLIER] + BYTES[byte, LETTER], BYTES[byte, KIND]
        words = counted >> np.uint64(8 * WORD_ENDS)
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
        counts[line] = counted


@kernel
def _sum_weights(
    buckets: NDArray[np.uint32], offsets: NDArray[np.int64], weights: NDArray[np.uint32], sums: NDArray[np.float32]
) -> None:
    """Add up the weights of each line's buckets, for the four cues. One load fetches all four, a byte each.

    Buckets come in pairs. Their eight weights, each raised by 128, are summed in the 16-bit parts of two numbers.
    """
    for line in range(len(offsets) - 1):
        even = odd = np.uint64(0)
        for at in range(offsets[line], offsets[line + 1], 2):
            first, second = weights[buckets[np.uint64(at)]], weights[buckets[np.uint64(at + 1)]]
            raised = (np.uint64(first) | np.uint64(second) << np.uint64(32)) ^ HIGH_BITS
            even += raised & EVERY_OTHER_BYTE
            odd += raised >> np.uint64(8) & EVERY_OTHER_BYTE
        excess = 128 * (offsets[line + 1] - offsets[line])
        for cue, parts in enumerate((even, odd, even >> np.uint64(16), odd >> np.uint64(16))):
            sums[cue, line] = (signed(parts + (parts >> np.uint64(32))) & 0xFFFF) - excess


@kernel
def _sum_either_side(
    values: NDArray[np.float32], fades: NDArray[np.float32], firsts: NDArray[np.int64], sums: NDArray[np.float32]
) -> None:
    """Sum row `r` of `values` over the lines above each line of a page into row `2r`, and below it into row `2r + 1`.

    A value is multiplied by its row's fade for each step. Two rows are taken at once, so that the processor need not
    wait for each step's result.
    """
    for row in range(0, len(values), 2):
        fade, next_fade = fades[row], fades[row + 1]
        for page in range(len(firsts) - 1):
            first, last = firsts[page], firsts[page + 1] - 1
            above = below = next_above = next_below = np.float32(0)
            for step in range(last + 1 - first):
                down, up = np.uint64(first + step), np.uint64(last - step)
                sums[2 * row, down], sums[2 * row + 1, up] = above, below
                sums[2 * row + 2, down], sums[2 * row + 3, up] = next_above, next_below
                above = above * fade + values[row, down]
                below = below * fade + values[row, up]
                next_above = next_above * next_fade + values[row + 1, down]
                next_below = next_below * next_fade + values[row + 1, up]
