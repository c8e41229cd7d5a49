"""Find the records in a block of a WET, WARC or ARC file, and the fields of their headers.

warcio and FastWARC pass a cut file as a short one, so the framing is read here.
"""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import LOW_BITS, eight_bytes, first_marked, helper, kernel, signed
from pipeline.readers.context import PAGE_BYTES

Bytes = NDArray[np.uint8]
Spans = NDArray[np.int64]
"""For each record and each of its fields, a start and an end in the data. A missing field is empty."""

HEADER_BYTES = 1 << 20
"""The longest header, and the longest line outside a record's block."""
LONGEST_LENGTH = 18
"""In digits. A longer number might not fit in 64 bits."""

TYPE, RECORD_ID, URL, MEDIA_TYPE, LENGTH, DATE, DIGEST, LANGUAGE, PAYLOAD_TYPE, BLOCK = range(10)
"""The fields in `Spans`. The first four may stand only once in a header. A `BLOCK` that was passed over is -1 to -1."""
VERSION_1, VERSION_0, ANY_VERSION, ANY_FIELD, WARCINFO, FILEDESC, BYTE_ORDER_MARK = range(BLOCK, BLOCK + 7)
_WORDS = """
    warc-type warc-record-id warc-target-uri content-type content-length warc-date warc-block-digest
    warc-identified-content-language warc-identified-payload-type WARC/1. WARC/0. WARC/ WARC- warcinfo filedesc: \ufeff
""".encode().split()
"""The names of the fields, and then the other words that the kernel looks for, in the order of the numbers above."""
WORDS = np.array(_WORDS).view(np.uint8).reshape(len(_WORDS), -1)
WORD_SIZES = np.array([len(word) for word in _WORDS])
LOWER_CASE = np.frombuffer(bytes(range(256)).lower(), np.uint8)
WIDE_SPACES = np.array([int.from_bytes(chr(point).encode()) for point in range(0x80, 0x3001) if chr(point).isspace()])
"""The UTF-8 of each white space character outside ASCII, as a number."""
TAB, LINE_FEED, RETURN, SPACE, COLON, ZERO = b"\t\n\r :0"

BEFORE_HEADER, AFTER_BLOCK, AFTER_ARC_VERSION, SEEKING_HEADER = range(4)
"""The states of `frame`: where it stands among the records."""
FINISHED, FULL, NEEDS_LINE, NEEDS_BLOCK = range(-4, 0)
CUT, NO_HEADER, ENDLESS_HEADER, TWO_HEADERS, BROKEN_HEADER, NO_LENGTH, EXTRA_TEXT = range(-11, -4)
"""Why `frame` stopped. These are negative, so that a helper can return one in place of a position."""


@kernel
def frame(data: Bytes, at: int, state: int, is_last: bool, is_arc: bool, spans: Spans) -> tuple[int, int, int, int]:
    """Fill `spans` from `at` on. Return how many records are whole, why it stopped, and the next `at` and `state`.

    `is_last` says that the file ends with `data`. After `NEEDS_BLOCK`, the next row of `spans` has the header of the
    record that is not whole. A block that is larger than a page is passed over, so `at` may lie beyond the data.
    """
    count = 0
    while count < len(spans):
        if at > len(data):
            return count, CUT if is_last else NEEDS_LINE, at, state
        end = _line_end(data, at, HEADER_BYTES, is_last)
        if end < 0:
            return count, end, at, state
        is_blank = _trimmed(data, at, end) == at
        start = at + 3 if _starts_with(data, at, end, BYTE_ORDER_MARK) else at  # An editor may have put one in.
        if state in (AFTER_BLOCK, AFTER_ARC_VERSION):
            if state == AFTER_BLOCK and not is_blank:
                return count, EXTRA_TEXT, at, state
            at, state = end, BEFORE_HEADER
        elif start == end:
            return count, FINISHED, at, state
        elif is_blank:
            at = end
        elif data[end - 1] != LINE_FEED and end - start < HEADER_BYTES:
            return count, CUT, at, state
        elif state == SEEKING_HEADER and not _starts_with(data, start, end, ANY_VERSION):
            if _starts_with(data, start, end, ANY_FIELD):
                return count, BROKEN_HEADER, at, state
            at = end
        else:
            following, next_state = _record(data, start, end, is_last, is_arc, spans[count])
            if following < 0:
                return count, following, at, state
            count, at, state = count + 1, following, next_state
    return count, FULL, at, state


