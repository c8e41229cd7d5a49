"""Bring a remote file that `--skip-damaged` passed over back into the results, once it is repaired.

A local file's key changes with its repair. A remote one's may not, so each run reads it again. Its partial table stays
beside the whole one, and so tells the keys of what follows from those of the runs that lacked it.
"""

from collections.abc import Sequence
from functools import lru_cache

from pipeline.plan import running
from pipeline.plan.stages import Chain
from pipeline.plan.steps import PARTIAL
from pipeline.sources import Segment
from pipeline.store import storage


def retry(chain: Chain, segments: Sequence[Segment]) -> None:
    """Read again the remote segments that an earlier run skipped. Those that are now whole go through every stage."""
    for segment in _once_skipped(chain, segments):
        if not storage.exists(chain.table(-1, segment).whole):
            fetch, read, *later = chain.steps(segment)
            if not storage.exists(chain.table(0, segment).whole):
                running.run(fetch)
                running.run(read)
            if storage.exists(chain.table(0, segment).whole):
                for step in later:
                    running.run(step)


def repaired(chain: Chain, segments: Sequence[Segment]) -> list[str]:
    """Return the keys of the segments that were once skipped, and are now whole."""
    return [each.key for each in _once_skipped(chain, segments) if storage.exists(chain.table(-1, each).whole)]


def _once_skipped(chain: Chain, segments: Sequence[Segment]) -> list[Segment]:
    if not chain.skip_damaged:
        return []
    return [segment for segment in segments if segment.remote and segment.key in _with_partial_tables(chain)]


@lru_cache(maxsize=1)
def _with_partial_tables(chain: Chain) -> set[str]:
    names = (name for recipe in chain.recipes for name, _ in storage.walk(f"{chain.cache}/{recipe.folder}"))
    return {name.removesuffix(PARTIAL) for name in names if name.endswith(PARTIAL)}
