"""The task that ranks the merged items."""

from typing import Any

import luigi

from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.base import CachedTask, StoredFile
from pipeline.tasks.merging import MergeCounts
from pipeline.tasks.parameters import held


class RankItems(CachedTask):
    """Write all.parquet."""

    folder = "ranked"
    merges: tuple[MergeCounts, ...] = held()
    rank_by = luigi.Parameter(default="count")
    memory = luigi.IntParameter(significant=False)
    threads = luigi.IntParameter(significant=False)

    def settings(self) -> object:
        return self.rank_by

    def identity(self) -> object:
        return [merge.key for merge in self.merges]

    def requires(self) -> tuple[MergeCounts, ...]:
        return self.merges

    def output(self) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{self.key}.parquet")

    def query(self, connection: Any, read: tables.Read, tally: Tally) -> str:
        """Return the SQL that makes the rows to rank from the view `merged`. Each `kind` is ranked apart."""
        return "SELECT phrase, count, pages, sites, 'item' AS kind, key, variants FROM merged"

    def run(self) -> None:
        from pipeline.steps.ranking import rank

        merged = [merge.output().path for merge in self.merges]
        rows = rank(merged, self.query, self.rank_by, self.memory, self.threads, self.output().path)
        self.report(f"{rows:,} rows ranked", 1)
