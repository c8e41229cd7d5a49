"""The road that every job takes: find items on pages, count, merge, rank and export them."""

from collections.abc import Iterable
from typing import Any, ClassVar

from pipeline.command import Whole
from pipeline.sources import resolve
from pipeline.tasks.counting import CountItems, FindItems, MergeCounts
from pipeline.tasks.exporting import ExportTables, Layout, Request
from pipeline.tasks.inputs import SourceFlags
from pipeline.tasks.job import Export, Job
from pipeline.tasks.ranking import RankItems
from pipeline.tasks.slicing import SliceFlags

BYTES_PER_MERGE = 100 << 20
MOST_MERGES = 128
NOT_SETTINGS = {"out", "cache", "source"}


class ItemJob(SourceFlags, SliceFlags, Job):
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
        batches = [(segment,) for segment in self.sources.segments]
        finders = [self.clone(self.finder, segments=batch) for batch in batches]
        counts = tuple(self.clone(self.counter, segments=each.segments, finder=each, pages=pages) for each in finders)
        parts = min(1 + sum(segment.size or 0 for segment in self.sources.segments) // BYTES_PER_MERGE, MOST_MERGES)
        merges = tuple(self.clone(MergeCounts, counts=counts, part=part, parts=parts) for part in range(parts))
        request = Request(self.task_family, self.sources, self._settings(), self.top, rows, self.layout)
        return self.clone(self.exporter, ranked=self.clone(self.ranker, merges=merges), request=request)

    def headline(self) -> str:
        return f"{self.task_family} on {self.sources.summary}"

    def _settings(self) -> dict[str, Any]:
        """Return the flags for run.json. Those that may hold secrets are given as Luigi shows them."""
        shown = self.to_str_params(only_significant=True)
        chosen = {name: value for name, value in self.param_kwargs.items() if name in shown.keys() - NOT_SETTINGS}
        return {name: shown[name] if isinstance(value, str) else value for name, value in chosen.items()}
