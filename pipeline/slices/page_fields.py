"""Read the fields of a segment's pages, store them, and give them back typed. Only a run that asks for fields does."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline import pages
from pipeline.addresses import safe_links, safe_name, site_of
from pipeline.errors import UserError
from pipeline.pages import PAGES
from pipeline.plan.stages import StageContext
from pipeline.readers.context import Document, Rows
from pipeline.readers.fields import plain
from pipeline.readers.inputs import Segment
from pipeline.readers.segments import as_page, batch_of_rows
from pipeline.slices.field_types import Column, Typed, as_dates, typed
from pipeline.store import tables
from pipeline.store.columns import as_flags, as_mask, numbers_of, strings, whole
from pipeline.tally import listed

STANDARD = ("page", "url", "site", "file", "date")
"""Every page has these. A row's own column called `page`, `site` or `file` stands in for ours."""
NAMES = pa.schema([("name", pa.large_string())])
"""A side table: the names of all the fields that the segment's rows have, whether or not they were asked for."""
COMMON = ["page", "url", "id", "file", "place", "date"]
LISTED = 60


def stored_name(field: str) -> str:
    """A dot would make Parquet's reader look for a nested column."""
    return field if field in ("url", "date") else f"own {field.replace('.', ' > ')}"


def fields_schema(own_fields: Iterable[str]) -> pa.Schema:
    own = ((stored_name(name), pa.large_string()) for name in own_fields)
    return pa.schema([*map(PAGES.field, COMMON), ("decimal_commas", pa.bool_()), *own])


def read_fields(context: StageContext, own_fields: Sequence[str]) -> None:
    known: dict[str, None] = {}
    schema = fields_schema(own_fields)

    def batches() -> Iterator[pa.RecordBatch]:
        yield from _batches(context.contents(own_fields=own_fields, known_fields=known), own_fields, schema)
        tables.write(tables.side_table(context.path, "names"), NAMES, [pa.record_batch([strings(known)], NAMES)])

    context.store(schema, batches())


def _batches(found: Iterable[Document | Rows], own: Sequence[str], schema: pa.Schema) -> Iterator[pa.RecordBatch]:
    for kind, run in groupby(found, type):
        if kind is Document:
            documents = (as_page(each, b"") for each in run if isinstance(each, Document))
            yield from (_with_own(batch, [None] * len(own), False, schema) for batch in pages.batches(documents))
        for rows in (each for each in run if isinstance(each, Rows)):
            batch = batch_of_rows(rows._replace(contents=pages.blanks(len(rows.numbers))))
            yield _with_own(batch, [rows.own_fields.get(name) for name in own], rows.decimal_commas, schema)


def _with_own(
    batch: pa.RecordBatch, own: list[Sequence[str] | None], decimal_commas: bool, schema: pa.Schema
) -> pa.RecordBatch:
    columns = [
        pa.nulls(len(batch), pa.large_string()) if texts is None else strings(map(_safe, texts)) for texts in own
    ]
    commas = as_mask(np.full(len(batch), decimal_commas))
    return pa.record_batch([*batch.select(COMMON).columns, commas, *columns], schema)


def _safe(value: str) -> str:
    """A field may hold an address, whose secrets must stay out of the cache too."""
    value = value.strip()
    return safe_name(value) if "://" in value[:12] and " " not in value else safe_links(value)


def known_fields(paths: Iterable[str]) -> list[str]:
    """Return the fields that some page has, in any of the segments whose tables these are."""
    own = [name for path in paths for name in tables.read_whole(tables.side_table(path, "names"))["name"].to_pylist()]
    known = {plain(name): name for name in (*own[::-1], *STANDARD)}
    return list(dict.fromkeys(known[plain(each)] for each in (*STANDARD, *own)))


def check_known(flag: str, names: Iterable[str], paths: Iterable[str], hint: str = "") -> None:
    """Raise `UserError` for a field that no page has."""
    known = known_fields(paths)
    for name in names:
        if plain(name) not in map(plain, known):
            shown = listed([each[:40] for each in known], LISTED)
            raise UserError(f"{flag}: no page has a field {name!r}. They have {shown}.{hint}")


class PageFields:
    """The fields of every page that a segment's files hold, even of those that a later stage drops."""

    def __init__(self, path: str, segment: Segment, date_order: str = "") -> None:
        self._path, self._segment, self.date_order = path, segment, date_order

    @cached_property
    def pages(self) -> NDArray[np.int64]:
        """The number of each page, in rising order."""
        return numbers_of(self._read(["page"])["page"])

    def values(self, name: str) -> pa.Array:
        """Return a field's value for each of `pages`, or null: a bool, int64, float64, timestamp or large_string."""
        return self.typed(name).values

    def typed(self, name: str) -> Typed:
        """Return a field's values, with an example and the count of any that could not be read."""
        name = plain(name)
        if name == "url" or (name in STANDARD and self._stored(name).null_count):
            return Typed(self.texts(name))
        return self.dates(name) if name == "date" else typed(self._column(name))

    def dates(self, name: str) -> Typed:
        """Return a field that is meant to hold dates."""
        return as_dates(self._column(name))

    def _column(self, name: str) -> Column:
        table, labels = self._read(["file", "decimal_commas"]), self._segment.labels
        _, commas = as_flags(whole(table["decimal_commas"]))
        return Column(name, self.texts(name), numbers_of(table["file"]), labels, commas, self.date_order)

    def texts(self, name: str) -> pa.LargeStringArray:
        """Return a field as it was written, or null where it is empty."""
        found = self._stored(name := plain(name))
        if found.null_count and name in STANDARD:
            found = pc.coalesce(found, self._standard(name))
        return pc.if_else(pc.binary_length(found).cast(pa.bool_()), found, pa.nulls(len(found), found.type))

    def _stored(self, name: str) -> pa.LargeStringArray:
        """Null where a page's file has no such column."""
        return whole(self._read([stored_name(name)]).column(0))

    def _standard(self, name: str) -> pa.LargeStringArray:
        table = self._read(pages.NAME_COLUMNS)
        if name == "site":
            return strings(map(site_of, table["url"].to_pylist()))
        return (pages.names if name == "page" else pages.files)(table, self._segment.labels)

    def _read(self, columns: Iterable[str]) -> pa.Table:
        return tables.read_whole(self._path, list(columns))
