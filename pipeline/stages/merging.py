"""Add up the counts of many segments in DuckDB, a range of hashes at a time, so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.hashing import hash_texts
from nlp.lookup import Lookup
from pipeline import database, items, tables
from pipeline.columns import firsts, whole
from pipeline.pages import as_texts
from pipeline.sites import TLD
from pipeline.stages import partitions
from pipeline.tally import ENOUGH_SITES, Tally

ROWS_PER_MEGABYTE = 800
NAME_BITS = 26
FULL_DEPTH_PAGES = 64
"""Among this many pages, a source that repeats an item counts once. Among fewer, it counts more for each repeat."""

MACROS = """
-- In whole 64ths, so that a sum does not depend on its order.
CREATE MACRO depth(sentences) AS least(round(sqrt(greatest(sentences, 1) - 1) * 64), {deepest} * 64) / 64;
-- The top of the sentence's hash, which is lower for a readable one, and then the way to the occurrence.
CREATE MACRO example(sentence, segment, occurrence) AS
    if(segment < {example_segments}, (sentence >> 41 << 41) + (segment::BIGINT << 32) + occurrence, NULL);
-- A count and a name's number in one integer, which is cheaper to rank than a pair.
CREATE MACRO packed(count, number) AS (count::BIGINT << {name_bits}) + number;
"""
ALONE_COLUMNS = ["key", "spelling", "site", "name", "count", "sentences", "sentence", "segment", "occurrence"]
ALONE = f"""
SELECT spelling AS phrase, key, name, count::BIGINT AS count, 1::BIGINT AS pages, 1::BIGINT AS sites,
    1::BIGINT AS uses, (sentences > 1)::BIGINT AS repeats, depth(sentences) AS depth,
    example(sentence, segment, occurrence) AS example,
    NULL::STRUCT(count BIGINT, spelling VARCHAR)[] AS variants, NULL::STRUCT(count BIGINT, site VARCHAR)[] AS top_sites,
    NULL::STRUCT(count BIGINT, tld VARCHAR)[] AS top_tlds, NULL::BIGINT[] AS examples,
    if(starts_with(site, '{items.NO_ADDRESS}'), NULL, site) AS top_site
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
    SELECT key, coalesce(outvoted.name, shared.name) AS name, site, tld, {page} AS source_page,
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
        max(packed(count, site), 5) FILTER (site >= {{first_addressed}}) AS top_sites
    FROM {by_site} GROUP BY ALL
),
domains AS (
    SELECT key, name, max(packed(count, tld), 5) AS top_tlds
    FROM (SELECT key, name, tld, sum(count) AS count FROM sources WHERE tld >= {{first_tld}} GROUP BY ALL) GROUP BY ALL
),
varied AS (
    SELECT key, name, list_reverse_sort(list(struct_pack(count, spelling))) AS variants
    FROM (
        SELECT key, coalesce(outvoted.name, spelled.name) AS name, spelling, sum(count)::BIGINT AS count
        FROM spelled LEFT JOIN outvoted USING (key) GROUP BY ALL
    ) GROUP BY ALL
)
-- A tie goes to a space over a hyphen, then to a capital for a name, and to lower case for anything else.
SELECT
    CASE WHEN variants[1].count = variants[2].count THEN list_max([
        (one.count, contains(one.spelling, ' '), name = 1 AND one.spelling < 'a', one.spelling) FOR one IN variants
    ])[4] ELSE variants[1].spelling END AS phrase,
    key, name, count, pages, sites, uses, repeats, depth, examples[1] AS example,
    if(len(variants) > 1, variants, NULL) AS variants, top_sites, top_tlds, examples
FROM placed JOIN used USING (key, name) JOIN varied USING (key, name) LEFT JOIN domains USING (key, name)
"""
"""Its `site` and `tld` are numbers, in the order of the names."""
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
        macros = MACROS.format(deepest=deepest, example_segments=items.EXAMPLE_SEGMENTS, name_bits=NAME_BITS)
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
    numbers = Lookup.of(hashes).find(hashes)
    is_alone = np.bincount(numbers)[numbers] == 1
    database.register(connection, "alone", counts.select(ALONE_COLUMNS).filter(tables.as_mask(is_alone)).to_reader)
    alone = connection.sql(ALONE).to_arrow_table()
    yield alone
    yield _merge_shared(connection, shared, counts.filter(tables.as_mask(~is_alone)), alone.schema)


def _merge_shared(connection: Any, query: str, rows: pa.Table, schema: pa.Schema) -> pa.Table:
    site_numbers, sites = _numbered(whole(rows["site"]))
    tld_numbers, tlds = _numbered(pc.struct_field(pc.extract_regex(sites, f"{TLD}|$"), 0))
    rows = (
        rows.drop_columns("site")
        .append_column("site", site_numbers)
        .append_column("tld", tld_numbers.take(site_numbers))
    )
    database.register(connection, "shared", rows.to_reader)
    # What stands for no site, and for no domain, sorts first.
    unnamed = (
        pc.match_substring_regex(sites, f"^[\\0-{items.NO_ADDRESS}]").true_count,
        int(len(tlds) > 0 and not tlds[0].as_py()),
    )
    merged = connection.sql(query.format(first_addressed=unnamed[0], first_tld=unnamed[1])).to_arrow_table()
    columns = dict(zip(merged.column_names, merged.columns, strict=True))
    for column, names in ("top_sites", sites), ("top_tlds", tlds):
        columns[column] = _unpacked(whole(merged[column]), names, schema.field(column).type)
    columns["top_site"] = pc.struct_field(firsts(columns["top_sites"]), "site")
    return pa.table(columns, schema=schema)


def _numbered(names: pa.Array) -> tuple[pa.Array, pa.Array]:
    """Return each name's number, and the distinct names in order."""
    coded = names.dictionary_encode()
    order = pc.array_sort_indices(coded.dictionary)
    numbers = tables.as_array(tables.as_numbers(order).argsort(), pa.int32())
    return numbers.take(coded.indices), coded.dictionary.take(order).cast(pa.large_string())


def _unpacked(lists: pa.LargeListArray, names: pa.Array, kind: pa.DataType) -> pa.LargeListArray:
    """Turn lists of packed integers into lists of counts and names."""
    counts, numbers = map(tables.as_array, np.divmod(tables.as_numbers(lists.values), 1 << NAME_BITS))
    entries = pa.StructArray.from_arrays([counts, names.take(numbers)], fields=list(kind.value_type))
    return pa.LargeListArray.from_arrays(lists.offsets, entries, type=kind, mask=lists.is_null())
