"""Split UTF-8 into tokens, much as the Penn Treebank does, except that a hyphenated word is one token.

A full stop after an abbreviation is a token of its own here. `sentences` joins it on, since that takes knowing
the words around it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed, vectors
from nlp.arrays.texts import Texts
from nlp.english import characters as sort

PIECE_TOKENS = 3 << 16
"""Tokens come in pieces of at most this many, which bounds memory whatever the size of a text.

Smaller pieces are slower: each one has to fetch its words' data, and the Python code, into the processor's cache.
"""
LONG_RUN, LONGEST_RUN = 500, 1000
"""A line is cut at the first full stop after LONG_RUN tokens, or with no full stop, at LONGEST_RUN."""
GOES_ON, OPENS, CUT = range(3)
LONGEST_ACRONYM = 4
SCAN = 64
"""How many bytes are searched at once for plain tokens."""

Bytes = NDArray[np.uint8]
SPACE, DOT, COMMA, COLON, SLASH, AMPERSAND, AT, PLUS, HASH, UNDERSCORE = b" .,:/&@+#_"


class Tokens(NamedTuple):
    """Token number `i` is the bytes from `starts[i]` to `ends[i]`."""

    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    openings: NDArray[np.uint8]
    """OPENS where the token is the first of its line or sentence, CUT where an overlong one was cut before it."""


def split(texts: Texts) -> Iterator[Tokens]:
    """Yield the tokens of all the texts, in pieces that end where a line ends or is cut."""
    place = np.array([0, texts.offsets[0], OPENS], np.int64)
    room = min(PIECE_TOKENS, int(texts.offsets[-1] - texts.offsets[0]) + LONGEST_RUN)
    while place[0] < texts.size:
        starts, ends, openings = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room, np.uint8)
        if count := _split(texts.data, texts.offsets, sort.sorts(), place, starts, ends, openings):
            yield Tokens(starts[:count], ends[:count], openings[:count])


@helper
def _read(data: Bytes, sorts: Bytes, at: int, end: int) -> tuple[int, int]:
    """Return the sort of the character at `at`, and where the next one starts. The end of the text is a break."""
    if at >= end:
        return sort.BREAK, at
    code = signed(data[np.uint64(at)])
    width = 1
    if code >= 0x80:
        width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0x7F >> width
        for following in range(at + 1, min(at + width, end)):
            code = code << 6 | data[np.uint64(following)] & 0x3F
        if code >= sort.TABLE_SIZE:
            return sort.SYMBOL, at + width
    return signed(sorts[np.uint64(code)]), at + width


@helper
def _clitic_length(data: Bytes, sorts: Bytes, at: int, end: int) -> int:
    """Return how many bytes from `at` make the ending of 's, 'd, 'm, 't, 'll, 're or 've, or else 0."""
    letters = length = 0
    while length < 3 and _read(data, sorts, at + length, end)[0] <= sort.DIGIT:
        letters = letters << 8 | data[at + length] | 0x20
        length += 1
    single = letters == 0x73 or letters == 0x64 or letters == 0x6D or letters == 0x74
    return length if single or letters == 0x6C6C or letters == 0x7265 or letters == 0x7665 else 0


@helper
def _address_end(data: Bytes, sorts: Bytes, at: int, end: int) -> int:
    """Return where a web address ends: at the next space, less the punctuation before that."""
    last = at
    while True:
        kind, following = _read(data, sorts, at, end)
        if kind >= sort.SPACE:
            return last
        if kind <= sort.MARK or data[at] == SLASH:
            last = following
        at = following


@helper
def _joins(byte: int, before: int, after: int, second: int) -> bool:
    """Say whether a symbol is part of a word, given the sorts of the character before it and of the two after."""
    if byte == DOT:  # As in "Node.js" and "3.5", but not "at the end.The next".
        return not (before != sort.UPPER and after == sort.UPPER and second == sort.LOWER)
    if byte == AMPERSAND:
        return before == after and second != sort.LOWER
    return byte in (AT, UNDERSCORE) or (before == after == sort.DIGIT and byte in (COMMA, COLON, SLASH))


@helper
def _is_slashed_acronym(data: Bytes, sorts: Bytes, start: int, slash: int, end: int) -> bool:
    """Say whether a slash lies inside a word: between single letters ("a/b"), or short runs of capitals ("TCP/IP")."""
    last = slash + 1
    while last - slash <= LONGEST_ACRONYM + 1 and _read(data, sorts, last, end)[0] <= sort.DIGIT:
        last += 1
    if max(slash - start, last - slash - 1) > LONGEST_ACRONYM or data[start] < 0x41:
        return False
    small = 0
    for at in range(start, last - (last > slash + 2 and data[last - 1] == 0x73)):  # Less the "s" of a plural.
        small += data[at] > 0x5A
    if data[slash + 1] < 0x41:  # "HTTP/2", but not "N/2"
        return small == 0 and slash > start + 1
    return small == 0 or last - start == 3


