"""CSV and TSV, with any of the usual separators, and with titles or empty rows about the header."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

from pipeline.readers.content import Content
from pipeline.readers.context import PAGE_BYTES, RECORD_BYTES, Damage, ReadContext, Rows
from pipeline.readers.streams import cut_short
from pipeline.readers.tables import cells
from pipeline.readers.tables.headers import SEPARATORS, Header, find_header, first_rows, names_text
from pipeline.readers.tables.rows import as_rows

_REQUOTE = "Save it with quotes around each cell that holds a separator, a quote or a line break"


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    csv.field_size_limit(RECORD_BYTES)
    header = find_header(content.start, names_text(context.text_field))
    if header is None:
        rows = chain.from_iterable(first_rows(content.start, separator, 5) for separator in SEPARATORS)
        raise cells.no_header(context.text_field, rows, content.start)
    with content.text() as text:
        below = enumerate(_rows(_Lines(text), header, context), 1)
        yield from as_rows(cells.blocks(below, header, context.text_field), context)


class _Lines:
    """Lines of bounded length. The bound is above the limit on a cell, so a line that it splits is refused."""

    def __init__(self, text: IO[str]) -> None:
        self._read = partial(text.readline, RECORD_BYTES + PAGE_BYTES)
        self.last, self.following, self.count = "", self._read(), 0

    def __iter__(self) -> Iterator[str]:
        while self.following:
            self.last, self.following = self.following, self._read()
            self.count += 1
            yield self.last


def _rows(lines: _Lines, header: Header, context: ReadContext) -> Iterator[list[str]]:
    """Give the rows below the header, each as wide as it."""
    width = len(header.names)
    context.unit = "line"
    try:
        for _ in islice(csv.reader(lines, delimiter=header.separator, skipinitialspace=True), header.row + 1):
            context.number = lines.count + 1
        rarely_quoted = header.separator == "\t" or width == 1
        for row in _plain_or_quoted(lines, header) if rarely_quoted else _quoted(iter(lines), header):
            if len(row) != width:
                if any(cell.strip() for cell in row[width:]):
                    raise Damage(f"has {len(row)} cells in {{place}}, under a header of {width}", _REQUOTE)
                if not lines.last.endswith("\n") and len(row) < width and "".join(row).strip():
                    raise cut_short()
                row = (row + [""] * width)[:width]
            yield row
            context.number = lines.count + 1
    except csv.Error as error:
        if "end of data" in str(error):
            cure = "Close the quote or download the file again"
            raise Damage("ends inside a quoted cell of the row at {place}", cure) from None
        raise Damage(f"is not valid CSV in the row at {{place}} ({error})", _REQUOTE) from None


def _quoted(lines: Iterator[str], header: Header) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=header.separator, skipinitialspace=len(header.names) > 1, strict=True)


def _plain_or_quoted(lines: _Lines, header: Header) -> Iterator[list[str]]:
    """Spreadsheets quote the cells of a TSV or of a lone column as they do in CSV, and most scripts do not."""
    separator, width = header.separator, len(header.names)
    rest = iter(lines)
    for line in rest:
        if len(line) > RECORD_BYTES:
            raise csv.Error(f"a line is over {RECORD_BYTES >> 20} MiB")
        row = line.removesuffix("\n").split(separator)
        if '"' in line:
            try:
                row = next(_quoted(iter([line]), header))
            except csv.Error as error:
                # A quote that is left open runs on, unless this line and the next are whole rows.
                stray = len(row) == width > 1 and line.endswith("\n") and _is_next_row(lines.following, row)
                if "end of data" in str(error) and not stray:
                    row = next(_quoted(chain([line], rest), header))
        yield [separator.join(row)] if width == 1 else row


def _is_next_row(line: str, row: list[str]) -> bool:
    """Whether a line is like the row before it, and not the rest of a cell that has tabs in it."""
    following = line.split("\t")
    column = 1 if row[0].startswith('"') else 0
    return not line or (len(following) == len(row) and _shape(following[column]) == _shape(row[column]))


def _shape(cell: str) -> str:
    """Which kinds of character a cell opens with."""
    return re.sub(r"[\w @.-]+", "w", cell.strip()[:40])[:2]
