"""The stage of a finder that a user has written."""

from functools import partial
from typing import Any

from pipeline.steps.finding import store_occurrences
from pipeline.steps.spans import find_spans, in_bytes
from pipeline.steps.stage_run import StageRun


def search(run: StageRun, finder: Any) -> None:
    store_occurrences(run, find_spans(run.read(), partial(in_bytes, spans=finder.task.spans), finder.task.group))
