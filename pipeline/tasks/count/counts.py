"""The table of a segment's counts: a row for each form, with the sources that use it.

In memory the sources are a list in each row. On disk they are a table beside, which Parquet writes three times as fast.
Each row group holds one range of buckets, so that the merge can read a range and pass over the rest.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of
from pipeline import addresses
from pipeline.store import database, tables
from pipeline.store.columns import as_array, as_batch, as_lists, as_mask, as_numbers
from pipeline.tasks import schemas
from pipeline.tasks.chunk.spellings import KEY_HASH, SPELLINGS, keys_of, with_key_hashes

SUMS = ("count", "sure", "key_pages", "pages", *schemas.MARKED)
"""`key_pages` adds up to the pages of a key, and `pages` to those that have it as a name, or as a common phrase."""
STORED = pa.schema(
    [
        *tables.required(("bucket", pa.int32())),
        *SPELLINGS,
        *tables.required(("name", pa.uint8()), *((name, pa.int32()) for name in (*SUMS, "sources"))),
    ]
)
"""`sources` says how many rows of the table beside are this row's."""
SOURCES = tables.required(
    ("site", pa.large_string()),  # Empty for a page with no address.
    ("page", pa.int64()),  # Its number plus 1, or 0 where a site's pages are added up.
    ("count", pa.int32()),
    ("sentences", pa.int32()),  # The most sentences of one page that hold the key as this form does.
    ("sentence", pa.int64()),  # The smallest hash among this row's sentences.
    ("occurrence", pa.int64()),  # The number, in the segment, of the occurrence in that sentence.
)
HASHED = STORED.append(KEY_HASH)
SEGMENT = pa.field("segment", pa.int32(), nullable=False)
"""The number of the segment in the run."""
_LISTS = STORED.get_field_index("sources")
FLAT = pa.schema(
    [
        *((name, pa.large_string()) for name in ("key", "spelling")),
        ("segment", pa.int32()),
        ("name", pa.uint8()),
        *SOURCES,
    ]
)
"""A row for each source, for SQL. `page` is the page's number, or -1, and `site` is never empty."""
TLD_SQL = f"regexp_extract(site, '{addresses.TLD}', 1)"
"""The SQL for the last label of the column `site`. It is empty for an IP address, and for a page with no address."""


def bucket_of(key_hashes: NDArray[np.uint64]) -> NDArray[np.int32]:
    return (key_hashes >> 48).astype(np.int32)


def nested(rows: pa.RecordBatch, sources: pa.RecordBatch) -> pa.RecordBatch:
    """Put each row's sources in place of their number."""
    return rows.set_column(
        _LISTS, "sources", as_lists(firsts_of(as_numbers(rows["sources"])), sources.to_struct_array())
    )


def apart(counts: pa.RecordBatch) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """Undo `nested`."""
    firsts = as_numbers(counts["sources"].offsets)
    sources = counts["sources"].values.slice(firsts[0], firsts[-1] - firsts[0])
    rows = counts.set_column(_LISTS, STORED.field(_LISTS), as_array(np.diff(firsts), pa.int32()))
    return rows, as_batch(SOURCES, *map(sources.field, SOURCES.names))


def store(batches: Iterable[pa.RecordBatch], path: str) -> Iterator[pa.RecordBatch]:
    """Yield the STORED rows for `path`, and write the table beside it."""
    with tables.writing(tables.side_table(path, "sources"), SOURCES, hold=SOURCES.names) as store_sources:
        for rows, sources in map(apart, filter(len, batches)):
            store_sources(sources)
            yield rows


def read(
    paths: Iterable[str], first_segment: int = 0, first: int = 0, end: int = schemas.BUCKETS
) -> Iterator[pa.RecordBatch]:
    """Yield some segments' rows for a range of buckets, nested, and with KEY_HASH and SEGMENT."""
    for number, path in enumerate(paths, first_segment):
        groups = tables.groups_holding(path, "bucket", np.arange(first, end))
        both = (tables.read_groups(each, groups, last_use=True) for each in (path, tables.side_table(path, "sources")))
        for rows, sources in zip(*both, strict=True):
            segment = as_array(np.full(len(rows), number, np.int32))
            counts = nested(with_key_hashes(rows).append_column(SEGMENT, segment), sources)
            buckets = as_numbers(rows["bucket"])
            if (inside := (first <= buckets) & (buckets < end)).any():
                yield counts if inside.all() else counts.filter(as_mask(inside))


def flat(paths: Iterable[str]) -> Iterator[pa.RecordBatch]:
    """Yield the FLAT rows of some segments."""
    import pyarrow.compute as pc

    from pipeline.store.columns import joined, strings

    for counts in read(paths):
        rows, sources = apart(counts)
        owners = as_array(np.repeat(np.arange(len(rows)), as_numbers(rows["sources"])))
        key, spelling, segment, name = (
            column.take(owners) for column in (keys_of(rows), rows["spelling"], rows["segment"], rows["name"])
        )
        site, page = sources["site"], as_array(as_numbers(sources["page"]) - 1)
        if (alone := as_mask(as_numbers(pc.binary_length(site)) == 0)).true_count:
            mark, slash = (
                strings([sign]).take(as_array(np.zeros(len(site), np.int32))) for sign in schemas.NO_ADDRESS + "/"
            )
            site = pc.if_else(alone, joined(mark, segment, slash, page), site)
        yield as_batch(FLAT, key, spelling, segment, name, site, page, *sources.columns[2:])


def register_counts(connection: Any, paths: Sequence[str]) -> None:
    """Make the view `counts`, which streams some segments' `counts.FLAT` rows."""
    database.register(connection, "counts", lambda: pa.RecordBatchReader.from_batches(FLAT, flat(paths)))
