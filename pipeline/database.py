"""Open DuckDB. Only a running task does so: a connection must not cross a fork."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MEMORY_LIMIT = "1GB"


@contextmanager
def connect() -> Iterator[Any]:
    """Give a connection that uses one thread, spills to disk past its memory limit, and downloads nothing."""
    import duckdb

    with tempfile.TemporaryDirectory(prefix="phrasemill-") as spill:
        settings: dict[str, Any] = {
            "threads": 1,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": spill,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "arrow_large_buffer_size": True,
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute("SET enable_progress_bar = false")
            yield connection


def literal(text: object) -> str:
    """Quote a string for SQL. Passing it as a parameter would make DuckDB import pandas, where that is installed."""
    return "'" + str(text).replace("'", "''") + "'"
