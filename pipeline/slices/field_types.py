"""Give a column of text the type that its values show. Decimal marks and date orders are decided per file."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.errors import UserError
from pipeline.slices import dates, numbers
from pipeline.store.columns import as_array, as_mask, as_numbers, only_where

_MARKS = "- -- – — ? na n/a n.a. nan nat null \\n none unknown #n/a #div/0! #value! #ref! #num! #name? #null!"
MISSING = frozenset(["", *_MARKS.split()])
"""What people and spreadsheets put for a missing number or date. In a column of words, these are words."""
BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}
DATE_ORDERS = ("mdy", "dmy")
_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)

Readings = Callable[[str], tuple[Any, Any]]


class Column(NamedTuple):
    """A field's text for each page of a segment, or null, and where each page is from."""

    name: str
    texts: pa.LargeStringArray
    files: NDArray[np.int32]
    labels: Sequence[str]
    decimal_commas: NDArray[np.bool_]
    date_order: str = ""


class Typed(NamedTuple):
    values: pa.Array
    odd: str = ""
    """In a column of text, a value that is no number. In one of dates, one that was taken as missing."""
    unread: int = 0
    """How many values were taken as missing."""


def typed(column: Column) -> Typed:
    """Return numbers, dates or booleans if every value is one, else text. A column with no values has no type."""
    texts, codes = _distinct(column.texts)
    if not (present := [text for text in texts if text.casefold() not in MISSING]):
        return Typed(column.texts if any(texts) else pa.nulls(len(codes)))
    if all(text.casefold() in BOOLEANS for text in present):
        booleans = [BOOLEANS.get(text.casefold()) for text in texts]
        return Typed(_spread(booleans, np.bool_, codes))
    odd = next((text for text in present if numbers.readings(text) == (None, None)), "")
    if not odd and (found := _numbers(column, texts, codes)) is not None:
        return Typed(found)
    no_date = next((text for text in present if dates.readings(text) == (None, None)), "")
    if odd and not no_date:
        return _dates(column, texts, codes, dates.readings)
    return Typed(column.texts, odd if no_date == present[0] and odd else no_date)


def as_dates(column: Column) -> Typed:
    """Return the timestamps of a field that is meant to hold dates."""
    return _dates(column, *_distinct(column.texts), dates.any_readings)


def _distinct(column: pa.LargeStringArray) -> tuple[list[str], NDArray[np.int32]]:
    """Return the distinct texts, and each page's number among them."""
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return [text or "" for text in encoded.dictionary.to_pylist()], as_numbers(encoded.indices)


def _spread(values: Sequence[Any], kind: type, codes: NDArray[Any]) -> pa.Array:
    known = np.array([value is not None for value in values], np.bool_)[codes]
    each = np.array([value or 0 for value in values], kind)[codes]
    return only_where(as_mask(each) if kind is np.bool_ else as_array(each), as_mask(known))


class _TwoReadings:
    """Each distinct text as read in two ways, such as month first and day first.

    A text that can be read in only one way settles it for its whole file.
    """

    def __init__(self, column: Column, texts: list[str], codes: NDArray[np.int32], readings: Readings) -> None:
        self.column, self.texts, self.codes = column, texts, codes
        both = list(map(readings, texts))
        self.first, self.second = [first for first, _ in both], [second for _, second in both]
        first, second = (np.array([value is not None for value in way], np.bool_) for way in (self.first, self.second))
        differ = np.array([one != other for one, other in zip(self.first, self.second, strict=True)], np.bool_)
        self.only_first, self.only_second = (first & ~second)[codes], (second & ~first)[codes]
        self.either, self.neither = (first & second & differ)[codes], (~first & ~second)[codes]
        self.says_first, self.says_second = self._by_file(self.only_first), self._by_file(self.only_second)
        self.unsettled = self.either & ~self.says_first & ~self.says_second

    def _by_file(self, pages: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.isin(self.column.files, self.column.files[pages])

    def example(self, pages: NDArray[np.bool_]) -> str:
        return self.texts[self.codes[pages.argmax()]]

    def fault(self, pages: NDArray[np.bool_], cause: str) -> UserError:
        label = self.column.labels[self.column.files[pages.argmax()]]
        return UserError(f"{label} has {self.example(pages)!r} as {self.column.name!r}, {cause}")

    def chosen(self, second: NDArray[np.bool_]) -> tuple[list[Any], NDArray[Any]]:
        return [*self.first, *self.second], self.codes + second * len(self.texts)


def _numbers(column: Column, texts: list[str], codes: NDArray[np.int32]) -> pa.Array | None:
    ways = _TwoReadings(column, texts, codes, numbers.readings)
    if (ways.says_first & ways.says_second).any():
        return None
    if (doubtful := ways.unsettled & column.decimal_commas).any():
        cure = "Save the column with no mark between thousands, or with commas between the cells"
        raise ways.fault(doubtful, f"in which the mark may part thousands or decimals. {cure}.")
    values, codes = ways.chosen(ways.says_second)
    are_whole = all(not isinstance(values[code], float) for code in np.unique(codes).tolist())
    if not are_whole:
        return _spread(values, np.float64, codes)
    return _spread([value if isinstance(value, int) else None for value in values], np.int64, codes)


def _dates(column: Column, texts: list[str], codes: NDArray[np.int32], readings: Readings) -> Typed:
    ways = _TwoReadings(column, texts, codes, readings)
    if (mixed := ways.says_first & ways.says_second).any():
        day_first = ways.example(ways.only_second & mixed)
        raise ways.fault(ways.only_first & mixed, f"month first, but also {day_first!r}. Write them all as 2020-04-03.")
    if ways.unsettled.any() and column.date_order not in DATE_ORDERS:
        cure = "Give --date-order dmy if the day comes first, or --date-order mdy"
        raise ways.fault(ways.unsettled, f"which is ambiguous, and no other date there settles it. {cure}.")
    values, codes = ways.chosen(ways.says_second | (ways.unsettled & (column.date_order == "dmy")))
    moments = _spread([value and (value - _EPOCH) // _MICROSECOND for value in values], np.int64, codes)
    unread = ways.neither & np.array([text.casefold() not in MISSING for text in texts], np.bool_)[ways.codes]
    return Typed(moments.view(pa.timestamp("us")), ways.example(unread) if unread.any() else "", int(unread.sum()))
