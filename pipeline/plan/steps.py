"""A plan, the steps that it is made of, and how they are run."""

import json
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, NamedTuple

from pipeline import addresses, code_hash
from pipeline.code_hash import digest
from pipeline.errors import DamagedFile, Missing, Refused, UserError
from pipeline.store import seals, storage
from pipeline.store.results import RUNS

PARTIAL = ".partial.parquet"
CACHE_FORMAT = 2
"""It is in every key. Raise it when files are stored in another way, since the code that stores them is in none."""
UNREADABLE = OSError, Missing, seals.DamagedCache
MOST_REPAIRS = 20
"""How often one step's lost inputs are made again. More tries would help only if something kept deleting them."""
_STEM = re.compile(r"(?!downloads/)[\w-]+/[0-9a-f]{20}")


class StoredFile(NamedTuple):
    """A file in the cache. With `or_partial`, one that lacks the pages of a damaged input will do."""

    whole: str
    or_partial: bool = False

    @property
    def partial(self) -> str:
        return self.whole.removesuffix(".parquet") + PARTIAL

    @property
    def path(self) -> str:
        """The whole file if it exists, and otherwise the partial one, where that will do."""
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
    """The parameters that the UI shows, to tell apart steps with the same name."""
    also_reads: Callable[[], Iterable["Step"]] = tuple
    """Lists the steps besides `needs` whose files it opens. It is called only after a failure, to find a lost file."""
    is_intact: Callable[[], bool] | None = None
    """Checks what `is_readable` on its outputs does not: side tables, pieces and exported files."""
    is_needless: Callable[[], bool] | None = None
    """Says whether the step is done, where its `outputs` cannot be known until earlier steps have run."""
    summary: Callable[[], str] = str
    """Says what its files hold, if another step has written them for it."""
    frees: tuple[str, ...] = ()
    """Each is a `module:function` that frees what earlier steps left in memory, if its module is loaded."""
    weight: int = 1
    """Its size on the progress bar."""
    checks_flags: bool = False
    """Whether it may find a flag to be wrong. Such a step runs as early as it can, and its failure ends the run."""

    @property
    def path(self) -> str:
        return self.outputs[0].path

    def is_done(self) -> bool:
        return self.is_needless() if self.is_needless else all(output.exists() for output in self.outputs)


def key_of(work: str, *key_arguments: object) -> str:
    """Return a hash of some work's code, and of the plain values that decide what it writes."""
    return digest(CACHE_FORMAT, code_hash.of(work.partition(":")[0]), work, *key_arguments)[:20]


def table_step(
    name: str,
    folder: str,
    work: str,
    needs: Iterable[Step],
    key_arguments: Mapping[str, Any],
    also_keyed: object = None,
    **arguments: Any,
) -> Step:
    """Return a step that writes one table at `path`, in a folder of the cache.

    Its key covers the steps that it needs, the `key_arguments` and `also_keyed`, but not the other `arguments`.
    """
    needs = tuple(needs)
    key = key_of(work, key_arguments, also_keyed, [step.key for step in needs])
    path = f"{folder}/{key}.parquet"
    return Step(name, key, work, {**key_arguments, **arguments, "path": path}, (StoredFile(path),), needs)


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
    """Whether the work is so little that starting other processes would only slow it."""

    def steps(self) -> Iterator[Step]:
        """Yield each step once."""
        waiting, seen = [self.last] if self.last else [], set()
        while waiting:
            if (step := waiting.pop()) not in seen:
                seen.add(step)
                waiting += step.needs
                yield step

    def note_needs(self) -> None:
        """Tell `CleanCache` which of the cache's files this plan needs. It reads them as `cache_entries.Needs`."""
        if self.last is None:
            return
        names = (output.whole.removeprefix(f"{self.cache}/") for step in self.steps() for output in step.outputs)
        stems = {stem[0] for stem in map(_STEM.match, names) if stem} | {note := f"{RUNS}/{self.last.key}"}
        needs = {"folders": self.segment_folders, "segments": self.segment_keys, "stems": stems}
        with storage.writing(f"{self.cache}/{note}.json") as draft:
            draft.write_text(json.dumps(needs, default=sorted))


def load_work(work: str) -> Any:
    module, _, name = work.partition(":")
    return getattr(import_module(module), name)


def run_missing(step: Step) -> None:
    """Run a step that is not done, after those that it needs."""
    if not step.is_done():
        for need in step.needs:
            run_missing(need)
        run_step(step)


def run_step(step: Step) -> Any:
    """Do a step's work, and return what that returns."""
    for work in step.frees:
        if work.partition(":")[0] in sys.modules:
            load_work(work)()
    for _ in range(MOST_REPAIRS):
        known = set(seals.suspects)
        try:
            return load_work(step.work)(**step.arguments)
        except (DamagedFile, Refused):
            raise
        except Exception as error:  # Arrow, DuckDB and the system each raise their own error for a lost file.
            thorough = bool(seals.suspects) or not isinstance(error, UserError)
            lost = [need for need in (*step.also_reads(), *step.needs) if not is_sound(need, thorough)]
            # Another worker may have met the same damage, and mended it by now.
            if not (lost or any(map(is_readable, seals.suspects - known))):
                raise
        for need in lost:
            if not is_sound(need):  # Remaking one may have remade another.
                run_step(need)
    raise UserError(f"What {step.name} reads keeps vanishing from the cache. Stop what is deleting it, and run again.")


def is_sound(step: Step, thorough: bool = True) -> bool:
    """Say whether all of a step's files are there, and as they were written."""
    try:
        readable = all(is_readable(output.path, thorough) for output in step.outputs)
        return readable and (step.is_intact is None or step.is_intact())
    except UNREADABLE:
        return False


def is_readable(path: str, thorough: bool = True) -> bool:
    """Say whether a cached file exists, and its seal holds. Without `thorough`, a large file is taken on trust.

    So is one on S3, unless a reader has found it damaged.
    """
    if (size := storage.size(path)) is None:
        return False
    try:
        if seals.is_listing(path):
            storage.read_sealed_json(path)
        elif path not in seals.suspects and (not thorough or addresses.is_s3(path)):
            if seals.is_table(path):
                with storage.seeking(path):
                    pass
        elif path.endswith(".pieces"):
            deque(storage.read_frames(path, 0, size), maxlen=0)
        else:
            with storage.open_local(path):
                pass
    except UNREADABLE:
        return False
    return True
