"""Where a job's items were found: on which pages, and under which top-level domains. DuckDB spills what is large."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from pipeline import items
from pipeline.steps.export import write_csv
from pipeline.steps.segment_views import TLD, register_segments
from pipeline.store import database

BARS = 20
ROWS_AT_ONCE = 100_000

FOUND = f"""
CREATE TABLE found AS SELECT segment, page, site, key, count, first_of_key FROM counts;
CREATE TABLE sites AS
SELECT site, {TLD} AS tld, count(*) AS pages
FROM (SELECT DISTINCT site, segment, page FROM found) GROUP BY site
"""
BY_PAGE = """
SELECT url, if(starts_with(site, '{no_address}'), '', site) AS site, phrase AS "{label}", count
FROM (SELECT segment, page, key, sum(count)::BIGINT AS count FROM found GROUP BY ALL)
JOIN exported USING (key) JOIN pages USING (segment, page) ORDER BY segment, page, rank
"""
BY_TLD = """
SELECT tld, phrase AS "{label}", count, pages, sites
FROM (
    SELECT key, tld, sum(count)::BIGINT AS count, sum(first_of_key)::BIGINT AS pages, count(DISTINCT site) AS sites
    FROM found JOIN sites USING (site) GROUP BY ALL
) JOIN exported USING (key) ORDER BY rank, count DESC, tld
"""
TOP_TLDS = f"SELECT '.' || tld, sum(pages) FROM sites WHERE tld != '' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {BARS}"


class Reach(NamedTuple):
    """How widely any item at all was found."""

    pages: int
    sites: int
    top_tlds: list[tuple[str, int]]
    """The top-level domains with the most such pages."""


def write_matching_pages(
    by_page: str, by_tld: str, counts: Sequence[str], pages: Sequence[str], rows: pa.Table, label: str, memory: int
) -> Reach:
    """Write the two CSVs for the exported `rows`. `counts` and `pages` are the tables of each segment."""
    with database.connect(memory) as connection:
        register_segments(connection, "counts", counts, items.COUNTS)
        register_segments(connection, "pages", pages, items.SITES)
        database.register(connection, "exported", rows.select(["rank", "key", "phrase"]).to_reader)
        connection.execute(FOUND)
        for path, query in (by_page, BY_PAGE), (by_tld, BY_TLD):
            result = connection.sql(query.format(label=label.replace('"', '""'), no_address=items.NO_ADDRESS))
            write_csv(path, result.to_arrow_reader(ROWS_AT_ONCE), result.columns)
        totals = connection.execute("SELECT coalesce(sum(pages), 0), count(*) FROM sites").fetchone()
        return Reach(totals[0], totals[1], connection.execute(TOP_TLDS).fetchall())
