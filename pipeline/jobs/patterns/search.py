"""Find what a pattern captures on each page."""

from functools import partial

from pipeline.jobs.patterns.expressions import captures, compiled
from pipeline.steps.finding import store_occurrences
from pipeline.steps.spans import find_spans
from pipeline.steps.stage_run import StageRun


def search(run: StageRun, pattern: str, ignore_case: bool) -> None:
    spans = partial(captures, compiled(pattern, ignore_case))
    store_occurrences(run, find_spans(run.read(), spans, str.casefold if ignore_case else str))
