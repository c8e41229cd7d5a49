"""`KeywordSearch`: count given keywords."""

from collections.abc import Iterable
from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.export.layout import Layout
from pipeline.jobs.matches import MatchCount
from pipeline.options import choice, flag, listed
from pipeline.plan.stages import Stage
from pipeline.plan.steps import Step
from pipeline.run import Run
from pipeline.tasks.chunk import finder
from pipeline.tasks.text import StripBoilerplate
from pipeline.tasks.whole_pages import ReadText


@dataclass(frozen=True)
class KeywordOptions:
    keywords: tuple[str, ...] = listed("Words or phrases with commas between them, or a file of them")
    match_case: bool = flag(False, "Tell Apple from apple")


@dataclass(frozen=True)
class SearchOptions:
    main_text: bool = flag(False, "Search only English pages, without their menus and footers")
    top: int = flag(1_000_000, "How many rows keywords.csv holds at most")
    rank_by: str = choice("count", "pages", "sites", help="The order of the table")


class KeywordSearch(MatchCount):
    """Count the pages and sites that name each of some keywords."""

    options = (*MatchCount.options, KeywordOptions, SearchOptions)
    folder = "keywords"
    layout = Layout(
        "keywords",
        {"keywords.csv": "item"},
        ("keyword", "count", "pages", "sites"),
        "keyword",
        "Uses of $keywords",
        lists_zeros=True,
    )

    def finder(self) -> Stage:
        if not self[KeywordOptions].keywords:
            raise UserError("Say what to search for, as in --keywords 'Amazon, AWS', or give a file of keywords.")
        text = StripBoilerplate if self[SearchOptions].main_text else ReadText
        return finder("FindKeywords", "keywords", "pipeline.jobs.keywords.search:search", text, KeywordOptions)

    def ranking(self, run: Run) -> list[Step]:
        work, asked = "pipeline.jobs.keywords.search:rank_keywords", vars(self[KeywordOptions])
        return [run.to_rank().in_one_step("RankKeywords", work, rank_by=self.values["rank_by"], **asked)]

    def keys_of(self, typed: str) -> Iterable[str]:
        from nlp.keywords import keys

        return keys([typed], self[KeywordOptions].match_case)
