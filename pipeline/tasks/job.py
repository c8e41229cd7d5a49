"""The last task of every job: it checks what the user typed, fills `--out`, and talks to the terminal."""

import abc
import atexit
import sys
import uuid
from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import luigi

from pipeline.cli import progress, startup
from pipeline.cli.summary import printable, summary
from pipeline.errors import Refused, UserError
from pipeline.report import REPORT
from pipeline.store import cache_entries, results, storage
from pipeline.tasks.base import CachedTask, StoredFile, Uncached
from pipeline.tasks.batches import MineBatch, stages_of
from pipeline.tasks.segments import SegmentTask

RESULTS, MAIN_TASK = "results", "PhraseRanking"
_watcher: progress.Watcher | None = None
_has_command = False


class Export(CachedTask):
    """Writes a job's files in a folder of the cache, and last of all their run.json."""

    folder = "exports"

    @property
    @abc.abstractmethod
    def names(self) -> tuple[str, ...]:
        """The files that `--out` gets."""

    @cached_property
    def place(self) -> str:
        return f"{self.cache}/{self.folder}/{self.key}"

    def files(self) -> dict[str, str]:
        """Return where each of `names` is cached."""
        return {name: f"{self.place}/{name}" for name in self.names}

    @abc.abstractmethod
    def write(self) -> dict[str, Any]:
        """Write the files, and return what run.json says besides their names."""

    def output(self) -> list[StoredFile]:
        return [StoredFile(path) for path in (f"{self.place}/{results.RUN}", *self.files().values())]

    def run(self) -> None:
        self._note_needs()
        described = self.write()
        files = {name: results.fingerprint(path) for name, path in self.files().items()}
        results.write_run(self.place, {"hash": self.key, **described, "files": files})

    def _note_needs(self) -> None:
        """Record every target that the files are made from, so that cleaning can spare them."""
        folders, segments, stems = (set[str]() for _ in range(3))
        waiting: list[Any] = [self]
        while waiting:
            task = waiting.pop()
            if isinstance(task, SegmentTask):
                folders |= {stage.subfolder for stage in stages_of(task)}
                segments.update(segment.key for segment in task.segments)
            elif (stem := f"{task.folder}/{task.key}") not in stems:
                stems.add(stem)
                waiting += [task.counter] if isinstance(task, MineBatch) else task.deps()
        cache_entries.note_needs(self.cache, self.key, folders, segments, stems)


class Job(luigi.Task, metaclass=Uncached):
    """A task that users start."""

    out = luigi.Parameter(
        default="",
        description=f"The folder, or s3:// prefix, for the results. If not given, it is `{RESULTS}` for {MAIN_TASK}, "
        "and a folder in that for any other task",
    )
    cache = luigi.Parameter(default="cache", description="The folder, or s3:// prefix, for the work of every stage")
    subfolder: ClassVar[str | None] = None
    """Where in `results` the task writes unless told otherwise. The default is the task's name."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        global _has_command
        self._invocation = uuid.uuid4().hex[:8]
        super().__init__(*args, **kwargs)
        self.out_as_typed = (self.out or self._default_out()).rstrip("/") or "/"
        self.out, self.cache = (storage.folder(path) for path in (self.out_as_typed, self.cache))
        is_command = startup.is_running() and not _has_command  # A job may make another as it plans.
        _has_command |= is_command
        try:
            if is_command:
                startup.check_flags(self.param_kwargs, sys.argv[1:])
                scheduler = startup.configure()
            for flag, path in ("--out", self.out), ("--cache", self.cache):
                storage.check_writable(path, flag)
            self.export = self.plan()
            self.check_room()
        except UserError as error:
            startup.refuse(error)
        if is_command:
            self._open_terminal(scheduler)

    @abc.abstractmethod
    def plan(self) -> Export:
        """Check the flags, and return the task that writes the files."""

    def check_room(self) -> None:
        results.check_room(self.out, self.task_family, self.export.names)

    def headline(self) -> str:
        """Return the first line that the terminal shows."""
        return self.task_family

    def outcome(self) -> Iterable[str]:
        """Return the last lines that the terminal shows, once the job is complete."""
        return summary(self.out, results.read_run(self.out) or {}, self.out_as_typed)

    def to_str_params(self, only_significant: bool = False, only_public: bool = False) -> dict[str, str]:
        # Each command fills its own --out, and luigid will not run a task again just after it is done.
        return super().to_str_params(only_significant, only_public) | {"run": self._invocation}

    def requires(self) -> Export:
        return self.export

    def complete(self) -> bool:
        return results.is_published(self.out, self.export.key)

    def run(self) -> None:
        run = results.read_run(self.export.place)
        assert run is not None
        for name in results.publish(self.out, run | {"cache": self.cache}, self.export.files()):
            progress.send(self.task_id, error=f"Note: a file had been changed since its run. It is kept as {name}.")
        if self.set_status_message:
            self.set_status_message(self.on_success())

    def on_success(self) -> str:
        return f"Open the report at {self.out}/{REPORT}. The tables are beside it."

    def _default_out(self) -> str:
        own = "" if self.task_family == MAIN_TASK else self.task_family
        return f"{RESULTS}/{own if self.subfolder is None else self.subfolder}"

    def _open_terminal(self, scheduler: str | None) -> None:
        global _watcher
        sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
        print(printable(self.headline()) + (f". Follow it at {scheduler}" if scheduler else ""), flush=True)
        _watcher = progress.Watcher()
        atexit.register(self._close_terminal, _watcher)

    def _close_terminal(self, watcher: progress.Watcher) -> None:
        succeeded = self.complete()
        watcher.close(succeeded)
        for message in watcher.errors:
            print(printable(message), file=sys.stderr)
        if not succeeded:
            print("The run did not finish. Its finished work is kept, and the same command goes on.", file=sys.stderr)
        else:
            print(*self.outcome(), sep="\n")


@CachedTask.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)
def _prepare(task: CachedTask, dependency: luigi.Task) -> None:
    """Luigi looks for the dependencies of just the tasks that have work to do, and does so before it forks."""
    if _watcher is not None:
        if _watcher.expect(task.task_id):
            task.warm_up()
        if isinstance(dependency, MineBatch):  # It needs nothing, so Luigi will not report it.
            _watcher.expect(dependency.task_id)


@MineBatch.event_handler(luigi.Event.DEPENDENCY_PRESENT)
def _found_done(task: MineBatch) -> None:
    progress.send(task.task_id, fraction=1)


@CachedTask.event_handler(luigi.Event.START)
def _started(task: CachedTask) -> None:
    progress.send(task.task_id, fraction=0)


@CachedTask.event_handler(luigi.Event.SUCCESS)
def _succeeded(task: CachedTask) -> None:
    progress.send(task.task_id, fraction=1)


@Job.event_handler(luigi.Event.FAILURE)
@CachedTask.event_handler(luigi.Event.FAILURE)
def _failed(task: luigi.Task, error: BaseException) -> None:
    if isinstance(error, UserError):
        progress.send(task.task_id, error=f"Error: {error}")
    if isinstance(error, Refused):
        progress.stop_run()


@CachedTask.event_handler(luigi.Event.PROCESS_FAILURE)
def _died(task: CachedTask, message: str) -> None:
    progress.send(task.task_id, error=f"Error: {message}. If memory ran out, use fewer --workers.")
