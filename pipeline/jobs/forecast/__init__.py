"""`Forecast`: what a run will cost, before it is started."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pipeline.errors import UserError
from pipeline.jobs.base import export_plan
from pipeline.jobs.forecast import projection
from pipeline.jobs.items import with_inputs
from pipeline.jobs.phrases import PhraseJob, PhraseTables
from pipeline.options import flag
from pipeline.plan.sizes import ScaleOptions, stored_size, usable_cores
from pipeline.plan.steps import Plan
from pipeline.run import Run
from pipeline.slices.filters import PageOptions
from pipeline.store import storage

FORECAST = "forecast.json"
SAMPLE_FILES = 3


@dataclass(frozen=True)
class ForecastOptions:
    cores: int = flag(usable_cores(), "How many cores the real run will have")
    price: str = flag("0.04", "What one core costs for an hour")

    def price_per_hour(self) -> float:
        try:
            if 0 <= (price := float(self.price.lstrip("$€£"))) < math.inf:
                return price
        except ValueError:
            pass
        raise UserError(f"--price takes a number such as 0.04, and got {self.price!r}.")


class Forecast(PhraseJob):
    """Run three of the files that PhraseRanking would read with these flags, and say what all of them would cost."""

    options = (*PhraseTables.options, ForecastOptions)
    folder = "forecast"

    def files(self) -> tuple[str, ...]:
        return (FORECAST,)

    def plan(self) -> Plan:
        """Plan the counts of the sample, and of each half of its sites. The last step times their merge and ranking."""
        chosen, scale, pages = self[ForecastOptions], self[ScaleOptions], self[PageOptions].slice()
        price, segments = chosen.price_per_hour(), self.sources.segments
        thirds = sorted({len(segments) * (2 * third + 1) // (2 * SAMPLE_FILES) for third in range(SAMPLE_FILES)})
        sample, slices = (
            [segments[number] for number in thirds],
            (pages, replace(pages, half=0), replace(pages, half=1)),
        )
        runs = [Run.planned(self.mining(each, sample, replace(scale, lean=False))) for each in slices]
        rankings = [self.ranking(run)[0] for run in runs]
        key_arguments = {
            "files_in_run": len(segments),
            "scale": sum(map(stored_size, segments)) / max(sum(map(stored_size, sample)), 1),
            "lean": scale.lean,
            "cores": chosen.cores,
            "price": price,
        }
        plan = export_plan(
            "WriteForecast",
            "pipeline.jobs.forecast.trials:write_forecast",
            f"{self.name} on {self.sources.summary}",
            self.cache,
            self.files(),
            [step for run in runs for step in run.last_steps[0].needs],
            key_arguments,
            also_keyed=rankings[0].key,
            run=runs[0],
            rankings=rankings,
        )
        return with_inputs(plan, *runs)

    def outcome(self, plan: Plan) -> Iterable[str]:
        return projection.lines(storage.read_json(f"{self.out}/{FORECAST}"))

    def status(self, plan: Plan) -> str:
        return f"The forecast is in {self.out}/{FORECAST}."
