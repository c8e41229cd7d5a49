"""`PatternCount`: count what a regular expression captures."""

from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.export.layout import Layout
from pipeline.jobs.matches import MatchCount
from pipeline.jobs.patterns.expressions import compiled
from pipeline.options import flag
from pipeline.plan.stages import Stage
from pipeline.tasks.chunk import finder
from pipeline.tasks.whole_pages import ReadHtml, ReadText


@dataclass(frozen=True)
class PatternOptions:
    pattern: str = flag("", "A regular expression. What its first group captures is counted, or else its match")
    ignore_case: bool = flag(False, "Match in any case, and count spellings that differ in case as one")


@dataclass(frozen=True)
class MarkupOptions:
    html: bool = flag(False, "Search the HTML of pages, not their text. --crawl then takes WARC files")


class PatternCount(MatchCount):
    """Rank what a regular expression captures, by the number of sites."""

    options = (*MatchCount.options, PatternOptions, MarkupOptions)
    folder = "patterns"
    layout = Layout(
        "distinct matches",
        {"matches.csv": "item"},
        ("rank", "match", "count", "pages", "sites"),
        "match",
        "Matches of $pattern",
    )

    def finder(self) -> Stage:
        chosen = self[PatternOptions]
        if not chosen.pattern:
            raise UserError("Say what to count, as in --pattern 'wp-content/themes/([^/]+)/' --html.")
        compiled(chosen.pattern, chosen.ignore_case)
        text = ReadHtml if self[MarkupOptions].html else ReadText
        return finder("FindMatches", "matches", "pipeline.jobs.patterns.search:search", text, PatternOptions)
