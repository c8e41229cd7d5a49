"""Write the three tables."""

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
from pipeline.jobs.groups import totals
from pipeline.jobs.groups.export import Grouped, export_groups
from pipeline.jobs.groups.report import in_report, summed_up
from pipeline.report import REPORT, Chart, Report, Tab
from pipeline.report.heading import as_read
from pipeline.report.rendering import write_report
from pipeline.run import Trail
from pipeline.slices.filters import RowFilter
from pipeline.store import csv_files, parallel, results, tables
from pipeline.store.columns import rows_of_kind
from pipeline.tally import Tally
from pipeline.tasks.rank import ordering

if TYPE_CHECKING:
    from pipeline.jobs.groups import GroupCounts
    from pipeline.tasks.merge import Counts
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
    passed_over: str
    """The tally of the files that belong to no segment."""
    layout: Layout
    rows: RowFilter
    domains: tuple[str, ...]
    shown_from: str
    """A hash of the files' labels, and of how many segments kept their text. Both decide what is shown."""
    counts: "Counts"
    tops: Sequence[str]
    """In a large run, the table of the rows to export, and then the tables of their merged rows."""
    groups: "GroupCounts | None"
    memory: int
    threads: int

    @property
    def ranked(self) -> list[str]:
        return [self.export.files[name] for name in results.ranked_files(self.export.files)]

    @cached_property
    def trail(self) -> Trail:
        counts = self.counts
        merged = self.tops[1:] or counts.merged
        return Trail.of(self.ranked, merged, counts.chain, counts.with_text, self.rows.condition())

    @cached_property
    def tally(self) -> Tally:
        return record.run_tally(tables.read_tally(self.counts.merged[0]), self.passed_over, self.counts.segments)

    @cached_property
    def top(self) -> top_rows.Top:
        """The rows to export, with the columns of all.parquet, and how many of each kind pass the filters."""
        if self.tops:
            return top_rows.read(self.tops[0])
        return top_rows.top_of(self.ranked[0], self.record["settings"]["top"], self.rows)

    def with_evidence(self, rows: pa.Table) -> pa.Table:
        """Return rows with their spellings, sites and sentences, which are found by `key` and `kind`."""
        return add_evidence(rows, self.trail, threads=self.threads)

    def extras(self, rows: pa.Table) -> Extras:
        """Write the job's further files, as `export.write_csv` can. `rows` have their evidence."""
        return Extras()

    def write(self) -> None:
        layout, files, sizes = self.layout, self.export.files, ordering.sizes(self.ranked)
        rows = self.with_evidence(top := self.top[0])
        extras = self.extras(rows)
        grouped = self._grouped(rows)
        tabs = list(self._tabs(grouped.rows if grouped else rows, top.column_names))
        run: dict[str, Any] = {
            **self.described(filtered_out=bool(sizes) and not len(rows)),
            **extras.figures,
            "finder": self.counts.chain.recipes[-2].key,
            "items": layout.items,
            "distinct": sum(sizes.values()),
            "tables": {name: sizes.get(kind, 0) for name, kind in layout.tables.items()},
            "shown": [layout.label, self.record["settings"]["rank_by"]],
        }
        shown = self._report(tabs, extras)
        if grouped:
            run |= {"groups": summed_up(grouped), "notes": list(dict.fromkeys(run["notes"] + grouped.notes))}
            shown = in_report(shown, grouped, self.trail, self.threads)
        report = partial(write_report, files[REPORT], run, shown)
        csvs = (partial(csv_files.write_csv, files[tab.file], [tab.rows], tab.columns) for tab in tabs)
        list(parallel.mapped(operator.call, [report, *csvs], self.threads))
        trail = replace(self.trail, merged=self.counts.merged, always=self.rows.always)
        trail.write(self.counts.chain.cache, self.export.place)
        self.export.finish(run | {"notes": [*run["notes"], *extras.notes]})

    def described(self, filtered_out: bool) -> dict[str, Any]:
        """Return what run.json says of any run: what was asked, what was counted, and the notes."""
        run = record.describe(self.record, self.tally, self.counts)
        run["notes"] += record.slice_notes(self.tally, self.domains, filtered_out)
        run["notes"] += record.duplicate_notes(self.tally, len(self.counts.with_text) == len(self.counts.segments))
        return run

    def _grouped(self, rows: pa.Table) -> Grouped | None:
        if not (groups := self.groups):
            return None
        with totals.added_up(groups.by, groups.counts, self.ranked, self.rows, self.memory, self.threads) as connection:
            return export_groups(
                connection, groups, rows, self.layout, self.record["settings"]["top"], self.export.files
            )

    def _tabs(self, rows: pa.Table, in_ranked: Sequence[str]) -> Iterator[Tab]:
        layout, passing, top = self.layout, self.top[1], self.record["settings"]["top"]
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
                every_row=() if self.tops else top_rows.every_row(self.ranked[0], self.rows, kind, top, further),
                every_row_in="all.parquet",
            )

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
        return with_long_forms(with_examples(rows, self.trail, threads=self.threads), self.counts)


def export_phrases(**arguments: Any) -> None:
    PhraseExport(**arguments).write()
