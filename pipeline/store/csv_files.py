"""Write CSV files that are safe to open in a spreadsheet."""

import re
from collections.abc import Iterable, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pipeline.store import storage
from pipeline.store.columns import is_text, odd_and_matching, replace_where, strings, whole

FORMULA = r"(;)([=+\-@])|^([\t\r\x00]|\s*[=+\-@%|＝＋－＠])"
"""Where the list separator is a semicolon, Excel starts a cell after each one. The report's script runs this too."""
GUARDED = r"(;)'([=+\-@])|^'([\t\r\x00]|\s*[=+\-@%|＝＋－＠])"
"""The same, with the quote that keeps a spreadsheet from running it."""
CONTROL = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"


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
