"""Write the related phrases, each with the list that speaks most for it."""

from typing import Any

import pyarrow as pa

from pipeline.steps.export_tables import TableExport


class RelatedExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        of_lists = super().with_evidence(pa.table({"key": rows["list"], "kind": rows["kind"]}))
        for name in "example", "example_url", "example_page", "examples":
            rows = rows.append_column(name, of_lists[name])
        return rows


def export_related(**arguments: Any) -> None:
    RelatedExport(**arguments).write()
