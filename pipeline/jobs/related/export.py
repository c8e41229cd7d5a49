"""Write the related phrases, each with the list that speaks most for it."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from pipeline.jobs.related.list_examples import around_phrases
from pipeline.steps.evidence import add_evidence
from pipeline.steps.export_tables import TableExport
from pipeline.store.columns import firsts, whole

LONGEST_LIST = 1 << 20
"""In bytes. Lists are fetched whole, since a row's phrase may be anywhere in one."""


class RelatedExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        lists = whole(rows["list"]).dictionary_encode()
        distinct = pa.table({"key": lists.dictionary, "kind": rows["kind"][: len(lists.dictionary)]})
        of_lists = add_evidence(distinct, self.trail, threads=self.threads, longest=LONGEST_LIST)
        examples = around_phrases(rows, whole(of_lists["examples"]), lists.indices.to_pylist())
        for name, field in ("example", "text"), ("example_url", "url"), ("example_page", "page"):
            rows = rows.append_column(name, pc.struct_field(firsts(examples), field))
        return rows.append_column("examples", examples)


def export_related(**arguments: Any) -> None:
    RelatedExport(**arguments).write()
