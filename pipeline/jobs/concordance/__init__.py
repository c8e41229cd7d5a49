"""`Concordance`: every use of one phrase, and what goes with it."""

from dataclasses import dataclass

from pipeline.jobs.phrases import PhraseJob, TypedPhrase
from pipeline.options import flag
from pipeline.plan.steps import Plan
from pipeline.report import REPORT


@dataclass(frozen=True)
class CompanionOptions:
    top: int = flag(100, "How many companions of each relation to list. concordance.csv holds every use")


class Concordance(PhraseJob):
    """List every use of a phrase with its context and its page, and rank what goes with it."""

    options = (*PhraseJob.page_options, TypedPhrase, CompanionOptions)
    folder = "concordance"

    def files(self) -> tuple[str, ...]:
        return "companions.csv", "concordance.csv", REPORT

    def plan(self) -> Plan:
        phrase, merged = self[TypedPhrase].checked(), self.run()
        work, run = "pipeline.jobs.concordance.export:export_concordance", merged.ranked_by(self.ranking(merged))
        return self.export_plan("ExportConcordance", work, run, {"phrase": phrase})
