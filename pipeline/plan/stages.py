"""Stages: the work that is done on each segment apart, where its tables lie in the cache, and how it is run.

A stage's function stores its table. If it returns pages, they stream into the next stage as they are stored, so the
first stage that is missing runs all the later ones in one pass. Their own steps then find their tables done.
"""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import takewhile
from typing import Any, NamedTuple

import pyarrow as pa

from pipeline import code_hash, status
from pipeline.addresses import is_s3
from pipeline.errors import DamagedFile
from pipeline.plan.steps import PARTIAL, Step, StoredFile, is_readable, key_of, load_work
from pipeline.readers.context import Document, Rows
from pipeline.readers.inputs import Segment, reading_code
from pipeline.readers.segments import read_segment
from pipeline.store import parallel, storage, tables
from pipeline.store.memory import held
from pipeline.tally import Tally

DOWNLOADS = "downloads"
FETCH = "pipeline.sources.fetching:fetch"
FIRST_STAGE_WEIGHT = 12
"""A segment's first task does the work of all its stages."""

Batches = Generator[pa.RecordBatch, None, None]


class SegmentTables(NamedTuple):
    """The paths of one segment's tables. A stage that the run does not have leaves its path empty."""

    text: str = ""
    lines: str = ""
    occurrences: str = ""
    counts: str = ""

    @property
    def pages(self) -> str:
        """The table that names the pages. It is small, and --lean keeps it when it deletes their text."""
        return tables.side_table(self.text, "pages")

    @property
    def key(self) -> str:
        """The segment's key, which is the name of each of its tables."""
        return self.text.rpartition("/")[2].partition(".")[0]


@dataclass(frozen=True, eq=False)
class Stage:
    """Writes one table for each segment, from the tables of the stages before. The first reads the files."""

    name: str
    folder: str
    work: str
    """`module:function`, which is called with a `StageContext`, each field of `options`, and the `arguments`."""
    after: "Stage | None" = None
    options: type | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    writes: str = "text"
    """The field of `SegmentTables` that its table fills."""
    side_tables: tuple[str, ...] = ("pages",)
    """The names of the tables that it writes beside its own."""
    installed: Callable[[], str] = str
    """Returns the versions of any outside models that decide its table."""
    frees: str = ""
    """`module:function`, which frees the memory that it keeps from one segment to the next."""
    runs_alone: bool = False
    """Whether it stays out of the earlier stages' pass, since it reads another step's table or should fail by name."""

    def lineage(self) -> list["Stage"]:
        """Return the stages before it and itself, in the order that they run."""
        return [*(self.after.lineage() if self.after else ()), self]

    def all_options(self) -> list[type]:
        return [stage.options for stage in self.lineage() if stage.options]

    def configured(self, options: Callable[[type], Any], cache: str, skip_damaged: bool) -> "ConfiguredStage":
        """`options` returns the values of a dataclass of options."""
        before = self.after.configured(options, cache, skip_damaged) if self.after else None
        settings = {**(vars(options(self.options)) if self.options else {}), **self.arguments}
        key = key_of(self.work, settings, self.installed(), before and before.key)
        return ConfiguredStage(self, settings, key, before, cache, skip_damaged)


