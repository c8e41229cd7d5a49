"""Show DuckDB the tables of many segments as one."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from pipeline.steps import counts, sites
from pipeline.store import database

TLD = f"regexp_extract(site, '{sites.TLD}', 1)"
"""The SQL for the last label of the column `site`. It is empty for an IP address, and for a page with no address."""


def register_counts(connection: Any, paths: Sequence[str]) -> None:
    """Make the view `counts`, which streams some segments' `counts.FLAT` rows."""
    database.register(connection, "counts", lambda: pa.RecordBatchReader.from_batches(counts.FLAT, counts.flat(paths)))
