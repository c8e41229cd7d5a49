"""Add the labels' counts up to those of groups and ranked rows, in a database that spills to disk."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.jobs import log_odds
from pipeline.jobs.cell_counts import EXAMPLE, NO_SITE
from pipeline.jobs.groups import CRAWL, PERIODS, GroupBy, GroupCounts
from pipeline.run import Run
from pipeline.store import database, tables
from pipeline.store.columns import as_array, as_numbers
from pipeline.tally import ENOUGH_SITES

ROWS_AT_ONCE = 1 << 16
ITEMS_ON_A_PAGE = 1000
"""A group's size is the sum of its whole phrases' pages. A few keywords cannot measure it, so a page counts this."""

GROUPS = """
CREATE TABLE labelled AS
SELECT cell, label, site_hash AS site, sum(pages)::BIGINT AS pages, label = '' AS is_lacking,
    if(is_lacking, {lacking}, {name}) AS name
FROM sizes GROUP BY cell, label, site;

-- `place` counts periods, those without pages too. `same_day` is the chance that two of its pages are of one label.
CREATE TABLE groups AS
SELECT (row_number() OVER in_order - 1)::INTEGER AS number, name, pages, pages AS votes, is_lacking, same_day,
    if(is_lacking, NULL, coalesce(period, row_number() OVER in_order)) AS place
FROM (
    SELECT name, is_lacking, sum(pages)::BIGINT AS pages, min({period}) AS period,
        sum(pages * (pages - 1)) / greatest(sum(pages) * (sum(pages) - 1), 1) AS same_day
    FROM (SELECT name, is_lacking, label, sum(pages) AS pages FROM labelled GROUP BY ALL) GROUP BY name, is_lacking
)
WINDOW in_order AS (ORDER BY is_lacking, period, {order}, name);

CREATE TABLE cells AS
SELECT cell, number, hash(label) AS day, site, labelled.pages FROM labelled JOIN groups USING (name, is_lacking)
"""
NATURAL = r"""
TRY_CAST(name AS DOUBLE), regexp_replace(regexp_replace(lower(name), '\d+', '00000000\0', 'g'), '0*(\d{8})', '\1', 'g')
"""
"""Room 9 comes before Room 10."""
TOTALS = """
CREATE TABLE ranked_items AS
SELECT rank * 4 + list_position(['phrase', 'name', 'noun', 'item'], kind) % 4 AS item, phrase, kind, key,
    4 * ranked.count < {uses} AS is_fragment, {uses} AS count, {passes} AS passes
FROM ranked;

-- If a key has two rows, as Apple and apple do, its uses as a name go to one. Otherwise its only row gets all.
CREATE TABLE owned AS
WITH owners AS (
    SELECT key, count(*) > 1 AS apart, coalesce(min(item) FILTER (kind = 'name'), min(item)) AS as_name,
        coalesce(min(item) FILTER (kind != 'name'), min(item)) AS as_noun
    FROM ranked_items WHERE count > 0 GROUP BY key
)
SELECT if(name = 1, as_name, as_noun) AS item, number, day, site, count,
    if(apart, counts.pages, key_pages) AS pages, pages_alone, pages_in_run, sentence, example
FROM counts JOIN owners USING (key) JOIN cells USING (cell);

-- `votes` are its pages, but its largest site has only as many as the next. Those of a group are counted alike. A group
-- of few sites is left as it is, unless it is a period, since it may have been made to hold just those.
CREATE TABLE capped AS
SELECT number FROM cells GROUP BY number
HAVING {by_time} OR count(DISTINCT site) FILTER (site != {no_site}) + sum(if(site = {no_site}, pages, 0)) >= {enough};

UPDATE groups SET votes = pages - excess FROM ({excess_of_groups}) largest WHERE groups.number = largest.number;

CREATE TABLE totals AS
SELECT sums.*, pages - coalesce(excess, 0) AS votes
FROM (
    SELECT item, number, sum(count)::BIGINT AS count, sum(pages)::BIGINT AS pages,
        sum(pages_alone)::BIGINT AS pages_alone, sum(pages_in_run)::BIGINT AS pages_in_run, {example} AS example
    FROM owned GROUP BY item, number
) sums LEFT JOIN ({excess_of_items}) USING (item, number);

CREATE TABLE items AS
SELECT ranked_items.*, coalesce(votes, 0) AS votes
FROM ranked_items LEFT JOIN (SELECT item, sum(votes)::BIGINT AS votes FROM totals GROUP BY item) USING (item);

DROP TABLE ranked_items
"""
EXCESS = f"""
SELECT {{within}}, (pages - coalesce(lead(pages) OVER largest_first, 1))::BIGINT AS excess
FROM (
    SELECT {{within}}, site, sum(pages) AS pages FROM {{table}} WHERE site != {NO_SITE} AND number IN (FROM capped)
    GROUP BY ALL HAVING sum(pages) > 1
)
WINDOW largest_first AS (PARTITION BY {{within}} ORDER BY pages DESC, site) QUALIFY row_number() OVER largest_first = 1
"""
"""How many more pages the largest site has than the next."""
TYPICAL = """
WITH sized AS (
    SELECT number, name, groups.pages AS group_pages, {size}::DOUBLE AS size, sum(size) OVER () - size AS rest
    FROM groups
    LEFT JOIN (SELECT number, sum(least(votes, pages_alone)) AS held FROM totals GROUP BY number) USING (number)
),
paired AS (
    SELECT number, name, group_pages, size, rest, item, phrase, kind, key, is_fragment, example,
        items.votes AS all_votes,
        coalesce(totals.count, 0) AS count, coalesce(totals.pages, 0) AS pages, coalesce(totals.votes, 0) AS votes
    FROM {pairs} WHERE passes
)
SELECT name AS "group", phrase, kind, {z} AS z, count, pages, round(pages / group_pages, 6) AS share, key,
    number, group_pages, example, is_fragment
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
        connection.execute(
            TOTALS.format(
                uses="total" if groups.inside_longer else "count",
                passes=f"({run.rows.condition() or 'true'})",
                by_time=bool(by.period),
                no_site=NO_SITE,
                example=EXAMPLE,
                enough=ENOUGH_SITES,
                excess_of_groups=EXCESS.format(within="number", table="cells"),
                excess_of_items=EXCESS.format(within="item, number", table="owned"),
            )
        )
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
        size=f"(groups.votes * {ITEMS_ON_A_PAGE})" if of_matches else "coalesce(held, 0)",
        pairs=EVERY_PAIR if with_zeros else FOUND,
        z=log_odds.z("votes", "all_votes - votes", "size", "rest"),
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
