"""Excel's workbooks: the rows of each sheet that has the column of text."""

import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain, filterfalse, islice
from typing import Any, NamedTuple

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Damage, NoText, ReadContext, Rows, Unreadable
from pipeline.readers.fields import plain, text_fields
from pipeline.readers.tables import cells
from pipeline.readers.tables.headers import HEADER_ROWS, Header, header_among, names_text
from pipeline.readers.tables.number_formats import as_shown
from pipeline.readers.tables.rows import as_rows

LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 10
"""Excel's own limit on rows, and ours on columns."""
FAULTS = (ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError, SyntaxError)
"""openpyxl has no error of its own for a part that is not as it expects."""
HIDDEN_COLUMN = "a hidden column"


class _Row(NamedTuple):
    cells: Sequence[str]
    is_hidden: bool
    columns: Iterable[Mapping[str, str]]
    """The attributes of each run of columns in its sheet."""


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    with opened(content) as book:
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible" or context.include_hidden]
        yield from _sheets(sheets, content, context)
        context.tally.drop("sheets", "hidden", len(book.worksheets) - len(sheets))


@contextmanager
def opened(content: Content) -> Iterator[Any]:
    with zips.opened(content), content.seekable() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):  # They are about features that hold no text.
                book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
            yield book
        except FAULTS as error:
            raise Damage(f"is no sound workbook ({str(error)[:100]})", "Open it and save it again") from None


def _sheets(sheets: list[Any], content: Content, context: ReadContext) -> Iterator[Rows]:
    unheaded: list[Sequence[str]] = []
    passed_over: list[str] = []
    is_text, any_read, hides_text = names_text(context.text_field), False, False
    for sheet in sheets:
        top = list(_rows(sheet, 0, HEADER_ROWS, LAST_COLUMN, content))
        if (header := header_among((row.cells for row in top), is_text)) is None:
            shown = (_less_hidden(row, context) for row in top if not row.is_hidden)
            unheaded += islice(filter(any, shown), 5)
            passed_over += [sheet.title] * any(any(row.cells) for row in top)
            continue
        width = max(number for number, name in enumerate(header.names, 1) if name)
        names = _less_hidden(top[header.row], context)[:width]
        context.tally.drop("blocks", HIDDEN_COLUMN, names.count("") - header.names[:width].count(""))
        if not any(map(is_text, names)):
            hides_text = True
            continue
        below = _numbered(_rows(sheet, header.row + 1, LAST_ROW, width, content), context)
        for rows in as_rows(cells.blocks(below, Header(names, header.row), context.text_field), context):
            yield rows._replace(place=f", {sheet.title[:31]}" if sheets[1:] else "")
        any_read = True
    if hides_text and not any_read:
        raise Unreadable("hides its column of text", "To read it, name it with --text-field", HIDDEN_COLUMN)
    if not any_read:
        raise cells.no_header(context.text_field, unheaded, "|".join(chain.from_iterable(unheaded)))
    for title in passed_over:
        context.tally.drop("sheets", NoText.reason, example=title)


def _less_hidden(headings: _Row, context: ReadContext) -> list[str]:
    """Blank the headings of the hidden columns that no flag names."""
    # Which sheets give pages must not depend on the fields that a condition asks for.
    own = filterfalse(names_text(context.text_field), context.own_fields)
    flags = [context.text_field, context.url_field, context.id_field, context.date_field, *own]
    named = set(map(plain, flags + text_fields(context.text_field) * bool(context.text_field)))
    runs = [] if context.include_hidden else [run for run in headings.columns if _is_hidden(run, "width")]
    hidden = {column for run in runs for column in range(LAST_COLUMN + 1)[int(run["min"]) : int(run["max"]) + 1]}
    return [name * (column not in hidden or plain(name) in named) for column, name in enumerate(headings.cells, 1)]


def _numbered(rows: Iterable[_Row], context: ReadContext) -> Iterator[tuple[int, Sequence[str]]]:
    for number, row in enumerate(rows, 1):
        if context.include_hidden or not row.is_hidden:
            yield number, row.cells
        elif any(row.cells):
            context.drop_page("a hidden row")


def _is_hidden(attributes: Mapping[str, str], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size, 1)) == 0


def rows_of(sheet: Any, first: int, end: int, width: int, content: Content) -> Iterator[Sequence[str]]:
    """Give rows of one width, hidden or not, with each cell as it is shown."""
    return (row.cells for row in _rows(sheet, first, end, width, content))


def _rows(sheet: Any, first: int, end: int, width: int, content: Content) -> Iterator[_Row]:
    """openpyxl tells what is hidden only if it holds a whole workbook in memory, so its parser is called directly."""
    book, last = sheet.parent, first
    format_of = cache(partial(_number_format, sheet))
    with sheet._get_source() as source:
        dates = book.epoch, book._date_formats, book._timedelta_formats
        parser = WorkSheetParser(source, sheet._shared_strings, True, *dates)
        columns = parser.column_dimensions.values()
        for number, found in _quietly(parser.parse()):
            is_hidden = _is_hidden(parser.row_dimensions.pop(str(number), {}), "ht")
            if number > end:
                return
            if number <= last:
                continue
            texts = [""] * width
            for cell in found:
                if cell["column"] <= width and (value := cell["value"]) is not None:
                    text = value if isinstance(value, str) else as_shown(value, format_of(cell["style_id"]))
                    texts[cell["column"] - 1] = unescape(text) if "_x" in text else text
            # A shared string is stored once, so each use of it counts toward the limit on bombs.
            content.allowance.spend(sum(map(len, texts)) + width * (number - last))
            yield from [_Row([""] * width, False, columns)] * (number - last - 1)
            yield _Row(texts, is_hidden, columns)
            last = number


def _number_format(sheet: Any, style: int) -> str:
    try:
        return ReadOnlyCell(sheet, 0, 0, None, style_id=style).number_format or ""
    except (IndexError, TypeError):  # Some programs write no styles.
        return ""


def _quietly(rows: Iterator[Any]) -> Iterator[Any]:
    while True:
        with warnings.catch_warnings(action="ignore"):
            some = list(islice(rows, 256))
        if not some:
            return
        yield from some
