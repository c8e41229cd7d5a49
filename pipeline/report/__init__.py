"""report.html: one file that works offline. A job describes it with these, and hands it to `write_report`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

REPORT = "report.html"
MOST_ROWS = 20_000
"""How many rows of a table come with evidence. With more, the report would be slow to open and too large to send."""


class Tab(NamedTuple):
    """One of the report's tables."""

    title: str
    file: str
    """The CSV that holds its rows."""
    columns: Sequence[str]
    """The columns of that CSV."""
    rows: pa.Table
    """The first rows. An opened one shows its `examples`, `variants`, `top_sites` and `top_tlds`, if it has any."""
    total: int
    label: str = "phrase"
    """The column that names a row."""
    measure: str = "count"
    """The column that is charted until the reader sorts by another. With none, there is no chart."""
    searched: Sequence[str] = ()
    """Columns to search, besides the label and its spellings."""
    every_row: Iterable[pa.RecordBatch] | None = None
    """All `total` rows in order, if `rows` may be fewer. They need no evidence, and are streamed once."""
    every_row_in: str = ""
    """The file that holds them all, if the CSV does not."""


class Chart(NamedTuple):
    """A bar chart. Bars with values below zero point left."""

    title: str
    bars: Sequence[tuple[str, float]]
    """Labels and values, from the top down."""
    caption: str = ""


class Slot(NamedTuple):
    """A group as charts show it, or a run of periods from `first` to `last`."""

    first: str
    last: str
    pages: int
    gap: int
    """How many slots' worth of periods without pages come before it."""


class Groups(NamedTuple):
    """The groups of a run. A row's `series` lists the slots that hold it, each with a number of pages."""

    noun: str
    by_time: bool
    size: int
    slots: Sequence[Slot]
    tab: str
    """The title of the tab whose rows are set side by side, by their `group`."""


@dataclass(frozen=True)
class Report:
    """What a job says in its report. The sources, flags, funnel and command come from its run.json."""

    title: str
    """The question that was asked. The sources are added to it."""
    tabs: Sequence[Tab]
    meanings: Mapping[str, str] = field(default_factory=dict)
    """What columns mean, beyond or in place of `columns.MEANINGS`. One that no CSV has is shown in the opened row."""
    headings: Mapping[str, str] = field(default_factory=dict)
    """Headings for the columns whose names would not make good ones."""
    facts: Sequence[tuple[str, str]] = ()
    """Further lines under the title, each with its label."""
    figures: Mapping[str, int] = field(default_factory=dict)
    """Further large numbers at the top, by their labels."""
    charts: Sequence[Chart] = ()
    guide: Sequence[str] = ()
    """Paragraphs on how to read the tables."""
    marked: Sequence[str] = ()
    """Phrases to underline in every sentence, besides the row's own."""
    groups: Groups | None = None
