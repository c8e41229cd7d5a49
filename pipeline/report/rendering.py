"""Fill the report's template."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import jinja2
import pyarrow as pa
from jinja2.bccache import Bucket
from markupsafe import Markup

from pipeline.code_hash import digest
from pipeline.report import MOST_ROWS, Report, Tab
from pipeline.report.funnel import funnel, funnel_counts
from pipeline.report.heading import heading
from pipeline.report.packing import LEADERS, further_rows, pack
from pipeline.store import storage
from pipeline.store.results import FORMULA

MOST_FURTHER_ROWS = 200_000
"""If no more rows than this follow the listed ones, the report holds them all, without evidence."""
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
TEMPLATE_OPTIONS: dict[str, Any] = {"autoescape": True, "trim_blocks": True, "lstrip_blocks": True}
PACKED = "<packed rows>"
"""Holds the place of the packed rows in the template, which would copy their megabytes several times."""
MEANINGS = {
    "rank": "Its place in the table's own order.",
    "count": "How many times it occurs.",
    "total": "How many times it occurs, alone or inside a longer phrase.",
    "pages": "How many pages hold it. A page is one web page, document or row of a file.",
    "sites": "How many sites hold it. A page with no address counts as a site of its own.",
    "top_site": "The site that uses it most, and that site's share of the count.",
    "kind": "Whether it is a phrase of several words, a name or a single noun.",
    "type": "Whether the name is that of a person, an organisation, a place or something else.",
    "page": "The page's address, or else its id, or else its file and its place there.",
}
"""What the columns that several jobs share mean. A column that is not explained is still shown."""
LISTS = ("variants", "top_sites", "top_tlds", "examples", "series")
FROM_EXAMPLES = {"example": "text", "example_url": "url", "example_page": "page"}
"""The script takes these from the first of `examples`, so that no sentence is stored twice."""


def write_report(path: str, run: Mapping[str, Any], report: Report) -> None:
    """Write a report. `run` is its run.json."""
    listed = [tab.rows.select(stored_columns(tab, report)).slice(0, MOST_ROWS) for tab in report.tabs]
    keep_all = sum(tab.total for tab in report.tabs) - sum(map(len, listed)) <= MOST_FURTHER_ROWS
    further = [_further(tab, rows, keep_all) for tab, rows in zip(report.tabs, listed, strict=True)]
    layouts, packed = pack(_stacked(listed), _stacked(further))
    tabs = [
        {
            **{name: getattr(tab, name) for name in ("title", "file", "columns", "total", "label", "measure")},
            **described_columns(tab, report),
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
        figures=[*funnel_counts(run), *report.figures.items()],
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
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__), bytecode_cache=_CompiledTemplates(), **TEMPLATE_OPTIONS
    )
    environment.filters["number"] = "{:,}".format
    return environment.get_template("page.html")


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Keeps compiled templates beside this package's bytecode, where that can be written."""

    def __init__(self) -> None:
        # Jinja notices a change in a template, but not in the options that it was compiled with.
        options = digest(TEMPLATE_OPTIONS, jinja2.__version__)[:8]
        super().__init__(str(Path(__file__).with_name("__pycache__")), f"template-%s-{options}.cache")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(exist_ok=True)
            super().dump_bytecode(bucket)


def stored_columns(tab: Tab, report: Report) -> list[str]:
    """Return the columns of a tab that go into the report."""
    names = dict.fromkeys([*tab.columns, *LISTS, *report.meanings])
    return [name for name in names if name in tab.rows.column_names and name not in _derived(tab)]


def described_columns(tab: Tab, report: Report) -> dict[str, Any]:
    """Return, for the script, the columns of the table and those of an opened row."""
    meanings, kept = MEANINGS | dict(report.meanings), stored_columns(tab, report)

    def column(name: str) -> dict[str, Any]:
        heading = name.replace("_", " ").capitalize() if len(name) > 1 else name
        return {
            "name": name,
            "heading": report.headings.get(name, heading),
            "meaning": meanings.get(name, ""),
            "whole": pa.types.is_integer(tab.rows[name].type),
        }

    plain = [name for name in kept if name not in (*LISTS, "top_site_share") and not _is_blank(tab.rows[name])]
    return {
        "stored": kept,
        "derived": _derived(tab),
        "shown": [column(name) for name in plain if name in tab.columns],
        "further": [column(name) for name in plain if name not in tab.columns],
    }


def _derived(tab: Tab) -> dict[str, str]:
    return FROM_EXAMPLES if "examples" in tab.rows.column_names else {}


def _is_blank(column: pa.ChunkedArray) -> bool:
    return 0 < len(column) == column.null_count
