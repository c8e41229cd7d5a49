"""Export a table of matches, the matching addresses, and the counts by top-level domain."""

from typing import Any

import pyarrow as pa

from pipeline.errors import without_html
from pipeline.report import Chart
from pipeline.steps.export_tables import Extras, TableExport
from pipeline.steps.matching_pages import write_matching_pages
from pipeline.steps.more_sentences import pages_shown, with_more_sentences


class MatchExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        return with_more_sentences(super().with_evidence(rows), self.counts.paths(), self.trail, self.memory)

    def extras(self, rows: pa.Table) -> Extras:
        if self.tally.totals["pages_read"] and self.tally.totals.get("pages_html") == 0:
            raise without_html("--source")
        by_page, by_tld = self.export.files["addresses.csv"], self.export.files["tlds.csv"]
        reach = write_matching_pages(by_page, by_tld, self.counts, rows, self.layout.label, self.memory)
        chart = Chart("Top-level domains", reach.top_tlds, "Pages with any match")
        return Extras(
            [chart] if chart.bars else [],
            {"pages_matched": reach.pages, "sites_matched": reach.sites},
            [f"sites with any match: {reach.sites:,}; pages: {reach.pages:,}."] if reach.pages else [],
            [f"An opened row has sentences from up to {pages_shown(rows):,} pages. addresses.csv lists them all."],
        )


def export_matches(**arguments: Any) -> None:
    MatchExport(**arguments).write()
