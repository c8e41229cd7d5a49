"""Read a flag that takes a list: entries with commas between them, or a file of entries as people keep it."""

import csv
import io
import os
import re
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.readers.content import encoding_of
from pipeline.readers.tables.headers import NUMBER, SEPARATORS, Header, find_header

LARGEST_FILE = 64 << 20
FILE_ENDINGS = (".txt", ".csv", ".tsv", ".list", ".xlsx", ".xls")
_WRAPPING = re.compile(r"\Asep=.\n|^```\w*$|^\|?(?: *:?-{3,}:? *\|)+[-: ]*\n", re.MULTILINE)
"""What Excel and Markdown put around a table."""
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")
HEADINGS = ("keyword", "phrase", "term", "match")
NAME_HEADINGS = (*HEADINGS, "search term", "brand", "brand name", "competitor", "company", "company name", "name")
"""For the flags that list names. In a list of words to leave out, "company" is an entry."""
HEADINGS_BY_FLAG = {
    "--only-sites": ("site", "domain", "website"),
    "--only-tlds": ("tld",),
    **dict.fromkeys(("--keywords", "--mentioning", "--to"), NAME_HEADINGS),
}
EVERYDAY_HEADINGS = ("match", "name")
"""At the top of a plain list these are as likely to be entries."""
NO_SEPARATOR = "\x1f"
_TOTAL = re.compile(r"(grand |sub-?)?totals?(:.*)?|sum", re.IGNORECASE)
_MARKED = re.compile(r"([-*•]|\d+[.)]) (?=\S)")
_FORMULA_GUARD = re.compile(r"^'(?=[=+\-@%|])")
Cells = list[list[str]]


class Listed(NamedTuple):
    entries: tuple[str, ...]
    notes: list[str]
    """What the user must be told of the lines that were not taken as entries."""


def entries(flag: str, value: str) -> tuple[str, ...]:
    """Return a flag's distinct entries, in order. An entry that holds a comma goes in double quotes."""
    return read_list(flag, value).entries


def left_out(flag: str, value: str) -> list[str]:
    """Return the notes on a flag's file. A pipe cannot be read a second time."""
    return read_list(flag, value).notes if os.path.isfile(os.path.expanduser(value)) else []


def read_list(flag: str, value: str) -> Listed:
    if not value:
        return Listed((), [])
    path = os.path.expanduser(value)
    try:
        if os.path.exists(path) and not os.path.isdir(path):
            cells, said = entries_in(_read(flag, path), flag, path.lower().endswith((".csv", ".tsv")))
        elif value.lower().endswith(FILE_ENDINGS) and "," not in value:
            raise UserError(f"{flag}: there is no file {value}. To mean those very words, put a comma after them.")
        else:
            cells, said = [cell for row in rows_of(value, ",") for cell in row], []
    except csv.Error as error:
        raise UserError(f"{flag} cannot be read ({error}). Double quotes go around a whole entry, in pairs.") from None
    if not (found := tuple(dict.fromkeys(filter(None, cells)))):
        raise UserError(f"{flag} lists nothing{'; ' * bool(said)}{'; '.join(said)}.")
    if damaged := next(filter(_CONTROL.search, found), None):
        raise UserError(f"{flag} has a control character in {damaged[:60]!r}. Remove it.")
    return Listed(found, [f"{flag}: {'; '.join(said)}."] if said else [])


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
    text = _INVISIBLE.sub("", re.sub("\r\n?", "\n", data.decode(encoding, "replace")))
    return _WRAPPING.sub("", text.rstrip("\x1a")).strip("\n")


def entries_in(text: str, flag: str, is_table: bool) -> tuple[list[str], list[str]]:
    """Return the entries of a file, and what to say of anything else in it that may have been meant as one."""
    headings = HEADINGS_BY_FLAG.get(flag, HEADINGS)
    if header := _header(text, headings, is_table):
        return _below(header, text, headings)
    separator = max(NO_SEPARATOR + SEPARATORS, key=re.sub(r'"[^"]*"', "", text.partition("\n")[0]).count)
    rows = [row for row in rows_of(text, separator) if any(row)]
    columns = [column for column in range(max(map(len, rows), default=0)) if any(_cells(rows, column))]
    if len(rows) < 2 or len(columns) < 2:
        cells = [cell for row in rows for cell in row if cell]
        if len(rows) > 2 and _are_numbers(cells[1:]) and not _are_numbers(cells[:1]):
            raise UserError(
                f"{flag}: the file has only numbers under {cells[0]!r}. To mean them, head them `{headings[0]}`."
            )
        return _unmarked(cells), []
    worded = [column for column in columns if not _are_numbers(_cells(rows[1:], column))]
    if len(worded) != 1:
        raise UserError(
            f"{flag}: the file starts with {', '.join(rows[0])[:60]!r}, which could be headings, entries or one entry. "
            f"Head the column to use `{headings[0]}`, or put one entry on each line, in quotes if it has a comma."
        )
    beside = [cell for column, cell in enumerate(rows[0]) if cell and column != worded[0]]
    headed = bool(beside) and not _are_numbers(beside)
    cells, notes = _column(rows[headed:], worded[0])
    return cells, [*_said(rows[:headed], "as headings"), "the columns of numbers were left out", *notes]


