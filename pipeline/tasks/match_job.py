"""The base of jobs that count matches. Besides their table, they say on which pages and domains the matches are."""

from dataclasses import replace
from typing import Any, ClassVar

import pyarrow as pa

from pipeline import items
from pipeline.report import Chart
from pipeline.sources import Selection
from pipeline.tasks.exporting import ExportTables, Extras
from pipeline.tasks.item_job import ItemJob
from pipeline.tasks.parameters import Choice, results_in
from pipeline.tasks.whole_pages import ReadHtml, without_html


class ExportMatches(ExportTables):
    """Write the table, the matching addresses, and the counts by top-level domain."""

    extra_names = ("addresses.csv", "tlds.csv")

    def extras(self, rows: pa.Table) -> Extras:
        from pipeline.steps.matching_pages import write_matching_pages

        counts, pages = [], []
        for task in self.ranked.merges[0].counts:
            for segment in task.segments:
                counts.append(task.target(segment).path)
                pages.append(items.pages_beside(task.finder.path_after(counts[-1], segment)))
        by_page, by_tld = (f"{self.place}/{name}" for name in self.extra_names)
        reach = write_matching_pages(
            by_page, by_tld, counts, pages, rows, self.request.layout.label, self.ranked.memory
        )
        chart = Chart("Top-level domains", reach.top_tlds, "Pages with any match")
        return Extras([chart] if chart.bars else [], {"pages_matched": reach.pages, "sites_matched": reach.sites})

    def write(self) -> dict[str, Any]:
        run = super().write()
        if run["pages_read"] and run.get("pages_html") == 0:
            raise without_html("--source")
        if run["pages_matched"]:
            run["notes"].append(f"sites with any match: {run['sites_matched']:,}; pages: {run['pages_matched']:,}.")
        return run | {"shown": [self.request.layout.label, self.ranked.rank_by]}


class MatchJob(ItemJob):
    """A job that needs only a `finder` and a `layout`."""

    out = results_in("matches")
    rank_by = Choice("sites", "count", "pages", description="The order of the table")
    exporter: ClassVar[type[ExportTables]] = ExportMatches

    def selection(self) -> Selection:
        chosen = super().selection()
        return replace(chosen, html=True) if getattr(self.finder, "reads", None) is ReadHtml else chosen
