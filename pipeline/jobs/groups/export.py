"""Write the tables of a grouped run, and gather what its report and its summary show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from pipeline import tally
from pipeline.export import record
from pipeline.export.layout import Layout
from pipeline.jobs.groups import ALL_GROUPS, GROUPS, PERIODS, SIZES, TRENDS, GroupBy, GroupCounts, totals
from pipeline.jobs.groups.series import FEWEST_PAGES
from pipeline.jobs.groups.trends import strongest
from pipeline.report import MOST_ROWS, Slot
from pipeline.run import Run
from pipeline.store import database, storage, tables
from pipeline.store.columns import as_array, as_lists, as_mask, as_numbers, numbers_of, whole
from pipeline.store.csv_files import write_csv
from pipeline.tally import counted

GROUP_COLUMNS = ("group", "rank", "phrase", "kind", "z", "count", "pages", "share")
TREND_COLUMNS = ("phrase", "kind", "trend", "z", "peak", "first_seen", "count")
MOST_WITH_ZEROS = 1_000_000
"""Rows for the groups that lack a keyword are written while a spreadsheet can open them all."""
LEADERS, MOST_LED, LEADERS_IN_ALL = 100, 2000, 20_000
"""The report has up to so many rows of each group, for so many of the largest groups, and so many rows in all."""
GAPS = (
    "SELECT name, lead(place) OVER (ORDER BY number) - place - 1 AS size FROM groups QUALIFY size > 0 ORDER BY number"
)
MOST_PERIODS, MOST_GROUPS = 160, 60
IN_TIME = f"""
SELECT *, number // ceil(count(*) OVER () / {MOST_PERIODS})::INTEGER AS slot FROM groups WHERE NOT is_lacking
"""
LARGEST = f"""
SELECT *, row_number() OVER (ORDER BY number) - 1 AS slot
FROM (FROM groups ORDER BY pages DESC, number LIMIT {MOST_GROUPS})
"""
DESCRIBED = """
SELECT arg_min(name, number), arg_max(name, number), sum(pages), min(place) - lag(max(place)) OVER (ORDER BY slot) - 1,
    count(*)
FROM slots GROUP BY slot ORDER BY slot
"""
SERIES = """
SELECT "row", slot::INTEGER AS slot, sum(totals.pages)::BIGINT AS pages
FROM totals JOIN (SELECT item, "row" FROM items JOIN wanted USING (key, kind)) USING (item) JOIN slots USING (number)
GROUP BY ALL ORDER BY ALL
"""


@dataclass
class Grouped:
    """Each table has a column `series`. `leaders` and `trends` also have an occurrence as their `example`."""

    by: GroupBy
    of_matches: bool
    """Whether the rows are keywords or matches, which are all of one kind."""
    size: int
    """The number of groups."""
    slots: Sequence[Slot]
    rows: pa.Table
    """The run's own."""
    leaders: pa.Table
    """The most typical rows of the largest groups."""
    trends: pa.Table | None
    notes: list[str]


def export_groups(
    run: Run, groups: GroupCounts, rows: pa.Table, layout: Layout, top: int, files: Mapping[str, str]
) -> Grouped:
    """`rows` are those that the run's own tables list."""
    with totals.added_up(groups, run) as connection:
        by, said = groups.by, record.of_dates(tables.read_tally(groups.labels)) if groups.labels else []
        sizes = connection.sql('SELECT name AS "group", pages FROM groups ORDER BY number').to_arrow_table()
        write_csv(files[SIZES], [sizes], sizes.column_names)
        [(listed,)] = connection.sql("SELECT count(*) FROM items WHERE passes").fetchall()
        with_zeros = layout.lists_zeros and listed * len(sizes) <= MOST_WITH_ZEROS
        if layout.lists_zeros and not with_zeros:
            said.append(f"{GROUPS} would be too long with its zeros. A row that a group lacks has a count of 0 there.")
        of_matches = "item" in layout.tables.values()
        typical = totals.typical(connection, with_zeros, of_matches)
        leaders = _write_groups(typical, numbers_of(sizes["pages"]), top, files)
        said, trends = said + list(_notes(connection, by)), None
        if by.period:
            trends, found = strongest(connection, top)
            write_csv(files[TRENDS], [trends], TREND_COLUMNS)
            said += _trend_notes(connection, by, len(trends), found)
        slots = choose_slots(connection, bool(by.period))
        rows, leaders = (with_series(connection, each) for each in (rows, leaders))
        trends = None if trends is None else with_series(connection, trends)
        return Grouped(by, of_matches, len(sizes), slots, rows, leaders, trends, said)


