"""Stages: the work that is done on each segment apart, and where in the cache its tables lie."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from typing import Any, NamedTuple

import pyarrow as pa

from pipeline import addresses, code_hash, status
from pipeline.code_hash import digest
from pipeline.errors import DamagedFile
from pipeline.plan import steps
from pipeline.plan.steps import PARTIAL, Step, StoredFile, key_of
from pipeline.readers.inputs import Segment
from pipeline.sources.fetching import fetch
from pipeline.store import parallel, storage, tables
from pipeline.tally import Tally

DOWNLOADS = "downloads"


class SegmentTables(NamedTuple):
    """The paths of a segment's tables, up to its finder's."""

    text: str
    lines: str
    """Empty if the finder read whole pages."""
    occurrences: str

    @property
    def key(self) -> str:
        """That of the segment."""
        return self.text.rpartition("/")[2].partition(".")[0]

    @classmethod
    def of(cls, paths: Sequence[str]) -> "SegmentTables":
        """Take the tables of the stages, the first first."""
        text, *lines, occurrences = paths
        return cls(text, lines[0] if lines else "", occurrences)


@dataclass(frozen=True, eq=False)
class Stage:
    """Writes one table for each segment, from the tables of the stages before. The first reads the files."""

    name: str
    folder: str
    work: str
    """`module:function`, which is called with a `StageRun`, each field of `options`, and the `arguments`."""
    after: "Stage | None" = None
    options: type | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    installed: Callable[[], str] = str
    """Names whatever else decides its table, as that is installed on the machine that asks."""
    beside: tuple[str, ...] = ()
    """The endings of the further tables that it writes beside its own, such as `.pages.parquet`."""
    is_users: bool = False
    """A user's own code must first run in its task, where Luigi reports a failure."""

    def lineage(self) -> list["Stage"]:
        """Return the stages before it and itself, the first first."""
        return [*(self.after.lineage() if self.after else ()), self]

    def all_options(self) -> list[type]:
        return [stage.options for stage in self.lineage() if stage.options]


class Recipe(NamedTuple):
    """A stage with its settings."""

    stage: Stage
    settings: Mapping[str, Any]
    key: str
    """A hash of its code and settings, and of those before it."""

    @property
    def folder(self) -> str:
        return f"{self.stage.folder}/{self.key}"


@dataclass(frozen=True, eq=False)
class Chain:
    """The stages that a run's segments go through. How segments are shared among tasks changes no path."""

    cache: str
    recipes: tuple[Recipe, ...]
    skip_damaged: bool = False
    started: float = field(default_factory=time.time)

    @classmethod
    def up_to(cls, last: Stage, options: Callable[[type], Any], cache: str, skip_damaged: bool) -> "Chain":
        recipes: list[Recipe] = []
        for stage in last.lineage():
            settings = {**(vars(options(stage.options)) if stage.options else {}), **stage.arguments}
            key = key_of(stage.work, settings, stage.installed(), [recipe.key for recipe in recipes[-1:]])
            recipes.append(Recipe(stage, settings, key))
        return cls(cache, tuple(recipes), skip_damaged)

    def makers(self) -> dict[str, str]:
        """Return the versions of the code, models and libraries that would make its tables on this machine."""
        found = {recipe.stage.name: recipe.stage.installed() for recipe in self.recipes}
        for recipe in self.recipes:
            found |= code_hash.parts_of(recipe.stage.work.partition(":")[0])
        return found

    def table(self, number: int, segment: Segment) -> StoredFile:
        """Return the table of the stage with a number. -1 is the last."""
        return StoredFile(f"{self.cache}/{self.recipes[number].folder}/{segment.key}.parquet", self.skip_damaged)

    def mined(self, segment: Segment) -> SegmentTables:
        """Return a segment's tables, in a chain that ends in its finder."""
        return SegmentTables.of([self.table(number, segment).path for number in range(len(self.recipes))])

    def but_last(self) -> "Chain":
        return replace(self, recipes=self.recipes[:-1])

    def with_settings(self, **settings: Any) -> "Chain":
        """Return the chain with further settings for its last stage. A path counts by its place in the cache."""
        stage, before, key = self.recipes[-1]
        key = digest(key, {name: str(value).removeprefix(self.cache) for name, value in settings.items()})[:20]
        return replace(self, recipes=(*self.recipes[:-1], Recipe(stage, {**before, **settings}, key)))

    def download(self, segment: Segment) -> str:
        return f"{self.cache}/{DOWNLOADS}/{segment.download_key}"

    def steps(self, segment: Segment, threads: int = 1) -> list[Step]:
        """Return the step that fetches a segment, and one for each stage."""
        shown, path = {"segment": segment.name}, self.download(segment)
        outputs = (StoredFile(path),) if segment.remote else ()
        fetch = "pipeline.plan.stages:fetch_segment"
        arguments: dict[str, Any] = {"segment": segment, "path": path, "skip_damaged": self.skip_damaged}
        steps = [Step("FetchSegment", segment.download_key, fetch, arguments, outputs, shown=shown)]
        for number, recipe in enumerate(self.recipes):
            arguments = {"chain": self, "number": number, "segment": segment, "threads": threads}
            steps.append(
                Step(
                    recipe.stage.name,
                    f"{recipe.key} {segment.key} {self.skip_damaged}",
                    "pipeline.plan.stages:build",
                    arguments,
                    (self.table(number, segment),),
                    (steps[-1],),
                    shown,
                    also_reads=partial(tuple, steps[1:-1]),
                    is_intact=partial(self._has_tables_beside, number, segment),
                )
            )
        return steps

    def paths_beside(self, number: int, segment: Segment) -> Iterator[str]:
        for ending in self.recipes[number].stage.beside:
            yield self.table(number, segment).path.removesuffix(".parquet") + ending

    def _has_tables_beside(self, number: int, segment: Segment) -> bool:
        from pipeline.plan.steps import is_readable

        return all(map(is_readable, self.paths_beside(number, segment)))


