"""Excel's workbooks: the rows of each sheet that has the column of text."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Damage, NoText, ReadContext, Rows
from pipeline.readers.fields import as_strings
from pipeline.readers.tables import cells
from pipeline.readers.tables.headers import HEADER_ROWS, header_among, names_text
from pipeline.readers.tables.rows import as_rows

LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 10
"""Excel's own limit on rows, and ours on columns. openpyxl makes up every empty cell before a far one."""
FAULTS = (ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError, SyntaxError)
"""openpyxl has no error of its own for a part that is not as it expects."""


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    with opened(content) as book:
        yield from _sheets([sheet for sheet in book.worksheets if sheet.sheet_state == "visible"], content, context)
        context.tally.drop("sheets", "hidden", sum(sheet.sheet_state != "visible" for sheet in book.worksheets))


@contextmanager
def opened(content: Content) -> Iterator[Any]:
    with zips.opened(content), content.seekable() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # They are about styles, which are not read.
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            yield book
        except FAULTS as error:
            raise Damage(f"is no sound workbook ({str(error)[:100]})", "Open it and save it again") from None


def _sheets(sheets: list[Any], content: Content, context: ReadContext) -> Iterator[Rows]:
    unheaded: list[Sequence[str]] = []
    passed_over: list[str] = []
    any_read = False
    for sheet in sheets:
        top = list(rows_of(sheet, 0, HEADER_ROWS, LAST_COLUMN, content))
        if (header := header_among(top, names_text(context.text_field))) is None:
            unheaded += islice(filter(any, top), 5)
            passed_over += [sheet.title] * any(map(any, top))
            continue
        width = max(number for number, name in enumerate(header.names, 1) if name)
        header = header._replace(names=header.names[:width])
        below = rows_of(sheet, header.row + 1, LAST_ROW, width, content)
        for rows in as_rows(cells.blocks(below, header, context.text_field), context):
            yield rows._replace(place=f", {sheet.title[:31]}" if sheets[1:] else "")
        any_read = True
    if not any_read:
        raise cells.no_header(context.text_field, unheaded, "|".join(chain.from_iterable(unheaded)))
    for title in passed_over:
        context.tally.drop("sheets", NoText.reason, example=title)


def rows_of(sheet: Any, first: int, end: int, width: int, content: Content) -> Iterator[Sequence[str]]:
    """Rows of one width. A shared string is stored once, so each use of it counts toward the limit on bombs."""
    sheet.reset_dimensions()  # Many programs write wrong ones.
    rows = sheet.iter_rows(min_row=first + 1, max_row=end, max_col=width, values_only=True)
    while True:
        with warnings.catch_warnings(action="ignore"):
            some = list(islice(rows, 256))
        if not some:
            return
        for row in some:
            texts = as_strings(row) if row.count(None) < width else [""] * width
            whole = "".join(texts)
            content.allowance.spend(len(whole) + width)
            yield list(map(unescape, texts)) if "_x" in whole else list(texts)
