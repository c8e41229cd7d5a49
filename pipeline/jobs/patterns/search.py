"""Find what a pattern captures on each page."""

from functools import partial

from pipeline.jobs.patterns.expressions import captures, compiled
from pipeline.plan.stages import StageContext
from pipeline.tasks.chunk.occurrences import store_occurrences
from pipeline.tasks.chunk.spans import find_spans
from pipeline.tasks.text.page_tables import incoming_pages


def search(context: StageContext, pattern: str, ignore_case: bool) -> None:
    spans = partial(captures, compiled(pattern, ignore_case))
    store_occurrences(context, find_spans(incoming_pages(context), spans, str.casefold if ignore_case else str))
