"""The task that turns a ranking into the files that users open."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.metadata import version
from itertools import islice
from typing import Any

import pyarrow as pa
from luigi.task import flatten

from pipeline.items import EXAMPLE_SEGMENTS
from pipeline.report import REPORT, Chart, Tab
from pipeline.sources import Segment, Sources
from pipeline.steps.slices import RowFilter
from pipeline.store import parallel, tables
from pipeline.tasks.base import CachedTask
from pipeline.tasks.job import Export
from pipeline.tasks.parameters import held
from pipeline.tasks.ranking import RankItems
from pipeline.tasks.segments import SegmentTask
from pipeline.trail import TRACED_SEGMENTS, Trail, source_of

EVIDENCE = ("example", "example_url", "top_site", "top_site_share")
"""The columns that follow a layout's own."""


@dataclass(eq=False)
class Layout:
    """How a job's rows are shown."""

    items: str
    """What the rows are, for people."""
    tables: dict[str, str]
    """The name of each CSV, and the kind of row that it holds."""
    columns: tuple[str, ...]
    label: str = "phrase"
    """The heading, among `columns`, of what all.parquet calls `phrase`."""
    title: str = ""
    """The report's heading, if the names of the tables will not do."""


@dataclass(eq=False)
class Request:
    """What the user asked for."""

    task: str
    sources: Sources
    flags: dict[str, Any]
    top: int
    rows: RowFilter
    layout: Layout


@dataclass
class Extras:
    """What a job adds to the shared report and run.json."""

    charts: Sequence[Chart] = ()
    figures: Mapping[str, int] = field(default_factory=dict)
    """Entries of run.json, such as `sites_matched`, which the report also shows at its top."""


class ExportTables(Export):
    """Write the top rows of each kind as CSV, with their evidence and a report, and say what the run did."""

    version = 5
    ranked: RankItems = held()
    request: Request = held()
    extra_names: tuple[str, ...] = ()
    """The files that `extras` writes."""

    @property
    def names(self) -> tuple[str, ...]:
        return *self.request.layout.tables, *self.extra_names, "all.parquet", REPORT

    def settings(self) -> object:
        request = self.request
        return request.task, request.flags, request.rows, request.layout, version("phrasemill")

    def identity(self) -> object:
        return self.ranked.key, self.request.sources.record, self.request.sources.tally.to_json()

    def requires(self) -> list[CachedTask]:
        """Examples are cut from the text, which may be gone though the counts are not. Batches keep their own."""
        merge = self.ranked.merges[0]
        finders = [] if merge.gathered else [task.finder for task in merge.counts]
        return [self.ranked, *finders, *(finder.requires() for finder in finders)]

    @property
    def recipe(self) -> str:
        return self.recipe_after([self.ranked])

    def files(self) -> dict[str, str]:
        return super().files() | {"all.parquet": self.ranked.output().path}

    @cached_property
    def trail(self) -> Trail:
        """Where the run's tables are. Ask only once they are written, since one may turn out to be partial."""
        merges = self.ranked.merges
        found = ((task.finder, segment) for task in merges[0].counts for segment in task.segments)
        examples = list(islice(found, EXAMPLE_SEGMENTS))
        return Trail(
            self.ranked.output().path,
            [merge.output().path for merge in merges],
            [list(_paths(finder, segment)) for finder, segment in examples],
            [source_of(segment) for _, segment in examples[:TRACED_SEGMENTS]],
            self.request.rows.condition(),
        )

    def top_rows(self) -> pa.Table:
        """Return the rows to export, with the columns of all.parquet. Each kind's lie together, in order."""
        from pipeline.steps.ranking import top_rows

        ranked = self.ranked.output().path
        tops = top_rows(ranked, self.request.top, self.request.rows)
        return pa.concat_tables(list(tops.values()) or [tables.read_rows(ranked, 0, 0)])

    def with_evidence(self, rows: pa.Table) -> pa.Table:
        """Return rows with their spellings, sites and sentences, which are found by `key` and `kind`."""
        from pipeline.steps.evidence import add_evidence

        return add_evidence(rows, self.trail, threads=self.ranked.threads)

    def extras(self, rows: pa.Table) -> Extras:
        """Write each of `extra_names` in `place`, as `stages.export.write_csv` can. `rows` have their evidence."""
        return Extras()

    def write(self) -> dict[str, Any]:
        from pipeline.report.rendering import write_report
        from pipeline.steps import export, ranking
        from pipeline.store.columns import rows_of_kind

        request, layout = self.request, self.request.layout
        tally = tables.read_tally(self.ranked.merges[0].output().path)
        tally.add(request.sources.tally)
        sizes = ranking.sizes(self.ranked.output().path)
        rows = self.with_evidence(self.top_rows())
        extras = self.extras(rows)
        columns = (*layout.columns, *(name for name in EVIDENCE if name in rows.column_names))
        rows = rows.rename_columns({"phrase": layout.label})
        tabs = [
            Tab(name.removesuffix(".csv").capitalize(), name, rows_of_kind(rows, kind), sizes.get(kind, 0))
            for name, kind in layout.tables.items()
        ]
        run: dict[str, Any] = {
            "task": request.task,
            **export.describe(tally, request.sources, request.flags),
            **extras.figures,
            "finder": self.ranked.merges[0].counts[0].finder.recipe,
            "items": layout.items,
            "distinct": sum(sizes.values()),
            "tables": {tab.file: tab.total for tab in tabs},
            "shown": [layout.label, "count"],
        }
        listed = self.ranked.merges[0].counts[0].pages.domains
        run["notes"] += export.slice_notes(tally, listed, filtered_out=bool(sizes) and not len(rows))
        *others, last = (tab.title for tab in tabs)
        title = layout.title or (f"{', '.join(others)} and {last}" if others else last).capitalize()
        report = f"{self.place}/{REPORT}", "ranking.html", title, run, tabs, columns, extras.charts, extras.figures
        csvs = (partial(export.write_csv, f"{self.place}/{tab.file}", [tab.rows], columns) for tab in tabs)
        list(parallel.mapped(operator.call, [partial(write_report, *report), *csvs], self.ranked.threads))
        self.trail.write(self.cache, self.place)
        return run


def _paths(task: SegmentTask, segment: Segment) -> Iterator[str]:
    """Yield where a segment's table is, and each one before it."""
    yield task.target(segment).path
    for before in flatten(task.requires()):
        yield from _paths(before, segment)
