from dataclasses import dataclass

from pipeline.jobs.phrases.job import PhraseRanking
from pipeline.jobs.phrases.typed_phrase import TypedPhrase
from pipeline.options import flag
from pipeline.plan.steps import Plan
from pipeline.report import REPORT
from pipeline.tasks import exporting
from pipeline.tasks.scale import ScaleOptions
from pipeline.tasks.slicing import PageOptions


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
        ranked = self.ranked(counts)
        plan = exporting.export_plan(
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
        return exporting.reading(plan, counts)
