"""Turn a ranking into the files that users open: the top rows as CSV, with their evidence, a report and run.json."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from pipeline.report import REPORT, Chart, Tab
from pipeline.report.rendering import write_report
from pipeline.steps import export, ranking
from pipeline.steps.evidence import add_evidence
from pipeline.steps.layout import Layout
from pipeline.steps.slices import RowFilter
from pipeline.steps.trail import Trail
from pipeline.store import parallel, results, tables
from pipeline.store.columns import rows_of_kind
from pipeline.tally import Tally

if TYPE_CHECKING:
    from pipeline.tasks.counting import Counts

EVIDENCE = ("example", "example_url", "top_site", "top_site_share")
"""The columns that follow a layout's own."""


@dataclass
class Extras:
    """What a job adds to the shared report and run.json."""

    charts: Sequence[Chart] = ()
    figures: Mapping[str, int] = field(default_factory=dict)
    """Entries of run.json, such as `sites_matched`, which the report also shows at its top."""
    notes: Sequence[str] = ()


@dataclass
class TableExport:
    """A job with files or evidence of its own overrides `extras` or `with_evidence`."""

    export: results.Export
    record: Mapping[str, Any]
    """What was asked, and of which sources."""
    passed_over: str
    """The tally of the files that belong to no segment."""
    layout: Layout
    rows: RowFilter
    domains: tuple[str, ...]
    counts: "Counts"
    memory: int
    threads: int

    @property
    def ranked(self) -> str:
        return self.export.files["all.parquet"]

    @cached_property
    def trail(self) -> Trail:
        counts = self.counts
        return Trail.of(self.ranked, counts.merged, counts.chain, counts.segments, self.rows.condition())

    @cached_property
    def tally(self) -> Tally:
        tally = tables.read_tally(self.counts.merged[0])
        tally.add(Tally.from_json(self.passed_over))
        return tally

    def top_rows(self) -> pa.Table:
        """Return the rows to export, with the columns of all.parquet. Each kind's lie together, in order."""
        tops = ranking.top_rows(self.ranked, self.record["settings"]["top"], self.rows)
        return pa.concat_tables(list(tops.values()) or [tables.read_rows(self.ranked, 0, 0)])

    def with_evidence(self, rows: pa.Table) -> pa.Table:
        """Return rows with their spellings, sites and sentences, which are found by `key` and `kind`."""
        return add_evidence(rows, self.trail, threads=self.threads)

    def extras(self, rows: pa.Table) -> Extras:
        """Write the job's further files, as `export.write_csv` can. `rows` have their evidence."""
        return Extras()

    def measure(self) -> str:
        """Return the column that the terminal shows."""
        return "count" if len(self.layout.tables) > 1 else self.record["settings"]["rank_by"]

    def write(self) -> None:
        layout, files, sizes = self.layout, self.export.files, ranking.sizes(self.ranked)
        rows = self.with_evidence(self.top_rows())
        extras = self.extras(rows)
        columns = (*layout.columns, *(name for name in EVIDENCE if name in rows.column_names))
        rows = rows.rename_columns({"phrase": layout.label})
        tabs = [
            Tab(name.removesuffix(".csv").capitalize(), name, rows_of_kind(rows, kind), sizes.get(kind, 0))
            for name, kind in layout.tables.items()
        ]
        run: dict[str, Any] = {
            **self.record,
            **export.describe(self.tally),
            **extras.figures,
            "finder": self.counts.chain.recipes[-2].key,
            "items": layout.items,
            "distinct": sum(sizes.values()),
            "tables": {tab.file: tab.total for tab in tabs},
            "shown": [layout.label, self.measure()],
        }
        run["notes"] += export.slice_notes(self.tally, self.domains, filtered_out=bool(sizes) and not len(rows))
        *others, last = (tab.title for tab in tabs)
        title = layout.title or (f"{', '.join(others)} and {last}" if others else last).capitalize()
        report = files[REPORT], "ranking.html", title, run, tabs, columns, extras.charts, extras.figures
        csvs = (partial(export.write_csv, files[tab.file], [tab.rows], columns) for tab in tabs)
        list(parallel.mapped(operator.call, [partial(write_report, *report), *csvs], self.threads))
        self.trail.write(self.counts.chain.cache, self.export.place)
        self.export.finish(run | {"notes": [*run["notes"], *extras.notes]})


def export_tables(**arguments: Any) -> None:
    TableExport(**arguments).write()
