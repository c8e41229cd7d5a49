"""Open DuckDB. Only a running task does so: a connection must not cross a fork."""

import errno
import glob
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from pipeline.errors import UserError
from pipeline.store import seals, storage

MEMORY = 1500
"""The megabytes that a worker keeps within, unless users say otherwise."""
DUCKDB_SHARE = 0.4
"""The fraction of that which DuckDB gets. The rest is for Python, the models, and rows being read and written."""

_idle: dict[tuple[int, int, int], tuple[Any, Path]] = {}
"""A DuckDB that is kept for the next task of the same process, which then finds its memory ready."""


def opened(settings: dict[str, Any]) -> Any:
    """Return a new DuckDB that downloads nothing, and ignores the machine's time zone and calendar."""
    import duckdb

    engine = duckdb.connect(
        config=settings | {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    )
    return engine.execute("SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'")


def _start(memory: int, threads: int) -> tuple[Any, Path]:
    """Return a new DuckDB, and the place of the folder that it spills to."""
    spill = Path(tempfile.gettempdir(), f"phrasemill-{uuid.uuid4().hex}")
    settings: dict[str, Any] = {
        "threads": threads,
        "memory_limit": f"{int(memory * DUCKDB_SHARE)}MB",
        "temp_directory": str(spill),
        # DuckDB takes an Arrow stream to be tiny, and would build a join's hash table from it.
        "disabled_optimizers": "join_order,build_side_probe_side",
        "arrow_large_buffer_size": True,
    }
    return opened(settings), spill


@contextmanager
def connect(memory: int = MEMORY, threads: int = 1) -> Iterator[Any]:
    """Give an empty database that spills to disk past its memory limit."""
    import duckdb

    settings = os.getpid(), memory, threads
    engine, spill = _idle.pop(settings) if settings in _idle else _start(memory, threads)
    with ExitStack() as stack:
        spill.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, spill)
        engine.execute("ATTACH ':memory:' AS work")
        stack.callback(engine.execute, "DETACH work")
        connection = stack.enter_context(engine.cursor())
        connection.execute("USE work; SET enable_progress_bar = false")
        try:
            yield connection
        except duckdb.OutOfMemoryException as error:
            cause = str(error).partition("\n")[0]
            raise UserError(f"{cause}. Raise --memory, or set TMPDIR to a folder with more room.") from None
        except duckdb.IOException as error:
            if os.strerror(errno.ENOSPC) in str(error) or os.strerror(errno.EFBIG) in str(error):
                raise storage.disk_full("a table") from None
            raise
    _idle[settings] = engine, spill


@contextmanager
def viewing(views: Mapping[str, Sequence[str]], memory: int = MEMORY, threads: int = 1) -> Iterator[Any]:
    """Give a database with a view for each name, which reads that name's Parquet files."""
    with ExitStack() as stack:
        files = {name: [stack.enter_context(storage.open_local(path)) for path in views[name]] for name in views}
        connection = stack.enter_context(connect(memory, threads))
        for name, paths in files.items():
            for local, path in zip(paths, views[name], strict=True):
                seals.check_table(local, path)  # It may be a copy in a results folder.
            connection.execute(f"CREATE VIEW {name} AS {parquet(paths)}")
        yield connection


class _Stream:
    def __init__(self, open_reader: Callable[[], pa.RecordBatchReader]) -> None:
        self._open_reader = open_reader

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._open_reader().__arrow_c_stream__(requested_schema)


def register(connection: Any, name: str, open_reader: Callable[[], pa.RecordBatchReader]) -> None:
    """Make a view of Arrow batches. Given Arrow's own objects, DuckDB would take 0.3 s to import `pyarrow.dataset`."""
    connection.register(name, _Stream(open_reader))


def literal(text: object) -> str:
    """Quote a string for SQL. Passing it as a parameter would make DuckDB import pandas, where that is installed."""
    return "'" + str(text).replace("'", "''") + "'"


def parquet(paths: Iterable[object]) -> str:
    """Return the SQL that reads local Parquet files. DuckDB would take `[`, `*` and `=` in a path as its own syntax."""
    listed = ", ".join(literal(glob.escape(str(path))) for path in paths)
    return f"FROM read_parquet([{listed}], hive_partitioning = false)"


def csv(path: object) -> str:
    """Return the SQL that reads a local CSV file of our own, as text."""
    dialect = """header = true, delim = ',', quote = '"', escape = '"', all_varchar = true, hive_partitioning = false"""
    return f"FROM read_csv({literal(glob.escape(str(path)))}, {dialect})"
