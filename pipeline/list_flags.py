"""Flags that take a list: entries with commas between them, or the path of a file of entries."""

import csv
import io
import os
import re
from itertools import islice

from pipeline.errors import UserError
from pipeline.readers.charsets import encoding_of

LARGEST_FILE = 64 << 20
FILE_ENDINGS = (".txt", ".csv", ".tsv", ".list", ".xlsx", ".xls")
SEPARATORS = ",;\t"
NO_SEPARATOR = "\x1f"
HEADINGS = ("keyword", "phrase", "term", "match")
NAME_HEADINGS = (*HEADINGS, "search term", "brand", "brand name", "competitor", "company", "company name", "name")
"""For the flags that list names. In a list of words to leave out, "company" is an entry."""
HEADINGS_BY_FLAG = {
    "--only-sites": ("site", "domain", "website"),
    "--only-tlds": ("tld",),
    **dict.fromkeys(("--keywords", "--mentioning", "--to"), NAME_HEADINGS),
}
TITLE_LINES = 5
"""A table's headings are looked for among this many lines."""

_WRAPPING = re.compile(r"\Asep=.\n|^```\w*$", re.MULTILINE)
"""What Excel and Markdown put around a table."""
_ENDS_TITLE = re.compile(r'# |[\s",;]*$')
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@%|])")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def entries(flag: str, value: str) -> tuple[str, ...]:
    """Return a flag's distinct entries, in order. An entry that holds a comma goes in double quotes."""
    if not value:
        return ()
    path = os.path.expanduser(value)
    try:
        if os.path.exists(path) and not os.path.isdir(path):
            cells = _cells_of_file(flag, _read(flag, path))
        elif value.lower().endswith(FILE_ENDINGS) and "," not in value:
            raise UserError(f"{flag}: there is no file {value}. To mean those very words, put a comma after them.")
        else:
            cells = [cell for row in _rows(value, ",") for cell in row]
    except csv.Error as error:
        raise UserError(f"{flag} cannot be read ({error}). Double quotes go around a whole entry, in pairs.") from None
    if not (found := tuple(dict.fromkeys(filter(None, cells)))):
        raise UserError(f"{flag} lists nothing.")
    if damaged := next(filter(_CONTROL.search, found), None):
        raise UserError(f"{flag} has a control character in {damaged[:60]!r}. Remove it.")
    return found


def _read(flag: str, path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise UserError(f"{flag}: {path} cannot be read ({error.strerror}).") from None
    if len(data) > LARGEST_FILE:
        raise UserError(f"{flag}: {path} is over {LARGEST_FILE >> 20} MB, which is too large for a list.")
    if (encoding := encoding_of(data)) is None:
        raise UserError(f"{flag}: {path} is not text. Save it as text or CSV, with one entry on each line.")
    return _WRAPPING.sub("", re.sub("\r\n?", "\n", data.decode(encoding, "replace"))).strip("\n")


def _cells_of_file(flag: str, text: str) -> list[str]:
    """A file holds a table with a known heading, one entry on each line, or one line of entries."""
    headings = HEADINGS_BY_FLAG.get(flag, HEADINGS)
    if (column := _headed_column(text, headings)) is not None:
        return [_FORMULA_GUARD.sub("", cell) for cell in column]
    separator = _separator(text.partition("\n")[0])
    rows = [cells for row in _rows(text, separator) if (cells := list(filter(None, row)))]
    if len(rows) > 1 and len(rows[0]) > 1:
        raise UserError(
            f"{flag}: the file starts with {', '.join(rows[0])[:60]!r}, which could be headings, entries or one entry. "
            f"Head the column to use `{headings[0]}`, or put one entry on each line, in quotes if it has a comma."
        )
    return [cell for row in rows for cell in row]


def _headed_column(text: str, headings: tuple[str, ...]) -> list[str] | None:
    lines = text.split("\n", TITLE_LINES)
    for number, line in enumerate(islice(lines, TITLE_LINES)):
        separator = _separator(line)
        cells = [re.sub("ies$", "y", cell.strip(' "').lower()).removesuffix("s") for cell in line.split(separator)]
        # In a plain list, "term" is an entry like any other.
        stands_out = number == 0 or len(cells) > 1 or _ENDS_TITLE.match(lines[number - 1])
        is_whole_list = len(lines) == 1 and ", " in line
        if stands_out and not is_whole_list and (columns := [cells.index(name) for name in headings if name in cells]):
            return [row[columns[0]] for row in _rows("\n".join(lines[number + 1 :]), separator) if row[columns[0] :]]
    return None


def _separator(line: str) -> str:
    return max(NO_SEPARATOR + SEPARATORS, key=re.sub(r'"[^"]*"', "", line).count)


def _rows(text: str, separator: str) -> list[list[str]]:
    text = re.sub(r'" +(?=[,;\t\n]|\Z)', '"', text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    return [[" ".join(cell.split()) for cell in row] for row in rows]
