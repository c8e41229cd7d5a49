"""Measure what a sample of a run took: its stages by their tallies, and its merge and ranking by running them."""

import json
import time
from collections import Counter
from collections.abc import Sequence

from pipeline.export import top_rows
from pipeline.jobs.forecast import projection
from pipeline.plan import steps
from pipeline.plan.stages import download_path
from pipeline.plan.steps import Plan, Step
from pipeline.run import Run
from pipeline.slices.filters import RowFilter
from pipeline.store import storage, tables
from pipeline.store.columns import rows_of_kind
from pipeline.store.results import Export
from pipeline.tasks.rank import ordering


def write_forecast(
    export: Export,
    files_in_run: int,
    scale: float,
    lean: bool,
    cores: int,
    price: float,
    run: Run,
    rankings: Sequence[Step],
) -> None:
    """The run has `scale` times the sample's bytes. `rankings` are of the whole sample and of its halves."""
    sample, (whole, *halves) = _sample(run), map(_trial, rankings)
    forecast = projection.project(sample, whole, halves, files_in_run, scale, lean)
    with storage.writing(export.files["forecast.json"]) as draft:
        draft.write_text(json.dumps(projection.priced(forecast, cores, price), indent=2))
    export.finish({"task": "Forecast"})


def _sample(run: Run) -> projection.Sample:
    keys, stored = {segment.key for segment in run.segments}, Counter[str]()
    for table, folder in run.folders.items():
        stored[table] = sum(
            size for name, size in storage.walk(f"{run.cache}/{folder}") if name.partition(".")[0] in keys
        )
    downloads = sum(storage.size(download_path(run.cache, segment)) or 0 for segment in run.segments)
    seconds = sum(tables.read_tallies(map(run.counts, run.segments)).seconds.values())
    return projection.Sample(len(run.segments), seconds, downloads, stored.total() - stored["counts"], stored["counts"])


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