class _Leaders:
    """The first rows of the largest groups, if they are typical of them and rest on more than one page in several."""

    def __init__(self, sizes: NDArray[np.int64]) -> None:
        self.batches: list[pa.RecordBatch] = []
        self._room, largest = np.zeros(len(sizes), np.int64), np.argsort(-sizes, kind="stable")[:MOST_LED]
        self._room[largest] = min(LEADERS, LEADERS_IN_ALL // max(len(largest), 1))

    def add(self, rows: pa.RecordBatch) -> None:
        z, pages, size, number = (as_numbers(rows[name]) for name in ("z", "pages", "group_pages", "number"))
        number = number[fit := np.flatnonzero((z > 0) & ((pages > 1) | (size < FEWEST_PAGES)))]
        taken = np.arange(len(fit)) - number.searchsorted(number) < self._room.take(number)
        np.subtract.at(self._room, number[taken], 1)
        self.batches.append(rows.take(as_array(fit[taken])))


def _write_groups(
    typical: pa.RecordBatchReader, sizes: NDArray[np.int64], top: int, files: Mapping[str, str]
) -> pa.Table:
    """Write both tables in one pass, and return the leaders."""
    leaders = _Leaders(sizes)
    schema = pa.schema(map(typical.schema.field, (*GROUP_COLUMNS, "key")))
    options = {"use_dictionary": ["group", "kind"], "write_statistics": ["group"], "store_schema": False}

    def first_rows(writer: pq.ParquetWriter) -> Iterator[pa.RecordBatch]:
        for batch in typical:
            writer.write_batch(batch.select(schema.names))
            yield (listed := batch.filter(as_mask(as_numbers(batch["rank"]) <= top)))
            leaders.add(listed)

    with storage.writing(files[ALL_GROUPS]) as draft, pq.ParquetWriter(draft, schema, **options) as writer:
        write_csv(files[GROUPS], first_rows(writer), GROUP_COLUMNS)
    return pa.Table.from_batches(leaders.batches, typical.schema)


def _notes(connection: Any, by: GroupBy) -> Iterator[str]:
    for name, pages in connection.sql("SELECT name, pages FROM groups WHERE is_lacking").fetchall():
        role = ", and in no trend" * bool(by.period)
        yield f"{counted(pages, 'page')} had no {by.lacking}. Such pages are in the group {name}{role}."
    if len(names := connection.sql("SELECT name FROM groups LIMIT 2").fetchall()) == 1:
        yield f"every page is in the group {names[0][0]}, so there is nothing to set it against."
    if by.period in PERIODS:
        gaps = connection.sql(GAPS).fetchall()
        if empty := sum(size for _, size in gaps):
            after = tally.listed([name for name, _ in gaps], 3)
            yield f"{counted(empty, by.period)} had no pages (after {after}). That is a gap, and no fall."


def _trend_notes(connection: Any, by: GroupBy, listed: int, found: int) -> Iterator[str]:
    if listed < found:
        yield f"{TRENDS} holds the {listed:,} strongest of {found:,} trends. Raise --top for more."
    if not found and connection.sql("SELECT count(place) FROM groups").fetchall()[0][0] > 1:
        yield (
            f"nothing that is on {FEWEST_PAGES} pages or more changes from {by.noun} to {by.noun} by more than chance "
            f"would, so {TRENDS} is empty."
        )


def choose_slots(connection: Any, by_time: bool) -> list[Slot]:
    """Make the table `slots`: runs of neighbouring periods, or else the largest groups."""
    connection.execute(f"CREATE TABLE slots AS {IN_TIME if by_time else LARGEST}")
    return [
        Slot(first, last, pages, (gap or 0) // periods if by_time else 0)
        for first, last, pages, gap, periods in connection.sql(DESCRIBED).fetchall()
    ]


def with_series(connection: Any, rows: pa.Table) -> pa.Table:
    """Return rows that have a `key` and a `kind`, with a list of the slots in which they are, and on how many pages."""
    wanted = rows.select(["key", "kind"]).append_column("row", as_array(np.arange(len(rows))))
    if "rank" in rows.column_names:
        wanted = wanted.take(as_array(np.flatnonzero(numbers_of(rows["rank"]) <= MOST_ROWS)))
    database.register(connection, "wanted", wanted.to_reader)
    found = connection.sql(SERIES).to_arrow_table()
    entries = pa.StructArray.from_arrays([whole(found["slot"]), whole(found["pages"])], ["slot", "pages"])
    return rows.append_column(
        "series", as_lists(numbers_of(found["row"]).searchsorted(np.arange(len(rows) + 1)), entries)
    )
