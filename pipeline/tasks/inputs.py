"""The flags that choose pages, and the tasks that fetch and read them."""

import abc
from collections.abc import Iterator
from typing import ClassVar

import luigi
import pyarrow as pa

from pipeline import pages
from pipeline.errors import DamagedFile
from pipeline.readers import read_pages
from pipeline.sources import Segment, Selection
from pipeline.tally import Tally
from pipeline.tasks.base import SegmentTask, StoredFile


class SourceFlags(luigi.Task):
    """The flags of every task that reads pages."""

    source: str = luigi.Parameter(default="", description="Files, folders and globs, with commas between them")
    skip_damaged: bool = luigi.BoolParameter(description="Go on without files that are cut or corrupt")

    def selection(self) -> Selection:
        return Selection(source=self.source)


class FetchSegment(SegmentTask):
    """Download each remote segment. A local one is read where it lies."""

    folder = "downloads"

    def target(self, segment: Segment) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{segment.key}")

    def output(self) -> list[StoredFile]:
        return [self.target(segment) for segment in self.segments if segment.remote]

    def complete(self) -> bool:
        return all(target.exists() for target in self.output())

    def build(self, segment: Segment) -> str:
        return "local"


class ReadingStage(SegmentTask):
    """A stage that makes its table from a segment's own files."""

    english_only: ClassVar[bool] = False

    def requires(self) -> FetchSegment:
        return self.clone(FetchSegment)

    @abc.abstractmethod
    def transform(self, batches: Iterator[pa.RecordBatch], tally: Tally) -> Iterator[pa.RecordBatch]:
        """Yield the pages to keep."""

    def build(self, segment: Segment) -> str:
        target = self.target(segment)
        try:
            return self._read(segment, target.whole, skip_damaged=False)
        except DamagedFile:
            if not self.skip_damaged:
                raise
        try:
            return self._read(segment, target.partial, skip_damaged=True)
        except DamagedFile as error:
            return self.store(target.partial, pages.PAGES, [], Tally(skipped=[str(error)]))

    def _read(self, segment: Segment, path: str, skip_damaged: bool) -> str:
        tally = Tally()
        fetched = self.requires().target(segment).path if segment.remote else None
        found = read_pages(segment, fetched, tally, english_only=self.english_only, skip_damaged=skip_damaged)
        return self.store(path, pages.PAGES, self.transform(pages.batches(found), tally), tally)
