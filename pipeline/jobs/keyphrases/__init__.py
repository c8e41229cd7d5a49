"""`Keyphrases`: each page's best phrases."""

from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.jobs import base
from pipeline.jobs.phrases import PhraseRanking
from pipeline.options import flag
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.stages import Chain, Stage, repaired
from pipeline.plan.steps import Plan
from pipeline.report import REPORT
from pipeline.slices.filters import PageOptions, RowOptions
from pipeline.sources.selection import Selection
from pipeline.tasks import merge


@dataclass(frozen=True)
class KeyphraseOptions:
    per_page: int = flag(10, "How many phrases to list for each page")
    top: int = flag(20_000, "How many rows the report shows. The tables hold every page's")


class Keyphrases(PhraseRanking):
    """List each page's best phrases, for tagging, search and filtering."""

    options = (*PhraseRanking.page_options, RowOptions, KeyphraseOptions)
    folder = "keyphrases"

    def files(self) -> tuple[str, ...]:
        return "keyphrases.csv", "keyphrases.parquet", REPORT

    def plan(self) -> Plan:
        if self[RowOptions].min_sites > 1:
            raise UserError("--min-sites would leave no keyphrases, since each belongs to one page. Leave it out.")
        arguments = {
            "pages": self[PageOptions].slice(),
            "rows": self[RowOptions].filter(self.keys_of),
            "per_page": self[KeyphraseOptions].per_page,
        }
        work = "pipeline.jobs.keyphrases.picking:pick_keyphrases"
        stage = Stage("PickKeyphrases", "keyphrases", work, self.finder(), arguments=arguments)
        chain, sources = Chain.up_to(stage, self.__getitem__, self.cache, self[Selection].skip_damaged), self.sources()
        lithops = self.prepare(chain, sources.segments)
        counts, needs = merge.without_merge(chain, sources.segments, self[ScaleOptions], lithops)
        work, headline = "pipeline.jobs.keyphrases.export:export_keyphrases", f"{self.name} on {sources.summary}"
        deciding = self.about(sources, counts) | {"repaired": repaired(chain, sources.segments)}
        plan = base.export_plan(
            "ExportKeyphrases", work, headline, self.cache, self.files(), needs, deciding, counts=counts
        )
        return base.with_inputs(plan, counts)
