"""Add up the rows of each item in DuckDB. It sees only integers, which it groups twice as fast as strings."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline import items
from pipeline.steps.sites import TLD
from pipeline.store import database
from pipeline.store.arrays import as_array, as_numbers
from pipeline.store.columns import firsts, has_space, numbers_of, strings, whole

DEPTH_UNITS = 64
"""Depth is counted in whole 64ths, so that a sum does not depend on its order."""
NAME_BITS = 26
"""A count and the number of a name are packed in one integer, which is cheaper to rank than a pair."""

TOTALS = """
WITH
-- A source is a site or, where there are few sites, a page.
sources AS MATERIALIZED (
    SELECT item, site, tld, {page} AS source_page, sum(count)::BIGINT AS count, sum(pages)::BIGINT AS pages,
        max(depth) AS depth, min(sentence) AS sentence, min(example) AS example
    FROM counts GROUP BY ALL
),
-- Sources that hold copies of one sentence are one use.
used AS (
    SELECT item, count(*) AS uses, sum(sign(depth))::BIGINT AS repeats, sum(depth)::BIGINT / {depth_units} AS depth,
        min(example, 3) AS examples
    FROM (SELECT item, sentence, max(depth) AS depth, min(example) AS example FROM sources GROUP BY ALL) GROUP BY item
),
placed AS (
    SELECT item, sum(count)::BIGINT AS count, sum(pages)::BIGINT AS pages, count(*) AS sites,
        max(count * {shift} + site, 5) FILTER (site >= {first_site}) AS top_sites
    FROM {by_site} GROUP BY item
),
domains AS (
    SELECT item, max(count * {shift} + tld, 5) AS top_tlds
    FROM (SELECT item, tld, sum(count)::BIGINT AS count FROM sources WHERE tld >= {first_tld} GROUP BY ALL)
    GROUP BY item
),
-- A tie goes to a space over a hyphen, then to a capital for a name, and to lower case for anything else.
varied AS (
    SELECT item, max(spaced) AS spaced, list(count * {shift} + spelling) AS variants,
        max((4 * count + 2 * spaced + (item & (spelling < {first_lower})::INTEGER)) * {shift} + spelling)
            % {shift} AS phrase
    FROM (SELECT item, spelling, spaced, sum(count)::BIGINT AS count FROM counts GROUP BY ALL) GROUP BY item
)
SELECT * REPLACE (list_reverse_sort(if(len(variants) > 1, variants, NULL)) AS variants), examples[1] AS example
FROM placed JOIN used USING (item) JOIN varied USING (item) LEFT JOIN domains USING (item)
"""
"""An `item` is twice a key's number, plus 1 for a name. Spellings, sites and domains are numbered in their order."""
BY_PAGE = {
    "page": "(segment::BIGINT << 40) + page",
    "by_site": "(SELECT item, site, sum(count)::BIGINT AS count, sum(pages) AS pages FROM sources GROUP BY ALL)",
}
BY_SITE = {"page": "0", "by_site": "sources"}


def add_up(connection: Any, rows: pa.Table, by_page: bool) -> pa.Table:
    """Return the TOTALS of rows of counts that have a `depth` and an `example`."""
    key, keys = _numbered(rows["key"])
    (spelling, spellings), (site, sites) = _numbered_in_order(rows["spelling"]), _numbered_in_order(rows["site"])
    tld, tlds = _numbered_in_order(pc.struct_field(pc.extract_regex(sites, f"{TLD}|$"), 0))
    item, pages = _items(rows, key, _as_bits(has_space(keys)))
    spaced = _as_bits(has_space(spellings)).take(spelling)
    numbers = {
        "item": item,
        "pages": pages,
        "spelling": spelling,
        "spaced": spaced,
        "site": site,
        "tld": tld.take(site),
    }
    columns = {name: rows[name] for name in rows.column_names} | {
        name: as_array(each) for name, each in numbers.items()
    }
    del columns["key"]
    database.register(connection, "counts", pa.table(columns).to_reader)
    query = TOTALS.format(
        **(BY_PAGE if by_page else BY_SITE),
        depth_units=DEPTH_UNITS,
        shift=1 << NAME_BITS,
        first_site=_before(sites, chr(ord(items.NO_ADDRESS) + 1)),  # What stands for no site sorts first.
        first_tld=_before(tlds, " "),
        first_lower=_before(spellings, "a"),
    )
    return _with_names(connection.sql(query).to_arrow_table(), keys, spellings, sites, tlds)


