"""Where a job's items were found: on which pages, and under which top-level domains. DuckDB spills what is large."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from pipeline import pages
from pipeline.sources import Segment
from pipeline.steps import page_table
from pipeline.steps.export import write_csv
from pipeline.steps.segment_views import TLD, register_counts
from pipeline.store import database, tables
from pipeline.store.arrays import as_batch

if TYPE_CHECKING:
    from pipeline.tasks.counting import Counts

NAMED = pa.schema(
    [("segment", pa.int32()), ("page", pa.int64()), *((name, pa.large_string()) for name in ("url", "site", "name"))]
)
BARS = 20
ROWS_AT_ONCE = 100_000

FOUND = f"""
CREATE TABLE found AS SELECT segment, page, site, key, count FROM counts;
CREATE TABLE sites AS
SELECT site, {TLD} AS tld, count(*) AS pages
FROM (SELECT DISTINCT site, segment, page FROM found) GROUP BY site
"""
BY_PAGE = """
SELECT url, site, phrase AS "{label}", count, name AS page
FROM (SELECT segment, page, key, sum(count)::BIGINT AS count FROM found GROUP BY ALL)
JOIN exported USING (key) JOIN pages USING (segment, page) ORDER BY segment, pages.page, rank
"""
BY_TLD = """
SELECT tld, phrase AS "{label}", count, pages, sites
FROM (
    SELECT key, tld, sum(count)::BIGINT AS count, count(DISTINCT (segment::BIGINT << 40) + page) AS pages,
        count(DISTINCT site) AS sites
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


def _named(occurrences: Sequence[str], segments: Sequence[Segment]) -> Iterator[pa.RecordBatch]:
    for number, (path, segment) in enumerate(zip(occurrences, segments, strict=True)):
        for rows in tables.read(page_table.path_of(path)):
            numbers = np.full(len(rows), number), rows["page"]
            yield as_batch(NAMED, *numbers, rows["url"], rows["site"], pages.names(rows, segment))


def write_matching_pages(by_page: str, by_tld: str, counts: "Counts", rows: pa.Table, label: str, memory: int) -> Reach:
    """Write the two CSVs for the exported `rows`. The counts must be by page."""
    with database.connect(memory) as connection:
        register_counts(connection, counts.paths())
        named = partial(_named, counts.paths(-2), counts.segments)
        database.register(connection, "pages", lambda: pa.RecordBatchReader.from_batches(NAMED, named()))
        database.register(connection, "exported", rows.select(["rank", "key", "phrase"]).to_reader)
        connection.execute(FOUND)
        for path, query in (by_page, BY_PAGE), (by_tld, BY_TLD):
            result = connection.sql(query.format(label=label.replace('"', '""')))
            write_csv(path, result.to_arrow_reader(ROWS_AT_ONCE), result.columns)
        totals = connection.execute("SELECT coalesce(sum(pages), 0), count(*) FROM sites").fetchone()
        return Reach(totals[0], totals[1], connection.execute(TOP_TLDS).fetchall())
