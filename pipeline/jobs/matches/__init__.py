"""The base of jobs that count matches. Besides their table, they say on which pages and domains the matches are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from pipeline.errors import without_html
from pipeline.jobs.items import GroupOptions, ItemJob
from pipeline.options import choice
from pipeline.readers import formats
from pipeline.run import Run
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

    def run(self, merged: bool = True, crawls: Sequence[str] = ()) -> Run:
        html = self.finder().lineage()[0] is ReadHtml
        for segment in self.sources.segments:  # A WET file has no HTML, and its name shows that before any download.
            if html and formats.suffix_of(segment.name) == ".wet":
                raise without_html(segment.name)
        return super().run(merged, crawls)
