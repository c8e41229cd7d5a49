"""Plan the steps from a run's segments to its merged counts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from pipeline.code_hash import digest
from pipeline.plan import sizes
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.stages import ConfiguredStage
from pipeline.plan.steps import Step, StoredFile, key_of, load_work
from pipeline.readers.inputs import Segment
from pipeline.store import seals, storage

if TYPE_CHECKING:
    from pipeline.plan.lithops import Lithops

DUPLICATES, BATCHES = "pipeline.tasks.count.duplicates", "pipeline.tasks.merge.batches"
MERGE = "pipeline.tasks.merge.totals:merge_part"


@dataclass(frozen=True, eq=False)
class Mining:
    """Plans the work on some segments: a task for each stage of each or, in a large run, one for each batch of them."""

    last: ConfiguredStage
    segments: Sequence[Segment]
    scale: ScaleOptions
    lithops: "Lithops | None" = None
    choosing: Step | None = None
    """Works out --where, which the last stage reads."""
    repaired: Sequence[str] = ()
    """The keys of the segments that an earlier run skipped."""
    keep_counts: bool = True
    """Whether a lean run keeps the counts of each segment, besides those of each batch."""
    crawls: Sequence[str] = ()
    """If a page that is unchanged in two crawls is to count in each, the crawl of each segment."""

    @property
    def is_batched(self) -> bool:
        return bool(self.scale.lean or self.lithops or len(self.segments) > sizes.MOST_SEPARATE)

    @cached_property
    def mined(self) -> tuple[Step, ...]:
        """The steps that write each segment's last table."""
        first = tuple(filter(None, [self.choosing]))
        if self.is_batched:
            return self._batches(first, parts=0)
        threads = self.scale.threads(len(self.segments))
        steps = (self.last.steps(segment, threads)[-1] for segment in self.segments)
        return tuple(replace(step, needs=(*step.needs, *first)) for step in steps)

    @cached_property
    def duplicates(self) -> Step | None:
        """Finds the pages that are in two segments. One segment needs none, and a large lean run cannot have one."""
        if len(self.segments) == 1 or self.scale.with_text(len(self.segments)) < len(self.segments):
            return None
        finder, pages, work = self.last.before, self.last.settings["pages"], f"{DUPLICATES}:find_duplicates"
        assert finder is not None
        apart: dict[str, list[Segment]] = {}
        for segment, crawl in zip(self.segments, self.crawls or [""] * len(self.segments), strict=True):
            apart.setdefault(crawl, []).append(segment)
        key = key_of(work, finder.key, self._inputs, pages, len(apart))
        path = f"{finder.cache}/duplicates/{key}.parquet"
        arguments = {"finder": finder, "apart": list(apart.values()), "pages": pages, "path": path}
        return Step("FindDuplicates", key, work, arguments, (StoredFile(path),), self.mined, also_reads=self._sources)

    @cached_property
    def merges(self) -> tuple[Step, ...]:
        """A small run's merge reads its range from each segment's counts, and a large one's from each batch's piece."""
        parts, found, batches = sizes.parts(self.segments), self.duplicates, tuple[Step, ...]()
        if self.is_batched:
            batches = self._batches(tuple(filter(None, [self.choosing, found])), parts)
            needs: tuple[Step, ...] = (_gathering(self.last.cache, batches),)
            source: dict[str, Any] = {"gathered": needs[0].path}
        else:
            needs = (*self.mined, *(self._recount(each, found) for each in self.segments if found))
            source = {"counter": self.last, "segments": self.segments, "duplicates": found.path if found else ""}
        steps, reads = [], partial(tuple, [*filter(None, [found]), *batches])
        is_brief = sizes.size_of(self.segments) <= sizes.BRIEF  # A program may make many such runs in a row.
        frees = () if is_brief else tuple(filter(None, (each.stage.frees for each in self.last.lineage())))
        for part in range(parts):
            key = key_of(MERGE, self.last.key, self._inputs, found and found.key, part, parts)
            path, shown = f"{self.last.cache}/merged/{key}.parquet", {"part": f"{part + 1} of {parts}"}
            arguments = {"part": part, "parts": parts, **self.scale.machine(parts), **source, "path": path}
            outputs = (StoredFile(path),)
            steps.append(Step("MergeCounts", key, MERGE, arguments, outputs, needs, shown, reads, frees=frees))
        return tuple(steps)

    def kept_steps(self, merged: bool = True) -> Iterator[Step]:
        """Yield the steps whose tables are kept, in the order in which they run."""
        yield from self._sources()
        if merged:
            if found := self.duplicates:
                yield from (found, *(self._recount(each, found) for each in self.segments))
            yield from self.merges

    @cached_property
    def _inputs(self) -> str:
        return digest([segment.key for segment in self.segments], self.last.skip_damaged, self.repaired)

    def _sources(self) -> Iterator[Step]:
        yield from filter(None, [self.choosing])
        with_text = self.scale.with_text(len(self.segments))
        for number, segment in enumerate(self.segments if self.keep_counts else self.segments[:with_text]):
            yield from self.last.steps(segment)[1 if number < with_text else -1 :]

    def _recount(self, segment: Segment, duplicates: Step) -> Step:
        """Return the step that counts a segment again if it has pages of an earlier one, which few do."""
        asked: dict[str, Any] = {"counter": self.last, "duplicates": duplicates.path, "segment": segment}
        return Step(
            "DropDuplicates",
            f"{self.last.key} {duplicates.key} {segment.key}",
            f"{DUPLICATES}:drop_duplicates",
            asked | {"threads": self.scale.threads(len(self.segments))},
            outputs=(),
            needs=(duplicates,),
            shown={"segment": segment.name},
            also_reads=partial(_stage_steps, self.last, segment, self.choosing),
            is_intact=partial(_are_dropped, check=True, **asked),
            is_needless=partial(_are_dropped, **asked),
        )

    def _batches(self, needs: tuple[Step, ...], parts: int) -> tuple[Step, ...]:
        """With `parts`, each batch also drops its duplicates, and cuts its counts into pieces for the merge."""
        from pipeline.tasks.merge.batches import Batch

        groups = sizes.batches(self.segments, self.lithops.concurrency if self.lithops else 1)
        found = self.duplicates if parts else None
        machine = {"threads": 1 if self.lithops else self.scale.threads(len(groups)), "lithops": self.lithops}
        steps = []
        for group, first in zip(groups, accumulate(map(len, groups), initial=0), strict=False):
            keys = [(segment.key, segment.key in self.repaired) for segment in group]
            inputs = self.last.key, self.last.skip_damaged, keys, found and found.key
            key = key_of("pipeline.tasks.merge.partitions", inputs, first, parts)
            with_text = self.scale.with_text(first + len(group)) - first
            stem = f"{self.last.cache}/batches/{key}"
            batch = Batch(self.last, group, first, max(with_text, 0), found.path if found else "", parts, stem)
            recounts = [self._recount(segment, found) for segment in group] if found else []
            steps.append(
                Step(
                    "MineBatch",
                    key,
                    f"{BATCHES}:mine_batch",
                    {"batch": batch, "lean": self.scale.lean, "keep_counts": self.keep_counts or not parts, **machine},
                    (StoredFile(batch.listing),),
                    needs,
                    {"segments": group[0].name + (f" and {len(group) - 1:,} more" if group[1:] else "")},
                    also_reads=partial(batch.finished_steps, recounts),
                    is_intact=batch.has_pieces,
                )
            )
        return tuple(steps)


def _stage_steps(last: ConfiguredStage, segment: Segment, choosing: Step | None) -> list[Step]:
    return [*filter(None, [choosing]), *last.steps(segment)[1:]]


def _are_dropped(duplicates: str, **arguments: Any) -> bool:
    """Until the duplicates are found, the code that reads them need not be imported."""
    try:
        return storage.exists(duplicates) and load_work(f"{DUPLICATES}:are_dropped")(duplicates=duplicates, **arguments)
    except seals.DamagedCache:
        return False


def _gathering(cache: str, batches: tuple[Step, ...]) -> Step:
    """The merges need only this step, since Luigi checks each need before each task."""
    work = f"{BATCHES}:gather"
    key = key_of(work, [step.key for step in batches])
    path = f"{cache}/batches/{key}.json"
    arguments = {"listings": [step.path for step in batches], "path": path}
    is_intact = partial(load_work(f"{BATCHES}:is_gathered"), **arguments)
    return Step("GatherBatches", key, work, arguments, (StoredFile(path),), batches, is_intact=is_intact)
