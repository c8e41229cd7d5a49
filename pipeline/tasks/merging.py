"""The task that adds up the counts of all segments, for one range of the keys' hashes."""

from collections.abc import Iterator
from importlib import import_module

import luigi
import pyarrow as pa

from pipeline import items
from pipeline.store import storage, tables
from pipeline.tally import Tally
from pipeline.tasks.base import CachedTask, StoredFile
from pipeline.tasks.batches import GatherBatches
from pipeline.tasks.counting import CountItems
from pipeline.tasks.parameters import held


class MergeCounts(CachedTask):
    """A small run reads the range from each segment's counts, and a large one from each batch's piece."""

    folder = "merged"
    version = 2
    counts: tuple[CountItems, ...] = held()
    gathered: GatherBatches | None = held(default=None)
    inputs: str = held()
    """A hash of the segments, made once for all the merges."""
    part = luigi.IntParameter()
    parts = luigi.IntParameter()
    memory = luigi.IntParameter(significant=False)
    threads = luigi.IntParameter(significant=False)

    @property
    def recipe(self) -> str:
        return self.recipe_after([self.counts[0]])  # Batches only schedule work, so they are no part of it.

    def identity(self) -> object:
        return self.part, self.parts, self.counts[0].skip_damaged, self.inputs

    def requires(self) -> GatherBatches | tuple[CountItems, ...]:
        return self.gathered or self.counts

    def rehearse(self) -> None:
        """DuckDB may be imported before a fork, though not used."""
        for module in "duckdb", "pipeline.steps.merging", "pipeline.steps.evidence", "pipeline.report.rendering":
            import_module(module)

    def output(self) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{self.key}.parquet")

    def run(self) -> None:
        from pipeline.steps import partitions
        from pipeline.steps.merging import merge

        first, end = partitions.edges(0, items.BUCKETS, self.parts)[self.part : self.part + 2]
        if self.gathered:
            rows, tally = self._read_pieces(self.gathered)
        else:
            paths = [target.path for task in self.counts for target in task.output()]
            rows, tally = partitions.read_counts(paths, 0, first, end), tables.read_tallies(paths)
        merge(rows, first, end, tally, self.memory, self.threads, self.output().path)
        self.report(f"{tables.count_rows(self.output().path):,} distinct items", 1)

    def _read_pieces(self, gathered: GatherBatches) -> tuple[Iterator[pa.RecordBatch], Tally]:
        from pipeline.steps.partitions import Piece, read_piece

        described = storage.read_json(gathered.output().path)
        spans = {
            batch.pieces_path(): described["offsets"][batch.key][self.part : self.part + 2]
            for batch in gathered.batches
        }
        pieces = [Piece(path, start, end - start) for path, (start, end) in spans.items()]
        return (batch for piece in pieces for batch in read_piece(piece)), Tally.from_json(described["tally"])
