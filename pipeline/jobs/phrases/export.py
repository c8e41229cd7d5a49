"""Write the three tables."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.steps.evidence import LISTS, add_evidence
from pipeline.steps.export_tables import TableExport
from pipeline.steps.long_forms import with_long_forms
from pipeline.steps.trail import Trail
from pipeline.store.columns import only_where, whole


def with_examples(rows: pa.Table, trail: Trail, in_context: bool = False, threads: int = 1) -> pa.Table:
    """Add the evidence of rows of all.parquet. One that never stands alone has only a longer phrase's sentences."""
    stands_alone, keys = pc.is_null(whole(rows["within"])), pc.coalesce(rows["within"], rows["key"])
    found = add_evidence(pa.table({"key": keys, "kind": rows["kind"]}), trail, in_context, threads)
    added = {name: found[name] for name in found.column_names if name != "key"}
    added |= {name: only_where(whole(found[name]), stands_alone) for name in (*LISTS, "top_site", "top_site_share")}
    return pa.table({name: rows[name] for name in rows.column_names} | added)


class PhraseExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        return with_long_forms(with_examples(rows, self.trail, threads=self.threads), self.counts)


def export_phrases(**arguments: Any) -> None:
    PhraseExport(**arguments).write()
