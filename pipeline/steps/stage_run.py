"""Run one stage on one segment: hand it what it reads, store what it yields, and deal with a damaged file."""

import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from pipeline import status
from pipeline.errors import DamagedFile
from pipeline.items import Mined
from pipeline.plan import running
from pipeline.plan.stages import Chain
from pipeline.plan.steps import PARTIAL
from pipeline.sources import Segment
from pipeline.sources.fetching import fetch
from pipeline.steps import page_text
from pipeline.store import parallel, storage, tables
from pipeline.tally import Tally


@dataclass
class StageRun:
    """What a stage's function is given."""

    name: str
    segment: Segment
    before: list[str]
    """The tables of the stages before, the first first."""
    path: str
    tally: Tally
    """That of the stage before, to be added to."""
    threads: int
    download: str | None = None
    """Where a remote segment is stored."""
    damage: str = ""
    """The error that an earlier try at reading ended in. This try goes on without the damaged files."""

    def read(self, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
        """Yield the pages, with only the lines that a stage before has kept."""
        return page_text.read(self.before[0], Mined.of([*self.before, self.path]).lines, columns)

    def store(self, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
        """Write the stage's table, showing the counts as they grow and adding the time taken to the tally."""
        tables.write(self.path, schema, parallel.ahead(self._watched(batches), self.threads), self.tally)

    def _watched(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        started, pages = time.process_time(), self.tally.totals["pages_read"]
        for batch in batches:
            yield batch
            has_pages = pages and batch.num_rows and "page" in batch.schema.names
            status.report(str(self.tally), min(batch["page"][-1].as_py() / pages, 1) if has_pages else 0)
        self.tally.seconds[self.name] += time.process_time() - started


def fetch_segment(segment: Segment, path: str, skip_damaged: bool) -> str:
    return f"{fetch(segment, path, skip_damaged):,} bytes"


def build(chain: Chain, number: int, segment: Segment, threads: int) -> str:
    """Write the table of the stage with a number. What is made from a partial table is partial."""
    if not number:
        return _build_from_files(chain, segment, threads)
    before, table = [chain.table(earlier, segment).path for earlier in range(number)], chain.table(number, segment)
    path = table.partial if before[-1].endswith(PARTIAL) else table.whole
    name = chain.recipes[number].stage.name
    return _work(chain, number, StageRun(name, segment, before, path, tables.read_tally(before[-1]), threads))


def _build_from_files(chain: Chain, segment: Segment, threads: int, refetched: bool = False) -> str:
    name, table = chain.recipes[0].stage.name, chain.table(0, segment)
    download = chain.download(segment) if segment.remote else None
    try:
        return _work(chain, 0, StageRun(name, segment, [], table.whole, Tally(), threads, download))
    except DamagedFile as error:
        if download and not (refetched or _is_fresh(download, chain.started)):  # The fault may be the cache's.
            fetch(segment, download, chain.skip_damaged)
            return _build_from_files(chain, segment, threads, refetched=True)
        try:
            if not chain.skip_damaged:
                raise
            return _work(chain, 0, StageRun(name, segment, [], table.partial, Tally(), threads, download, str(error)))
        finally:
            if download:  # It may have been damaged on its way here, so the next run fetches it afresh.
                storage.remove(download)


def _is_fresh(download: str, started: float) -> bool:
    """Say whether this run made a download."""
    return storage.is_s3(download) or (os.path.exists(download) and os.path.getmtime(download) > started)


def _work(chain: Chain, number: int, run: StageRun) -> str:
    recipe = chain.recipes[number]
    running.function(recipe.stage.work)(run, **recipe.settings)
    return str(run.tally)
