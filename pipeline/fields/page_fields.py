"""Each page's fields, from the table that `ReadFields` stores for a segment."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline import pages
from pipeline.errors import UserError
from pipeline.fields.stored import STANDARD, names_beside, stored_name
from pipeline.fields.typed import Column, Typed, as_dates, typed
from pipeline.readers.fields import plain
from pipeline.sources import Segment
from pipeline.steps.notes import listed
from pipeline.steps.sites import site_of
from pipeline.store import tables
from pipeline.store.arrays import as_flags
from pipeline.store.columns import numbers_of, strings, whole

LISTED = 60


def known_fields(paths: Iterable[str]) -> list[str]:
    """Return the fields that some page has, in any of the segments whose tables these are."""
    own = [name for path in paths for name in tables.read_whole(names_beside(path))["name"].to_pylist()]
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
        self._path, self._segment, self._date_order = path, segment, date_order

    @cached_property
    def pages(self) -> NDArray[np.int64]:
        """The number of each page, in rising order."""
        return numbers_of(self._read(["page"])["page"])

    def values(self, name: str) -> pa.Array:
        """Return a field's value for each of `pages`, or null: a bool, int64, float64, timestamp or large_string."""
        return self.with_doubts(name).values

    def with_doubts(self, name: str) -> Typed:
        """Return the same, with what stood in the way of reading them."""
        name = plain(name)
        if name == "url" or (name in STANDARD and self._stored(name).null_count):
            return Typed(self.texts(name))
        return self.dates(name) if name == "date" else typed(self._column(name))

    def dates(self, name: str) -> Typed:
        """Return a field that is meant to hold dates."""
        return as_dates(self._column(name))

    def _column(self, name: str) -> Column:
        table, labels = self._read(["file", "decimal_commas"]), [file.label for file in self._segment.files]
        _, commas = as_flags(whole(table["decimal_commas"]))
        return Column(name, self.texts(name), numbers_of(table["file"]), labels, commas, self._date_order)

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
        return (pages.names if name == "page" else pages.files)(table, self._segment)

    def _read(self, columns: Iterable[str]) -> pa.Table:
        return tables.read_whole(self._path, list(columns))
