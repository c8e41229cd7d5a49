"""`Concordance`: every use of one phrase, and what goes with it."""

from dataclasses import dataclass

from pipeline.jobs import base
from pipeline.jobs.phrases import PhraseRanking, TypedPhrase
from pipeline.options import flag
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.steps import Plan
from pipeline.report import REPORT
from pipeline.slices.filters import PageOptions


@dataclass(frozen=True)
class CompanionOptions:
    top: int = flag(100, "How many companions of each relation to list. concordance.csv holds every use")


class Concordance(PhraseRanking):
    """List every use of a phrase with its context and its page, and rank what goes with it."""

    options = (*PhraseRanking.page_options, TypedPhrase, CompanionOptions)
    folder = "concordance"

    def files(self) -> tuple[str, ...]:
        return "companions.csv", "concordance.csv", REPORT

    def plan(self) -> Plan:
        phrase = self[TypedPhrase].checked()
        chain, sources = self.chain(self[PageOptions].slice()), self.sources()
        counts = self.counts(chain, sources.segments)
        ranked = self.ranking(counts)
        plan = base.export_plan(
            "ExportConcordance",
            "pipeline.jobs.concordance.export:export_concordance",
            f"{self.name} on {sources.summary}",
            self.cache,
            self.files(),
            ranked,
            {**self.about(sources, counts), "phrase": phrase},
            ranked=[part.path for part in ranked],
            counts=counts,
            memory=self[ScaleOptions].memory,
        )
        return base.with_inputs(plan, counts)