def _items(rows: pa.Table, key: NDArray[np.int32], spaced: NDArray[np.uint8]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return each row's item, and whether the row adds a page to it. `spaced` says which keys have several words.

    A key that is read both ways keeps two items, as Apple and apple do, if both have sure uses. One of several words
    needs more than a stray capital. Otherwise the commoner reading takes all.
    """
    as_read = 2 * key + numbers_of(rows["name"])
    counts, sure = (
        np.bincount(as_read, numbers_of(rows[name]), 2 * len(spaced)).reshape(-1, 2).T for name in ("count", "sure")
    )
    outvoted = (np.minimum(*sure) < np.where(spaced, np.maximum(2, sure.sum(axis=0) / 5), 1)).take(key)
    winners = 2 * np.arange(len(spaced), dtype=np.int32) + (counts[1] + sure[1] > counts[0] + sure[0])
    pages = np.where(outvoted, numbers_of(rows["first_of_key"]), numbers_of(rows["first_of_reading"]))
    return np.where(outvoted, winners.take(key), as_read), pages


def _with_names(totals: pa.Table, keys: pa.Array, spellings: pa.Array, sites: pa.Array, tlds: pa.Array) -> pa.Table:
    """Put the strings back in place of their numbers."""
    columns, item = dict(zip(totals.column_names, totals.columns, strict=True)), numbers_of(totals["item"])
    columns["key"], columns["name"] = keys.take(as_array(item >> 1)), as_array(item & 1, pa.uint8())
    columns["phrase"], columns["spaced"] = spellings.take(totals["phrase"]), totals["spaced"].cast(pa.bool_())
    for name, names in ("variants", spellings), ("top_sites", sites), ("top_tlds", tlds):
        columns[name] = _unpacked(whole(totals[name]), names, items.TOTALS.field(name).type)
    columns["top_site"] = pc.struct_field(firsts(columns["top_sites"]), "site")
    return pa.table([columns[name] for name in items.TOTALS.names], schema=items.TOTALS)


def _numbered(names: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    """Return each name's number, and the distinct names."""
    coded = whole(names).dictionary_encode()
    return as_numbers(coded.indices), coded.dictionary.cast(pa.large_string())


def _numbered_in_order(names: pa.Array | pa.ChunkedArray) -> tuple[NDArray[np.int32], pa.Array]:
    numbers, distinct = _numbered(names)
    order, places = pc.array_sort_indices(distinct), np.empty(len(distinct), np.int32)
    places[as_numbers(order)] = np.arange(len(distinct))
    return places.take(numbers), distinct.take(order)


def _before(names: pa.Array, limit: str) -> int:
    return pc.less(names, strings([limit])[0]).true_count


def _as_bits(chosen: pa.BooleanArray) -> NDArray[np.uint8]:
    return as_numbers(chosen.cast(pa.uint8()))


def _unpacked(lists: pa.LargeListArray, names: pa.Array, kind: pa.DataType) -> pa.LargeListArray:
    """Turn lists of packed integers into lists of counts and names."""
    counts, numbers = map(as_array, np.divmod(as_numbers(lists.values), 1 << NAME_BITS))
    entries = pa.StructArray.from_arrays([counts, names.take(numbers)], fields=list(kind.value_type))
    return pa.LargeListArray.from_arrays(lists.offsets, entries, type=kind, mask=lists.is_null())
