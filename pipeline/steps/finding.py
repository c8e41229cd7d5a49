"""What every finder's stage does with the occurrences that it has found."""

from collections.abc import Iterable

import pyarrow as pa

from pipeline import items
from pipeline.steps.stage_run import StageRun
from pipeline.store import tables


def store_occurrences(run: StageRun, occurrences: Iterable[pa.RecordBatch]) -> None:
    """Write a row for each item on the pages of the stage before, beside a table of those pages."""
    pages = items.with_sites(run.read(["page", "url"]), run.segment.key)
    tables.write(items.pages_beside(run.path), items.SITES, pages)
    run.store(items.OCCURRENCES, occurrences)
