"""Add the labels' counts up to those of groups and ranked rows, in a database that spills to disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.jobs import log_odds
from pipeline.jobs.groups import CRAWL, PERIODS, GroupBy, GroupCounts
from pipeline.run import Run
from pipeline.store import database, tables
from pipeline.store.columns import as_array, as_numbers

ROWS_AT_ONCE = 1 << 16
ITEMS_ON_A_PAGE = 1000
"""A group's size is the sum of its phrases' pages. A few keywords cannot measure it, so a page stands for this."""

GROUPS = """
CREATE TABLE cells AS SELECT cell, label, sum(pages)::BIGINT AS pages, if(label = '', {lacking}, {name}) AS name
FROM sizes GROUP BY cell, label;

-- `place` counts periods, those without pages too. `same_day` is the chance that two of its pages are of one cell.
CREATE TABLE groups AS
SELECT (row_number() OVER in_order - 1)::INTEGER AS number, name, pages, is_lacking, same_day,
    if(is_lacking, NULL, coalesce(period, row_number() OVER in_order)) AS place
FROM (
    SELECT name, label = '' AS is_lacking, sum(pages)::BIGINT AS pages, min({period}) AS period,
        sum(pages * (pages - 1)) / greatest(sum(pages) * (sum(pages) - 1), 1) AS same_day
    FROM cells GROUP BY name, is_lacking
)
WINDOW in_order AS (ORDER BY is_lacking, period, {order}, name)
"""
NATURAL = r"""
TRY_CAST(name AS DOUBLE), regexp_replace(regexp_replace(lower(name), '\d+', '00000000\0', 'g'), '0*(\d{8})', '\1', 'g')
"""
"""Room 9 comes before Room 10."""
TOTALS = """
CREATE TABLE items AS
SELECT rank * 4 + list_position(['phrase', 'name', 'noun', 'item'], kind) % 4 AS item, phrase, kind, key, count, pages,
    {passes} AS passes
FROM ranked;

-- If a key has two rows, as Apple and apple do, its uses as a name go to one. Otherwise its only row gets all.
CREATE TABLE totals AS
WITH owners AS (
    SELECT key, count(*) > 1 AS apart, coalesce(min(item) FILTER (kind = 'name'), min(item)) AS as_name,
        coalesce(min(item) FILTER (kind != 'name'), min(item)) AS as_noun
    FROM items WHERE count > 0 OR {inside_longer} GROUP BY key
),
owned AS (
    SELECT if(name = 1, as_name, as_noun) AS item, cell, count, if(apart, pages, key_pages) AS pages,
        sentence::HUGEINT << 64 | example AS example
    FROM counts JOIN owners USING (key)
),
by_cell AS ({by_cell})
SELECT item, number, sum(count)::BIGINT AS count, sum(pages)::BIGINT AS pages,
    sum(pages * (pages - 1))::DOUBLE AS pairs, (min(example) & ((1::HUGEINT << 63) - 1))::BIGINT AS example
FROM by_cell JOIN (
    SELECT cell, number FROM cells JOIN groups ON cells.name = groups.name AND (label = '') = is_lacking
) USING (cell)
GROUP BY item, number
"""
WITH_INNER_USES = """
UPDATE items SET count = sums.count, pages = sums.pages
FROM (SELECT item, sum(count) AS count, sum(pages) AS pages FROM totals GROUP BY item) sums WHERE items.item = sums.item
"""
"""all.parquet has no figure for the pages that use a phrase inside a longer one."""
BY_CELL = "SELECT item, cell, sum(count) AS count, sum(pages) AS pages, min(example) AS example FROM owned GROUP BY ALL"
TYPICAL = """
WITH sized AS (
    SELECT number, name, groups.pages AS group_pages, {size}::DOUBLE AS size, sum(size) OVER () - size AS rest
    FROM groups LEFT JOIN (SELECT number, sum(pages) AS held FROM totals GROUP BY number) USING (number)
),
paired AS (
    SELECT number, name, group_pages, size, rest, item, phrase, kind, key, example, items.pages AS all_pages,
        coalesce(totals.count, 0) AS count, coalesce(totals.pages, 0) AS pages
    FROM {pairs} WHERE passes
)
SELECT name AS "group", phrase, kind, {z} AS z, count, pages, round(pages / group_pages, 6) AS share, key,
    number, group_pages, example
FROM paired ORDER BY number, z DESC, count DESC, item
"""
FOUND = "totals JOIN items USING (item) JOIN sized USING (number)"
EVERY_PAIR = "items CROSS JOIN sized LEFT JOIN totals USING (item, number)"


@contextmanager
def added_up(groups: GroupCounts, run: Run) -> Iterator[Any]:
    """Give a database with the tables `groups`, `items` and `totals`, which has a row for each item in each group."""
    by, counts = groups.by, groups.counts
    views = {
        "counts": counts,
        "sizes": [tables.side_table(path, "sizes") for path in counts],
        "ranked": run.ranked_files,
    }
    with database.viewing(views, **run.scale.machine()) as connection:
        lacking = database.literal(f"(no {by.lacking})")
        connection.execute(GROUPS.format(lacking=lacking, **_naming(by)))
        by_cell = BY_CELL if by.period in PERIODS else "FROM owned"
        passes = f"({run.rows.condition() or 'true'})"
        connection.execute(TOTALS.format(passes=passes, by_cell=by_cell, inside_longer=groups.inside_longer))
        if groups.inside_longer:
            connection.execute(WITH_INNER_USES)
        yield connection


def _naming(by: GroupBy) -> dict[str, str]:
    """Return the SQL for a label's group, for the number of its period, and for the order of other groups."""
    if by.period not in PERIODS:
        order = f"name != {database.literal(by.name)}" if by.test else "name" if by.period == CRAWL else NATURAL
        return {"name": "label", "period": "NULL::BIGINT", "order": order}
    day = "TRY_CAST(label AS DATE)"
    name = f"strftime({day}, '{PERIODS[by.period]}')" + f" || quarter({day})" * (by.period == "quarter")
    period = f"date_diff('{by.period}', DATE '0001-01-01', date_trunc('{by.period}', {day})::DATE)"
    return {"name": name, "period": period, "order": "name"}


def typical(connection: Any, with_zeros: bool, of_matches: bool) -> pa.RecordBatchReader:
    """Return each group's rows that pass the filters, the most typical first, and ranked from 1."""
    query = TYPICAL.format(
        size=f"(groups.pages * {ITEMS_ON_A_PAGE})" if of_matches else "coalesce(held, 0)",
        pairs=EVERY_PAIR if with_zeros else FOUND,
        z=log_odds.z("pages", "all_pages - pages", "size", "rest"),
    )
    ordered = connection.sql(query).to_arrow_reader(ROWS_AT_ONCE)
    return pa.RecordBatchReader.from_batches(ordered.schema.insert(1, pa.field("rank", pa.int64())), _ranked(ordered))


def _ranked(ordered: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    last, before = -1, 0
    for batch in tables.in_groups(ordered, ROWS_AT_ONCE):
        number = as_numbers(batch["number"])
        ranks = np.arange(len(batch)) - number.searchsorted(number) + 1 + before * (number == last)
        last, before = number[-1], ranks[-1]
        yield batch.add_column(1, "rank", as_array(ranks))
