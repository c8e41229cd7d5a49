"""Add up the counts of many segments in DuckDB, a range of hashes at a time, so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa

from nlp.hashing import hash_texts
from nlp.lookup import Lookup
from pipeline import database, items, tables
from pipeline.pages import as_texts
from pipeline.stages import partitions
from pipeline.stages.views import TLD
from pipeline.tally import ENOUGH_SITES, Tally

ROWS_PER_MEGABYTE = 800
FULL_DEPTH_PAGES = 64
"""Among this many pages, a source that repeats an item counts once. Among fewer, it counts more for each repeat."""

MACROS = """
-- In whole 64ths, so that a sum does not depend on its order.
CREATE MACRO depth(sentences) AS least(round(sqrt(greatest(sentences, 1) - 1) * 64), {deepest} * 64) / 64;
-- The top of the sentence's hash, which is lower for a readable one, and then the way to the occurrence.
CREATE MACRO example(sentence, segment, occurrence) AS
    if(segment < {example_segments}, (sentence >> 41 << 41) + (segment::BIGINT << 32) + occurrence, NULL);
CREATE MACRO addressed(site) AS NOT starts_with(site, '{no_address}');
"""
ALONE_COLUMNS = ["key", "spelling", "site", "name", "count", "sentences", "sentence", "segment", "occurrence"]
ALONE = """
SELECT spelling AS phrase, key, name, count::BIGINT AS count, 1::BIGINT AS pages, 1::BIGINT AS sites,
    1::BIGINT AS uses, (sentences > 1)::BIGINT AS repeats, depth(sentences) AS depth,
    if(addressed(site), site, NULL) AS top_site, example(sentence, segment, occurrence) AS example,
    NULL::STRUCT(count BIGINT, spelling VARCHAR)[] AS variants, NULL::STRUCT(count BIGINT, site VARCHAR)[] AS top_sites,
    NULL::STRUCT(count BIGINT, tld VARCHAR)[] AS top_tlds, NULL::BIGINT[] AS examples
FROM alone
"""
"""Four keys in five have a single row. They need no grouping, and their lists, which would say no more, are null."""
SHARED = """
WITH
spelled AS MATERIALIZED (
    SELECT key, name, spelling, sum(count)::BIGINT AS count, sum(sure)::BIGINT AS sure FROM shared GROUP BY ALL
),
-- A key that is read both ways keeps two rows, as Apple and apple do, if both have sure uses. One of several words
-- needs more than a stray capital. Otherwise the commoner reading takes all.
outvoted AS MATERIALIZED (
    SELECT key, (sum((count + sure) * (2 * name::INTEGER - 1)) > 0)::UTINYINT AS name
    FROM spelled GROUP BY key
    HAVING min(name) < max(name) AND least(sum(sure * name), sum(sure * (1 - name)))
        < if(contains(key, ' '), greatest(2, sum(sure) / 5), 1)
),
-- A source is a site or, where there are few sites, a page.
sources AS MATERIALIZED (
    SELECT key, coalesce(outvoted.name, shared.name) AS name, site, {page} AS source_page,
        sum(count)::BIGINT AS count, sum(if(outvoted.name IS NULL, first_of_reading, first_of_key))::BIGINT AS pages,
        max(sentences) AS sentences, min(sentence) AS sentence, min(example(sentence, segment, occurrence)) AS example
    FROM shared LEFT JOIN outvoted USING (key) GROUP BY ALL
),
-- Sources that hold copies of one sentence are one use.
used AS (
    SELECT key, name, count(*) AS uses, count(*) FILTER (sentences > 1) AS repeats, sum(depth(sentences)) AS depth,
        min(example, 3) AS examples
    FROM (SELECT key, name, sentence, max(sentences) AS sentences, min(example) AS example FROM sources GROUP BY ALL)
    GROUP BY ALL
),
placed AS (
    SELECT key, name, sum(count)::BIGINT AS count, sum(pages)::BIGINT AS pages, count(*) AS sites,
        max(struct_pack(count, site), 5) FILTER (addressed(site)) AS top_sites
    FROM {by_site} GROUP BY ALL
),
domains AS (
    SELECT key, name, max(struct_pack(count, tld), 5) AS top_tlds
    FROM (
        SELECT key, name, tld, sum(count)::BIGINT AS count FROM sources JOIN tlds USING (site) GROUP BY ALL
    ) GROUP BY ALL
),
varied AS (
    -- A tie goes to a space over a hyphen, then to a capital for a name, and to lower case for anything else.
    SELECT key, name, list_reverse_sort(list(struct_pack(
        count, liked := 2 * contains(spelling, ' ')::INTEGER + (name = 1 AND spelling < 'a')::INTEGER, spelling
    ))) AS variants
    FROM (
        SELECT key, coalesce(outvoted.name, spelled.name) AS name, spelling, sum(count)::BIGINT AS count
        FROM spelled LEFT JOIN outvoted USING (key) GROUP BY ALL
    ) GROUP BY ALL
)
SELECT variants[1].spelling AS phrase, key, name, count, pages, sites, uses, repeats, depth,
    top_sites[1].site AS top_site, examples[1] AS example, 
    if(len(variants) > 1, [struct_pack(count := one.count, spelling := one.spelling) FOR one IN variants], NULL)
        AS variants,
    top_sites, top_tlds, examples
