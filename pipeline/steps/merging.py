"""Merge the counts of many segments, a range of buckets at a time, so that memory stays bounded."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import pyarrow as pa

from pipeline import items
from pipeline.plan.steps import StoredFile
from pipeline.steps import partitions
from pipeline.steps.counts import read as read_counts
from pipeline.steps.totals import add_up
from pipeline.store import parallel, storage, tables
from pipeline.store.spill import held_within, let_go
from pipeline.tally import Tally

HELD_BYTES_PER_MEGABYTE = 60_000
"""How much of the counts one step holds. Its work takes several times as much, and Python and the models the rest."""
BYTES_PER_OCCURRENCE = 70
GROUP_ROWS = 1 << 17


def merge_part(
    part: int, parts: int, memory: int, threads: int, path: str, counts: Sequence[StoredFile] = (), gathered: str = ""
) -> str:
    """Add up one range of the keys' hashes: from each segment's `counts`, or from the batches that were `gathered`."""
    first, end = partitions.edges(0, items.BUCKETS, parts)[part : part + 2]
    if gathered:
        rows, tally = _read_pieces(gathered, part)
    else:
        paths = [table.path for table in counts]
        rows, tally = read_counts(paths, 0, first, end), tables.read_tallies(paths)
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
    """Write the totals of the counts of a range of buckets, within `memory` MB."""
    totals = parallel.ahead(_steps(iter(rows), first, end, tally, memory * HELD_BYTES_PER_MEGABYTE), threads)
    groups = (batch.slice(start, GROUP_ROWS) for batch in totals for start in range(0, len(batch), GROUP_ROWS))
    tables.write(path, items.TOTALS, groups, tally)


def _steps(
    rows: Iterator[pa.RecordBatch], first: int, end: int, tally: Tally, most_bytes: int
) -> Iterator[pa.RecordBatch]:
    held, whole = held_within(rows, most_bytes)
    if whole:
        yield from add_up(held.__iter__, tally, most_bytes)
        return
    expected = BYTES_PER_OCCURRENCE * tally.totals["occurrences"] * (end - first) // items.BUCKETS
    steps = min(2 + expected // most_bytes, end - first)
    with partitions.partitioned(chain(let_go(held), rows), partitions.edges(first, end, steps)) as spill:
        for step in range(steps):
            yield from add_up(partial(spill.read, step), tally, most_bytes)
