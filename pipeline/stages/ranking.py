"""Order the merged rows, and write them all as Parquet."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import accumulate
from typing import Any

import pyarrow as pa

from pipeline import database, storage, tables
from pipeline.slices import RowFilter
from pipeline.tally import Tally

KINDS = "phrasemill_kinds"
"""The note in the file's footer that gives the number of rows of each kind, in their order."""


def rank(
    merged: Sequence[str],
    query: Callable[[Any, tables.Read, Tally], str],
    kind: str,
    rank_by: str,
    memory: int,
    path: str,
) -> int:
    """Rank the rows of `query` within each kind, and return how many there are. Ties break on the phrase.

    `kind` is the SQL that gives the kind of a merged row.
    """
    with ExitStack() as stack:
        files = [str(stack.enter_context(storage.reading(part))) for part in merged]
        connection, draft = stack.enter_context(database.connect(memory)), stack.enter_context(storage.writing(path))
        connection.execute(f"CREATE VIEW merged AS {database.parquet(files)}")

        def read(columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
            return (batch for file in files for batch in tables.read(file, columns))

        rows = query(connection, read, tables.read_tally(files[0]))
        # One sort and a running number take half the time of a window for each kind.
        kinds = connection.execute(f"SELECT {kind} AS kind, count(*) FROM merged GROUP BY 1 ORDER BY 1 DESC").fetchall()
        firsts = accumulate((size for _, size in kinds), initial=0)
        before = " ".join(
            f"WHEN {database.literal(name)} THEN {first}" for (name, _), first in zip(kinds, firsts, strict=False)
        )
        ranked = f"""
            SELECT row_number() OVER () - CASE kind WHEN '' THEN 0 {before} END AS rank, *
            FROM (FROM ({rows}) ORDER BY kind DESC, "{rank_by}" DESC, phrase)"""
        notes = f"KV_METADATA {{{KINDS}: {database.literal(json.dumps(dict(kinds)))}}}"
        options = f"FORMAT parquet, ROW_GROUP_SIZE 16384, DICTIONARY_SIZE_LIMIT 64, WRITE_BLOOM_FILTER false, {notes}"
        return connection.execute(f"COPY ({ranked}) TO {database.literal(draft)} ({options})").fetchone()[0]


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
