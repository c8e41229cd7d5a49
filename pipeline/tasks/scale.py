"""The options that decide where and how the work is done. None changes a result."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.executors.lithops import Lithops
from pipeline.options import choice, flag
from pipeline.sources import Segment
from pipeline.store import database

MEGABYTES_PER_THREAD = 350


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class ScaleOptions:
    HEADING = "Large runs"
    lean: bool = flag(False, "Keep only what the ranking and its examples need", changes_results=False)
    no_space_check: bool = flag(False, "Start even if the cache seems not to fit", changes_results=False)
    memory: int = flag(database.MEMORY, "Megabytes for each worker's merge", least=500, changes_results=False)
    executor: str = choice("local", "lithops", help="Where the work on each file runs", changes_results=False)
    lithops_config: str = flag("", "Lithops's configuration file", changes_results=False)
    concurrency: int = flag(10, "The most Lithops calls at once, for each worker", changes_results=False)
    workers: int = 1
    """Luigi's own flag."""

    def threads(self, tasks: int) -> int:
        """Return the threads for each of some tasks that run side by side, so that no worker's core is idle."""
        return max(min(self.workers // tasks, self.memory // MEGABYTES_PER_THREAD), 1)

    def lithops(self, cache: str, segments: Sequence[Segment]) -> Lithops | None:
        if self.executor != "lithops":
            if self.lithops_config:
                raise UserError("--lithops-config does nothing without --executor lithops. Add that, or leave it out.")
            return None
        executor = Lithops(self.lithops_config and os.path.abspath(self.lithops_config), self.concurrency)
        executor.check(cache, segments)
        return executor
