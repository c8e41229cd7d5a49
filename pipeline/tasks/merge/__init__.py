"""The steps from a run's segments to its merged counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from pipeline.code_hash import digest
from pipeline.plan import sizes
from pipeline.plan.lithops import Lithops
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.stages import Chain, Stage, repaired
from pipeline.plan.steps import Step, StoredFile, key_of
from pipeline.readers.inputs import Segment
from pipeline.slices import steps
from pipeline.slices.filters import PageSlice
from pipeline.sources import crawl
from pipeline.tasks.merge import batches

MERGE = "pipeline.tasks.merge.totals:merge_part"


def counter(name: str, after: Stage, pages: PageSlice, by_page: bool = False) -> Stage:
    """Declare the stage that counts a finder's items. With `by_page`, it keeps a site's pages apart."""
    work, arguments = "pipeline.tasks.count.counting:count_segment", {"pages": pages, "by_page": by_page}
    return Stage(name, "counts", work, after, arguments=arguments, beside=(".sources.parquet",))


@dataclass(frozen=True, eq=False)
class Counts:
    """What the steps after the merge read."""

    chain: Chain
    segments: Sequence[Segment]
    merges: tuple[Step, ...]
    lean: bool = False
    keep_counts: bool = True
    """Whether a lean run keeps the counts of each segment, besides those of each batch."""
    duplicates: Step | None = None
    """Finds the pages that are in two segments. One segment needs none, and a large lean run cannot have one."""
    choosing: Step | None = None
    """Works out --where."""

    @property
    def with_text(self) -> Sequence[Segment]:
        """The segments whose text and occurrences are kept."""
        return self.segments[: sizes.EXAMPLE_SEGMENTS] if self.lean else self.segments

    @property
    def merged(self) -> list[str]:
        return [merge.path for merge in self.merges]

    def paths(self, number: int = -1) -> list[str]:
        """Return each segment's table of a stage. Ask only once they are written, since one may turn out partial."""
        return [self.chain.table(number, segment).path for segment in self.segments]

    def kept_steps(self) -> Iterator[Step]:
        """Yield the steps whose tables are kept."""
        yield from filter(None, [self.choosing, self.duplicates])
        yield from batches.kept_steps(self.chain, self.segments if self.keep_counts else self.with_text, self.lean)
        yield from self.merges


def count_and_merge(
    chain: Chain,
    segments: Sequence[Segment],
    scale: ScaleOptions,
    lithops: Lithops | None = None,
    keep_counts: bool = True,
    crawls_apart: bool = False,
) -> Counts:
    """A small run's merge reads its range from each segment's counts, and a large one's from each batch's piece.

    With `crawls_apart`, a page that is unchanged in two crawls counts in each.
    """
    mended = repaired(chain, segments)
    inputs, parts = digest([segment.key for segment in segments], mended), sizes.parts(segments)
    batched, threads = _is_batched(segments, scale, lithops), scale.threads(len(segments))
    chain, choice = _with_choice(chain, segments, scale.lean)
    duplicates, first = None, tuple(filter(None, [choice]))
    if len(segments) > 1 and not (scale.lean and len(segments) > sizes.EXAMPLE_SEGMENTS):
        if batched:
            found = _batch_steps(chain.but_last(), segments, mended, 0, scale, lithops)
        else:
            found = tuple(chain.steps(segment, threads)[-2] for segment in segments)
        duplicates = _duplicates(chain, segments, inputs, (*first, *found), crawls_apart)
        chain = chain.with_settings(duplicates=duplicates.path)
        first = (*first, duplicates)
    if batched:
        steps = _batch_steps(chain, segments, mended, parts, scale, lithops)
        mined = tuple(
            replace(step, needs=first, arguments={**step.arguments, "keep_counts": keep_counts}) for step in steps
        )
        needs: tuple[Step, ...] = (_gathering(chain.cache, mined),)
        source: dict[str, object] = {"gathered": needs[0].path}
    else:
        mined, counted = (), (chain.steps(segment, threads)[-1] for segment in segments)
        needs = tuple(replace(step, needs=(*step.needs, *first)) for step in counted)
        source = {"counts": [step.outputs[0] for step in needs]}
    merges = []
    for part in range(parts):
        key = key_of(MERGE, chain.recipes[-1].key, chain.skip_damaged, inputs, part, parts)
        path, shown = f"{chain.cache}/merged/{key}.parquet", {"part": f"{part + 1} of {parts}"}
        arguments = {"part": part, "parts": parts, "memory": scale.memory, "threads": scale.threads(parts)}
        step = Step("MergeCounts", key, MERGE, arguments | source | {"path": path}, (StoredFile(path),), needs, shown)
        merges.append(replace(step, also_reads=partial(tuple, mined)))
    return Counts(chain, segments, tuple(merges), scale.lean, keep_counts, duplicates, choice)


