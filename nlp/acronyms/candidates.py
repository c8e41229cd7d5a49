"""Find where a text may be giving an acronym: "long form (LF)", "LF (long form)", "long form, or LF", and lists."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import HIGH_BITS, LOW_BITS, eight_bytes, first_marked, helper, kernel
from nlp.arrays.texts import Texts

LONGEST_SHORT, LONGEST_LONG = 12, 140
"""In bytes."""
WHOLE, STRICT = 1, 2
"""A candidate's flags. WHOLE: the long form must fill its stretch. STRICT: the letters must match closely."""
LINE_FEED, SPACE, COMMA, SEMICOLON, COLON, QUOTE, APOSTROPHE, DOT, SMALL_O = b"\n ,;:\"'.o"
OPENERS, CLOSERS, JOINERS, SIGNS = tuple(b"(["), tuple(b")]"), tuple(b"&-/"), tuple(b" .-&/+'(),")
GAPS = tuple(b"\t\n :-=|\xe2\x80\x93\x94")
"""What may lie between a listed acronym and its long form. The last four bytes make the dashes."""
ROUND, SQUARE = OPENERS
OR = int.from_bytes(b", or ", "little")

Bytes = NDArray[np.uint8]
Rows = NDArray[np.int64]
Span = tuple[int, int]


def candidates(texts: Texts) -> Rows:
    """Return rows of a short form's start and end, those of the stretch that its long form would end, and flags."""
    room = len(texts.data) // 256 + 16
    while (count := _find(texts.data, texts.offsets, found := np.empty((room, 5), np.int64))) < 0:
        room *= 8
    return found[:count]


@helper
def _is_alphanumeric(byte: int) -> bool:
    return 0x61 <= byte | 0x20 <= 0x7A or 0x30 <= byte <= 0x39


@helper
def _marks(block: np.uint64, byte: int) -> np.uint64:
    """Set the top bit of the first of eight bytes that equals `byte`, of the others that do, and perhaps of more."""
    differences = block ^ LOW_BITS * np.uint64(byte)
    return (differences - LOW_BITS) & ~differences & HIGH_BITS


@helper
def _next_cue(data: Bytes, at: int, ceiling: int) -> int:
    """Return where the next bracket, line feed or ", or " may be. It can be `ceiling` or more."""
    while at < ceiling:
        block = eight_bytes(data, at)
        marks = _marks(block, COMMA) & _marks(eight_bytes(data, at + 2), SMALL_O)
        marks |= _marks(block, ROUND) | _marks(block, SQUARE) | _marks(block, LINE_FEED)
        if marks:
            return at + first_marked(marks)
        at += 8
    return at


@helper
def _quote_size(data: Bytes, at: int, end: int) -> int:
    """Return the length of the quotation mark that starts here, or 0."""
    if data[at] == QUOTE or data[at] == APOSTROPHE:
        return 1
    return 3 * (at + 3 <= end and data[at] == 0xE2 and data[at + 1] == 0x80 and 0x98 <= data[at + 2] <= 0x9D)


@helper
def _trimmed(data: Bytes, start: int, end: int) -> Span:
    """Leave out spaces and quotation marks at either end."""
    while start < end and (data[start] == SPACE or _quote_size(data, start, end)):
        start += max(1, _quote_size(data, start, end))
    while start < end:
        if data[end - 1] == SPACE or _quote_size(data, end - 1, end):
            end -= 1
        elif end - start >= 3 and _quote_size(data, end - 3, end) == 3:
            end -= 3
        else:
            break
    return start, end


@helper
def _capitals(data: Bytes, start: int, end: int) -> int:
    """Count the capitals of a short form. Return -1 for what cannot be one."""
    if not (0 < end - start <= LONGEST_SHORT and _is_alphanumeric(data[start])):
        return -1
    capitals = letters = spaces = 0
    for at in range(start, end):
        byte = data[at]
        if not (_is_alphanumeric(byte) or byte >= 0x80 or byte in SIGNS):
            return -1
        capitals, letters, spaces = capitals + (0x41 <= byte <= 0x5A), letters + (byte > 0x40), spaces + (byte == SPACE)
    return capitals if letters + capitals > 1 and spaces <= (capitals > 1) else -1


