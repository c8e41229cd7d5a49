"""Measure what a sample of a run took: its stages by their tallies, and its merge and ranking by running them."""

import json
import time
from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING

from pipeline.export import top_rows
from pipeline.jobs.forecast import projection
from pipeline.plan import steps
from pipeline.plan.steps import Plan, Step
from pipeline.slices.filters import RowFilter
from pipeline.store import storage, tables
from pipeline.store.columns import rows_of_kind
from pipeline.store.results import Export
from pipeline.tasks.rank import ordering

if TYPE_CHECKING:
    from pipeline.tasks.merge import Counts


def write_forecast(
    export: Export,
    files_in_run: int,
    scale: float,
    lean: bool,
    cores: int,
    price: float,
    ranked: str,
    counts: "Counts",
    rankings: Sequence[Step],
) -> None:
    """The run has `scale` times the sample's bytes. `rankings` are of the whole sample and of its halves."""
    sample, (whole, *halves) = _sample(counts), map(_trial, rankings)
    forecast = projection.project(sample, whole, halves, files_in_run, scale, lean)
    with storage.writing(export.files["forecast.json"]) as draft:
        draft.write_text(json.dumps(projection.priced(forecast, cores, price), indent=2))
    export.finish({"task": "Forecast"})


def _sample(counts: "Counts") -> projection.Sample:
    by_stage = zip(*map(counts.chain.steps, counts.segments), strict=True)
    stored = [sum(map(_stored, steps)) for steps in by_stage]
    for number, segment in product(range(len(counts.chain.recipes)), counts.segments):
        stored[number + 1] += sum(storage.size(path) or 0 for path in counts.chain.paths_beside(number, segment))
    seconds = sum(tables.read_tallies(counts.paths()).seconds.values())
    return projection.Sample(len(counts.segments), seconds, stored[0], sum(stored[1:-1]), stored[-1])


def _trial(ranked: Step) -> projection.Trial:
    """Run each step after the counts, even if it is cached, to time it."""
    later = [step for step in Plan("", "", ranked).steps() if "segment" not in step.arguments]
    seconds: dict[Step, float] = {}

    def timed(step: Step) -> None:
        if step in later and step not in seconds:
            for need in step.needs:
                timed(need)
            started = time.process_time()
            steps.run_step(step)
            seconds[step] = time.process_time() - started

    timed(ranked)
    top = rows_of_kind(top_rows.top_of(ranked.path, projection.AGREEMENT_ROWS, RowFilter())[0], "phrase")
    return projection.Trial(
        sum(seconds.values()) - seconds[ranked],
        seconds[ranked],
        sum(map(_stored, later)),
        sum(ordering.sizes([ranked.path]).values()),
        set(top["key"].to_pylist()),
    )


def _stored(step: Step) -> int:
    return sum(storage.size(output.path) or 0 for output in step.outputs)
