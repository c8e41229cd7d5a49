"""Flags that take a list: entries with commas between them, or the path of a file of entries."""

import csv
import os
import re
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.list_files import entries_in, rows_of
from pipeline.readers.charsets import encoding_of

LARGEST_FILE = 64 << 20
FILE_ENDINGS = (".txt", ".csv", ".tsv", ".list", ".xlsx", ".xls")

_WRAPPING = re.compile(r"\Asep=.\n|^```\w*$|^\|?(?: *:?-{3,}:? *\|)+[-: ]*\n", re.MULTILINE)
"""What Excel and Markdown put around a table."""
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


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
