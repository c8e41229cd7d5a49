"""report.html: one file that works offline. This module holds what tasks hand to it."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

REPORT = "report.html"


class Tab(NamedTuple):
    """One of the report's tables."""

    title: str
    file: str
    """The CSV that holds its rows."""
    rows: pa.Table
    total: int
    """How many rows there are of which these are the first."""


class Chart(NamedTuple):
    """A bar chart. Bars with values below zero point left."""

    title: str
    bars: Sequence[tuple[str, float]]
    """Labels and values, from the top down."""
    caption: str = ""
    decimals: int = 0
