"""Order the merged rows, and write them all as Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from pipeline import database, storage, tables
from pipeline.tally import Tally


def rank(merged: Sequence[str], query: Callable[[Any, tables.Read, Tally], str], rank_by: str, path: str) -> int:
    """Rank the rows of `query` within each kind, and return how many there are. Ties break on the phrase."""
    with ExitStack() as stack:
        files = [str(stack.enter_context(storage.reading(part))) for part in merged]
        connection, draft = stack.enter_context(database.connect()), stack.enter_context(storage.writing(path))
        connection.execute(f"CREATE VIEW merged AS {database.parquet(files)}")

        def read(columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
            return (batch for file in files for batch in tables.read(file, columns))

        rows = query(connection, read, tables.read_tally(files[0]))
        ranked = f"""
            SELECT row_number() OVER (PARTITION BY kind ORDER BY "{rank_by}" DESC, phrase, key) AS rank, *
            FROM ({rows}) ORDER BY kind DESC, rank"""
        return connection.execute(f"COPY ({ranked}) TO {database.literal(draft)} (FORMAT parquet)").fetchone()[0]
