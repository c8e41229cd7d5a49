"""The classes from which users make a task that counts what their own code finds."""

import inspect
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import luigi

from pipeline.cli.job_tasks import with_flags
from pipeline.code_hash import digest
from pipeline.export.layout import Layout
from pipeline.jobs.base import Job
from pipeline.jobs.matches import MatchCount
from pipeline.plan.stages import Stage
from pipeline.tasks import chunk
from pipeline.tasks.whole_pages import ReadText

__all__ = ["FindSpans", "Layout", "MatchJob", "results_in"]


class FindSpans(luigi.Task):
    """Count the parts of each page that `spans` points to. Parameters get the job's values of the same name."""

    reads: ClassVar[Stage] = ReadText
    """The stage whose pages are searched: ReadHtml, ReadText, FilterEnglish or StripBoilerplate."""

    def spans(self, text: str) -> Iterable[tuple[int, int]]:
        """Yield the start and end of each item, so that it is `text[start:end]`."""
        raise NotImplementedError(f"{self.task_family} must define spans(self, text).")

    def group(self, item: str) -> str:
        """Return an item's key. Items with one key are one row, which shows the commonest spelling."""
        return item


@dataclass(frozen=True)
class _Finder:
    """Its `repr` is part of the stage's key, so a change to a parameter or to the file searches the pages again."""

    task: FindSpans = field(repr=False)
    name: str
    parameters: dict[str, Any]
    source: str


class _OwnFinderJob(MatchCount):
    def __init__(self, task: "MatchJob", **values: Any) -> None:
        super().__init__(**values)
        self.name, self.module, self.layout = task.get_task_family(), task.task_module, task.layout
        self._own = {name: value for name, value in task.to_str_params(True).items() if name in task.param_kwargs}
        self._finder = task.clone(task.finder)

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self._own.items() if name not in self.flags()} | super().settings()

    def finder(self) -> Stage:
        task, kind = self._finder, type(self._finder)
        own = _Finder(task, kind.__qualname__, task.param_kwargs, _source_of(kind.__module__, self.values["run"]))
        stage = chunk.finder(task.task_family, "spans", "pipeline.tasks.chunk.spans:run_own_finder", task.reads)
        return replace(stage, arguments={"finder": own}, runs_alone=True)


class MatchJob(with_flags("MatchJob", MatchCount, __module__=__name__)):  # type: ignore[misc]
    """A task that needs only a `finder` and a `layout`."""

    finder: ClassVar[type[FindSpans]]
    layout: ClassVar[Layout]

    def job(self, **extra: Any) -> Job:
        return _OwnFinderJob(self, **self.param_kwargs | extra)


def results_in(folder: str) -> Any:
    """Declare the --out of a task whose results go in a folder of their own."""
    return luigi.Parameter(default=f"results/{folder}", description="The folder, or s3:// prefix, for the results")


def _source_of(module: str, run: str) -> str:
    try:
        return digest(inspect.getsource(sys.modules[module]))
    except (OSError, TypeError):  # A notebook has no file, so nothing that was cached can be trusted.
        return run
