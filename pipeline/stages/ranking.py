"""Order the merged rows, and write them all as Parquet."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import Any

from pipeline import database, storage, tables
from pipeline.tally import Tally


def rank(merged: Sequence[str], query: Callable[[Any, Tally], str], rank_by: str, path: str) -> int:
    """Rank the rows of `query` within each kind, and return how many there are. Ties break on the phrase."""
    with ExitStack() as stack:
        files = ", ".join(database.literal(stack.enter_context(storage.reading(part))) for part in merged)
        connection, draft = stack.enter_context(database.connect()), stack.enter_context(storage.writing(path))
        connection.execute(f"CREATE VIEW merged AS FROM read_parquet([{files}], hive_partitioning = false)")
        rows = query(connection, tables.read_tally(merged[0]))
        ranked = f"""
            SELECT row_number() OVER (PARTITION BY kind ORDER BY "{rank_by}" DESC, phrase, key) AS rank, *
            FROM ({rows}) ORDER BY kind DESC, rank"""
        return connection.execute(f"COPY ({ranked}) TO {database.literal(draft)} (FORMAT parquet)").fetchone()[0]
