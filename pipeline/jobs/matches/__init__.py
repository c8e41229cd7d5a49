"""The base of jobs that count matches. Besides their table, they say on which pages and domains the matches are."""

from dataclasses import dataclass
from typing import ClassVar

from pipeline.errors import without_html
from pipeline.jobs.groups import GroupOptions
from pipeline.jobs.items import ItemJob
from pipeline.options import choice
from pipeline.readers import formats
from pipeline.sources.resolution import Sources
from pipeline.tasks.whole_pages import ReadHtml


@dataclass(frozen=True)
class MatchOrder:
    rank_by: str = choice("sites", "count", "pages", help="The order of the table")


class MatchCount(ItemJob):
    options: ClassVar[tuple[type, ...]] = (*ItemJob.options, GroupOptions, MatchOrder)
    folder = "matches"
    by_page = True
    exporter = "ExportMatches", "pipeline.jobs.matches.export:export_matches"

    def files(self) -> tuple[str, ...]:
        tables = len(self.layout.tables)
        return *super().files()[:tables], "addresses.csv", "tlds.csv", *super().files()[tables:]

    def sources(self, *not_pages: str) -> Sources:
        html = self.finder().lineage()[0] is ReadHtml
        sources = super().sources(*not_pages)
        for segment in sources.segments:  # A name can say so before anything is downloaded.
            if html and formats.suffix_of(segment.name) == ".wet":
                raise without_html(segment.name)
        return sources