def rows_of(text: str, separator: str) -> Cells:
    text = re.sub(r'" +(?=[,;\t\n]|\Z)', '"', text)
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True)
    return [[" ".join(cell.split()) for cell in row] for row in rows]


def _heading(cell: str) -> str:
    return re.sub("ies$", "y", " ".join(cell.replace("_", " ").lower().split()).rstrip(":")).removesuffix("s")


def _header(text: str, headings: tuple[str, ...], is_table: bool) -> Header | None:
    header = find_header(text, lambda cell: _heading(cell) in headings)
    lines = text.split("\n", header.row + 1) if header else []
    if header is None or (len(lines) == 1 and ", " in text):
        return None
    if len(header.names) > 1:
        return header
    # In one column, only its place tells a heading from an entry: first, or below comments or a title set apart.
    above = [line for line in lines[: header.row] if not line.startswith("#")]
    stands_apart = not any(above) or (not above[-1].strip(' ",;') and sum(map(bool, above)) <= (3 if is_table else 1))
    is_everyday = _heading(header.names[0]) in EVERYDAY_HEADINGS and (header.row > 0 or not is_table)
    return header._replace(separator=NO_SEPARATOR) if stands_apart and not is_everyday else None


def _below(header: Header, text: str, headings: tuple[str, ...]) -> tuple[list[str], list[str]]:
    *above, _, below = f"{text}\n".split("\n", header.row + 1)
    rows = [row for row in rows_of(below, header.separator) if any(row) and row != list(header.names)]
    names = list(map(_heading, header.names))
    columns = [names.index(name) for name in headings if name in names]
    column = next((column for column in columns if not _are_numbers(_cells(rows, column))), columns[0])
    cells, notes = _column(rows, column)
    if len(names) == 1 and names[0] != headings[0]:
        notes = [*_said([list(header.names)], "as a heading"), *notes]
    return [_FORMULA_GUARD.sub("", cell) for cell in cells], [*_said([[line] for line in above], "as a title"), *notes]


def _column(rows: Cells, column: int) -> tuple[list[str], list[str]]:
    """A column less the rows that add the others up. Those come first or last, so a firm called Total may stay."""
    end = len(rows)
    while end > 1 and any(map(_TOTAL.fullmatch, rows[end - 1][: column + 1])):
        end -= 1
    first = int(end > 1 and any(map(_TOTAL.fullmatch, rows[0][: column + 1])) and _adds_up(rows[:end]))
    return _cells(rows[first:end], column), _said(rows[:first] + rows[end:], "as a total")


def _adds_up(rows: Cells) -> bool:
    """Whether some number in the first row is the sum of those below it."""
    for column in range(len(rows[0])):
        if _are_numbers(cells := _cells(rows, column)):
            total, *parts = (int(re.sub(r"\D", "", cell)[:30] or 0) for cell in cells)
            if total == sum(parts):
                return True
    return False


def _cells(rows: Cells, column: int) -> list[str]:
    return [row[column] if column < len(row) else "" for row in rows]


def _are_numbers(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.strip("-–") and cell.lower() != "n/a"]
    return bool(filled) and all(map(NUMBER.fullmatch, filled))


def _unmarked(cells: list[str]) -> list[str]:
    """Take off bullets or numbers, if every entry has one."""
    return [_MARKED.sub("", cell, count=1) for cell in cells] if all(map(_MARKED.match, cells)) else cells


def _said(rows: Cells, role: str) -> list[str]:
    lines = [repr(line[:40]) for row in rows if (line := ", ".join(filter(None, row)).strip(" ,;\t"))]
    return [f"took {', '.join(lines)} {role}"] if lines else []
