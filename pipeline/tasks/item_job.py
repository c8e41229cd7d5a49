"""The road that every job takes: find items on pages, count, merge, rank and export them."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any, ClassVar

import luigi

from pipeline import planning
from pipeline.errors import UserError
from pipeline.executors.lithops import Lithops
from pipeline.sources import Segment, resolve
from pipeline.steps.slices import PageSlice
from pipeline.store import database, storage
from pipeline.tasks.base import digest
from pipeline.tasks.batches import GatherBatches, MineBatch
from pipeline.tasks.counting import CountItems, FindItems
from pipeline.tasks.exporting import ExportTables, Layout, Request
from pipeline.tasks.inputs import SourceFlags
from pipeline.tasks.job import Export, Job
from pipeline.tasks.merging import MergeCounts
from pipeline.tasks.parameters import Choice, Several, Whole
from pipeline.tasks.ranking import RankItems
from pipeline.tasks.slicing import SliceFlags

MEGABYTES_PER_THREAD = 350
NOT_SETTINGS = {"out", "cache", "source"}


class ScaleFlags(luigi.Task):
    """Flags that decide where and how the work is done. None changes a result."""

    help_group = "Large runs"
    lean = luigi.BoolParameter(significant=False, description="Keep only what the ranking and its examples need")
    no_space_check = luigi.BoolParameter(significant=False, description="Start even if the cache seems not to fit")
    memory = Whole(
        least=500, default=database.MEMORY, significant=False, description="Megabytes for each worker's merge"
    )
    executor = Choice("local", "lithops", significant=False, description="Where the work on each file runs")
    lithops_config = luigi.Parameter(default="", significant=False, description="Lithops's configuration file")
    concurrency = Whole(default=10, significant=False, description="The most Lithops calls at once, for each worker")


class ItemJob(SourceFlags, SliceFlags, ScaleFlags, Job):
    """A job names its finder and its layout. Each task is cloned from it, and so gets the flags that it declares."""

    top = Whole(default=10_000, description="How many rows each CSV holds. all.parquet holds every row")
    finder: ClassVar[type[FindItems]]
    layout: ClassVar[Layout]
    counter: ClassVar[type[CountItems]] = CountItems
    ranker: ClassVar[type[RankItems]] = RankItems
    exporter: ClassVar[type[ExportTables]] = ExportTables

    def check(self) -> None:
        """Raise UserError if the job's own flags cannot work."""

    def keys_of(self, typed: str) -> Iterable[str]:
        """Return the keys that a user may mean by an entry of --head or --exclude."""
        return typed, typed.casefold()

    def plan(self) -> Export:
        self.check()
        pages, rows = self.page_slice(), self.row_filter(self.keys_of)
        self.sources = resolve(self.selection(), [self.out, self.cache])
        segments, executor = self.sources.segments, self._executor()
        batched = bool(self.lean or executor or len(segments) > planning.MOST_SEPARATE)
        ranked = self.ranking(segments, pages, batched, executor)
        self._check_space(ranked.merges[0].counts[0])
        request = Request(self.task_family, self.sources, self._settings(), self.top, rows, self.layout)
        return self.clone(self.exporter, ranked=ranked, request=request)

    def ranking(
        self, segments: Sequence[Segment], pages: PageSlice, batched: bool, executor: Lithops | None = None
    ) -> RankItems:
        """Return the task that ranks the items of some segments, with all the tasks that it needs."""
        groups = planning.batches(segments, executor.concurrency if executor else 1) if batched else list(zip(segments))
        threads = 1 if executor else self._threads(len(groups))
        finders = (self.clone(self.finder, segments=group, threads=threads) for group in groups)
        counts = Several(
            self.clone(self.counter, segments=each.segments, finder=each, pages=pages, threads=threads)
            for each in finders
        )
        parts, gathered = planning.parts(segments), None
        if batched:
            firsts = accumulate((len(task.segments) for task in counts), initial=0)
            batch = partial(self.clone, MineBatch, parts=parts, executor=executor)
            batches = tuple(batch(counter=task, first=first) for task, first in zip(counts, firsts, strict=False))
            gathered = self.clone(GatherBatches, batches=batches)
        inputs = digest([segment.key for segment in segments])
        merge = partial(self.clone, MergeCounts, counts=counts, gathered=gathered, inputs=inputs, parts=parts)
        merges = tuple(merge(part=part, threads=self._threads(parts)) for part in range(parts))
        return self.clone(self.ranker, merges=merges, threads=self._threads(1))

    def _threads(self, tasks: int) -> int:
        """Return the threads for each of some tasks that run side by side, so that no worker's core is idle."""
        return max(min(luigi.interface.core().workers // tasks, self.memory // MEGABYTES_PER_THREAD), 1)

    def _executor(self) -> Lithops | None:
        if self.executor != "lithops":
            if self.lithops_config:
                raise UserError("--lithops-config does nothing without --executor lithops. Add that, or leave it out.")
            return None
        executor = Lithops(self.lithops_config and os.path.abspath(self.lithops_config), self.concurrency)
        executor.check(self.cache, self.sources.segments)
        return executor

    def _check_space(self, counter: CountItems) -> None:
        if not self.no_space_check and not storage.is_s3(self.cache):
            unfinished = [segment for segment in self.sources.segments if not counter.is_built(segment)]
            planning.check_space(self.cache, unfinished, self.lean)

    def headline(self) -> str:
        return f"{self.task_family} on {self.sources.summary}"

    def _settings(self) -> dict[str, Any]:
        """Return the flags for run.json. Those that may hold secrets are given as Luigi shows them."""
        shown = self.to_str_params(only_significant=True)
        chosen = {name: value for name, value in self.param_kwargs.items() if name in shown.keys() - NOT_SETTINGS}
        return {name: shown[name] if isinstance(value, str) else value for name, value in chosen.items()}