@helper
def _record(data: Bytes, start: int, end: int, is_last: bool, is_arc: bool, fields: Spans) -> tuple[int, int]:
    """Frame the record whose first line is from `start` to `end`. Return where to go on, and in what state."""
    for field in range(len(fields)):
        fields[field, 0] = fields[field, 1] = -1 if field == BLOCK else 0
    block = _arc_header(data, start, end, fields) if is_arc else _warc_header(data, start, end, is_last, fields)
    if block < 0:
        return block, 0
    length = _number(data, fields[LENGTH, 0], fields[LENGTH, 1])
    if length < 0:
        return NO_LENGTH, 0
    kind, kind_end = fields[TYPE, 0], fields[TYPE, 1]
    is_info = kind_end - kind == WORD_SIZES[WARCINFO] and _starts_with(data, kind, kind_end, WARCINFO)
    if is_info and (data[end - 2] != RETURN or data[end - 1] != LINE_FEED):
        # Where line ends were converted, those inside this record were too, and its length is stale.
        return block, SEEKING_HEADER
    if length <= PAGE_BYTES:
        if block + length > len(data):
            return NEEDS_BLOCK, 0
        fields[BLOCK, 0], fields[BLOCK, 1] = block, block + length
    return block + length, AFTER_ARC_VERSION if is_arc and kind < kind_end else AFTER_BLOCK


@helper
def _warc_header(data: Bytes, start: int, end: int, is_last: bool, fields: Spans) -> int:
    """Note the fields below the line of the version, which is from `start` to `end`. Return where the block starts."""
    if not (_starts_with(data, start, end, VERSION_1) or _starts_with(data, start, end, VERSION_0)):
        return NO_HEADER
    field = at = end
    limit, is_repeated = at + HEADER_BYTES, False
    while True:
        end = _line_end(data, at, limit - at, is_last)
        if end < 0:
            return end
        is_blank = _trimmed(data, at, end) == at
        if is_blank or data[at] not in (SPACE, TAB):  # An indented line continues the field above it.
            is_repeated |= _note_field(data, field, at, fields)
            field = at
        if is_blank:
            if end == at or data[end - 1] != LINE_FEED:
                return CUT if at < limit else ENDLESS_HEADER
            return TWO_HEADERS if is_repeated else end
        at = end


@helper
def _note_field(data: Bytes, start: int, end: int, fields: Spans) -> bool:
    """Note where a field's value lies, if it is a wanted one. Return whether it must not have come again."""
    for field in range(BLOCK):
        at = start + WORD_SIZES[field]
        if at >= end or (data[at] != COLON and data[at] > SPACE) or not _is_named(data, start, field):
            continue
        at = _after_gap(data, at, end)
        if at < end and data[at] == COLON:
            at = _after_gap(data, at + 1, end)
            width = 1
            while width:
                width = _space_before(data, at, end)
                end -= width
            is_repeated = field <= MEDIA_TYPE and fields[field, 1] > 0
            fields[field, 0], fields[field, 1] = at, end
            return is_repeated
    return False


@helper
def _arc_header(data: Bytes, start: int, end: int, fields: Spans) -> int:
    """Split the one line that is an ARC header. Its `TYPE` is empty, except in the record of the file's version.

    It is read from the right, since the address at its start may hold spaces.
    """
    at = _trimmed(data, start, end)
    for field in (LENGTH, MEDIA_TYPE, DATE, RECORD_ID):  # The last is the server's address, which nothing reads.
        fields[field, 1] = at
        while at > start and not _space_before(data, start, at):
            at -= 1
        if at == start or data[at - 1] != SPACE:
            return NO_HEADER
        fields[field, 0] = at
        at -= 1
    fields[URL, 0], fields[URL, 1] = start, at
    if _starts_with(data, start, at, FILEDESC):
        fields[TYPE, 0], fields[TYPE, 1] = start, start + WORD_SIZES[FILEDESC]
    return end


