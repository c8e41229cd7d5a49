"""Turn a ranking into the files that users open: the top rows as CSV, with their evidence, a report and run.json."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from string import Template
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from pipeline.export import record, top_rows
from pipeline.export.evidence import add_evidence, with_examples
from pipeline.export.layout import Layout
from pipeline.export.long_forms import with_long_forms
from pipeline.report import REPORT, Chart, Report, Tab
from pipeline.report.heading import as_read
from pipeline.report.rendering import write_report
from pipeline.run import Run
from pipeline.store import csv_files, parallel, results
from pipeline.store.columns import rows_of_kind
from pipeline.tally import Tally
from pipeline.tasks.rank import ordering

if TYPE_CHECKING:
    from pipeline.jobs.groups import GroupCounts
EVIDENCE = ("example", "example_url", "top_site", "top_site_share", "example_page")
"""The columns that follow a layout's own."""


@dataclass
class Extras:
    """What a job adds to the shared report and run.json."""

    charts: Sequence[Chart] = ()
    figures: Mapping[str, int] = field(default_factory=dict)
    """Entries of run.json, such as `sites_matched`, which the report also shows at its top."""
    notes: Sequence[str] = ()
    guide: Sequence[str] = ()


@dataclass
class TableExport:
    """A job with files or evidence of its own overrides `extras` or `with_evidence`."""

    export: results.Export
    record: Mapping[str, Any]
    """What was asked, and of which sources."""
    run: Run
    layout: Layout
    tops: Sequence[str]
    """In a large run, the table of the rows to export, and then the tables of their merged rows."""
    groups: "GroupCounts | None"

    @cached_property
    def tally(self) -> Tally:
        return record.checked_tally(self.run)

    @property
    def with_top_rows(self) -> Run:
        """The run, with only those of its merged rows that the exported rows need, where those were picked out."""
        return replace(self.run, merged=self.tops[1:] or self.run.merged)

    @cached_property
    def top(self) -> top_rows.Top:
        """The rows to export, with the columns of all.parquet, and how many of each kind pass the filters."""
        if self.tops:
            return top_rows.read(self.tops[0])
        return top_rows.top_of(self.run.ranked_files[0], self.record["settings"]["top"], self.run.rows)

    def with_evidence(self, rows: pa.Table) -> pa.Table:
        """Return rows with their spellings, sites and sentences, which are found by `key` and `kind`."""
        return add_evidence(rows, self.with_top_rows)

    def extras(self, rows: pa.Table) -> Extras:
        """Write the job's further files, as `export.write_csv` can. `rows` have their evidence."""
        return Extras()

    def write(self) -> None:
        layout, files, sizes = self.layout, self.export.files, ordering.sizes(self.run.ranked_files)
        rows = self.with_evidence(top := self.top[0])
        extras, grouped = self.extras(rows), None
        described: dict[str, Any] = {
            **self.described(filtered_out=bool(sizes) and not len(rows)),
            **extras.figures,
            "finder": self.run.folders["occurrences"].rpartition("/")[2],
            "items": layout.items,
            "distinct": sum(sizes.values()),
            "tables": {name: sizes.get(kind, 0) for name, kind in layout.tables.items()},
            "shown": [layout.label, self.record["settings"]["rank_by"]],
        }
        if self.groups:
            from pipeline.jobs.groups.export import export_groups
            from pipeline.jobs.groups.report import in_report, summed_up

            grouped = export_groups(self.run, self.groups, rows, layout, self.record["settings"]["top"], files)
            described |= {
                "groups": summed_up(grouped),
                "notes": list(dict.fromkeys(described["notes"] + grouped.notes)),
            }
        tabs = list(self._tabs(grouped.rows if grouped else rows, top.column_names))
        shown = in_report(self._report(tabs, extras), grouped, self.run) if grouped else self._report(tabs, extras)
        report = partial(write_report, files[REPORT], described, shown)
        csvs = (partial(csv_files.write_csv, files[tab.file], [tab.rows], tab.columns) for tab in tabs)
        list(parallel.mapped(operator.call, [report, *csvs], self.run.scale.threads(1)))
        self.run.write(self.export.place)
        self.export.finish(described | {"notes": [*described["notes"], *extras.notes]})

    def described(self, filtered_out: bool) -> dict[str, Any]:
        """Return what run.json says of any run: what was asked, what was counted, and the notes."""
        described = record.describe(self.record, self.tally, self.run)
        described["notes"] += record.slice_notes(self.tally, self.run.domains, filtered_out)
        described["notes"] += record.duplicate_notes(self.tally, len(self.run.with_text) == len(self.run.segments))
        return described

    def _tabs(self, rows: pa.Table, in_ranked: Sequence[str]) -> Iterator[Tab]:
        layout, passing = self.layout, self.top[1]
        shared = (*layout.columns, *(name for name in EVIDENCE if name in rows.column_names), *layout.last_columns)
        renamed = {name: layout.label if name == "phrase" else name for name in in_ranked}
        rows = rows.rename_columns({"phrase": layout.label})
        for name, kind in layout.tables.items():
            columns = *shared, *layout.columns_of_kind.get(kind, ())
            further = {name: heading for name, heading in renamed.items() if heading in (*columns, "variants")}
            yield Tab(
                name.removesuffix(".csv").capitalize(),
                name,
                columns,
                rows_of_kind(rows, kind),
                passing.get(kind, 0),
                layout.label,
                self.record["settings"]["rank_by"],
                searched=[name for name in columns if name == "long_form"],
                every_row=() if self.tops else self._every_row(kind, further),
                every_row_in="all.parquet",
            )

    def _every_row(self, kind: str, headings: Mapping[str, str]) -> Iterator[pa.RecordBatch]:
        """Yield all the rows that pass the filters, the listed ones first, with some of their columns renamed."""
        ranked, top, columns = (
            self.run.ranked_files[0],
            self.record["settings"]["top"],
            [*dict.fromkeys(["rank", *headings])],
        )
        for listed in True, False:
            for rows in top_rows.passing_rows(ranked, self.run.rows, kind, top, listed, columns):
                yield rows.select(list(headings)).rename_columns(dict(headings))

    def _report(self, tabs: Sequence[Tab], extras: Extras) -> Report:
        *others, last = (tab.title for tab in tabs)
        title = Template(self.layout.title).safe_substitute(as_read(self.record["given"], short=True))
        return Report(
            title or (f"{', '.join(others)} and {last}" if others else last).capitalize(),
            tabs,
            self.layout.meanings,
            figures={name.replace("_", " "): value for name, value in extras.figures.items()},
            charts=extras.charts,
            guide=extras.guide,
            marked=self.layout.marked,
        )


def export_tables(**arguments: Any) -> None:
    TableExport(**arguments).write()


class PhraseExport(TableExport):
    def with_evidence(self, rows: pa.Table) -> pa.Table:
        return with_long_forms(with_examples(rows, self.with_top_rows), self.run)


def export_phrases(**arguments: Any) -> None:
    PhraseExport(**arguments).write()
