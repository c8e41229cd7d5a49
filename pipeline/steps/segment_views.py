"""Show DuckDB the tables of many segments as one."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa

from pipeline.steps import sites
from pipeline.steps.partitions import with_segment
from pipeline.store import database, tables

TLD = f"regexp_extract(site, '{sites.TLD}', 1)"
"""The SQL for the last label of the column `site`. It is empty for an IP address, and for a page with no address."""


def register_segments(connection: Any, name: str, paths: Sequence[str], schema: pa.Schema) -> None:
    """Make a view that streams the tables, one file at a time, with each one's number in the column `segment`."""
    numbered = schema.append(pa.field("segment", pa.int32()))

    def batches() -> Iterator[pa.RecordBatch]:
        for number, path in enumerate(paths):
            for batch in tables.read(path):
                yield with_segment(batch, number)

    database.register(connection, name, lambda: pa.RecordBatchReader.from_batches(numbered, batches()))
