"""`RelatedPhrases`: find more things of a kind, from the lists on pages."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pipeline.errors import UserError
from pipeline.export.layout import Layout
from pipeline.jobs.items import ItemJob
from pipeline.options import choice, listed
from pipeline.plan.stages import Stage
from pipeline.plan.steps import Plan, Step, StoredFile, key_of
from pipeline.run import Run
from pipeline.tasks.chunk import finder
from pipeline.tasks.text import FilterEnglish

MOST_GIVEN = 100

ReadLists = replace(
    FilterEnglish, name="ReadLists", folder="english-lists", work="pipeline.jobs.related.list_finding:read_lists"
)
FindLists = finder("FindLists", "lists", "pipeline.jobs.related.list_finding:search", ReadLists)


@dataclass(frozen=True)
class RelatedOptions:
    to: tuple[str, ...] = listed("Examples of the kind, with commas between them, or a file of them")
    rank_by: str = choice("score", "sites", "count", help="The order of the table")


class RelatedPhrases(ItemJob):
    """Find more things of the same kind as some examples."""

    options = (*ItemJob.options, RelatedOptions)
    folder = "related"
    exporter = "ExportRelated", "pipeline.jobs.related.export:export_related"
    evidence_keys = ("list",)
    layout = Layout(
        "related phrases",
        {"related.csv": "item"},
        ("rank", "phrase", "score", "count", "sites", "all_sites"),
        title="Things like $to",
        meanings={
            "score": "How firmly lists put it beside the examples, against how often it is in any list at all.",
            "count": "How many lists hold it together with an example, or with one of the best rows.",
            "sites": "How many sites have such a list.",
            "all_sites": "How many sites have it in any list.",
            "top_site": "The site with the most such lists, and its share of them.",
        },
    )

    def finder(self) -> Stage:
        if not 0 < len(self[RelatedOptions].to) <= MOST_GIVEN:
            raise UserError(f"Give from 1 to {MOST_GIVEN} examples of a kind, as in --to 'France, Germany'.")
        return FindLists

    def plan(self) -> Plan:
        self.layout = replace(self.layout, marked=tuple(self[RelatedOptions].to))
        return super().plan()

    def ranking(self, run: Run) -> list[Step]:
        index, given = self._index(run), sorted(self[RelatedOptions].to)
        work = "pipeline.jobs.related.ranking:rank_related"
        ranked = run.to_rank().in_one_step("RankRelated", work, index, given=given, rank_by=self.values["rank_by"])
        return [replace(ranked, arguments={**ranked.arguments, "index": [output.path for output in index.outputs]})]

    def keys_of(self, typed: str) -> Iterable[str]:
        from pipeline.jobs.related.ranking import keys_of

        return keys_of(typed)

    def _index(self, run: Run) -> Step:
        """Gather the lists of all segments. This step does not depend on the given phrases, so it is reused."""
        work = "pipeline.jobs.related.ranking:index_lists"
        key = key_of(work, [merge.key for merge in run.last_steps])
        paths = [f"{self.cache}/list-index/{key}.{name}.parquet" for name in ("lists", "listed")]
        arguments = {"run": run, "paths": paths}
        return Step(
            "IndexLists",
            key,
            work,
            arguments,
            tuple(map(StoredFile, paths)),
            tuple(run.last_steps),
            also_reads=run.kept_steps,
        )