FROM placed JOIN used USING (key, name) JOIN varied USING (key, name) LEFT JOIN domains USING (key, name)
"""
TLDS = f"""
CREATE OR REPLACE TABLE tlds AS SELECT site, {TLD} AS tld FROM (SELECT DISTINCT site FROM shared);
DELETE FROM tlds WHERE tld = '' OR NOT addressed(site);
"""
"""In two steps, or DuckDB would run the filter, and so the expression, on every row."""
BY_PAGE = {
    "page": "(segment::BIGINT << 40) + page",
    "by_site": "(SELECT key, name, site, sum(count)::BIGINT AS count, sum(pages) AS pages FROM sources GROUP BY ALL)",
}
BY_SITE = {"page": "0", "by_site": "sources"}


def merge(
    rows: Iterable[pa.RecordBatch], first: int, end: int, tally: Tally, memory: int, threads: int, path: str
) -> int:
    """Write the totals of the rows of a range of buckets, within `memory` MB, and return how many rows that makes."""
    shared = SHARED.format_map(BY_PAGE if len(tally.some_sites) < ENOUGH_SITES else BY_SITE)
    deepest = max(1, FULL_DEPTH_PAGES // max(tally.totals["pages_mined"], 1))
    most_rows = tally.totals["occurrences"] * (end - first) // items.BUCKETS
    steps = min(1 + most_rows // (memory * ROWS_PER_MEGABYTE), end - first)
    with ExitStack() as stack:
        connection = stack.enter_context(database.connect(memory, threads))
        macros = MACROS.format(deepest=deepest, example_segments=items.EXAMPLE_SEGMENTS, no_address=items.NO_ADDRESS)
        connection.execute(macros)
        shares: Iterable[Iterable[pa.RecordBatch]] = [rows]
        if steps > 1:
            pieces = stack.enter_context(partitions.partitioned(rows, partitions.edges(first, end, steps), None))
            shares = map(partitions.read_piece, pieces)
        counts = (pa.Table.from_batches(share, partitions.NUMBERED) for share in shares)
        merged = chain.from_iterable(_merge_range(connection, shared, table) for table in counts)
        return tables.write_tables(path, merged, tally, packed=steps > 1)


def _merge_range(connection: Any, shared: str, counts: pa.Table) -> Iterator[pa.Table]:
    hashes = np.concatenate([np.empty(0, np.uint64), *(hash_texts(as_texts(keys)) for keys in counts["key"].chunks)])
    # Two keys with one hash only miss the short cut, and are still grouped by their text.
    numbers = Lookup(hashes).find(hashes)
    is_alone = np.bincount(numbers)[numbers] == 1
    for name, rows, chosen in ("alone", counts.select(ALONE_COLUMNS), is_alone), ("shared", counts, ~is_alone):
        database.register(connection, name, rows.filter(tables.as_mask(chosen)).to_reader)
    connection.execute(TLDS)
    yield from (connection.sql(query).to_arrow_table() for query in (ALONE, shared))
