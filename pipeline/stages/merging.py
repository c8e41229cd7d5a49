"""Add up the counts of many segments in DuckDB, a range of hashes at a time, so that memory stays bounded."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline import database, items, tables
from pipeline.tally import ENOUGH_SITES, Tally

ROWS_AT_ONCE = 2_000_000
FULL_DEPTH_PAGES = 64
"""Among this many pages, a source that repeats a phrase counts once. Among fewer, it counts more for each repeat."""
# In whole 64ths, so that the sum does not depend on its order. The last factor discounts sources that are copies.
DEPTH = """sum(least(round(sqrt(sentences - 1) * 64), {deepest} * 64)) / 64
    * repeats / greatest(count(*) FILTER (sentences > 1), 1)"""

MERGE = """
WITH
spelled AS MATERIALIZED (
    SELECT key, name, spelling, sum(count)::BIGINT AS count, sum(sure)::BIGINT AS sure FROM counts GROUP BY ALL
),
-- A key that is read both ways keeps two rows, as Apple and apple do, if both have sure uses. One of several words
-- needs more than a stray capital. Otherwise the commoner reading takes all.
outvoted AS MATERIALIZED (
    SELECT key, (sum((count + sure) * (2 * name::INTEGER - 1)) > 0)::UTINYINT AS name
    FROM spelled GROUP BY key
    HAVING min(name) < max(name) AND least(sum(sure * name), sum(sure * (1 - name)))
        < CASE WHEN contains(key, ' ') THEN greatest(2, sum(sure) / 5) ELSE 1 END
),
sources AS (
    SELECT key, coalesce(outvoted.name, counts.name) AS name, site, {page} AS source_page,
        sum(count)::BIGINT AS count,
        sum(CASE WHEN outvoted.name IS NULL THEN first_of_reading ELSE first_of_key END)::BIGINT AS pages,
        max(sentences) AS sentences, min(sentence) AS sentence
    FROM counts LEFT JOIN outvoted USING (key) GROUP BY ALL
),
totals AS (
    SELECT key, name, sum(count)::BIGINT AS count, sum(pages)::BIGINT AS pages, {sites} AS sites,
        count(DISTINCT sentence) AS uses,
        count(DISTINCT sentence) FILTER (sentences > 1) AS repeats,
        {depth} AS depth
    FROM sources GROUP BY ALL
),
variants AS (
    SELECT key, name, arg_max(spelling, (count, spelling)) AS phrase, list({{'spelling': spelling, 'count': count}}) AS variants
    FROM (
        SELECT key, coalesce(outvoted.name, spelled.name) AS name, spelling, sum(count)::BIGINT AS count
        FROM spelled LEFT JOIN outvoted USING (key) GROUP BY ALL
    ) GROUP BY ALL
)
SELECT phrase, totals.*, variants FROM totals JOIN variants USING (key, name)
"""


def merge(paths: Sequence[str], part: int, parts: int, path: str) -> int:
    """Write the totals for one of `parts` equal ranges of hashes, and return how many rows that makes."""
    tally = Tally()
    for counts in paths:
        tally.add(tables.read_tally(counts))
    few_sites = len(tally.some_sites) < ENOUGH_SITES
    deepest = max(1, FULL_DEPTH_PAGES // max(tally.totals["pages_mined"], 1))
    query = MERGE.format(
        page="(segment::BIGINT << 40) + page" if few_sites else "0",
        sites="count(DISTINCT site)" if few_sites else "count(*)",
        depth=DEPTH.format(deepest=deepest) if deepest > 1 else "repeats::DOUBLE",
    )
    first, end = (items.BUCKETS * edge // parts for edge in (part, part + 1))
    steps = min(1 + tally.totals["occurrences"] // (parts * ROWS_AT_ONCE), end - first)
    edges = [first + (end - first) * step // steps for step in range(steps + 1)]
    with database.connect() as connection:
        merged = (_merge_range(connection, query, paths, *span) for span in pairwise(edges))
        return tables.write_tables(path, merged, tally)


def _merge_range(connection: Any, query: str, paths: Sequence[str], first: int, end: int) -> pa.Table:
    pieces = [pa.Table.from_batches([], items.COUNTS.append(pa.field("segment", pa.int32())))]
    for number, counts in enumerate(paths):
        for batch in tables.read_range(counts, "bucket", first, end):
            segment = tables.as_array(np.full(len(batch), number, np.int32))
            pieces.append(pa.Table.from_batches([batch.append_column("segment", segment)]))
    database.register(connection, "counts", pa.concat_tables(pieces).to_reader)
    return connection.sql(query).to_arrow_table()
