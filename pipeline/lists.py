"""Flags that take a list: entries with commas between them, or the path of a file of entries."""

import csv
import io
import os
import re
from pathlib import Path

from pipeline.errors import UserError
from pipeline.readers.charsets import encoding_of

LARGEST_FILE = 64 << 20
FILE_ENDINGS = (".txt", ".csv", ".tsv", ".list")
HEADERS = {"phrase", "phrases", "keyword", "keywords", "term", "terms"}


def entries(flag: str, value: str) -> tuple[str, ...]:
    """Return a flag's distinct entries, in order. An entry that holds a comma goes in double quotes."""
    if not value:
        return ()
    path = os.path.expanduser(value)
    if os.path.isfile(path):
        rows = _rows(_read(flag, Path(path)), ",;\t")
        # A table, such as one of our own, gives the column that is headed as a list of these.
        for number, row in enumerate(rows[:5]):
            if columns := [column for column, cell in enumerate(row) if cell.lower() in HEADERS]:
                rows = [row[columns[0] : columns[0] + 1] for row in rows[number + 1 :]]
                break
    elif value.lower().endswith(FILE_ENDINGS) and "," not in value:
        raise UserError(f"{flag}: there is no file {value}.")
    else:
        rows = _rows(value, ",")
    if not (found := tuple(dict.fromkeys(cell for row in rows for cell in row if cell))):
        raise UserError(f"{flag} lists nothing.")
    return found


def _read(flag: str, path: Path) -> str:
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(f"{flag}: {path} is over {LARGEST_FILE >> 20} MB, which is too large for a list.")
    data = path.read_bytes()
    if (encoding := encoding_of(data)) is None:
        raise UserError(f"{flag}: {path} is not text. Save it as text or CSV, with one entry on each line.")
    return re.sub(r"\Asep=.\r?\n", "", data.decode(encoding, "replace"))


def _rows(text: str, separators: str) -> list[list[str]]:
    separator = max(separators, key=text.count)
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=False)
        return [cells for row in rows if any(cells := [" ".join(cell.split()) for cell in row])]
    except csv.Error as error:
        raise UserError(f"A list cannot be read: {error}. Look for a double quote that is never closed.") from None
