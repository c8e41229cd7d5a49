"""See the size of the cache, and remove what no kept run needs."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, ClassVar

import luigi

from pipeline.cli import startup
from pipeline.errors import UserError
from pipeline.store import cache_entries, storage
from pipeline.tasks.base import Uncached


class CacheSize(luigi.Task, metaclass=Uncached):
    """Show the size of each stage in the cache, and how much of it the kept runs do not need."""

    cache = luigi.Parameter(default="cache", description="The folder, or s3:// prefix, of the cache")
    out = luigi.Parameter(default="results", description="The results to keep, if --keep is not given")
    keep = luigi.Parameter(default="", description="The results folders whose work is kept, with commas, or `none`")
    removes: ClassVar[bool] = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._done, self.cache = False, storage.folder(self.cache)
        try:
            if startup.is_running():
                startup.check_flags(self.param_kwargs, sys.argv[1:])
                startup.configure(alone=True)
            self._entries = list(cache_entries.entries(self.cache, self._kept()))
        except UserError as error:
            startup.refuse(error)

    def complete(self) -> bool:
        return self._done

    def run(self) -> None:
        sizes: Counter[str] = Counter()
        spare: Counter[str] = Counter()
        for name, size, needed in self._entries:
            for label in name.partition("/")[0], "in all":
                sizes[label] += size
                spare[label] += 0 if needed else size
            if self.removes and not needed:
                storage.remove(f"{self.cache}/{name}")
        print(f"{self.cache}\n{'':12}{'MB':>14}{'removed' if self.removes else 'not needed':>14}")
        for label in *sorted(sizes.keys() - {"in all"}), "in all":
            print(f"{label:12}{sizes[label] / 1e6:14,.1f}{spare[label] / 1e6:14,.1f}")
        self._done = True

    def _kept(self) -> Iterator[str]:
        for folder in [] if self.keep == "none" else (self.keep or self.out).split(","):
            notes = cache_entries.kept_runs(self.cache, folder.strip())
            if not notes and (self.keep or self.removes):
                raise UserError(
                    f"{folder} holds no results that were made with the cache {self.cache}. "
                    "Name the folders to keep with --keep, or pass --keep none."
                )
            yield from notes


class CleanCache(CacheSize):
    """Remove the cache entries that no kept run needs."""

    removes = True
