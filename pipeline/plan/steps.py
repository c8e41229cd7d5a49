"""A plan, and the steps that it is made of."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pipeline.plan import code_hash
from pipeline.sources.segment import digest
from pipeline.store import storage

PARTIAL = ".partial.parquet"


class StoredFile(NamedTuple):
    """A file in the cache. With `or_partial`, one that lacks the pages of a damaged input will do."""

    whole: str
    or_partial: bool = False

    @property
    def partial(self) -> str:
        return self.whole.removesuffix(".parquet") + PARTIAL

    @property
    def path(self) -> str:
        """Where to read it."""
        return self.partial if self.or_partial and not storage.exists(self.whole) else self.whole

    def exists(self) -> bool:
        return storage.exists(self.whole) or (self.or_partial and storage.exists(self.partial))


@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """One call that writes files in the cache, and one task in the scheduler's UI."""

    name: str
    key: str
    """A hash of all that decides the files."""
    work: str
    """`module:function`. It is imported only when the step runs, and may return a line that says what it made."""
    arguments: Mapping[str, Any]
    outputs: tuple[StoredFile, ...]
    needs: tuple["Step", ...] = ()
    shown: Mapping[str, str] = field(default_factory=dict)
    """What tells it from its namesakes in the UI."""
    also_reads: Callable[[], Iterable["Step"]] = tuple
    """The further steps whose files it opens. They are listed only if it fails, to find what was lost."""
    is_intact: Callable[[], bool] | None = None
    """Checks files that are no Parquet or JSON."""
    checks_flags: bool = False
    """It may find a flag to be wrong, so it runs as early as it can, and then ends the run."""

    @property
    def path(self) -> str:
        return self.outputs[0].path

    def is_done(self) -> bool:
        return all(output.exists() for output in self.outputs)


def key_of(work: str, *deciding: object) -> str:
    """Return a hash of some work's code, and of the plain values that decide what it writes."""
    return digest(code_hash.of(work.partition(":")[0]), work, *deciding)[:20]


def table_step(
    name: str, folder: str, work: str, needs: Iterable[Step], deciding: Mapping[str, Any], **arguments: Any
) -> Step:
    """Return a step that writes one table at `path`, in a folder of the cache.

    Its key covers the steps that it needs and the arguments in `deciding`, and not the other arguments.
    """
    needs = tuple(needs)
    key = key_of(work, deciding, [step.key for step in needs])
    path = f"{folder}/{key}.parquet"
    return Step(name, key, work, {**deciding, **arguments, "path": path}, (StoredFile(path),), needs)


@dataclass(frozen=True, eq=False)
class Plan:
    """All that a job will do."""

    headline: str
    cache: str
    last: Step | None = None
    files: Mapping[str, str] = field(default_factory=dict)
    """The job's results by name, each with its place in the cache."""
    segment_folders: frozenset[str] = frozenset()
    """The folders of the cache that hold a file for each segment."""
    segment_keys: frozenset[str] = frozenset()
    is_brief: bool = False
    """Whether it is over before other processes could be of any help."""

    def steps(self) -> Iterator[Step]:
        """Yield each step once."""
        waiting, seen = [self.last] if self.last else [], set()
        while waiting:
            if (step := waiting.pop()) not in seen:
                seen.add(step)
                waiting += step.needs
                yield step
