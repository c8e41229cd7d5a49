"""Fill the report's template."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import pyarrow as pa
from markupsafe import Markup

from pipeline.cli.summary import steps
from pipeline.report import MOST_ROWS, Report, Tab, columns
from pipeline.report.funnel import funnel
from pipeline.report.further_rows import LEADERS, further_rows
from pipeline.report.heading import heading
from pipeline.report.packing import pack
from pipeline.steps.export import FORMULA
from pipeline.store import storage

MOST_FURTHER_ROWS = 200_000
"""If the tables have no more rows than this besides, the report holds them all, without evidence."""
STYLES = ("report.css", "table.css", "groups.css")
SCRIPTS = (
    "table.js",
    "elements.js",
    "search.js",
    "view.js",
    "series.js",
    "groups.js",
    "details.js",
    "rows.js",
    "explorer.js",
)
PACKED = "<packed rows>"
"""Stands for megabytes that need no escaping, and would be copied several times on their way through a template."""


def write_report(path: str, run: Mapping[str, Any], report: Report) -> None:
    """Write a report. `run` is its run.json."""
    listed = [tab.rows.select(columns.stored(tab, report)).slice(0, MOST_ROWS) for tab in report.tabs]
    keep_all = sum(tab.total for tab in report.tabs) - sum(map(len, listed)) <= MOST_FURTHER_ROWS
    further = [_further(tab, rows, keep_all) for tab, rows in zip(report.tabs, listed, strict=True)]
    layouts, packed = pack(_stacked(listed), _stacked(further))
    tabs = [
        {
            **{name: getattr(tab, name) for name in ("title", "file", "columns", "total", "label", "measure")},
            **columns.described(tab, report),
            "searched": tab.searched,
            "starts": [sum(map(len, parts[:number])) for parts in (listed, further)],
            "listed": len(listed[number]),
            "size": len(listed[number]) + len(further[number]),
            "extent": _extent(tab, len(listed[number]), len(further[number])),
        }
        for number, tab in enumerate(report.tabs)
    ]
    charts = [chart._asdict() for chart in report.charts]
    groups = report.groups and report.groups._asdict() | {"slots": [slot._asdict() for slot in report.groups.slots]}
    script = _assets(SCRIPTS)
    head = _template().render(
        run=run,
        report=report,
        heading=heading(report.title, run, report.facts),
        figures=[*steps(run), *report.figures.items()],
        funnel=list(funnel(run)),
        data={
            "layouts": layouts,
            "tabs": tabs,
            "charts": charts,
            "groups": groups,
            "marked": report.marked,
            "formula": FORMULA,
        },
        style=Markup(_assets(STYLES)),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        packed=Markup(PACKED),
    )
    before, _, after = head.encode(errors="replace").partition(PACKED.encode())
    with storage.writing(path) as draft, draft.open("wb") as file:
        file.writelines([before, packed, after])


def _further(tab: Tab, listed: pa.Table, keep_all: bool) -> pa.Table:
    if len(listed) < tab.total:
        every_row = tab.rows.to_batches() if tab.every_row is None else tab.every_row
        names = [name for name in listed.column_names if name in (*tab.columns, *tab.searched, "variants")]
        if batches := further_rows(every_row, len(listed), names, keep_all):
            return pa.Table.from_batches(batches)
    return listed.select([tab.label]).slice(0, 0)


def _stacked(tables: Sequence[pa.Table]) -> pa.Table:
    return pa.concat_tables(tables, promote_options="permissive")


def _extent(tab: Tab, listed: int, further: int) -> str:
    """Say which rows the report holds, if that is not all."""
    if listed + further >= tab.total:
        return ""
    leaders = f", and the {LEADERS} highest and lowest by each figure" if further else ""
    return (
        f"This report holds {listed + further:,} of the {tab.total:,} rows: the first {listed:,}{leaders}. "
        f"Search and sorting see only those. The run's {tab.every_row_in or tab.file} has every row."
    )


def _assets(names: Sequence[str]) -> str:
    return "\n".join((files(__package__) / "assets" / name).read_text("utf-8") for name in names)


@cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    return environment.get_template("page.html")
