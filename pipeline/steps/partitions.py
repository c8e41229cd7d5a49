"""Share rows of counts out among ranges of buckets, on disk, and store the shares as the pieces of one file."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline import items
from pipeline.store import storage, tables
from pipeline.store.arrays import as_array, as_numbers

NUMBERED = items.COUNTS.append(pa.field("segment", pa.int32()))
"""Counts, with the number of their segment in the run."""
ROWS_AT_ONCE, FEWEST_IN_STREAM = 400_000, 10_000


class Piece(NamedTuple):
    """Some bytes of a file, which hold Arrow streams, end to end."""

    path: str
    offset: int
    size: int


def edges(first: int, end: int, shares: int) -> list[int]:
    """Return the edges of equal ranges of buckets."""
    return [first + (end - first) * share // shares for share in range(shares + 1)]


def with_segment(batch: pa.RecordBatch, number: int) -> pa.RecordBatch:
    return batch.append_column("segment", as_array(np.full(len(batch), number, np.int32)))


def read_counts(paths: Sequence[str], first_segment: int, first: int, end: int) -> Iterator[pa.RecordBatch]:
    """Yield some segments' rows for a range of buckets."""
    for number, path in enumerate(paths, first_segment):
        for batch in tables.read_range(path, "bucket", first, end):
            yield with_segment(batch, number)


def read_piece(piece: Piece) -> Iterator[pa.RecordBatch]:
    """Yield a piece's batches. On S3 it takes one request."""
    if piece.size:
        with storage.reading_part(piece.path, piece.offset, piece.size) as stored:
            end = stored.tell() + piece.size
            while stored.tell() < end:
                yield from pa.ipc.open_stream(stored, options=pa.ipc.IpcReadOptions(use_threads=False))


@contextmanager
def partitioned(batches: Iterable[pa.RecordBatch], range_edges: list[int], packed: bool) -> Iterator[list[Piece]]:
    """Give a local piece with the rows of each range, for as long as the block lasts."""
    options = pa.ipc.IpcWriteOptions(compression="lz4" if packed else None, use_threads=False)
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder:
        files = [Path(folder, str(share)) for share in range(len(range_edges) - 1)]
        for file in files:
            file.touch()

        def append(share: int, rows: pa.RecordBatch) -> None:
            with (
                pa.OSFile(str(files[share]), "ab") as file,
                pa.ipc.new_stream(file, NUMBERED, options=options) as stream,
            ):
                stream.write_batch(rows)

        def mixed() -> Iterator[pa.RecordBatch]:
            """A row group of counts often lies in one range, and then needs no sorting."""
            for batch in filter(len, batches):
                buckets = as_numbers(batch["bucket"])
                first, last = np.searchsorted(range_edges[1:], [buckets.min(), buckets.max()], "right")
                if first == last and len(batch) >= FEWEST_IN_STREAM:
                    append(first, batch)
                else:
                    yield batch

        for batch in tables.gathered(mixed(), ROWS_AT_ONCE):
            for share, rows in _shares(batch, range_edges):
                append(share, rows)
        yield [Piece(str(file), 0, file.stat().st_size) for file in files]


def _shares(batch: pa.RecordBatch, range_edges: list[int]) -> Iterator[tuple[int, pa.RecordBatch]]:
    shares = np.searchsorted(range_edges[1:], as_numbers(batch["bucket"]), "right").astype(np.uint16)
    ordered, first = batch.take(as_array(np.argsort(shares, kind="stable"))), 0
    for share, size in enumerate(np.bincount(shares).tolist()):
        if size:
            yield share, ordered.slice(first, size)
        first += size


def combine(paths: Sequence[str], first_segment: int, parts: int, path: str, packed: bool) -> list[int]:
    """Store many segments' counts as one file, with a piece for each part of the merge. Return the pieces' sizes."""
    rows = read_counts(paths, first_segment, 0, items.BUCKETS)
    with (
        partitioned(rows, edges(0, items.BUCKETS, parts), packed or storage.is_s3(path)) as pieces,
        storage.writing(path) as draft,
        draft.open("wb") as output,
    ):
        for piece in pieces:
            with open(piece.path, "rb") as file:
                shutil.copyfileobj(file, output)
        return [piece.size for piece in pieces]
