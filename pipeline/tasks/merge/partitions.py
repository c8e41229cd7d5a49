"""Split counts among ranges of buckets, and store many segments' ranges as the pieces of one file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.store import seals, storage, tables
from pipeline.store.columns import as_array, as_numbers
from pipeline.store.spill import Spill, rebatch
from pipeline.tasks import schemas
from pipeline.tasks.chunk.spellings import with_key_hashes
from pipeline.tasks.count import counts

BYTES_AT_ONCE = 24 << 20


class Piece(NamedTuple):
    """Some bytes of a file. They hold pairs of Parquet tables, of counts and of their sources, each in a frame."""

    path: str
    offset: int
    size: int


def edges(first: int, end: int, parts: int) -> list[int]:
    """Return the edges of equal ranges of buckets."""
    return [first + (end - first) * part // parts for part in range(parts + 1)]


@contextmanager
def partitioned(batches: Iterable[pa.RecordBatch], range_edges: list[int]) -> Iterator[Spill]:
    """Give a partition with the rows of each range, for as long as the block lasts."""
    with (spill := Spill()):
        for batch in rebatch(batches, BYTES_AT_ONCE):
            spill.add(batch, np.searchsorted(range_edges[1:], as_numbers(batch["bucket"]), "right"))
        yield spill


def combine(paths: Sequence[str], first_segment: int, parts: int, path: str, has_text: bool = True) -> list[int]:
    """Store many segments' counts as one file, with a piece for each part of the merge. Return the pieces' sizes.

    Segments without text are the bulk of a crawl. Their counts point to no example, and are sorted, to take less room.
    """
    with (
        partitioned(counts.read(paths, first_segment), edges(0, schemas.BUCKETS, parts)) as spill,
        storage.writing(path) as draft,
        draft.open("wb") as output,
    ):
        ends = [0]
        for part in range(parts):
            for batch in rebatch(spill.read(part), BYTES_AT_ONCE):
                rows, sources = counts.apart(batch) if has_text else _tightened(batch)
                for table in _packed(rows.drop_columns(["bucket", "key_hash"]), not has_text), _packed(sources):
                    output.writelines(seals.framed(table))
            ends.append(output.tell())
        return np.diff(ends).tolist()


def read_piece(piece: Piece) -> Iterator[pa.RecordBatch]:
    """Yield a piece's counts. On S3 it takes one request."""
    if piece.size:
        stored = map(_unpacked, storage.read_frames(*piece))
        for rows in map(with_key_hashes, stored):
            buckets = as_array(counts.bucket_of(as_numbers(rows["key_hash"])))
            yield counts.nested(rows.add_column(0, counts.STORED.field("bucket"), buckets), next(stored))


def _tightened(batch: pa.RecordBatch) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    rows, sources = counts.apart(batch.sort_by("spelling"))
    place = counts.SOURCES.get_field_index("occurrence")
    return rows, sources.set_column(place, counts.SOURCES.field(place), as_array(np.zeros(len(sources), np.int64)))


def _packed(batch: pa.RecordBatch, in_order: bool = False) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with tables.parquet_writer(sink, batch.schema, in_order, tight=True) as writer:
        writer.write_batch(batch, row_group_size=len(batch))
    return sink.getvalue()


def _unpacked(content: bytes) -> pa.RecordBatch:
    return tables.row_group(pq.ParquetFile(pa.BufferReader(content), pre_buffer=False), 0)
