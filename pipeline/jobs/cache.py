"""`CacheSize` and `CleanCache`: see the size of the cache, and remove what no kept run needs."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar

from pipeline.errors import UserError
from pipeline.jobs.base import Job, Places
from pipeline.options import flag
from pipeline.plan.steps import Plan
from pipeline.store import cache_entries, storage

IN_ALL = "in all"


@dataclass(frozen=True)
class CacheOptions:
    cache: str = flag("cache", "The folder, or s3:// prefix, of the cache")
    out: str = flag("results", "The results to keep, if --keep is not given")
    keep: str = flag("", "The results folders whose work is kept, with commas, or `none`")


class CacheSize(Job):
    """Show the size of each stage in the cache, and how much of it the kept runs do not need."""

    options = (Places, CacheOptions)
    inputs = ("cache",)
    removes: ClassVar[bool] = False

    def files(self) -> tuple[str, ...]:
        return ()

    def checked_plan(self) -> Plan:
        return self.plan()

    def plan(self) -> Plan:
        if self.removes and next(storage.walk(self.cache), None) and not cache_entries.is_cache(self.cache):
            raise UserError(f"{self.cache} is no cache of phrasemill's, so nothing in it is removed. Check --cache.")
        self._entries = list(cache_entries.entries(self.cache, self._kept()))
        return Plan(self.cache, self.cache)

    def finish(self, plan: Plan) -> list[str]:
        for entry in self._entries:
            if self.removes and not entry.needed:
                storage.remove(f"{self.cache}/{entry.name}")
        return []

    def outcome(self, plan: Plan) -> Iterable[str]:
        sizes, unneeded = Counter[str](), Counter[str]()
        for name, size, needed in self._entries:
            for label in name.partition("/")[0], IN_ALL:
                sizes[label] += size
                unneeded[label] += 0 if needed else size
        yield f"{'':14}{'MB':>12}{'removed' if self.removes else 'not needed':>14}"
        for label in *sorted(sizes.keys() - {IN_ALL}), IN_ALL:
            yield f"{label:14}{sizes[label] / 1e6:12,.1f}{unneeded[label] / 1e6:14,.1f}"

    def status(self, plan: Plan) -> str:
        return "\n".join(self.outcome(plan))

    def _kept(self) -> Iterator[str]:
        keep = self[CacheOptions].keep
        for folder in [] if keep == "none" else (keep or self.out_as_typed).split(","):
            notes = cache_entries.kept_runs(self.cache, folder.strip())
            if not notes and (keep or self.removes):
                raise UserError(
                    f"{folder} holds no results that were made with the cache {self.cache}. "
                    "Name the folders to keep with --keep, or pass --keep none."
                )
            yield from notes


class CleanCache(CacheSize):
    """Remove the cache entries that no kept run needs."""

    removes = True
