"""The bases of the tasks that write a target for each segment."""

import abc
import time
from collections.abc import Iterable, Iterator
from functools import partial
from typing import ClassVar

import luigi
import pyarrow as pa

from pipeline import planning
from pipeline.cli import preload
from pipeline.sources import Segment
from pipeline.store import parallel, tables
from pipeline.tally import Tally
from pipeline.tasks.base import PARTIAL, CachedTask, StoredFile
from pipeline.tasks.parameters import held

SMALL_BYTES = 32 << 20
"""The tables of a smaller input take little room, so no time is spent on compressing them."""


def name_segments(segments: tuple[Segment, ...]) -> str:
    return segments[0].name + (f" and {len(segments) - 1:,} more" if segments[1:] else "")


class SegmentTask(CachedTask):
    """A task with one target for each of its segments. How segments are shared among tasks changes no target."""

    segments: tuple[Segment, ...] = held(name_segments)
    skip_damaged = luigi.BoolParameter()
    threads = luigi.IntParameter(default=1, significant=False)

    def identity(self) -> object:
        return [segment.key for segment in self.segments]

    @property
    def subfolder(self) -> str:
        """Where in the cache the targets lie."""
        return f"{self.folder}/{self.recipe}"

    def target(self, segment: Segment) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.subfolder}/{segment.key}.parquet", self.skip_damaged)

    def output(self) -> list[StoredFile]:
        return [self.target(segment) for segment in self.segments]

    def is_built(self, segment: Segment) -> bool:
        return self.target(segment).exists()

    def complete(self) -> bool:
        return all(map(self.is_built, self.segments))

    @abc.abstractmethod
    def build(self, segment: Segment) -> str:
        """Write one segment's target, and return a line that says what is in it."""

    def run(self) -> None:
        for done, segment in enumerate(self.segments):
            if not self.is_built(segment):
                self.report(f"{segment.name}: {self.build(segment)}", (done + 1) / len(self.segments))

    def store(self, path: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], tally: Tally) -> str:
        """Write a target, showing the counts as they grow and adding the time taken to the tally."""

        def watched() -> Iterator[pa.RecordBatch]:
            started, pages = time.process_time(), tally.totals["pages_read"]
            for batch in batches:
                yield batch
                if pages and batch.num_rows and len(self.segments) == 1:
                    self.report(str(tally), batch["page"][-1].as_py() / pages, always=False)
                elif not pages:
                    self.report(str(tally), 0, always=False)
            tally.seconds[self.task_family] += time.process_time() - started

        tables.write(
            path,
            schema,
            parallel.ahead(watched(), self.threads),
            tally,
            planning.size_of(self.segments) > SMALL_BYTES,
        )
        return str(tally)


class SegmentStage(SegmentTask):
    """A stage that makes its table from the table of the stage before."""

    schema: ClassVar[pa.Schema]

    def transform(self, read: tables.Read, tally: Tally) -> Iterator[pa.RecordBatch]:
        """Yield this stage's rows, given those of the table before."""
        raise NotImplementedError

    def rows(self, segment: Segment, source: str, tally: Tally) -> Iterator[pa.RecordBatch]:
        """Yield this stage's rows, given the path of the table before."""
        return self.transform(partial(tables.read, source), tally)

    def rehearse(self) -> None:
        list(self.transform(preload.example_pages, Tally()))

    def path_after(self, source: str, segment: Segment) -> str:
        """Return where to write a target. What is made from a partial table is partial."""
        return self.target(segment).partial if source.endswith(PARTIAL) else self.target(segment).whole

    def build(self, segment: Segment) -> str:
        source = self.requires().target(segment).path
        tally = tables.read_tally(source)
        return self.store(self.path_after(source, segment), self.schema, self.rows(segment, source, tally), tally)
