"""Write CSV files that are safe to open in a spreadsheet, and find the few cells of a column that need such care."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from nlp.arrays.compiled import HIGH_BITS, LOW_BITS, eight_bytes, first_marked, helper, kernel, signed
from pipeline.store import storage
from pipeline.store.columns import as_flags, as_mask, as_texts, is_text, replace_where, strings, whole
from pipeline.store.results import FORMULA

CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"
SPACE, SEMICOLON, DELETE = 0x20, 0x3B, 0x7F
ODD_STARTS = np.isin(np.arange(256), list(b" =+-@%|"))


def write_csv(path: str, pieces: Iterable[pa.Table | pa.RecordBatch], columns: Sequence[str]) -> None:
    """Write rows by RFC 4180. The byte order mark is what makes Excel read it as UTF-8."""
    options = pyarrow.csv.WriteOptions(include_header=False, eol="\r\n")
    with storage.writing(path) as draft, draft.open("wb") as file:
        file.write(f"{','.join(map(_heading, columns))}\r\n".encode("utf-8-sig"))
        for rows in pieces:
            pyarrow.csv.write_csv(pa.table({name: _cells(whole(rows[name])) for name in columns}), file, options)


def _heading(name: str) -> str:
    """Our own headings need no quotes. One that a user wrote may."""
    return name if name.isidentifier() else '"{}"'.format(_cells(strings([name]))[0].as_py().replace('"', '""'))


def _cells(column: pa.Array) -> pa.Array:
    """Return a column with nothing that a spreadsheet would run as a formula, or a terminal obey."""
    if not is_text(column):
        return column
    return replace_where(column, odd_and_matching(column, f"{FORMULA}|{CONTROL}"), _made_safe)


def _made_safe(cells: pa.Array) -> pa.Array:
    quoted = pc.replace_substring_regex(cells, FORMULA, r"\1'\2\3").to_pylist()
    return strings(re.sub(CONTROL, lambda code: f"\\x{ord(code[0]):02x}", cell) for cell in quoted).cast(cells.type)


def odd_and_matching(column: pa.Array, pattern: str) -> pa.BooleanArray:
    """Say which strings match a pattern that no plain text matches. Only the odd ones are searched."""
    data, offsets = as_texts(column.cast(pa.large_string()))
    odd = as_mask(is_odd(data, offsets[:-1], offsets[1:]))
    if not odd.true_count:
        return odd
    return pc.replace_with_mask(odd, odd, as_mask(as_flags(pc.match_substring_regex(column.filter(odd), pattern))[1]))


def is_odd(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Say which spans of UTF-8 are more than plain text, and so may need tidying or escaping.

    Plain text has printable ASCII but no semicolon, and Latin letters, dashes and curly quotes. Its spaces are single,
    and it neither ends with one nor starts with one of ODD_STARTS.
    """
    odd = np.empty(len(starts), np.bool_)
    _find_odd(data, np.array([starts, ends]), ODD_STARTS, odd)
    return odd


@helper
def _below(block: np.uint64, limit: int) -> np.uint64:
    """Set the top bit of each of eight bytes that is below `limit`, which is 128 at most."""
    return ~((block | HIGH_BITS) - LOW_BITS * np.uint64(limit) | block) & HIGH_BITS


@helper
def _equal(block: np.uint64, byte: int) -> np.uint64:
    return _below(block ^ LOW_BITS * np.uint64(byte), 1)


@helper
def _plain_size(block: np.uint64) -> int:
    """Return the size of the character that eight bytes start with, if it is plain and not ASCII, or else 0."""
    lead, second, third = signed(block) & 0xFF, signed(block) >> 8 & 0xFF, signed(block) >> 16 & 0xFF
    if 0xC3 <= lead <= 0xCB or (lead == 0xC2 and second > 0xA0 and second != 0xAD):  # ¡ to U+02FF, but no soft hyphen.
        return 2
    return 3 if lead == 0xE2 and second == 0x80 and 0x90 <= third <= 0xA7 else 0  # U+2010 to U+2027.


@kernel
def _find_odd(
    data: NDArray[np.uint8], spans: NDArray[np.int64], odd_starts: NDArray[np.bool_], odd: NDArray[np.bool_]
) -> None:
    for span in range(len(odd)):
        at, end = spans[0, span], spans[1, span]
        found = at < end and (odd_starts[data[at]] or data[end - 1] == SPACE)
        while at < end and not found:
            block = eight_bytes(data, at)
            doubled = _equal(block, SPACE) & _equal(eight_bytes(data, at + 1), SPACE)
            marks = _below(block, SPACE) | ~_below(block, DELETE) & HIGH_BITS | _equal(block, SEMICOLON) | doubled
            if not marks:
                at += 8
                continue
            at += first_marked(marks)
            size = _plain_size(eight_bytes(data, at))
            at, found = at + size, size == 0 and at < end
        odd[span] = found
