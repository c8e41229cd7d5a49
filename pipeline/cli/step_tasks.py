"""A step as a task, under the step's own name."""

import functools
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import luigi

from pipeline import addresses, status
from pipeline.cli import cluster, progress, startup
from pipeline.code_hash import digest
from pipeline.errors import DamagedFile, Refused, UserError
from pipeline.plan.steps import Step, StoredFile, run_step
from pipeline.store import storage

LISTED_NEEDS = 50
"""With more dependencies than this, one listing of their folder says which are done. Luigi would check each file."""


class FileTarget(luigi.Target):
    """A file on a disk or on S3."""

    def __init__(self, file: StoredFile) -> None:
        self._file = file

    @property
    def path(self) -> str:
        return self._file.path

    def exists(self) -> bool:
        return self._file.exists()

    def open(self, mode: str = "r") -> IO[Any]:
        """Open it for reading, as text or with "rb" as bytes."""
        if mode not in ("r", "rt", "rb"):
            raise ValueError(f"{self} can only be read.")
        with storage.open_local(self.path) as local:
            return local.open("rb") if mode == "rb" else local.open(encoding="utf-8-sig", newline="")

    def __str__(self) -> str:
        return self._file.whole


class ExplainedTask(luigi.Task):
    """A task that shows a user's mistake as its own sentence, in the terminal and in the scheduler's UI."""

    checks_flags = False

    @contextmanager
    def explaining(self) -> Iterator[None]:
        startup.hide_tracebacks_of_mistakes()
        try:
            yield
        except Exception as error:
            if isinstance(error, UserError):
                progress.send(self.task_id, error=f"Error: {error}")
                self.show(str(error))
            if isinstance(error, Refused) or (self.checks_flags and not isinstance(error, DamagedFile)):
                progress.stop_run()
            cluster.leave_unless_damaged(self, error)
            raise

    def show(self, message: str) -> None:
        if self.set_status_message:
            self.set_status_message(message)

    def on_failure(self, exception: BaseException) -> str:
        return str(exception) if isinstance(exception, UserError) else super().on_failure(exception)


class StepTask(ExplainedTask):
    """It has no parameters, so users cannot start one, and Luigi makes no flags for it."""

    def __init__(self, step: Step, cache: str) -> None:
        self.step, self.cache = step, cache
        self.checks_flags, self.priority = step.checks_flags, int(step.checks_flags)
        self._needs: list[StepTask] | None = None
        super().__init__()
        # Hosts with other inputs, code or models never take each other's tasks.
        self.task_id = f"{step.name}_{digest(_cache_identity(cache), step.key)[:12]}"

    @classmethod
    def of(cls, step: Step, cache: str) -> "StepTask":
        """Make a step's task, bypassing Luigi's cache of instances. With no parameters, all would be the same one."""
        return type.__call__(cls, step, cache)

    @property
    def task_family(self) -> str:
        return self.step.name

    @property
    def task_module(self) -> str:
        return "pipeline"

    def __repr__(self) -> str:
        return self.task_id

    def __hash__(self) -> int:
        return hash(self.task_id)

    def to_str_params(self, only_significant: bool = False, only_public: bool = False) -> dict[str, str]:
        return dict(self.step.shown) | (startup.repeat_parameter() if cluster.SHARING in os.environ else {})

    def requires(self) -> list["StepTask"]:
        if self._needs is None:
            self._needs = [StepTask.of(need, self.cache) for need in self.step.needs]
            if len(self._needs) > LISTED_NEEDS:
                storage.list_existing(output.whole for need in self.step.needs for output in need.outputs)
        return self._needs

    def output(self) -> list[FileTarget]:
        return list(map(FileTarget, self.step.outputs))

    def complete(self) -> bool:
        return self.step.is_done()

    def run(self) -> None:
        if self.step.is_done():  # The first stage that was missing runs the later ones too.
            self._report(self.step.summary() or "done", 1)
            return
        with self.explaining(), status.sent_to(self._report):
            self._report(run_step(self.step) or "done", 1)

    def _report(self, message: Any, fraction: float) -> None:
        progress.send(self.task_id, fraction=fraction)
        self.show(str(message))
        if self.set_progress_percentage:
            self.set_progress_percentage(round(100 * fraction))


@functools.cache
def _cache_identity(folder: str) -> str:
    """Return an id that tells apart caches with the same path: those of two hosts, or one deleted and made again."""
    if addresses.is_s3(folder) or cluster.SHARING not in os.environ:
        return folder
    os.makedirs(folder, exist_ok=True)
    with suppress(FileExistsError), open(f"{folder}/.identity", "x") as file:
        file.write(uuid.uuid4().hex)
    return Path(folder, ".identity").read_text()