@helper
def _word_end(data: Bytes, sorts: Bytes, start: int, at: int, end: int) -> int:
    """Return where the word that began at `start` ends, reading on from `at`."""
    before, dotted = sort.SYMBOL + 0 * at, False
    while True:
        kind, following = _read(data, sorts, at, end)
        while kind <= sort.MARK:
            before, at = kind, following
            kind, following = _read(data, sorts, at, end)
        if kind >= sort.SPACE:
            return at
        byte = data[at]
        after, beyond = _read(data, sorts, following, end)
        if (byte == SLASH and dotted) or (byte == COLON and beyond < end and data[following] == data[beyond] == SLASH):
            return _address_end(data, sorts, at, end)
        if byte == PLUS and following < end and data[following] == PLUS:
            at = following = beyond
            if _read(data, sorts, at, end)[0] != sort.DIGIT:
                return at
        elif after > sort.DIGIT:  # "C#" and "Disney+"
            return following if byte in (PLUS, HASH) and 0x41 <= data[start] <= 0x5A else at
        elif kind == sort.APOSTROPHE and _clitic_length(data, sorts, following, end):
            negated = data[following] | 0x20 == 0x74 and data[at - 1] | 0x20 == 0x6E
            if not negated or at - 1 > start:
                return at - negated
        elif byte == SLASH and not before == after == sort.DIGIT:
            if not _is_slashed_acronym(data, sorts, start, at, end):
                return at
        elif kind == sort.SYMBOL and not _joins(byte, before, after, _read(data, sorts, beyond, end)[0]):
            return at
        dotted |= byte == DOT and after == sort.LOWER and at > start + 1
        at = following


@helper
def _token_end(data: Bytes, sorts: Bytes, start: int, end: int) -> int:
    """Return where the token that begins at `start` ends."""
    kind, following = _read(data, sorts, start, end)
    byte, inside = data[start], start
    if kind > sort.MARK:
        after, beyond = _read(data, sorts, following, end)
        if kind == sort.APOSTROPHE:
            return following + _clitic_length(data, sorts, following, end)
        named = byte == DOT and after == sort.UPPER and beyond + 1 < end and data[beyond] == 0x45  # ".NET"
        tagged = byte in (HASH, AT) and after <= sort.UPPER
        if not (tagged or (named and data[following] == 0x4E and data[beyond + 1] == 0x54)):
            while following < end and data[following] == byte and byte < 0x80:
                following += 1
            return following
        inside = following
    return _word_end(data, sorts, start, inside, end)


@helper
def _plain_tokens(data: Bytes, at: int) -> tuple[np.uint64, np.uint64]:
    """Mark where the tokens from `at` on start and end, with a bit for each byte. Ends stop at the first hard token.

    Most tokens need none of the rules: a run of ASCII letters, or a comma, hyphen or full stop before a space.
    """
    block, one = vectors.load(data, at, SCAN), np.uint64(1)
    letters = vectors.between(block, 0x41, 0x5A) | vectors.between(block, 0x61, 0x7A)
    spaces = vectors.between(block, SPACE, SPACE)
    marks = vectors.between(block, COMMA, DOT) & spaces >> one
    others = ~(letters | spaces | marks)
    ends = ((letters << one & ~letters) | marks << one) & (others - one) & ~others
    return (letters & ~(letters << one)) | marks, ends


@kernel
def _split(
    data: Bytes,
    offsets: NDArray[np.int64],
    sorts: Bytes,
    place: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: Bytes,
) -> int:
    """Fill the last three arrays and return the count. `place` holds the text, byte and opening to resume at."""
    text, at, opening = place[0], place[1], place[2]
    count = run = 0
    while text < len(offsets) - 1:
        end = offsets[text + 1]
        kind, following = _read(data, sorts, at, end)
        if kind >= sort.SPACE:
            if kind == sort.BREAK:
                opening = OPENS
                text += at >= end
            at = min(following, end)
            continue
        if opening != GOES_ON:
            run = 0
            if count + LONGEST_RUN > len(starts):
                break
        if kind <= sort.UPPER and at + SCAN <= end and run + SCAN < LONG_RUN:
            origin = at
            start_bits, end_bits = _plain_tokens(data, at)
            while end_bits:
                token, at = np.uint64(count), origin + vectors.trailing_zeros(end_bits)
                starts[token], ends[token], openings[token] = origin + vectors.trailing_zeros(start_bits), at, opening
                start_bits, end_bits = start_bits & start_bits - np.uint64(1), end_bits & end_bits - np.uint64(1)
                opening, count, run = GOES_ON, count + 1, run + 1
            if at > origin:
                at += data[np.uint64(at)] == SPACE
                continue
        starts[count], openings[count], full_stop = at, opening, data[at] == DOT
        ends[count] = at = min(_token_end(data, sorts, at, end), end)
        count += 1
        run += 1
        opening = OPENS if full_stop and run >= LONG_RUN else CUT if run == LONGEST_RUN else GOES_ON
    place[0], place[1], place[2] = text, at, opening
    return count
