"""`Keyphrases`: each page's best phrases."""

from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.jobs.phrases import PhraseJob
from pipeline.options import flag
from pipeline.plan.stages import Stage
from pipeline.plan.steps import Plan
from pipeline.report import REPORT
from pipeline.slices.filters import PageSlice, RowOptions


@dataclass(frozen=True)
class KeyphraseOptions:
    per_page: int = flag(10, "How many phrases to list for each page")
    top: int = flag(20_000, "How many rows the report shows. The tables hold every page's")


class Keyphrases(PhraseJob):
    """List each page's best phrases, for tagging, search and filtering."""

    options = (*PhraseJob.page_options, RowOptions, KeyphraseOptions)
    folder = "keyphrases"

    def files(self) -> tuple[str, ...]:
        return "keyphrases.csv", "keyphrases.parquet", REPORT

    def last_stage(self, pages: PageSlice) -> Stage:
        rows, per_page = self[RowOptions].filter(self.keys_of), self[KeyphraseOptions].per_page
        work, arguments = (
            "pipeline.jobs.keyphrases.picking:pick_keyphrases",
            {"pages": pages, "rows": rows, "per_page": per_page},
        )
        return Stage("PickKeyphrases", "keyphrases", work, self.finder(), None, arguments, "counts", side_tables=())

    def plan(self) -> Plan:
        if self[RowOptions].min_sites > 1:
            raise UserError("--min-sites would leave no keyphrases, since each belongs to one page. Leave it out.")
        work = "pipeline.jobs.keyphrases.export:export_keyphrases"
        return self.export_plan("ExportKeyphrases", work, self.run(merged=False), {})
