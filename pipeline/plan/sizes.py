"""Divide a run's segments among tasks, and check that its cache will fit."""

import math
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pipeline import addresses
from pipeline.errors import UserError
from pipeline.options import choice, flag
from pipeline.readers import formats
from pipeline.readers.inputs import Segment
from pipeline.store import database

MOST_SEPARATE = 48
"""Up to this many segments, each stage of each is a task that the scheduler's UI shows."""
MOST_BATCHES, MOST_PARTS = 2000, 512
"""Luigi's cost grows with the square of the number of tasks."""
PART_BYTES, PARTS_FOR_CORES = 6 << 20, 16
"""To keep cores busy, the merge gets a part for each PART_BYTES of sources, up to PARTS_FOR_CORES. The number is
rounded down to a power of two, so that parts begin where row groups of the counts do."""
RANKED_IN_ONE_STEP, RANKED_IN_ONE_FILE, MOST_RANKED_PARTS = 100_000_000, 5_000_000_000, 96
"""In bytes of sources. Above the first, phrases are scored in parts. Above the second, they are sorted in parts too."""
BRIEF = 1_000_000
"""Up to this many bytes of sources, forking a process for each task takes longer than the work."""
CRAWL_FILE_BYTES = 65_000_000
"""What a file of unknown size is taken to hold: a recent WET file."""
WARC_FILE_BYTES = 1_000_000_000
"""A crawl's WARC file has the pages of one WET file, but far more to download."""
SMALLEST_BATCH_BYTES = 4 << 20
LEAST_GROWTH = {False: 0.75, True: 0.1}
"""Bytes of cache for each byte of input, by whether --lean is on. They are low, to refuse only a hopeless run."""
MEGABYTES_PER_THREAD = 350
EXAMPLE_SEGMENTS = 256
"""Examples come from the run's first this many segments where possible. --lean keeps the text of only those."""


def size_of(segments: Sequence[Segment]) -> int:
    return sum(CRAWL_FILE_BYTES if (size := segment.size) is None else size for segment in segments)


def stored_size(segment: Segment) -> int:
    is_warc = segment.size is None and formats.suffix_of(segment.name) == ".warc"
    return WARC_FILE_BYTES if is_warc else size_of([segment])


def in_units(gigabytes: float) -> str:
    return f"{gigabytes:,.1f} GB" if gigabytes >= 1 else f"{gigabytes * 1000:,.1f} MB"


def parts(segments: Sequence[Segment]) -> int:
    """Return how many tasks the merge takes. It does not depend on the workers, so neither does the cache."""
    size = size_of(segments)
    for_cores = min(1 << max(size // PART_BYTES, 1).bit_length() - 1, PARTS_FOR_CORES)
    return min(max(int(1.6 * math.sqrt(size / CRAWL_FILE_BYTES)), for_cores), MOST_PARTS)


def batches(segments: Sequence[Segment], fewest_in_each: int = 1) -> list[tuple[Segment, ...]]:
    """Split the segments, in order, among tasks.

    Each part of the merge reads a piece of each batch. Both numbers grow as the root of the input, so the number of
    requests grows in line with it.
    """
    by_size = SMALLEST_BATCH_BYTES * len(segments) // max(size_of(segments), 1)
    by_number = max(math.sqrt(len(segments)) / 6, len(segments) / MOST_BATCHES)
    size = max(math.ceil(by_number), min(by_size, math.ceil(len(segments) / 16)), fewest_in_each)
    return [tuple(segments[first : first + size]) for first in range(0, len(segments), size)]


def check_space(cache: str, unfinished: Sequence[Segment], lean: bool) -> None:
    """Refuse a run whose segments cannot fit in a local cache."""
    if addresses.is_s3(cache):
        return
    free = shutil.disk_usage(next(place for place in (Path(cache), *Path(cache).parents) if place.exists())).free
    remote = [stored_size(segment) for segment in unfinished if segment.remote]
    downloads = max(remote, default=0) if lean else sum(remote)
    if (needed := size_of(unfinished) * LEAST_GROWTH[lean] + downloads) > free:
        raise UserError(
            f"This run needs at least {in_units(needed / 1e9)} in {cache}, and {in_units(free / 1e9)} is free. "
            f"{'' if lean else 'Add --lean to keep less. '}Choose a --cache with more room, or an s3:// one. "
            "--no-space-check goes on anyway."
        )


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

    def machine(self, tasks: int = 1) -> dict[str, Any]:
        """Return the memory and the threads for each of some tasks that run side by side."""
        return {"memory": self.memory, "threads": self.threads(tasks)}

    def with_text(self, segments: int) -> int:
        """Given the number of segments, return how many keep their text and occurrences."""
        return min(segments, EXAMPLE_SEGMENTS) if self.lean else segments