@dataclass(frozen=True, eq=False)
class ConfiguredStage:
    """A stage with its settings and its place in a cache. How segments are divided among tasks changes no path."""

    stage: Stage
    settings: Mapping[str, Any]
    key: str
    """A hash of its code and settings, and of those before it."""
    before: "ConfiguredStage | None"
    cache: str
    skip_damaged: bool
    planned_at: float = field(default_factory=time.time)

    @property
    def folder(self) -> str:
        return f"{self.stage.folder}/{self.key}"

    def lineage(self) -> list["ConfiguredStage"]:
        return [*(self.before.lineage() if self.before else ()), self]

    def folders(self) -> dict[str, str]:
        """Return the folder of each of the `SegmentTables`, up to its own."""
        return {each.stage.writes: each.folder for each in self.lineage()}

    def table(self, segment: Segment) -> StoredFile:
        return table_in(f"{self.cache}/{self.folder}", segment, self.skip_damaged)

    def tables(self, segment: Segment) -> SegmentTables:
        """Return the paths of a segment's tables. Call it after they are written, since one may turn out partial."""
        return SegmentTables(**{each.stage.writes: each.table(segment).path for each in self.lineage()})

    def with_side_tables(self, path: str) -> list[str]:
        """Return the path of one of its tables, and those of the tables beside that."""
        return [path, *(tables.side_table(path, name) for name in self.stage.side_tables)]

    def versions(self) -> dict[str, str]:
        """Return the versions of the code, models and libraries that would make its tables on this machine."""
        found = {each.stage.name: each.stage.installed() for each in self.lineage()}
        for module in *reading_code(), *(each.stage.work.partition(":")[0] for each in self.lineage()):
            found |= code_hash.parts_of(module)
        return found

    def steps(self, segment: Segment, threads: int = 1) -> list[Step]:
        """Return the step that fetches a segment, and one for each stage up to this."""
        shown, path = {"segment": segment.name}, download_path(self.cache, segment)
        outputs = (StoredFile(path),) if segment.remote else ()
        arguments: dict[str, Any] = {"segment": segment, "path": path, "skip_damaged": self.skip_damaged}
        steps = [Step("FetchSegment", segment.download_key, f"{__name__}:fetch", arguments, outputs, shown=shown)]
        for each in self.lineage():
            steps.append(
                Step(
                    each.stage.name,
                    f"{each.key} {segment.key} {self.skip_damaged}",
                    f"{__name__}:run_stages",
                    {"first": each, "last": self, "segment": segment, "threads": threads},
                    (each.table(segment),),
                    (steps[-1],),
                    shown,
                    also_reads=partial(tuple, steps[1:-1]),
                    is_intact=partial(each._has_side_tables, segment),
                    summary=partial(each._summary, segment),
                    weight=1 if each.before else FIRST_STAGE_WEIGHT,
                )
            )
        return steps

    def _has_side_tables(self, segment: Segment) -> bool:
        return all(map(is_readable, self.with_side_tables(self.table(segment).path)[1:]))

    def _summary(self, segment: Segment) -> str:
        return str(tables.read_tally(self.table(segment).path))


def table_in(folder: str, segment: Segment, or_partial: bool) -> StoredFile:
    return StoredFile(f"{folder}/{segment.key}.parquet", or_partial)


def download_path(cache: str, segment: Segment) -> str:
    return f"{cache}/{DOWNLOADS}/{segment.download_key}"


class _Clock:
    """Measures the CPU time of each stage, while their generators take turns in one pass."""

    def __init__(self) -> None:
        self.seconds: defaultdict[str, float] = defaultdict(float)
        self._running, self._since = "", time.process_time()

    def switch_to(self, stage: str) -> None:
        now = time.process_time()
        self.seconds[self._running] += now - self._since
        self._running, self._since = stage, now

    def timed(self, batches: Batches, maker: str, taker: str) -> Iterator[pa.RecordBatch]:
        self.switch_to(maker)
        for batch in batches:
            self.switch_to(taker)
            yield batch
            self.switch_to(maker)
        self.switch_to(taker)


@dataclass
class StageContext:
    """What a stage's function is given."""

    name: str
    segment: Segment
    tables: SegmentTables
    path: str
    """Its own table."""
    threads: int
    download: str | None
    """Where a remote segment is stored."""
    damage: str
    """The error that an earlier try at reading ended in. This try goes on without the damaged files."""
    clock: _Clock
    tally: Tally = field(default_factory=Tally)
    """It includes the tallies of earlier stages that have finished. `whole_tally` adds those that are running."""
    pages: Iterator[pa.RecordBatch] | None = None
    """The pages that the stage before is yielding. It is None if that stage has finished: then read its table."""
    upstream: "StageContext | None" = None
    """The stage that `pages` come from."""

    def contents(self, english_only: bool = False, **options: Any) -> Iterator[Document | Rows]:
        """Yield what the segment's files hold. After `damage`, skip the bad files if they are loose, or else all."""
        if self.damage and not self.segment.loose:
            self.tally.skipped.append(self.damage)
            return iter(())
        options |= {"skip_damaged": bool(self.damage), "threads": self.threads}
        return read_segment(self.segment, self.download, self.tally, english_only, **options)

    @contextmanager
    def writing(self, schema: pa.Schema, hold: Sequence[str] = ()) -> Iterator[Callable[[pa.RecordBatch], None]]:
        """Give a function that stores a batch in the stage's table, and reports the progress."""
        pages = self.tally.totals["pages_read"]
        with tables.writing(self.path, schema, hold=hold) as writer:

            def store(batch: pa.RecordBatch) -> None:
                writer(batch)
                if self.upstream is None:
                    has_pages = pages and batch.num_rows and "page" in batch.schema.names
                    status.report(str(self.tally), min(batch["page"][-1].as_py() / pages, 1) if has_pages else 0)

            yield store
            self.clock.switch_to(self.name)
            self.tally.seconds[self.name] += self.clock.seconds[self.name]
            writer.notes[tables.TALLY] = self.whole_tally().to_json()

    def store(self, schema: pa.Schema, batches: Iterator[pa.RecordBatch], hold: Sequence[str] = ()) -> None:
        """Write the stage's table. With threads to spare, each batch is made while the one before is written."""
        with self.writing(schema, hold) as store, closing(parallel.ahead(batches, self.threads)) as made:
            for batch in made:
                store(batch)

    def whole_tally(self) -> Tally:
        """Return the tally of this stage and all before it."""
        whole = self.upstream.whole_tally() if self.upstream else Tally()
        whole.add(self.tally)
        return whole


