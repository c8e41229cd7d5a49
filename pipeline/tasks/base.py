"""What all cached tasks share: a path that is decided by content, and progress that users can see."""

import abc
import functools
import os
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import luigi
from luigi.task import flatten
from luigi.task_register import Register

from pipeline.cli import cluster, preload, progress
from pipeline.sources.segment import digest as long_digest
from pipeline.store import storage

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
            preload.warm_up(self.recipe, self.rehearse)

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
