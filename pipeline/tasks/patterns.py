"""The job that counts what a regular expression captures."""

from collections.abc import Iterable

import luigi

from pipeline.errors import UserError
from pipeline.readers import names
from pipeline.tasks.exporting import Layout
from pipeline.tasks.job import Export
from pipeline.tasks.match_job import MatchJob
from pipeline.tasks.parameters import results_in
from pipeline.tasks.segments import SegmentTask
from pipeline.tasks.spans import FindSpans
from pipeline.tasks.whole_pages import ReadHtml, ReadText, without_html


class PatternFlags(luigi.Task):
    pattern = luigi.Parameter(
        default="", description="A regular expression. What its first group captures is counted, or else its match"
    )
    ignore_case = luigi.BoolParameter(description="Match in any case, and count spellings that differ in case as one")
    html = luigi.BoolParameter(description="Search the HTML of pages, not their text. --crawl then takes WARC files")


class FindMatches(PatternFlags, FindSpans):
    """Find what the pattern captures on each page."""

    folder = "matches"

    def requires(self) -> SegmentTask:
        return self.clone(ReadHtml if self.html else ReadText)

    def byte_spans(self, page: bytes) -> Iterable[tuple[int, int]]:
        from pipeline.jobs.patterns.search import captures, compiled

        return captures(compiled(self.pattern, self.ignore_case), page)

    def group(self, item: str) -> str:
        return item.casefold() if self.ignore_case else item


class PatternCount(PatternFlags, MatchJob):
    """Rank what a regular expression captures, by the number of sites."""

    out = results_in("patterns")
    finder = FindMatches
    layout = Layout("distinct matches", {"matches.csv": "item"}, ("rank", "match", "count", "pages", "sites"), "match")

    def check(self) -> None:
        from pipeline.jobs.patterns.search import compiled

        if not self.pattern:
            raise UserError("Say what to count, as in --pattern 'wp-content/themes/([^/]+)/' --html.")
        compiled(self.pattern, self.ignore_case)

    def plan(self) -> Export:
        export = super().plan()
        for segment in self.sources.segments:  # A name can say so before anything is downloaded.
            if self.html and names.suffix(segment.name) == ".wet":
                raise without_html(segment.name)
        return export
