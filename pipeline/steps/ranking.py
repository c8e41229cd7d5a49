"""Order the merged rows, and write them all as Parquet."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.steps.slices import RowFilter
from pipeline.store import database, storage, tables
from pipeline.store.arrays import as_array
from pipeline.tally import Tally

Query = Callable[[Any, tables.Read, Tally], str]
GROUP_ROWS = 1 << 15
KINDS = "phrasemill_kinds"
"""The note in the file's footer that gives the number of rows of each kind, in their order."""


def _as_merged(connection: Any, read: tables.Read, tally: Tally) -> str:
    return "SELECT phrase, count, pages, sites, 'item' AS kind, key, variants FROM merged"


def rank_items(
    merged: Sequence[str], rank_by: str, memory: int, threads: int, path: str, query: Query = _as_merged
) -> str:
    """Write all.parquet. `query` returns the SQL that makes the rows to rank from the view `merged`."""
    return f"{rank(merged, query, rank_by, memory, threads, path):,} rows ranked"


def rank(merged: Sequence[str], query: Query, rank_by: str, memory: int, threads: int, path: str) -> int:
    """Rank the rows of `query` within each kind, and return how many there are. Ties break on the phrase."""
    with ExitStack() as stack:
        files = [str(stack.enter_context(storage.reading(part))) for part in merged]
        tally = tables.read_tally(files[0])
        connection = stack.enter_context(database.connect(memory, threads))
        connection.execute(f"CREATE VIEW merged AS {database.parquet(files)}")

        def read(columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
            return (batch for file in files for batch in tables.read(file, columns))

        rows = query(connection, read, tally)
        ordered = connection.sql(f'FROM ({rows}) ORDER BY kind DESC, "{rank_by}" DESC, phrase')
        return _write(ordered.to_arrow_reader(GROUP_ROWS), path)


def _write(ordered: pa.RecordBatchReader, path: str) -> int:
    """Number the rows and store them. The row groups are of one size, so that no thread's timing shapes the file."""
    kinds: Counter[str] = Counter()
    schema = ordered.schema.insert(0, pa.field("rank", pa.int64()))
    options = {
        "compression": "snappy",
        "use_dictionary": ["kind"],
        "write_statistics": ["rank", "kind"],
        "store_schema": False,
    }
    with storage.writing(path) as draft, pq.ParquetWriter(draft, schema, **options) as writer:
        for batch in tables.in_groups(ordered, GROUP_ROWS):
            ranks = []
            for kind, size in (pair.values() for pair in batch["kind"].value_counts().to_pylist()):
                ranks.append(np.arange(kinds[kind], kinds[kind] + size) + 1)
                kinds[kind] += size
            writer.write_batch(batch.add_column(0, "rank", as_array(np.concatenate(ranks))))
        writer.add_key_value_metadata({KINDS: json.dumps(kinds)})
    return kinds.total()


def sizes(ranked: str) -> dict[str, int]:
    """Return how many rows there are of each kind."""
    return json.loads(tables.read_note(ranked, KINDS.encode()))


def top_rows(ranked: str, top: int, wanted: RowFilter) -> dict[str, pa.Table]:
    """Return the first rows of each kind that pass a filter, ranked from 1."""
    kinds = sizes(ranked)
    if not wanted.condition():
        firsts = dict(zip(kinds, accumulate(kinds.values(), initial=0), strict=False))
        return {kind: tables.read_rows(ranked, first, first + min(kinds[kind], top)) for kind, first in firsts.items()}
    with storage.reading(ranked) as local, database.connect() as connection:
        rows = f"{database.parquet([local])} WHERE {wanted.condition()}"
        chosen = {kind: f"{rows} AND kind = {database.literal(kind)} ORDER BY rank LIMIT {top:d}" for kind in kinds}
        renumbered = "SELECT * REPLACE (row_number() OVER (ORDER BY rank) AS rank) FROM ({}) ORDER BY rank"
        return {kind: connection.sql(renumbered.format(query)).to_arrow_table() for kind, query in chosen.items()}
