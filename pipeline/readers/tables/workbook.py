"""Excel's workbooks: the rows of each sheet that has the column of text."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, filterfalse, islice

from pipeline.readers.content import Content
from pipeline.readers.context import NoText, ReadContext, Rows, Unreadable
from pipeline.readers.fields import plain, text_fields
from pipeline.readers.tables import cells
from pipeline.readers.tables.headers import HEADER_ROWS, Header, header_among, names_text
from pipeline.readers.tables.rows import as_rows
from pipeline.readers.tables.sheets import LAST_COLUMN, LAST_ROW, Row, Sheet, Workbook, opened

HIDDEN_COLUMN = "a hidden column"


def read(content: Content, context: ReadContext) -> Iterator[Rows]:
    with opened(content) as book:
        sheets = [sheet for sheet in book.sheets if not sheet.is_hidden or context.include_hidden]
        yield from _sheets(book, sheets, context)
        context.tally.drop("sheets", "hidden", len(book.sheets) - len(sheets))


def _sheets(book: Workbook, sheets: list[Sheet], context: ReadContext) -> Iterator[Rows]:
    unheaded: list[Sequence[str]] = []
    passed_over: list[str] = []
    is_text, any_read, hides_text = names_text(context.text_field), False, False
    for sheet in sheets:
        top = list(book.rows(sheet, 0, HEADER_ROWS, LAST_COLUMN))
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
        below = _numbered(book.rows(sheet, header.row + 1, LAST_ROW, width), context)
        for rows in as_rows(cells.blocks(below, Header(names, header.row), context.text_field), context):
            yield rows._replace(place=f", {sheet.title[:31]}" if sheets[1:] else "")
        any_read = True
    if hides_text and not any_read:
        raise Unreadable("hides its column of text", "To read it, name it with --text-field", HIDDEN_COLUMN)
    if not any_read:
        raise cells.no_header(context.text_field, unheaded, "|".join(chain.from_iterable(unheaded)))
    for title in passed_over:
        context.tally.drop("sheets", NoText.reason, example=title)


def _less_hidden(headings: Row, context: ReadContext) -> list[str]:
    """Blank the headings of the hidden columns that no flag names."""
    # Which sheets give pages must not depend on the fields that a condition asks for.
    own = filterfalse(names_text(context.text_field), context.own_fields)
    flags = [context.text_field, context.url_field, context.id_field, context.date_field, *own]
    named = set(map(plain, flags + text_fields(context.text_field) * bool(context.text_field)))
    hidden = () if context.include_hidden else headings.hidden_columns
    return [name * (column not in hidden or plain(name) in named) for column, name in enumerate(headings.cells, 1)]


def _numbered(rows: Iterable[Row], context: ReadContext) -> Iterator[tuple[int, Sequence[str]]]:
    for number, row in enumerate(rows, 1):
        if context.include_hidden or not row.is_hidden:
            yield number, row.cells
        elif any(row.cells):
            context.drop_page("a hidden row")
