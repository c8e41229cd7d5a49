"""The pages of a row in each group, for the report's charts. Too many groups to draw are made into fewer slots."""

from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.report import MOST_ROWS, Slot
from pipeline.store import database
from pipeline.store.arrays import as_array, as_lists
from pipeline.store.columns import numbers_of, whole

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
