"""Say what a run will cost before it is started."""

import json
import math
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import luigi

from pipeline import planning
from pipeline.cli.startup import usable_cores
from pipeline.errors import UserError
from pipeline.jobs.forecast import projection
from pipeline.sources import Segment, resolve
from pipeline.steps.slices import RowFilter
from pipeline.store import storage, tables
from pipeline.tasks.batches import stages_of
from pipeline.tasks.job import Export
from pipeline.tasks.parameters import Whole, held
from pipeline.tasks.phrases import PhraseRanking
from pipeline.tasks.ranking import RankItems

FORECAST = "forecast.json"
SAMPLE_FILES = 3


class WriteForecast(Export):
    """Merge and rank the sample, and each half of its sites, and scale up what that and its stages took."""

    rankings: tuple[RankItems, ...] = held()
    """Of the whole sample and of its halves. They are timed here, so only their counts are required."""
    segments: tuple[Segment, ...] = held()
    lean = luigi.BoolParameter()
    cores = luigi.IntParameter()
    price_per_hour: float = held()
    names = (FORECAST,)

    def settings(self) -> object:
        return self.lean, self.cores, self.price_per_hour, self.rankings[0].recipe

    def identity(self) -> object:
        return [segment.key for segment in self.segments], self.rankings[0].key

    def requires(self) -> list[luigi.Task]:
        return [task for ranking in self.rankings for task in ranking.merges[0].counts]

    def write(self) -> dict[str, Any]:
        sample, (whole, *halves) = self._sample(), map(self._trial, self.rankings)
        sizes = [segment.size for segment in self.segments]
        scale = len(sizes) / sample.files if None in sizes else planning.size_of(self.segments) / max(sample.size, 1)
        forecast = projection.project(sample, whole, halves, len(sizes), scale, self.lean)
        with storage.writing(self.files()[FORECAST]) as draft:
            draft.write_text(json.dumps(projection.priced(forecast, self.cores, self.price_per_hour), indent=2))
        return {"task": "Forecast"}

    def _sample(self) -> projection.Sample:
        counts = self.rankings[0].merges[0].counts
        stored = [
            sum(storage.size(target.path) or 0 for stage in stages for target in stage.output())
            for stages in zip(*map(stages_of, counts), strict=True)
        ]
        seconds = sum(tables.read_tallies(task.output()[0].path for task in counts).seconds.values())
        size = planning.size_of([task.segments[0] for task in counts])
        return projection.Sample(len(counts), size, seconds, stored[0], stored[1], sum(stored[2:-1]), stored[-1])

    def _trial(self, ranking: RankItems) -> projection.Trial:
        from pipeline.steps.ranking import sizes, top_rows

        with tempfile.TemporaryDirectory(prefix="phrasemill-") as scratch:
            merges = tuple(merge.clone(cache=scratch, threads=1) for merge in ranking.merges)
            ranking, times = ranking.clone(cache=scratch, merges=merges, threads=1), [time.process_time()]
            for tasks in merges, [ranking]:
                for task in tasks:
                    task.run()
                times.append(time.process_time())
            ranked = ranking.output().path
            top = top_rows(ranked, projection.AGREEMENT_ROWS, RowFilter()).get("phrase")
            stored = sum(storage.size(task.output().path) or 0 for task in (*merges, ranking))
            keys = set(top["key"].to_pylist()) if top else set()
            return projection.Trial(times[1] - times[0], times[2] - times[1], stored, sum(sizes(ranked).values()), keys)


class Forecast(PhraseRanking):
    """Run three of the files that PhraseRanking would read with these flags, and say what all of them would cost."""

    cores = Whole(default=usable_cores(), description="How many cores the real run will have")
    price = luigi.Parameter(default="0.04", description="What one core costs for an hour")
    subfolder = "forecast"

    def plan(self) -> Export:
        self.check()
        price, pages = self._price(), self.page_slice()
        self.sources = resolve(self.selection(), [self.out, self.cache])
        segments = self.sources.segments
        chosen = sorted({len(segments) * (2 * third + 1) // (2 * SAMPLE_FILES) for third in range(SAMPLE_FILES)})
        sample = [segments[number] for number in chosen]
        slices = pages, replace(pages, half=0), replace(pages, half=1)
        rankings = tuple(self.ranking(sample, chosen_pages, batched=False) for chosen_pages in slices)
        return self.clone(WriteForecast, rankings=rankings, segments=segments, price_per_hour=price)

    def outcome(self) -> Iterable[str]:
        return projection.lines(storage.read_json(f"{self.out}/{FORECAST}"))

    def on_success(self) -> str:
        return f"The forecast is in {self.out}/{FORECAST}."

    def _price(self) -> float:
        try:
            if 0 <= (price := float(str(self.price).lstrip("$€£"))) < math.inf:
                return price
        except ValueError:
            pass
        raise UserError(f"--price takes a number such as 0.04, and got {self.price!r}.")