@helper
def _line_end(data: Bytes, at: int, most: int, is_last: bool) -> int:
    """Return where `readline(most)` would stop, or `NEEDS_LINE` if that depends on bytes which are yet to come."""
    limit = min(at + most, len(data))
    for eight in range(at, limit, 8):
        differences = eight_bytes(data, eight) ^ LOW_BITS * np.uint64(LINE_FEED)
        passed = first_marked((differences - LOW_BITS) & ~differences)
        if passed < 8:
            return min(eight + passed + 1, limit)
    return limit if is_last or limit == at + most else NEEDS_LINE


@helper
def _trimmed(data: Bytes, start: int, end: int) -> int:
    """Return the end of a span without the ASCII white space there."""
    while end > start and (data[end - 1] == SPACE or TAB <= data[end - 1] <= RETURN):
        end -= 1
    return end


@helper
def _space_before(data: Bytes, start: int, end: int) -> int:
    """Return the size of a span's last character if `str.isspace` holds for it, or else 0."""
    if end == start:
        return 0
    last = signed(data[end - 1])
    if last < 0x80:
        return 1 if TAB <= last <= RETURN or 0x1C <= last <= SPACE else 0
    for width in range(2, min(end - start, 3) + 1):
        last |= signed(data[end - width]) << 8 * (width - 1)
        for space in range(len(WIDE_SPACES)):
            if last == WIDE_SPACES[space]:
                return width
    return 0


@helper
def _after_gap(data: Bytes, at: int, end: int) -> int:
    """Pass over spaces, tabs and line ends."""
    while at < end and (
        data[at] in (SPACE, TAB, LINE_FEED) or (data[at] == RETURN and at + 1 < end and data[at + 1] == LINE_FEED)
    ):
        at += 1
    return at


@helper
def _starts_with(data: Bytes, start: int, end: int, word: int) -> bool:
    same = 0
    while same < min(WORD_SIZES[word], end - start) and data[start + same] == WORDS[word, same]:
        same += 1
    return same == WORD_SIZES[word]


@helper
def _is_named(data: Bytes, start: int, field: int) -> bool:
    """Whether a field's name stands at `start`, in any case. The caller has seen that there is room for it."""
    same = 0
    while same < WORD_SIZES[field] and LOWER_CASE[data[start + same]] == WORDS[field, same]:
        same += 1
    return same == WORD_SIZES[field]


@helper
def _number(data: Bytes, start: int, end: int) -> int:
    """Return the number that a span spells in decimal digits, or -1."""
    if not 0 < end - start <= LONGEST_LENGTH:
        return -1
    number = 0
    for at in range(start, end):
        if not ZERO <= data[at] <= ZERO + 9:
            return -1
        number = number * 10 + signed(data[at]) - ZERO
    return number


SHA1_PREFIX = np.frombuffer(b"sha1:", np.uint8)
BASE_32 = np.frombuffer(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", np.uint8)
SHA1_FIELD_BYTES = len(SHA1_PREFIX) + 32


@kernel
def match_sha1(data: Bytes, starts: NDArray[np.int64], digests: Bytes, matches: NDArray[np.bool_]) -> None:
    """Say whether "sha1:" and each digest of 20 bytes, in base 32, stand at its start."""
    for record in range(len(starts)):
        at, same, bits, held = starts[record], True, 0, 0
        for letter in range(len(SHA1_PREFIX)):
            same &= data[at] == SHA1_PREFIX[letter]
            at += 1
        for byte in range(20 * record, 20 * record + 20):
            bits, held = bits << 8 | signed(digests[byte]), held + 8
            while held >= 5:
                held -= 5
                same &= data[at] == BASE_32[bits >> held & 31]
                at += 1
        matches[record] = same
