"""What every finder's stage does with the occurrences that it has found."""

from collections.abc import Iterable

import pyarrow as pa

from pipeline.steps import occurrences
from pipeline.steps.stage_run import StageRun


def store_occurrences(run: StageRun, found: Iterable[pa.RecordBatch]) -> None:
    """Store batches of `items.OCCURRENCES`, and the tables that go beside them."""
    run.store(occurrences.STORED, occurrences.store(found, run.before[0], run.path))
