"""The flags that choose pages, and the tasks that fetch and read them."""

from collections.abc import Iterator
from dataclasses import fields
from typing import ClassVar

import luigi
import pyarrow as pa

from pipeline import pages
from pipeline.errors import DamagedFile
from pipeline.readers import Document, as_pages, read_documents
from pipeline.sources import Segment, Selection
from pipeline.sources.fetching import fetch
from pipeline.store import parallel, storage
from pipeline.tally import Tally
from pipeline.tasks.base import StoredFile
from pipeline.tasks.parameters import Addresses, Whole
from pipeline.tasks.segments import SegmentTask


class SourceFlags(luigi.Task):
    """The flags of every task that reads pages."""

    help_group = "Pages"
    source = Addresses(
        default="",
        description="Files, folders, globs, path lists, and https:// or s3:// addresses, with commas between them. "
        "With no source and no crawl, the bundled sample is read",
    )
    crawl = luigi.Parameter(default="", description="A crawl of Common Crawl, such as CC-MAIN-2026-08, or `latest`")
    crawl_segment = luigi.Parameter(default="", description="Take files from only this segment of the crawl, by its id")
    limit = luigi.Parameter(
        default="", description="How many files of a crawl or a path list to read, or `all`. 4 of a crawl if not given"
    )
    site = luigi.Parameter(
        default="", description="Fetch only the pages of these domains from the crawl, with commas between them"
    )
    site_pages = Whole(default=Selection.site_pages, description="The most pages to fetch of each --site")
    data_url = Addresses(
        default=Selection.data_url, description="Where Common Crawl's files are: a mirror, or s3://commoncrawl"
    )
    index_url = Addresses(default=Selection.index_url, description="Where Common Crawl's URL index is")
    text_field = luigi.Parameter(
        default="", description="The field or column of JSON, CSV or Parquet that holds the text, if not `text`"
    )
    url_field = luigi.Parameter(
        default="", description="The field or column that holds the address, if not `url`. A nested one is `meta.link`"
    )
    skip_damaged = luigi.BoolParameter(description="Go on without files that are cut, corrupt or of no known format")
    downloads = Whole(default=Selection.downloads, significant=False, description="The most files to download at once")
    retry_seconds = Whole(
        least=0,
        default=Selection.retry_seconds,
        significant=False,
        description="How long to keep trying a busy web server",
    )

    def selection(self) -> Selection:
        """Each field of a selection is the flag of the same name, --cache among them."""
        flags = self.param_kwargs
        return Selection(**{field.name: flags[field.name] for field in fields(Selection) if field.name in flags})


class FetchSegment(SegmentTask):
    """Download each remote segment. A local one is read where it lies."""

    folder = subfolder = "downloads"

    def target(self, segment: Segment) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{segment.key}")

    def output(self) -> list[StoredFile]:
        return [self.target(segment) for segment in self.segments if segment.remote]

    def is_built(self, segment: Segment) -> bool:
        return not segment.remote or super().is_built(segment)

    def build(self, segment: Segment) -> str:
        return f"{fetch(segment, self.target(segment).path):,} bytes"


class ReadingStage(SegmentTask):
    """A stage that makes its table from a segment's own files."""

    version = 2
    english_only: ClassVar[bool] = False

    def requires(self) -> FetchSegment:
        return self.clone(FetchSegment)

    def pages_of(self, documents: Iterator[Document], segment: Segment, tally: Tally) -> Iterator[pages.Page]:
        """Yield a page for each document that has one."""
        return as_pages(documents, tally)

    def transform(self, batches: Iterator[pa.RecordBatch], tally: Tally) -> Iterator[pa.RecordBatch]:
        """Yield the pages to keep."""
        return batches

    def build(self, segment: Segment) -> str:
        target = self.target(segment)
        fetched = self.requires().target(segment).path if segment.remote else None
        try:
            return self._read(segment, fetched, target.whole, skip_damaged=False)
        except DamagedFile as error:
            try:
                if not self.skip_damaged:
                    raise
                if segment.loose:
                    return self._read(segment, fetched, target.partial, skip_damaged=True)
                return self.store(target.partial, pages.PAGES, [], Tally(skipped=[str(error)]))
            finally:
                if fetched:  # It may have been damaged on its way here, so the next run fetches it afresh.
                    storage.remove(fetched)

    def _read(self, segment: Segment, fetched: str | None, path: str, skip_damaged: bool) -> str:
        tally = Tally()
        documents = read_documents(
            segment, fetched, tally, self.english_only, skip_damaged=skip_damaged, threads=self.threads
        )
        found = self.pages_of(documents, segment, tally)
        return self.store(
            path, pages.PAGES, self.transform(parallel.ahead(pages.batches(found), self.threads), tally), tally
        )