def fetch(segment: Segment, path: str, skip_damaged: bool) -> str:
    return f"{load_work(FETCH)(segment, path, skip_damaged):,} bytes"


def run_stages(first: ConfiguredStage, last: ConfiguredStage, segment: Segment, threads: int) -> str:
    """Write one stage's table, and those that are missing from there up to `last`."""
    stages = last.lineage()[len(first.lineage()) - 1 :]
    if first.before:  # What is made from a partial table is partial.
        _run_in_one_pass(
            _missing(stages, segment, first.before.table(segment).path.endswith(PARTIAL)), segment, threads
        )
    else:
        _run_from_files(stages, segment, threads)
    return first._summary(segment)


def run_stage(stage: ConfiguredStage, segment: Segment, threads: int, path: str) -> None:
    """Write a stage's table at another path than its usual one."""
    _run_in_one_pass({stage: path}, segment, threads)


def _missing(stages: Iterable[ConfiguredStage], segment: Segment, is_partial: bool) -> dict[ConfiguredStage, str]:
    """Return the table to write for the first of some stages, and for each later one that can run with it."""
    paths = {each: each.table(segment).partial if is_partial else each.table(segment).whole for each in stages}
    first, *later = paths
    missing = takewhile(lambda each: not (each.stage.runs_alone or storage.exists(paths[each])), later)
    return {each: paths[each] for each in (first, *missing)}


def _run_from_files(stages: list[ConfiguredStage], segment: Segment, threads: int, refetched: bool = False) -> None:
    first, download = stages[0], download_path(stages[0].cache, segment)
    try:
        _run_in_one_pass(_missing(stages, segment, is_partial=False), segment, threads)
    except DamagedFile as error:
        if segment.remote and not (refetched or _is_newer(download, first.planned_at)):  # The cached copy may be bad.
            fetch(segment, download, first.skip_damaged)
            return _run_from_files(stages, segment, threads, refetched=True)
        try:
            if not first.skip_damaged:
                raise
            _run_in_one_pass(_missing(stages, segment, is_partial=True), segment, threads, str(error))
        finally:
            if segment.remote:  # It may have been damaged on its way here, so the next run fetches it afresh.
                storage.remove(download)


def _is_newer(download: str, moment: float) -> bool:
    return is_s3(download) or (os.path.exists(download) and os.path.getmtime(download) > moment)


def _run_in_one_pass(paths: Mapping[ConfiguredStage, str], segment: Segment, threads: int, damage: str = "") -> None:
    """Run some stages that follow one another. Each writes its table at its path."""
    first, clock = next(iter(paths)), _Clock()
    own_tables = first.before.tables(segment) if first.before else SegmentTables()
    download = download_path(first.cache, segment) if segment.remote else None
    previous_path = first.before.table(segment).path if first.before else ""
    works = [load_work(each.stage.work) for each in paths]
    context: StageContext | None = None
    pages: Batches | None = None
    with nullcontext() if first.before else held.new_segment(), ExitStack() as unfinished:
        for work, (each, path) in zip(works, paths.items(), strict=True):
            upstream, own_tables = context, own_tables._replace(**{each.stage.writes: path})
            context = StageContext(each.stage.name, segment, own_tables, path, threads, download, damage, clock)
            if upstream and pages:
                context.upstream, context.pages = upstream, clock.timed(pages, upstream.name, context.name)
            elif previous_path:
                context.tally = tables.read_tally(previous_path)
            clock.switch_to(context.name)
            if pages := work(context, **each.settings):
                unfinished.callback(pages.close)
            previous_path = path
        for _ in pages or ():  # A stage stores its pages as it yields them, so the last must be drained.
            pass