def without_merge(
    chain: Chain, segments: Sequence[Segment], scale: ScaleOptions, lithops: Lithops | None
) -> tuple[Counts, tuple[Step, ...]]:
    """Return the tables of a chain whose pages stand alone, and the steps that write them."""
    chain, choice = _with_choice(chain, segments, scale.lean)
    if _is_batched(segments, scale, lithops):
        last = _batch_steps(chain, segments, repaired(chain, segments), 0, scale, lithops)
    else:
        last = tuple(chain.steps(segment, scale.threads(len(segments)))[-1] for segment in segments)
    needs = tuple(replace(step, needs=(*step.needs, choice)) if choice else step for step in last)
    return Counts(chain, segments, (), scale.lean, choosing=choice), needs


def _with_choice(chain: Chain, segments: Sequence[Segment], lean: bool) -> tuple[Chain, Step | None]:
    """Return the chain whose last stage reads the outcome of --where, and the step that works that out."""
    if not (pages := chain.recipes[-1].settings["pages"]).where:
        return chain, None
    choice = steps.choosing(pages.where, pages.date_order, chain, segments, lean)
    return chain.with_settings(pages=replace(pages, where=choice.key, chosen=choice.path)), choice


def _is_batched(segments: Sequence[Segment], scale: ScaleOptions, lithops: Lithops | None) -> bool:
    return bool(scale.lean or lithops or len(segments) > sizes.MOST_SEPARATE)


def _duplicates(
    chain: Chain, segments: Sequence[Segment], inputs: str, found: tuple[Step, ...], crawls_apart: bool
) -> Step:
    work = "pipeline.tasks.count.duplicates:find_duplicates"
    finding, pages = chain.but_last(), chain.recipes[-1].settings["pages"]
    apart: dict[str, list[Segment]] = {}
    for segment in segments:
        apart.setdefault(crawl.named_by(segment) if crawls_apart else "", []).append(segment)
    key = key_of(work, finding.recipes[-1].key, chain.skip_damaged, inputs, pages, len(apart))
    path = f"{chain.cache}/duplicates/{key}.parquet"
    arguments = {"finding": finding, "apart": list(apart.values()), "pages": pages, "path": path}
    reads = partial(batches.kept_steps, finding, segments, False)
    return Step("FindDuplicates", key, work, arguments, (StoredFile(path),), found, also_reads=reads)


def _batch_steps(
    chain: Chain,
    segments: Sequence[Segment],
    mended: Sequence[str],
    parts: int,
    scale: ScaleOptions,
    lithops: Lithops | None,
) -> tuple[Step, ...]:
    groups = sizes.batches(segments, lithops.concurrency if lithops else 1)
    threads = 1 if lithops else scale.threads(len(groups))
    steps = []
    for group, first in zip(groups, accumulate(map(len, groups), initial=0), strict=False):
        keys = [segment.key for segment in group], [segment.key for segment in group if segment.key in mended]
        key = key_of("pipeline.tasks.merge.partitions", chain.recipes[-1].key, chain.skip_damaged, keys, first, parts)
        batch = batches.Batch(chain, group, first, parts, f"{chain.cache}/batches/{key}")
        steps.append(
            Step(
                "MineBatch",
                key,
                "pipeline.tasks.merge.batches:mine_batch",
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
    work = "pipeline.tasks.merge.batches:gather"
    key = key_of(work, [step.key for step in mined])
    path = f"{cache}/batches/{key}.json"
    arguments = {"listings": [step.path for step in mined], "path": path}
    return Step("GatherBatches", key, work, arguments, (StoredFile(path),), mined)
