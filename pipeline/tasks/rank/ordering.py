"""Order rows, and write them all as Parquet."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import accumulate, chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.store import database, storage, tables
from pipeline.store.columns import as_array, as_numbers
from pipeline.store.spill import concat_and_clear, held_within, pop_each

Query = Callable[[Any], str]
"""Returns the SQL that makes the rows to rank, given a database with the view `merged`."""
GROUP_ROWS, SORTED_BYTES_PER_MEGABYTE = 1 << 15, 100_000
KINDS = "phrasemill_kinds"
"""The note in the file's footer that gives the number of rows of each kind, in their order."""


def as_merged(connection: Any) -> str:
    return "SELECT phrase, count, pages, sites, 'item' AS kind, key, variants FROM merged"


def rank_items(
    merged: Sequence[str], rank_by: str, memory: int, threads: int, path: str, query: Query = as_merged
) -> str:
    """Write all.parquet as one file."""
    with viewed(merged, "merged", memory, threads) as connection:
        return write(in_order(connection, query(connection), rank_by), path)


@contextmanager
def viewed(paths: Sequence[str], name: str, memory: int = database.MEMORY, threads: int = 1) -> Iterator[Any]:
    """Give a database with a view of some stored tables."""
    with ExitStack() as stack:
        files = [stack.enter_context(storage.open_local(path)) for path in paths]
        connection = stack.enter_context(database.connect(memory, threads))
        connection.execute(f"CREATE VIEW {name} AS {database.parquet(files)}")
        yield connection


def registered(connection: Any, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> str:
    """Return the SQL that reads some batches, once.

    DuckDB trusts the schema, and Parquet gives a dictionary of large strings back as one of small strings.
    """
    as_declared = (batch.cast(schema) for batch in batches)
    database.register(connection, "batches", lambda: pa.RecordBatchReader.from_batches(schema, as_declared))
    return "FROM batches"


def in_order(connection: Any, rows: str, rank_by: str) -> pa.RecordBatchReader:
    """Return the rows of a query, with each kind's together. Ties break on the phrase."""
    return connection.sql(f'FROM ({rows}) ORDER BY kind DESC, "{rank_by}" DESC, phrase').to_arrow_reader(GROUP_ROWS)


@contextmanager
def ordered(
    schema: pa.Schema, batches: Iterable[pa.RecordBatch], rank_by: str, memory: int, threads: int
) -> Iterator[pa.RecordBatchReader]:
    """As `in_order`, for batches. Arrow sorts those that fit in memory, in half the time that DuckDB takes."""
    held, whole = held_within(rest := iter(batches), memory * SORTED_BYTES_PER_MEGABYTE)
    if whole:
        decoded = (kind.value_type if pa.types.is_dictionary(kind) else kind for kind in schema.types)
        plain = pa.schema(zip(schema.names, decoded, strict=True))
        in_groups = _sorted(concat_and_clear(held), rank_by) if held else ()
        yield pa.RecordBatchReader.from_batches(plain, (batch.cast(plain) for batch in in_groups))
        return
    with database.connect(memory, threads) as connection:
        yield in_order(connection, registered(connection, schema, chain(pop_each(held), rest)), rank_by)


def _sorted(rows: pa.RecordBatch, rank_by: str) -> Iterator[pa.RecordBatch]:
    from pipeline.store.columns import taken  # Those who only read a ranking need no Numba.

    kinds = rows["kind"].dictionary_encode()
    by = [pc.rank(kinds.dictionary, "descending").take(kinds.indices), rows[rank_by], rows["phrase"]]
    directions = {"kind": "ascending", rank_by: "descending", "phrase": "ascending"}
    order = as_numbers(pc.sort_indices(pa.record_batch(by, list(directions)), list(directions.items()))).view(np.int64)
    return (taken(rows, order[first : first + GROUP_ROWS]) for first in range(0, len(rows), GROUP_ROWS))


def write(ordered: pa.RecordBatchReader, path: str, before: Mapping[str, int] | None = None) -> str:
    """Number the rows and store them. `before` has the rows of each kind that earlier parts hold.

    The row groups are of one size, so that no thread's timing shapes the file.
    """
    kinds: Counter[str] = Counter()
    schema = ordered.schema.insert(0, pa.field("rank", pa.int64()))
    options = {
        "compression": "zstd",
        "write_batch_size": GROUP_ROWS,
        "use_dictionary": ["kind"],
        "write_statistics": ["rank", "kind"],
        "store_schema": False,
    }
    with storage.writing(path) as draft, pq.ParquetWriter(draft, schema, **options) as writer:
        for batch in tables.in_groups(ordered, GROUP_ROWS):
            ranks = []
            for kind, size in kinds_in(batch).items():
                ranks.append(np.arange(size) + kinds[kind] + (before or {}).get(kind, 0) + 1)
                kinds[kind] += size
            writer.write_batch(batch.add_column(0, "rank", as_array(np.concatenate(ranks))))
        writer.add_key_value_metadata({KINDS: json.dumps(kinds)})
    return f"{kinds.total():,} rows ranked"


def kinds_in(rows: pa.RecordBatch) -> dict[str, int]:
    return {pair["values"]: pair["counts"] for pair in rows["kind"].value_counts().to_pylist()}


def sizes(ranked: Sequence[str]) -> dict[str, int]:
    """Return how many rows there are of each kind, in their order, given the files of all.parquet."""
    return dict(sum((Counter(json.loads(tables.read_note(path, KINDS.encode()))) for path in ranked), Counter()))


def spans(ranked: str) -> dict[str, range]:
    """Return where the rows of each kind lie in one file."""
    own = sizes([ranked])
    return {kind: range(end - own[kind], end) for kind, end in zip(own, accumulate(own.values()), strict=True)}
