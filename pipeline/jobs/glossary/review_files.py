"""Read a glossary back from a workbook or a CSV, as a spreadsheet saved it."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.jobs.glossary.columns import ACCEPTED, COLUMNS, REJECTED, STAMP, STATUSES, Row
from pipeline.readers.content import Content
from pipeline.readers.context import Damage
from pipeline.readers.fields import plain
from pipeline.readers.tables.headers import HEADER_ROWS, Header, find_header, header_among
from pipeline.store import storage
from pipeline.store.results import GUARDED

LARGEST_FILE = 64 << 20
UNHEADED = 26
"""How many columns past the last heading are looked at."""
SAID_OTHERWISE = {
    **dict.fromkeys(("accept", "approve", "approved", "yes", "ok", "keep"), ACCEPTED),
    **dict.fromkeys(("reject", "no", "delete", "remove", "drop"), REJECTED),
}
_SAVE = "Save the glossary as .xlsx or CSV, with its headings"
_GUARDED = re.compile(GUARDED)
_HEAD = "term", "status"


class Sheet(NamedTuple):
    columns: list[str]
    rows: list[Row]


def read(path: str, shown: str, own_columns: Sequence[str] = ()) -> list[Sheet]:
    """Return each table in a file that has the columns `term` and `status`. `shown` names it in errors.

    A heading that is one of ours or of `own_columns`, in any case, is spelled as that is.
    """
    known = {_folded(name): name for name in (*own_columns, *COLUMNS, STAMP)} | {name: name for name in own_columns}
    if (size := storage.size(path)) is None:
        raise UserError(f"{shown} is no file. Name the glossary.xlsx or glossary.csv that was reviewed.")
    try:
        if size > LARGEST_FILE:
            raise Damage(f"is over {LARGEST_FILE >> 20} MB", "Name the glossary that was reviewed")
        with storage.open_local(path) as local, local.open("rb") as file:
            content = Content(file, path)
            tables = list(_workbook(content) if "xl/workbook.xml" in content.members else _delimited(content))
        sheets = [_sheet(header, rows, known) for header, rows in tables if "status" in map(plain, header.names)]
        if not sheets:
            raise Damage(f"has no column headed {'status' if tables else 'term'!r}", _SAVE)
    except Damage as fault:
        raise UserError(f"{shown} {fault.cause.replace('{place}', 'some row')}. {fault.cure}.") from None
    except OSError as error:
        raise unreadable(shown, error) from None
    return sheets


def unreadable(shown: str, error: OSError) -> UserError:
    return UserError(f"{shown} cannot be read ({error.strerror}). Close it, and run again.")


def written_rows(path: str) -> list[Row]:
    """Return the rows of a CSV file that is as we wrote it, whatever its size."""
    with storage.open_local(path) as local, local.open(encoding="utf-8-sig", newline="") as file:
        names, *rows = map(_unguarded, csv.reader(file))
    return [dict(zip(names, row, strict=True)) for row in rows]


def _unguarded(cells: Iterable[str]) -> list[str]:
    return [_GUARDED.sub(r"\1\2\3", cell) for cell in cells]


def _folded(heading: str) -> str:
    return plain(heading).replace("_", " ")


def _is_term(cell: str) -> bool:
    return plain(cell) == "term"


def _workbook(content: Content) -> Iterator[tuple[Header, Iterable[Sequence[str]]]]:
    from pipeline.readers.tables import sheets

    with sheets.opened(content) as book:
        for sheet in book.sheets:
            top = (row.cells for row in book.rows(sheet, 0, HEADER_ROWS, sheets.LAST_COLUMN))
            if header := header_among(top, _is_term):
                width = max(number for number, name in enumerate(header.names, 1) if name) + UNHEADED
                yield (
                    header._replace(names=header.names[:width]),
                    [row.cells for row in book.rows(sheet, header.row + 1, sheets.LAST_ROW, width)],
                )


def _delimited(content: Content) -> Iterator[tuple[Header, Iterable[Sequence[str]]]]:
    if content.encoding is None:
        raise Damage("is neither an .xlsx workbook nor text", _SAVE)
    if header := find_header(content.start, _is_term):
        text = content.whole_text().rstrip("\x1a")
        reader = csv.reader(io.StringIO(text), delimiter=header.separator, skipinitialspace=True, strict=True)
        try:
            rows = list(map(_unguarded, reader))
        except csv.Error as error:
            raise Damage(f"is not valid CSV at line {reader.line_num} ({error})", _SAVE) from None
        yield header._replace(names=_unguarded(header.names)), rows[header.row + 1 :]


def _sheet(header: Header, below: Iterable[Sequence[str]], known: Mapping[str, str]) -> Sheet:
    lines = [[cell.strip() for cell in cells] for cells in below]
    headings = [name.strip() for name in header.names]
    headings += [""] * (max(map(len, lines), default=0) - len(headings))
    names: dict[str, int] = {}
    for number, heading in enumerate(headings):
        name = known.get(heading) or known.get(_folded(heading), heading)
        if name in ("term", "status") and name in names:
            raise Damage(f"has two columns headed {name!r}", "Rename one")
        if name or any(cells[number] for cells in lines if cells[number:]):
            names[name if name and name not in names else f"{name or 'column'} {number + 1}"] = number
    rows = [{name: cells[number] if cells[number:] else "" for name, number in names.items()} for cells in lines]
    rows = [row for row in rows if any(cell for name, cell in row.items() if name != STAMP)]
    rows = [row for row in rows if (plain(row["term"]), plain(row.get("status", ""))) != _HEAD]
    return Sheet(list(names), [row | {"status": _status(row.get("status", ""))} for row in rows])


def _status(typed: str) -> str:
    word = plain(typed).rstrip(".!")
    return word if word in STATUSES else SAID_OTHERWISE.get(word, typed)
