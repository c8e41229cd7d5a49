"""Tables to and from the libraries that users hold them in. It imports none that the user has not."""

import sys
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pyarrow as pa

from pipeline.errors import UserError
from pipeline.store.columns import strings

Converter = Callable[[pa.Table], Any]


def as_table(data: Any) -> pa.Table | None:
    """Return the rows of a frame, a table or a dataset, and None for anything else."""
    library, kind = _library(data), type(data).__name__
    if library == "datasets" and isinstance(data, Mapping):
        raise UserError(
            f"The dataset has the splits {', '.join(data)}. Give one of them, as in data[{next(iter(data))!r}]."
        )
    if library == "datasets" and hasattr(data, "features"):
        return pa.concat_tables(data.with_format("arrow").iter(10_000)) if data.features else None
    if library == "pandas" and hasattr(data, "columns"):
        data = data.reset_index() if data.index.name is not None and data.index.name not in data.columns else data
        return table_of(dict(data.items()))
    if library == "polars" and kind.endswith("Frame"):
        return data.lazy().collect().to_arrow()
    if isinstance(data, Mapping):
        return table_of(data)
    return pa.table(data) if hasattr(data, "__arrow_c_stream__") and not is_column(data) else None


def is_column(data: Any) -> bool:
    return isinstance(data, pa.Array | pa.ChunkedArray) or type(data).__name__ in ("Series", "Column", "Index")


def as_list(values: Iterable[Any]) -> list[Any]:
    return values.to_pylist() if isinstance(values, pa.Array | pa.ChunkedArray) else list(values)


def table_of(columns: Mapping[Any, Iterable[Any]]) -> pa.Table:
    return pa.table({str(name): _column(values) for name, values in columns.items()})


def as_strings(values: Iterable[Any]) -> pa.Array:
    """A missing value, however its library marks it, is an empty text."""
    return strings(map(_as_text, values))


def converter(data: Any) -> Converter | None:
    """Return what turns an Arrow table into the kind of frame that was given."""
    match _library(data):
        case "pandas":
            return pa.Table.to_pandas
        case "polars":
            return sys.modules["polars"].from_arrow
        case "datasets":
            return sys.modules["datasets"].Dataset
    return None


def _library(data: Any) -> str:
    libraries = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((name for name in libraries if name in ("pandas", "polars", "datasets")), "")


def _column(values: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, str | bytes):
        values = [values]
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, ValueError, TypeError, OverflowError):  # Its values are of several types.
        return as_strings(values)
    is_category = pa.types.is_dictionary(column.type)
    own_type = column.type.value_type if is_category else column.type
    if isinstance(own_type, pa.BaseExtensionType):  # Such as the intervals of pandas.cut, and periods.
        return as_strings(values)
    return column.cast(own_type) if is_category else column


def _as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None or str(value) in ("nan", "<NA>", "NaT") else str(value)
