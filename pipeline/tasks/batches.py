"""The tasks of a large run. A batch runs every stage for its segments, and combines their counts for the merge."""

import json
from itertools import accumulate
from typing import Any

import luigi

from pipeline import items
from pipeline.errors import Refused, UserError, combined
from pipeline.sources import Segment
from pipeline.store import storage, tables
from pipeline.tally import Tally
from pipeline.tasks.base import CachedTask, StoredFile
from pipeline.tasks.counting import CountItems
from pipeline.tasks.parameters import held
from pipeline.tasks.segments import SegmentTask, name_segments


def stages_of(last: SegmentTask) -> list[SegmentTask]:
    """Return a stage and those before it, the first first."""
    before = last.requires()
    return [*stages_of(before), last] if before else [last]


def mine_segment(counter: CountItems, segment: Segment, has_examples: bool, lean: bool) -> None:
    """Write one segment's counts, and whatever they need that is missing. Luigi and Lithops both call this."""
    stages = stages_of(counter)
    needed = stages[-3:] if has_examples else stages[-1:]
    built: list[SegmentTask] = []

    def ensure(number: int) -> None:
        if not stages[number].is_built(segment):
            if number:
                ensure(number - 1)
            built.append(stages[number])
            stages[number].build(segment)

    try:
        for stage in needed:
            ensure(stages.index(stage))
    finally:
        for stage in built:
            if lean and stage not in needed:
                storage.remove(stage.target(segment).path)


class MineBatch(CachedTask):
    """Count a batch of segments, one after another, and store their counts in one file of pieces."""

    folder = "batches"
    version = 2
    counter: CountItems = held(lambda counter: name_segments(counter.segments))
    first = luigi.IntParameter()
    """The number, in the run, of the batch's first segment."""
    parts = luigi.IntParameter()
    lean = luigi.BoolParameter(significant=False)
    executor: Any = held()

    def settings(self) -> object:
        return self.counter.recipe

    def identity(self) -> object:
        return self.counter.key, self.counter.skip_damaged, self.first, self.parts

    def warm_up(self) -> None:
        if self.executor is None:
            for stage in stages_of(self.counter):
                stage.warm_up()

    def pieces_path(self) -> str:
        return f"{self.cache}/{self.folder}/{self.key}.pieces"

    def output(self) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{self.key}.json")

    def run(self) -> None:
        from pipeline.steps.partitions import combine

        segments = self.counter.segments
        calls = [
            (self.counter.for_segment(segment), segment, number < items.EXAMPLE_SEGMENTS, self.lean)
            for number, segment in enumerate(segments, self.first)
        ]
        if self.executor is None:
            self._mine_here(calls)
        else:
            self.executor.run(mine_segment, calls)
        paths = [target.path for target in self.counter.output()]
        sizes = combine(paths, self.first, self.parts, self.pieces_path(), packed=self.lean)
        tally = tables.read_tallies(paths)
        with storage.writing(self.output().path) as draft:
            draft.write_text(json.dumps({"sizes": sizes, "tally": tally.to_json()}))
        self.report(str(tally), 1)

    def _mine_here(self, calls: list[tuple[CountItems, Segment, bool, bool]]) -> None:
        """A damaged file fails the batch, but only after the other segments' work is done and kept."""
        errors = []
        for done, call in enumerate(calls):
            self.report(f"{done} of {len(calls)} segments done", done / len(calls), always=False)
            try:
                mine_segment(*call)
            except Refused:
                raise
            except UserError as error:
                errors.append(error)
        if errors:
            raise combined(errors)


class GatherBatches(CachedTask):
    """Note where every batch's pieces lie. The merges need only this, since Luigi checks each need before each task."""

    folder = "batches"
    batches: tuple[MineBatch, ...] = held()

    def identity(self) -> object:
        return [batch.key for batch in self.batches]

    def warm_up(self) -> None:
        self.batches[0].warm_up()
        storage.survey(batch.output().path for batch in self.batches)  # Luigi is about to ask after each.

    def requires(self) -> tuple[MineBatch, ...]:
        return self.batches

    def output(self) -> StoredFile:
        return StoredFile(f"{self.cache}/{self.folder}/{self.key}.json")

    def run(self) -> None:
        tally, offsets = Tally(), {}
        for batch in self.batches:
            described = storage.read_json(batch.output().path)
            tally.add(Tally.from_json(described["tally"]))
            offsets[batch.key] = list(accumulate(described["sizes"], initial=0))
        with storage.writing(self.output().path) as draft:
            draft.write_text(json.dumps({"offsets": offsets, "tally": tally.to_json()}))
        self.report(str(tally), 1)
