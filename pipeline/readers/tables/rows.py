"""Make a page of each row, whatever the format."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pipeline.pages import texts_of
from pipeline.readers.context import NAME_IT, Damage, ReadContext, Rows
from pipeline.readers.fields import (
    Block,
    Column,
    as_strings,
    first_of,
    lookup,
    names_in,
    no_such_field,
    text_fields,
)
from pipeline.readers.tables import row_text

URL_FIELDS = ("url", "metadata.warc_url", "metadata.url", "meta.url", "warc_headers.warc-target-uri")
"""Where C4 and FineWeb, Dolma, RedPajama and OSCAR keep the address."""
LONGEST_DATE = 100
PATIENCE = 1000
"""How many rows may lack a field before it is taken to be misnamed."""


def wanted_fields(context: ReadContext) -> list[str]:
    """Every name that `as_rows` may look up."""
    urls, ids, dates = _naming_fields(context)
    return [context.text_field, *text_fields(context.text_field), *urls, *ids, *dates, *context.own_fields]


def _naming_fields(context: ReadContext) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
    urls = [context.url_field] if context.url_field else URL_FIELDS
    return urls, [context.id_field or "id"], [context.date_field or "date"]


def as_rows(blocks: Iterable[Block], context: ReadContext) -> Iterator[Rows]:
    """Make pages of the rows. Raise `Damage` if a field that a flag names is in none of the first rows."""
    named = {"--url-field": context.url_field, "--id-field": context.id_field, "--date-field": context.date_field}
    totals, names = context.tally.totals, text_fields(context.text_field)
    before, known, unseen = totals["pages_read"], dict[str, None](), None
    for block in blocks:
        if unseen is None:
            if names[1:] and lookup(block, context.text_field) is not None:
                names = [context.text_field]
            unseen = dict.fromkeys(names, "--text-field") | {name: flag for flag, name in named.items() if name}
        first = totals["pages_read"] - before + 1
        unseen = {name: flag for name, flag in unseen.items() if not _has(block, name)}
        if unseen or (context.own_fields and first <= PATIENCE):
            known |= dict.fromkeys(names_in(block))
        if unseen and first + block.size > PATIENCE:
            break
        rows = _rows(block, names, first, context)
        context.known_fields.update(known | dict.fromkeys(rows.own_fields))
        yield rows
    for name, flag in (unseen or {}).items():
        fault = no_such_field(name, flag, known)
        # A file that has only some of the fields of text is no data of another kind, to be passed over.
        raise fault if unseen and unseen.keys() >= set(names) else Damage(fault.cause, fault.cure)


def _has(block: Block, name: str) -> bool:
    return name in block.listed or lookup(block, name) is not None


def _rows(block: Block, names: list[str], first: int, context: ReadContext) -> Rows:
    rows = block.rows or range(first, first + block.size)
    texts = [_texts(column, name, rows) for name in names if (column := lookup(block, name)) is not None]
    contents, is_html = row_text.contents(texts or [[""] * block.size], context)
    urls, ids, dates = (_first_found(block, own) for own in _naming_fields(context))
    urls = ["" if url.isdigit() else url for url in urls] if any(urls) else urls
    if any(dates) and max(map(len, dates)) > LONGEST_DATE:
        dates = [date[:LONGEST_DATE] for date in dates]
    own = {name: as_strings(column) for name in context.own_fields if (column := lookup(block, name)) is not None}
    numbers = np.arange(block.size)
    return Rows(
        texts_of(urls), contents, is_html, texts_of(ids), texts_of(dates), numbers, rows, own, block.decimal_commas
    )


def _texts(values: Column, name: str, rows: Sequence[int]) -> Sequence[str]:
    kinds = set(map(type, values))
    if {list, dict} & kinds:
        for number, value in zip(rows, values, strict=True):
            if _holds_object(value):
                cure = f"{NAME_IT} --text-field, with a dot before a field inside it"
                raise Damage(f"has an object, not text, as {name!r} in row {number:,}", cure)
    return values if kinds == {str} else as_strings(values, "\n")


def _holds_object(value: Any) -> bool:
    return any(map(_holds_object, value)) if isinstance(value, list) else isinstance(value, dict)


def _first_found(block: Block, names: Sequence[str]) -> list[str]:
    columns = [column for name in names if (column := lookup(block, name)) is not None]
    return list(map(str.strip, as_strings(first_of(columns)))) if columns else [""] * block.size
