"""Export a table of matches, the matching addresses, and the counts by top-level domain."""

from typing import Any

import pyarrow as pa

from pipeline.errors import without_html
from pipeline.report import Chart
from pipeline.steps.export_tables import Extras, TableExport
from pipeline.steps.matching_pages import write_matching_pages


class MatchExport(TableExport):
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
        )


def export_matches(**arguments: Any) -> None:
    MatchExport(**arguments).write()
