"""The table of a segment's fields: a row for each page, and a column of text for each field that was asked for."""

from collections.abc import Iterable

import pyarrow as pa

from pipeline.pages import PAGES

STANDARD = ("page", "url", "site", "file", "date")
"""Every page has these. A row's own column called `page`, `site` or `file` stands in for ours."""
NAMES_BESIDE = ".names.parquet"
NAMES = pa.schema([("name", pa.large_string())])
"""The table beside it lists the fields that its rows have, whether or not they were asked for."""
COMMON = ["page", "url", "id", "file", "place", "date"]


def names_beside(path: str) -> str:
    return path.removesuffix(".parquet") + NAMES_BESIDE


def stored_name(field: str) -> str:
    """A dot would make Parquet's reader look for a nested column."""
    return field if field in ("url", "date") else f"own {field.replace('.', ' > ')}"


def schema(own_fields: Iterable[str]) -> pa.Schema:
    own = ((stored_name(name), pa.large_string()) for name in own_fields)
    return pa.schema([*map(PAGES.field, COMMON), ("decimal_commas", pa.bool_()), *own])
