"""The task that turns a ranking into the files that users open."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from pipeline import tables
from pipeline.slices import RowFilter
from pipeline.sources import Sources
from pipeline.tasks.base import held
from pipeline.tasks.job import Export
from pipeline.tasks.ranking import RankItems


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


@dataclass(eq=False)
class Request:
    """What the user asked for."""

    task: str
    sources: Sources
    flags: dict[str, Any]
    top: int
    rows: RowFilter
    layout: Layout


class ExportTables(Export):
    """Write the top rows of each kind as CSV, and say what the run did."""

    ranked: RankItems = held()
    request: Request = held()

    @property
    def names(self) -> tuple[str, ...]:
        return *self.request.layout.tables, "all.parquet"

    def settings(self) -> object:
        request = self.request
        return request.task, request.flags, request.rows, request.layout, version("phrasemill")

    def identity(self) -> object:
        return self.ranked.key, self.request.sources.record, self.request.sources.tally.to_json()

    def requires(self) -> RankItems:
        return self.ranked

    def files(self) -> dict[str, str]:
        return super().files() | {"all.parquet": self.ranked.output().path}

    def write(self) -> dict[str, Any]:
        from pipeline.stages import export, ranking

        request, layout, ranked = self.request, self.request.layout, self.ranked.output().path
        tally = tables.read_tally(self.ranked.merges[0].output().path)
        tally.add(request.sources.tally)
        sizes, tops = ranking.sizes(ranked), ranking.top_rows(ranked, request.top, request.rows)
        for name, kind in layout.tables.items():
            rows = tops[kind].rename_columns({"phrase": layout.label}) if kind in tops else None
            export.write_csv(f"{self.place}/{name}", rows, layout.columns)
        return {
            "task": request.task,
            **export.describe(tally, request.sources, request.flags),
            "items": layout.items,
            "distinct": sum(sizes.values()),
            "tables": {name: sizes.get(kind, 0) for name, kind in layout.tables.items()},
            "shown": [layout.label, "count"],
        }
