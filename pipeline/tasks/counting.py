"""The steps from a run's segments to its merged counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from pipeline.executors.lithops import Lithops
from pipeline.plan import sizes
from pipeline.plan.stages import Chain, Stage
from pipeline.plan.steps import Step, StoredFile, key_of
from pipeline.sources import Segment
from pipeline.sources.segment import digest
from pipeline.steps import batches
from pipeline.steps.skipped_files import repaired
from pipeline.steps.slices import PageSlice
from pipeline.tasks.scale import ScaleOptions

BESIDE_OCCURRENCES = (".pages.parquet",)
MERGE = "pipeline.steps.merging:merge_part"


def finder(name: str, folder: str, work: str, after: Stage, options: type | None = None) -> Stage:
    """Declare a stage that writes a row for each item on the pages of the stage before."""
    return Stage(name, folder, work, after, options, beside=BESIDE_OCCURRENCES)


def counter(name: str, after: Stage, pages: PageSlice) -> Stage:
    return Stage(name, "counts", "pipeline.steps.counting:count_segment", after, arguments={"pages": pages})


@dataclass(frozen=True, eq=False)
class Counts:
    """What the steps after the merge read."""

    chain: Chain
    segments: Sequence[Segment]
    merges: tuple[Step, ...]

    @property
    def merged(self) -> list[str]:
        return [merge.path for merge in self.merges]

    def paths(self, number: int = -1) -> list[str]:
        """Return each segment's table of a stage. Ask only once they are written, since one may turn out partial."""
        return [self.chain.table(number, segment).path for segment in self.segments]

    def kept_steps(self) -> Iterator[Step]:
        """Yield the steps whose tables even a lean run keeps."""
        yield from batches.kept_steps(self.chain, self.segments, 0)
        yield from self.merges


def count_and_merge(
    chain: Chain, segments: Sequence[Segment], scale: ScaleOptions, lithops: Lithops | None = None
) -> Counts:
    """A small run's merge reads its range from each segment's counts, and a large one's from each batch's piece."""
    inputs, parts = digest([segment.key for segment in segments], repaired(chain, segments)), sizes.parts(segments)
    if scale.lean or lithops or len(segments) > sizes.MOST_SEPARATE:
        mined = _batch_steps(chain, segments, parts, scale, lithops)
        needs: tuple[Step, ...] = (_gathering(chain.cache, mined),)
        source: dict[str, object] = {"gathered": needs[0].path}
    else:
        mined, threads = (), scale.threads(len(segments))
        needs = tuple(chain.steps(segment, threads)[-1] for segment in segments)
        source = {"counts": [step.outputs[0] for step in needs]}
    merges = []
    for part in range(parts):
        key = key_of(MERGE, chain.recipes[-1].key, chain.skip_damaged, inputs, part, parts)
        path, shown = f"{chain.cache}/merged/{key}.parquet", {"part": f"{part + 1} of {parts}"}
        arguments = {"part": part, "parts": parts, "memory": scale.memory, "threads": scale.threads(parts)}
        step = Step("MergeCounts", key, MERGE, arguments | source | {"path": path}, (StoredFile(path),), needs, shown)
        merges.append(replace(step, also_reads=partial(tuple, mined)))
    return Counts(chain, segments, tuple(merges))


def _batch_steps(
    chain: Chain, segments: Sequence[Segment], parts: int, scale: ScaleOptions, lithops: Lithops | None
) -> tuple[Step, ...]:
    groups = sizes.batches(segments, lithops.concurrency if lithops else 1)
    threads = 1 if lithops else scale.threads(len(groups))
    steps = []
    for group, first in zip(groups, accumulate(map(len, groups), initial=0), strict=False):
        keys = [segment.key for segment in group], repaired(chain, group)
        key = key_of("pipeline.steps.partitions", chain.recipes[-1].key, chain.skip_damaged, keys, first, parts)
        batch = batches.Batch(chain, group, first, parts, f"{chain.cache}/batches/{key}")
        steps.append(
            Step(
                "MineBatch",
                key,
                "pipeline.steps.batches:mine_batch",
                {"batch": batch, "lean": scale.lean, "threads": threads, "lithops": lithops},
                (StoredFile(batch.listing),),
                shown={"segments": group[0].name + (f" and {len(group) - 1:,} more" if group[1:] else "")},
                also_reads=partial(batches.counting_steps, chain, group),
                is_intact=batch.has_pieces,
            )
        )
    return tuple(steps)


def _gathering(cache: str, mined: tuple[Step, ...]) -> Step:
    """The merges need only this step, since Luigi checks each need before each task."""
    work = "pipeline.steps.batches:gather"
    key = key_of(work, [step.key for step in mined])
    path = f"{cache}/batches/{key}.json"
    arguments = {"listings": [step.path for step in mined], "path": path}
    return Step("GatherBatches", key, work, arguments, (StoredFile(path),), mined)
