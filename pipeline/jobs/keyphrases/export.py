"""Write every page's keyphrases as CSV and as Parquet, a batch at a time, and a report of the first."""

from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline import pages
from pipeline.export.record import checked_tally, describe, slice_notes
from pipeline.export.sentences import readable
from pipeline.jobs.keyphrases.picking import KEYPHRASES
from pipeline.report import REPORT, Report, Tab
from pipeline.report.rendering import write_report
from pipeline.run import Run
from pipeline.store import csv_files, storage, tables
from pipeline.store.results import Export

CSV, PARQUET = "keyphrases.csv", "keyphrases.parquet"
COLUMNS = ("page", "rank", "phrase", "kind", "score", "count")
TEXT = pa.large_string()
ROWS = pa.schema(
    [("page", TEXT), *list(KEYPHRASES)[1:], ("file", TEXT), ("row", pa.int64()), ("id", TEXT), ("url", TEXT)]
)
GROUP_ROWS = 1 << 17
MEANINGS = {
    "rank": "Its place among the keyphrases of its page.",
    "score": "From 0 to 1: how far its page dwells on it, how early, and how much it looks like a subject.",
    "count": "How many times its page uses it.",
}


def export_keyphrases(export: Export, record: Mapping[str, Any], run: Run) -> None:
    first: list[pa.RecordBatch] = []
    top = record["settings"]["top"]
    with storage.writing(export.files[PARQUET]) as draft, pq.ParquetWriter(draft, ROWS, store_schema=False) as writer:

        def stored() -> Iterator[pa.RecordBatch]:
            for batch in tables.in_groups(_rows(run), GROUP_ROWS):
                writer.write_batch(batch)
                first.extend(filter(len, [batch.slice(0, max(top - sum(map(len, first)), 0))]))
                yield batch

        csv_files.write_csv(export.files[CSV], stored(), COLUMNS)
    total = tables.count_rows(export.files[PARQUET])
    tally = checked_tally(run)
    described: dict[str, Any] = describe(record, tally, run) | {"items": "keyphrases", "distinct": total}
    described |= {"tables": {CSV: total}, "shown": ["phrase", "score"]}
    described["notes"] += slice_notes(tally, run.domains, filtered_out=bool(tally.totals["occurrences"]) and not total)
    tab = Tab("Keyphrases", CSV, COLUMNS, pa.Table.from_batches(first, ROWS), total, measure="", searched=["page"])
    write_report(export.files[REPORT], described, Report("Keyphrases of each page", [tab], MEANINGS))
    export.finish(described)


def _rows(run: Run) -> Iterator[pa.RecordBatch]:
    for segment in run.segments:
        for batch in tables.read(run.counts(segment)):
            row = pc.struct_field(pc.extract_regex(batch["place"], r"\brow (?P<row>\d+)$"), 0).cast(pa.int64())
            joins = pages.files(batch, segment.labels), row, batch["id"], batch["url"]
            own = batch.select(KEYPHRASES.names[1:]).columns
            yield pa.record_batch([readable(pages.names(batch, segment.labels)), *own, *joins], schema=ROWS)
