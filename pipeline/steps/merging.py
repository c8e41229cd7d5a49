"""Merge the counts of many segments, a range of hashes at a time, so that memory stays bounded."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.hashing import hash_texts
from pipeline import items
from pipeline.plan.steps import StoredFile
from pipeline.steps import partitions
from pipeline.steps.totals import DEPTH_UNITS, add_up
from pipeline.store import database, storage, tables
from pipeline.store.arrays import as_array, as_mask, as_texts
from pipeline.store.columns import has_space, numbers_of, only_where, whole
from pipeline.tally import ENOUGH_SITES, Tally

ROWS_PER_MEGABYTE = 800
ALONE_COLUMNS = ["key", "spelling", "site", "name", "count", "depth", "example"]
GROUP_ROWS = 1 << 17
FULL_DEPTH_PAGES = 64
"""Among this many pages, a source that repeats an item counts once. Among fewer, it counts more for each repeat."""


def merge_part(
    part: int, parts: int, memory: int, threads: int, path: str, counts: Sequence[StoredFile] = (), gathered: str = ""
) -> str:
    """Add up one range of the keys' hashes: from each segment's `counts`, or from the batches that were `gathered`."""
    first, end = partitions.edges(0, items.BUCKETS, parts)[part : part + 2]
    if gathered:
        rows, tally = _read_pieces(gathered, part)
    else:
        paths = [table.path for table in counts]
        rows, tally = partitions.read_counts(paths, 0, first, end), tables.read_tallies(paths)
    merge(rows, first, end, tally, memory, threads, path)
    return f"{tables.count_rows(path):,} distinct items"


def _read_pieces(gathered: str, part: int) -> tuple[Iterator[pa.RecordBatch], Tally]:
    described, folder = storage.read_json(gathered), posixpath.dirname(gathered)
    pieces = [
        partitions.Piece(f"{folder}/{key}.pieces", offsets[part], offsets[part + 1] - offsets[part])
        for key, offsets in described["offsets"].items()
    ]
    return chain.from_iterable(map(partitions.read_piece, pieces)), Tally.from_json(described["tally"])


def merge(
    rows: Iterable[pa.RecordBatch], first: int, end: int, tally: Tally, memory: int, threads: int, path: str
) -> None:
    """Write the totals of the rows of a range of buckets, within `memory` MB."""
    most_rows = tally.totals["occurrences"] * (end - first) // items.BUCKETS
    steps = min(1 + most_rows // (memory * ROWS_PER_MEGABYTE), end - first)
    with ExitStack() as stack:
        connection = stack.enter_context(database.connect(memory, threads))
        shares: Iterable[Iterable[pa.RecordBatch]] = [rows]
        if steps > 1:
            pieces = stack.enter_context(
                partitions.partitioned(rows, partitions.edges(first, end, steps), packed=False)
            )
            shares = map(partitions.read_piece, pieces)
        merged = chain.from_iterable(_merge_range(connection, share, tally) for share in shares)
        tables.write(path, items.TOTALS, merged, tally, packed=steps > 1)


def _merge_range(connection: Any, rows: Iterable[pa.RecordBatch], tally: Tally) -> Iterator[pa.RecordBatch]:
    """Yield the totals of all the rows of some keys. Each table is let go as soon as the next is made."""
    by_page = len(tally.some_sites) < ENOUGH_SITES
    counts = pa.Table.from_batches(rows, partitions.NUMBERED).combine_chunks()
    counts = counts.append_column("depth", as_array(_depths(counts, tally))).append_column("example", _examples(counts))
    counts = counts.drop_columns(["bucket", "sentences", "occurrence", *(() if by_page else ("segment", "page"))])
    alone, shared = _alone_and_shared(whole(counts["key"]))
    yield from map(_as_totals, counts.select(ALONE_COLUMNS).filter(alone).to_batches(GROUP_ROWS))
    counts = counts.take(shared)
    yield from add_up(connection, counts, by_page).combine_chunks().to_batches(GROUP_ROWS)


def _alone_and_shared(keys: pa.LargeStringArray) -> tuple[pa.BooleanArray, pa.Array]:
    """Say which rows have a key to themselves, and list the others, with each key's rows together.

    Two keys with one hash only miss the short cut, and are still grouped by their text.
    """
    hashes = hash_texts(as_texts(keys))
    row_bits = len(hashes).bit_length()
    # Sorting hashes that end in their row's number is several times faster than `argsort`.
    hashes, rows = np.divmod(
        np.sort(hashes >> row_bits << row_bits | np.arange(len(hashes), dtype=np.uint64)), 1 << row_bits
    )
    as_next = np.append(hashes[1:] == hashes[:-1], False)
    shared = rows[(as_next | np.roll(as_next, 1))[: len(rows)]]
    alone = np.ones(len(rows), np.bool_)
    alone[shared] = False
    return as_mask(alone), as_array(shared)


def _depths(counts: pa.Table, tally: Tally) -> NDArray[np.int16]:
    """Return how far each row's page dwells on its item, in DEPTH_UNITS."""
    deepest = max(1, FULL_DEPTH_PAGES // max(tally.totals["pages_mined"], 1))
    by_sentences = np.round(np.sqrt([0, *range(deepest**2 + 1)]) * DEPTH_UNITS).astype(np.int16)
    return by_sentences.take(numbers_of(counts["sentences"]), mode="clip")


def _examples(counts: pa.Table) -> pa.Array:
    """Return the top of each sentence's hash, which is lower for a readable one, and then the way to its occurrence."""
    sentence, segment, occurrence = (numbers_of(counts[name]) for name in ("sentence", "segment", "occurrence"))
    packed = sentence >> items.PLACE_BITS << items.PLACE_BITS | segment.astype(np.int64) << items.ROW_BITS | occurrence
    return only_where(as_array(packed), as_mask(segment < items.EXAMPLE_SEGMENTS))


def _as_totals(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Four keys in five have a single row. They need no grouping, and their lists would say no more, so are null."""
    one, depth, site = as_array(np.ones(len(rows), np.int64)), numbers_of(rows["depth"]), rows["site"]
    columns = {
        "phrase": rows["spelling"],
        "key": rows["key"],
        "name": rows["name"],
        "spaced": has_space(rows["spelling"]),
        "count": rows["count"].cast(pa.int64()),
        **dict.fromkeys(("pages", "sites", "uses"), one),
        "repeats": as_array(depth > 0, pa.int64()),
        "depth": as_array(depth / DEPTH_UNITS),
        "example": rows["example"],
        "top_site": only_where(site, pc.invert(pc.starts_with(site, items.NO_ADDRESS))).cast(pa.large_string()),
    }
    columns |= {each.name: pa.nulls(len(rows), each.type) for each in items.TOTALS if each.name not in columns}
    return pa.record_batch([columns[name] for name in items.TOTALS.names], schema=items.TOTALS)
