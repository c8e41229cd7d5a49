"""Find the header of a table that a person saved, and the separator between its cells."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from pipeline.readers.fields import plain, text_fields

SEPARATORS = ",\t;|"
HEADER_ROWS = 50
"""How far down the header may lie."""
PROSE = re.compile(r"(?: [^\s,;|]{1,40}){5}")
"""Six words in a row."""
NUMBER = re.compile(r"[-+(<>~$€£ ]*\d[\d.,'  \xa0]*[%kKM$€£) ]*")
_COLUMN_NAME = re.compile(r"[\w.:-]*( [\w.:-]+)?")
_SURVEY_HEADINGS = {
    *((name, name) for name in ("startdate", "enddate", "recordeddate", "responseid", "duration(inseconds)")),
    *(("v1", "responseid"), ("status", "responsetype")),
}
"""A heading and what stands below it in a second header row, in lower case and without spaces."""
_IMPORT_ID = re.compile(r"""\{["']importid["']:""")

Names = Callable[[str], object]
"""Says whether a cell names the column that is wanted."""


class Header(NamedTuple):
    names: Sequence[str]
    row: int
    separator: str = ""


def first_rows(start: str, separator: str, count: int = HEADER_ROWS) -> Iterator[list[str]]:
    """The first rows of a text, as a separator splits them."""
    with suppress(csv.Error):
        text = io.StringIO(start[: 1 << 16], newline=None)
        yield from islice(csv.reader(text, delimiter=separator, skipinitialspace=True), count)


def find_header(start: str, is_wanted: Names) -> Header | None:
    """The first row of a text that names the wanted column, by the separator that gives it the most cells."""
    found = [
        header._replace(separator=separator)
        for separator in SEPARATORS
        if (header := header_among(first_rows(start, separator), is_wanted))
    ]
    return min(found, key=lambda header: (header.row, -len(header.names)), default=None)


def header_among(rows: Iterable[Sequence[str]], is_wanted: Names) -> Header | None:
    """The first row that names the wanted column. Titles and notes may stand above it, but no rows of the table."""
    above = 0
    for row, cells in enumerate(rows):
        filled = [cell for cell in cells if cell.strip()]
        if any(map(is_wanted, filled)):
            is_data = above >= len(filled) > 1 and any(NUMBER.fullmatch(cell) or PROSE.search(cell) for cell in filled)
            return None if is_data else Header(cells, row)
        above = max(above, len(filled)) if filled else 0
    return None


def continues_header(header: Header, cells: Sequence[str]) -> bool:
    """Whether a row is one of those that Qualtrics or SurveyMonkey puts between the header and the answers."""
    names, below = (["".join(cell.split()).casefold() for cell in row] for row in (header.names, cells))
    pairs = set(zip(names, below, strict=True))
    is_monkey = {("respondentid", ""), ("collectorid", "")} <= pairs or (not below[0] and "response" in below)
    return (
        is_monkey
        or bool(pairs & _SURVEY_HEADINGS)
        or "open-endedresponse" in below
        or any(map(_IMPORT_ID.match, below))
    )


def names_text(text_field: str) -> Names:
    wanted = {plain(name) for name in (text_field, *text_fields(text_field)) if name}
    return lambda cell: plain(cell) in wanted


def looks_like_table(start: str, text_field: str) -> bool:
    """Whether a file that is not named as a table opens with a header, and not with prose that has "text" in it."""
    first_line = start[:2000].lstrip().partition("\n")[0].partition("\r")[0]
    if not (text_field or "text" in first_line.casefold()):
        return False
    header = find_header(first_line, names_text(text_field))
    if header is None or len(header.names) < 2:
        return False
    return bool(text_field or (", " not in first_line and all(map(_COLUMN_NAME.fullmatch, header.names))))
