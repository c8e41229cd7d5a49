"""CSV, with any of the usual separators, and with titles or empty rows about its header."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from pipeline.readers import fields
from pipeline.readers.content import Content
from pipeline.readers.fields import TEXT_FIELD, no_such_field, plain
from pipeline.readers.reading import PAGE_BYTES, RECORD_BYTES, Damage, Document, Reading
from pipeline.readers.streams import cut_short

SEPARATORS = ",\t;|"
HEADER_ROWS = 50
"""How far down the header may lie."""

_COLUMN_NAME = re.compile(r"[\w.:-]*( [\w.:-]+)?")
_PROSE = re.compile(r"(?: [^\s,;|]{1,40}){5}")
"""Six words in a row."""
_REQUOTE = "Save it with quotes around each cell that holds a separator, a quote or a line break"


class Header(NamedTuple):
    names: list[str]
    separator: str
    row: int


def looks_like_table(start: str, text_field: str) -> bool:
    """Whether a file that is not named as a table opens with a header, and not with prose that has "text" in it."""
    first_line = start[:2000].lstrip().partition("\n")[0].partition("\r")[0]
    wanted = plain(text_field or TEXT_FIELD)
    if wanted not in first_line.casefold() or not (header := _find_header(first_line, wanted)):
        return False
    return len(header.names) > 1 and bool(
        text_field or (", " not in first_line and all(map(_COLUMN_NAME.fullmatch, header.names)))
    )


def read(content: Content, reading: Reading) -> Iterator[Document]:
    with content.text() as text:
        yield from fields.documents(rows(text, content.start, reading), reading)


def rows(text: IO[str], start: str, reading: Reading) -> Iterator[dict[str, str]]:
    """Give the rows below the header, which is the first row that names the column of text."""
    csv.field_size_limit(RECORD_BYTES)
    wanted = reading.text_field or TEXT_FIELD
    header = _find_header(start, plain(wanted))
    if header is None:
        widest = max((found.names for found in _first_rows(start, 5)), key=len, default=[])
        fault = no_such_field(wanted, "--text-field", widest)
        # A table of names or figures may be passed over. One with prose under another heading must not be.
        raise Damage(fault.cause, fault.cure) if _PROSE.search(start) else fault
    if [plain(name) for name in header.names].count(plain(wanted)) > 1:
        raise Damage(f"has two columns named {wanted!r}", "Rename one")
    lines, width = _Lines(text), len(header.names)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=width > 1, strict=True)
    reading.unit = "line"
    try:
        for row, cells in enumerate(reader):
            if width == 1:
                cells = [header.separator.join(cells)]  # With one column, there is nothing to separate.
            if row > header.row and any(cell and not cell.isspace() for cell in cells) and cells != header.names:
                if any(cell.strip() for cell in cells[width:]):
                    raise Damage(f"has {len(cells)} cells in {{place}}, under a header of {width}", _REQUOTE)
                if len(cells) < width and not lines.last.endswith("\n"):
                    raise cut_short()
                yield dict(zip(header.names, cells, strict=False))
            reading.number = reader.line_num + 1
    except csv.Error as error:
        if "end of data" in str(error):
            cure = "Close the quote or download the file again"
            raise Damage("ends inside a quoted cell of the row at {place}", cure) from None
        raise Damage(f"is not valid CSV in the row at {{place}} ({error})", _REQUOTE) from None


class _Lines:
    """Lines of bounded length. The bound is above the limit on a cell, so a line that it splits is refused."""

    def __init__(self, text: IO[str]) -> None:
        self._text, self.last = text, ""

    def __iter__(self) -> Iterator[str]:
        for line in iter(partial(self._text.readline, RECORD_BYTES + PAGE_BYTES), ""):
            self.last = line
            yield line


def _first_rows(start: str, count: int) -> Iterator[Header]:
    """The first rows, as each separator would split them."""
    for separator in SEPARATORS:
        with suppress(csv.Error):
            cells = csv.reader(io.StringIO(start[: 1 << 16], newline=None), delimiter=separator, skipinitialspace=True)
            for row, names in enumerate(islice(cells, count)):
                yield Header(names, separator, row)


def _find_header(start: str, wanted: str) -> Header | None:
    found = [row for row in _first_rows(start, HEADER_ROWS) if wanted in map(plain, row.names)]
    return min(found, key=lambda header: (header.row, -len(header.names)), default=None)
