"""The end of the road that every job takes: rank the merged items, and export the top of them."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, ClassVar

import luigi

from pipeline import tables
from pipeline.command import Whole
from pipeline.sources import Sources, resolve
from pipeline.tally import Tally
from pipeline.tasks.base import CachedTask, Held, StoredFile
from pipeline.tasks.counting import CountItems, FindItems, MergeCounts
from pipeline.tasks.inputs import SourceFlags
from pipeline.tasks.job import Export, Job

BYTES_PER_MERGE = 100 << 20
MOST_MERGES = 128
NOT_SETTINGS = {"out", "cache", "source"}


@dataclass(eq=False)
class Request:
    """What the user asked for, as run.json records it."""

    sources: Sources
    flags: dict[str, Any]


class RankItems(CachedTask):
    """Write all.parquet."""

    folder = "ranked"
    merges: tuple[MergeCounts, ...] = Held()
    rank_by = luigi.Parameter()

    def settings(self) -> object:
        return self.rank_by

    def identity(self) -> object:
        return [merge.key for merge in self.merges]

    def requires(self) -> tuple[MergeCounts, ...]:
        return self.merges

    def output(self) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{self.key}.parquet")

    def query(self, connection: Any, read: tables.Read, tally: Tally) -> str:
        """Return the SQL that makes the rows to rank from the view `merged`."""
        return "SELECT * FROM merged"

    def run(self) -> None:
        from pipeline.stages.ranking import rank

        rows = rank([merge.output().path for merge in self.merges], self.query, self.rank_by, self.output().path)
        self.report(f"{rows:,} rows ranked", 1)


class ExportTables(Export):
    """Write the top rows of each kind as CSV, and say what the run did."""

    ranked: RankItems = Held()
    request: Request = Held()
    top = luigi.IntParameter()
    items: ClassVar[str]
    """What the rows are, for people."""
    tables: ClassVar[dict[str, str]]
    """The kind of row that each CSV holds."""
    columns: ClassVar[tuple[str, ...]]

    @property
    def names(self) -> tuple[str, ...]:
        return *self.tables, "all.parquet"

    def settings(self) -> object:
        return self.request.flags, version("phrasemill")

    def identity(self) -> object:
        return self.ranked.key, self.request.sources.record, self.request.sources.tally.to_json()

    def requires(self) -> RankItems:
        return self.ranked

    def files(self) -> dict[str, str]:
        return super().files() | {"all.parquet": self.ranked.output().path}

    def write(self) -> dict[str, Any]:
        from pipeline.stages import export

        tally = tables.read_tally(self.ranked.merges[0].output().path)
        tally.add(self.request.sources.tally)
        top, totals = export.top_rows(self.ranked.output().path, self.top)
        for name, kind in self.tables.items():
            export.write_csv(f"{self.place}/{name}", top, kind, self.columns)
        return export.describe(tally, self.request.sources, self.request.flags) | {
            "items": self.items,
            "distinct": sum(totals.values()),
            "tables": {name: totals.get(kind, 0) for name, kind in self.tables.items()},
            "shown": [self.columns[1], "count"],
        }


class ItemJob(SourceFlags, Job):
    """A job that finds items on pages, and ranks them."""

    top = Whole(default=10_000, description="How many rows each CSV holds. all.parquet holds every row")
    finder: ClassVar[type[FindItems]]
    counter: ClassVar[type[CountItems]] = CountItems
    ranker: ClassVar[type[RankItems]] = RankItems
    exporter: ClassVar[type[ExportTables]]

    def check(self) -> None:
        """Raise UserError if the job's own flags cannot work."""

    def plan(self) -> Export:
        self.check()
        self.sources = resolve(self.selection(), [self.out, self.cache])
        batches = [(segment,) for segment in self.sources.segments]
        finders = [self.clone(self.finder, segments=batch) for batch in batches]
        counts = tuple(self.clone(self.counter, segments=finder.segments, finder=finder) for finder in finders)
        parts = min(1 + sum(segment.size or 0 for segment in self.sources.segments) // BYTES_PER_MERGE, MOST_MERGES)
        merges = tuple(self.clone(MergeCounts, counts=counts, part=part, parts=parts) for part in range(parts))
        ranked = self.clone(self.ranker, merges=merges)
        return self.clone(self.exporter, ranked=ranked, request=Request(self.sources, self._settings()))

    def headline(self) -> str:
        return f"{self.task_family} on {self.sources.summary}"

    def _settings(self) -> dict[str, Any]:
        """Return the flags for run.json. Those that may hold secrets are given as Luigi shows them."""
        shown = self.to_str_params(only_significant=True)
        chosen = {name: value for name, value in self.param_kwargs.items() if name in shown.keys() - NOT_SETTINGS}
        return {name: shown[name] if isinstance(value, str) else value for name, value in chosen.items()}