@helper
def _clause(data: Bytes, start: int, ceiling: int) -> Span:
    """Return where a clause in brackets ends, or 0 if it does not, and where its last quotation starts."""
    depth = quoted = 0
    for at in range(start, min(ceiling, start + LONGEST_LONG)):
        byte, spaced = data[at], at + 1 < ceiling and data[at + 1] == SPACE
        if byte == LINE_FEED:
            break
        depth += (byte in OPENERS) - (byte in CLOSERS)
        if depth < 0 or (depth == 0 and (byte == SEMICOLON or (spaced and byte in (COMMA, COLON)))):
            return at, quoted
        if data[at - 1] == SPACE and not spaced and _quote_size(data, at, ceiling):
            quoted = at
    return 0, 0


@helper
def _word_end(data: Bytes, start: int, ceiling: int) -> int:
    end = start
    while end < min(ceiling, start + LONGEST_SHORT + 1) and (_is_alphanumeric(data[end]) or data[end] in JOINERS):
        end += 1
    return end


@helper
def _put(data: Bytes, short: Span, capitals: int, long: Span, flags: int, found: Rows, row: int) -> int:
    """Add a candidate if the short form has at least `capitals` capitals. Return the next free row."""
    if long[1] - long[0] <= short[1] - short[0] + 1 or _capitals(data, short[0], short[1]) < capitals:
        return row
    found[row, 0], found[row, 1] = short
    found[row, 2], found[row, 3] = long
    found[row, 4] = flags
    return row + 1


@helper
def _at_bracket(data: Bytes, at: int, floor: int, ceiling: int, found: Rows, row: int) -> int:
    end, quoted = _clause(data, at + 1, ceiling)
    if not end:
        return row
    before, inner = _trimmed(data, max(floor, at - LONGEST_LONG), at), _trimmed(data, at + 1, end)
    short = _trimmed(data, quoted, end) if quoted else inner  # As in: (hereinafter "ECB")
    spaced = data[at - 1] == SPACE  # Without the space, it is more often code.
    flags = STRICT * (data[at] == SQUARE)  # Square brackets also hold links, and an editor's words.
    row = _put(data, short, 0 if spaced else 2, before, flags, found, row)
    last = _word_end(data, end + 2, ceiling)
    if data[end] == COMMA and last < ceiling and data[last] in CLOSERS:
        row = _put(data, (end + 2, last), 2, inner, WHOLE, found, row)
    start = before[1]
    while start > max(floor, before[1] - LONGEST_SHORT - 1) and data[start - 1] > SPACE and data[start - 1] != ROUND:
        start -= 1
    return _put(data, _trimmed(data, start, before[1]), 2, inner, WHOLE, found, row) if spaced else row


@helper
def _at_line(data: Bytes, start: int, ceiling: int, found: Rows, row: int) -> int:
    """Look for an acronym that opens a line, with its long form as the rest of that line, or as the next."""
    if start + 2 >= ceiling or data[start] > 0x5A or (data[start + 1] > 0x5A and data[start + 2] > 0x5A):
        return row
    first = end = _word_end(data, start, ceiling)
    while first < min(ceiling, end + 8) and data[first] in GAPS:
        first += 1
    last = first
    while last < min(ceiling, first + LONGEST_LONG) and data[last] != LINE_FEED:
        last += 1
    if first in (end, last) or last == first + LONGEST_LONG or data[first] & 0xC0 == 0x80:
        return row
    long = _trimmed(data, first, last - (data[last - 1] in (DOT, SEMICOLON)))
    return _put(data, (start, end), 2, long, WHOLE | STRICT, found, row)


@kernel
def _find(data: Bytes, offsets: NDArray[np.int64], found: Rows) -> int:
    """Fill the rows of `found`, and return how many there are, or -1 if there was no room."""
    row = 0
    for text in range(len(offsets) - 1):
        floor, ceiling = offsets[text], offsets[text + 1]
        at = floor - 1  # A text opens as if after a line feed.
        while at < ceiling:
            if row + 3 > len(found):
                return -1
            if at < floor or data[at] == LINE_FEED:
                row = _at_line(data, at + 1, ceiling, found, row)
            elif data[at] in OPENERS and at > floor:
                row = _at_bracket(data, at, floor, ceiling, found, row)
            elif eight_bytes(data, at) & np.uint64(0xFF_FFFF_FFFF) == OR:
                before = _trimmed(data, max(floor, at - LONGEST_LONG), at)
                row = _put(data, (at + 5, _word_end(data, at + 5, ceiling)), 2, before, STRICT, found, row)
            at = _next_cue(data, at + 1, ceiling)
    return row
