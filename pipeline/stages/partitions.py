"""Share rows of counts out among ranges of buckets, on disk, and store the shares as the pieces of one file."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline import items, storage, tables
from pipeline.arrays import as_array, as_numbers

NUMBERED = items.COUNTS.append(pa.field("segment", pa.int32()))
"""Counts, with the number of their segment in the run."""
CODEC = "lz4"
ROWS_AT_ONCE = 400_000


class Piece(NamedTuple):
    """Some bytes of a file, which hold Arrow batches."""

    path: str
    offset: int
    size: int
    codec: str | None = CODEC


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
            stream = pa.CompressedInputStream(stored, piece.codec) if piece.codec else stored
            for message in pa.ipc.MessageReader.open_stream(stream):
                yield pa.ipc.read_record_batch(message, NUMBERED)


@contextmanager
def partitioned(batches: Iterable[pa.RecordBatch], range_edges: list[int], codec: str | None) -> Iterator[list[Piece]]:
    """Give a local piece with the rows of each range, for as long as the block lasts."""
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder:
        files = [Path(folder, str(share)) for share in range(len(range_edges) - 1)]
        for file in files:
            file.touch()
        for batch in tables.gathered(batches, ROWS_AT_ONCE):
            shares = np.searchsorted(range_edges[1:], as_numbers(batch["bucket"]), "right").astype(np.uint16)
            ordered, first = batch.take(as_array(np.argsort(shares, kind="stable"))), 0
            for file, size in zip(files, np.bincount(shares).tolist(), strict=False):
                if size:
                    message = ordered.slice(first, size).serialize()
                    with file.open("ab") as output:  # Frames that are put end to end make one stream.
                        output.write(pa.compress(message, codec) if codec else message)
                first += size
        yield [Piece(str(file), 0, file.stat().st_size, codec) for file in files]


def combine(paths: Sequence[str], first_segment: int, parts: int, path: str) -> list[int]:
    """Store many segments' counts as one file, with a piece for each part of the merge. Return the pieces' sizes."""
    rows = read_counts(paths, first_segment, 0, items.BUCKETS)
    with (
        partitioned(rows, edges(0, items.BUCKETS, parts), CODEC) as pieces,
        storage.writing(path) as draft,
        draft.open("wb") as output,
    ):
        for piece in pieces:
            with open(piece.path, "rb") as file:
                shutil.copyfileobj(file, output)
        return [piece.size for piece in pieces]