@dataclass
class StageContext:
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
        from pipeline.tasks.text import main_text

        return main_text.read_text(self.before[0], SegmentTables.of([*self.before, self.path]).lines, columns)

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
    return _work(chain, number, StageContext(name, segment, before, path, tables.read_tally(before[-1]), threads))


def _build_from_files(chain: Chain, segment: Segment, threads: int, refetched: bool = False) -> str:
    name, table = chain.recipes[0].stage.name, chain.table(0, segment)
    download = chain.download(segment) if segment.remote else None
    try:
        return _work(chain, 0, StageContext(name, segment, [], table.whole, Tally(), threads, download))
    except DamagedFile as error:
        if download and not (refetched or _is_fresh(download, chain.started)):  # The fault may be the cache's.
            fetch(segment, download, chain.skip_damaged)
            return _build_from_files(chain, segment, threads, refetched=True)
        try:
            if not chain.skip_damaged:
                raise
            return _work(
                chain, 0, StageContext(name, segment, [], table.partial, Tally(), threads, download, str(error))
            )
        finally:
            if download:  # It may have been damaged on its way here, so the next run fetches it afresh.
                storage.remove(download)


def _is_fresh(download: str, started: float) -> bool:
    """Say whether this run made a download."""
    return addresses.is_s3(download) or (os.path.exists(download) and os.path.getmtime(download) > started)


def _work(chain: Chain, number: int, run: StageContext) -> str:
    recipe = chain.recipes[number]
    steps.load_work(recipe.stage.work)(run, **recipe.settings)
    return str(run.tally)


def retry(chain: Chain, segments: Sequence[Segment]) -> None:
    """Read again the remote segments that an earlier run skipped. Those that are now whole go through every stage."""
    for segment in _once_skipped(chain, segments):
        if not storage.exists(chain.table(-1, segment).whole):
            fetch, read, *later = chain.steps(segment)
            if not storage.exists(chain.table(0, segment).whole):
                steps.run_step(fetch)
                steps.run_step(read)
            if storage.exists(chain.table(0, segment).whole):
                for step in later:
                    steps.run_step(step)


def repaired(chain: Chain, segments: Sequence[Segment]) -> list[str]:
    """Return the keys of the segments that were once skipped, and are now whole."""
    return [each.key for each in _once_skipped(chain, segments) if storage.exists(chain.table(-1, each).whole)]


def _once_skipped(chain: Chain, segments: Sequence[Segment]) -> list[Segment]:
    if not chain.skip_damaged:
        return []
    return [segment for segment in segments if segment.remote and segment.key in _with_partial_tables(chain)]


@lru_cache(maxsize=1)
def _with_partial_tables(chain: Chain) -> set[str]:
    names = (name for recipe in chain.recipes for name, _ in storage.walk(f"{chain.cache}/{recipe.folder}"))
    return {name.removesuffix(PARTIAL) for name in names if name.endswith(PARTIAL)}
