"""What all cached tasks share: a path that is decided by content, and progress that users can see."""

import abc
import functools
import os
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import luigi
import pyarrow as pa
from luigi.task import flatten
from luigi.task_register import Register

from pipeline import cluster, parallel, planning, progress, storage, tables, warming
from pipeline.sources import Segment
from pipeline.sources.segment import digest as long_digest
from pipeline.tally import Tally

Item = TypeVar("Item")
SMALL_BYTES = 32 << 20
"""The tables of a smaller input take little room, so no time is spent on compressing them."""
PARTIAL = ".partial.parquet"


def digest(*parts: object) -> str:
    """Return a short hash of some plain values."""
    return long_digest(*parts)[:20]


@functools.cache
def cache_identity(folder: str) -> str:
    """Return what tells a cache from another at the same path: on another host, or made anew since luigid saw it."""
    if storage.is_s3(folder) or cluster.SHARING not in os.environ:
        return folder
    os.makedirs(folder, exist_ok=True)
    with suppress(FileExistsError), open(f"{folder}/.identity", "x") as file:
        file.write(uuid.uuid4().hex)
    return Path(folder, ".identity").read_text()


class Uncached(Register):
    """Luigi hands back an earlier instance for equal parameters, which would remember inputs as they were then."""

    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        return abc.ABCMeta.__call__(cls, *args, **kwargs)


class Several(tuple[Item, ...]):
    """A tuple with a short `repr`. Luigi writes out every argument of each task that it makes, in case of an error."""

    def __repr__(self) -> str:
        return f"<{len(self)}>"


class _Held(luigi.Parameter):
    def __init__(self, show: Callable[[Any], str] | None = None, **options: Any) -> None:
        visibility = luigi.parameter.ParameterVisibility
        super().__init__(visibility=visibility.PUBLIC if show else visibility.PRIVATE, **options)
        self.show = show

    def normalize(self, value: Any) -> Any:
        return Several(value) if type(value) is tuple else value

    def serialize(self, value: Any) -> str:
        return self.show(value) if self.show else ""


def held(show: Callable[[Any], str] | None = None, **options: Any) -> Any:
    """Declare an object that one task hands to another. It is never a flag, and `show` is what the UI displays."""
    return _Held(show, **options)


def name_segments(segments: tuple[Segment, ...]) -> str:
    return segments[0].name + (f" and {len(segments) - 1:,} more" if segments[1:] else "")


class StoredFile(luigi.Target):
    """A file in the cache. With `or_partial`, one that lacks the pages of a damaged input will do."""

    def __init__(self, path: str, or_partial: bool = False) -> None:
        self.whole = path
        self.partial = path.removesuffix(".parquet") + PARTIAL
        self.or_partial = or_partial

    @property
    def path(self) -> str:
        """Where to read it."""
        return self.partial if self.or_partial and not storage.exists(self.whole) else self.whole

    def exists(self) -> bool:
        return storage.exists(self.whole) or (self.or_partial and storage.exists(self.partial))

    def __str__(self) -> str:
        return self.whole


class CachedTask(luigi.Task, metaclass=Uncached):
    """A task whose target's path holds a hash of all that decides its content."""

    cache = luigi.Parameter()
    folder: ClassVar[str]
    """This task's folder in the cache."""
    version: ClassVar[int] = 1
    """Raise it whenever the same inputs and settings would give other content."""
    _reported = 0.0
    _visible_in_registry = False  # Users cannot start these, and Luigi would make a flag of each parameter.

    @classmethod
    @functools.cache
    def get_params(cls) -> list[tuple[str, luigi.Parameter[Any]]]:
        """Luigi searches the class for these several times for each task that it makes."""
        return super().get_params()

    def __repr__(self) -> str:
        return self.task_id

    def settings(self) -> object:
        """Return what decides the content, besides the tasks before: flags, and the checksums of models."""
        return None

    def identity(self) -> object:
        """Return what tells this task's work from that of any other with the same recipe."""
        return None

    def rehearse(self) -> None:
        """Do the task's work on a few words, which loads its models and its machine code."""

    def warm_up(self) -> None:
        if type(self).rehearse is not CachedTask.rehearse:
            warming.warm_up(self.recipe, self.rehearse)

    @cached_property
    def recipe(self) -> str:
        """A hash of this task's settings and of those before it."""
        return self.recipe_after(flatten(self.requires()))

    def recipe_after(self, before: Iterable["CachedTask"]) -> str:
        return digest(self.folder, self.version, self.settings(), sorted({task.recipe for task in before}))

    @cached_property
    def key(self) -> str:
        return digest(self.recipe, self.identity())

    def to_str_params(self, only_significant: bool = False, only_public: bool = False) -> dict[str, str]:
        # Luigi makes the task's id from these, so hosts with other inputs or models never take each other's tasks.
        return super().to_str_params(only_significant, only_public) | {
            "key": digest(cache_identity(self.cache), self.key)
        }

    def report(self, message: str, fraction: float, always: bool = True) -> None:
        """Show progress in the terminal and the scheduler's UI. It takes requests, so some callers can be skipped."""
        if always or time.monotonic() > self._reported + 0.25:
            self._reported = time.monotonic()
            if self.set_status_message:  # It is None for a stage that runs inside a batch.
                progress.send(self.task_id, fraction=fraction)
                self.set_status_message(message)
                self.set_progress_percentage(round(100 * fraction))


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
        list(self.transform(warming.example_pages, Tally()))

    def path_after(self, source: str, segment: Segment) -> str:
        """Return where to write a target. What is made from a partial table is partial."""
        return self.target(segment).partial if source.endswith(PARTIAL) else self.target(segment).whole

    def build(self, segment: Segment) -> str:
        source = self.requires().target(segment).path
        tally = tables.read_tally(source)
        return self.store(self.path_after(source, segment), self.schema, self.rows(segment, source, tally), tally)
