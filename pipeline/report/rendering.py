"""Fill the report's templates."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import pyarrow as pa
from markupsafe import Markup

from pipeline.cli.summary import steps
from pipeline.report import Chart, Tab
from pipeline.report.packing import pack
from pipeline.steps.export import FORMULA
from pipeline.store import storage

MOST_ROWS = 20_000
"""Of each table. With more, the report would be slow to open and too large to send."""
DETAILS = ("variants", "top_sites", "top_tlds", "examples", "evidence", "focus", "specificity")
FIRST_EXAMPLE = ("example", "example_url")
"""The script takes these from `examples`."""
SCRIPTS = ("table.js", "elements.js", "details.js", "explorer.js")
PACKED = "<packed rows>"
"""Stands for megabytes that need no escaping, and would be copied several times on their way through a template."""


def write_report(
    path: str,
    template: str,
    title: str,
    run: Mapping[str, Any],
    tabs: Sequence[Tab],
    columns: Sequence[str],
    charts: Sequence[Chart] = (),
    figures: Mapping[str, int] | None = None,
) -> None:
    """Write a report. `run` is its run.json, and `columns` are those of its CSVs, which every tab has."""
    rows = pa.concat_tables([tab.rows.slice(0, MOST_ROWS) for tab in tabs])
    names = [name for name in (*columns, *DETAILS) if name in rows.column_names and name not in FIRST_EXAMPLE]
    layout, packed = pack(rows.select(names))
    data = {
        "layout": layout,
        "columns": columns,
        "label": run["shown"][0],
        "measure": run.get("settings", {}).get("rank_by", run["shown"][1]),
        "tabs": [
            {"title": tab.title, "file": tab.file, "size": min(len(tab.rows), MOST_ROWS), "total": tab.total}
            for tab in tabs
        ],
        "charts": [chart._asdict() for chart in charts],
        "formula": FORMULA,
    }
    script = "\n".join(map(_asset, SCRIPTS))
    page = _templates().get_template(template)
    head = page.render(
        title=title,
        run=run,
        tabs=tabs,
        steps=[*steps(run), *((name.replace("_", " "), value) for name, value in (figures or {}).items())],
        funnel=_funnel(run),
        data=data,
        style=Markup(_asset("report.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        packed=Markup(PACKED),
    )
    before, _, after = head.encode(errors="replace").partition(PACKED.encode())
    with storage.writing(path) as draft, draft.open("wb") as file:
        file.writelines([before, packed, after])


def _funnel(run: Mapping[str, Any]) -> list[tuple[str, list[tuple[str, int]], list[tuple[str, int]]]]:
    """Return each unit in the order of the stages, with how many were kept, and how many went for each reason."""
    kept = {"pages": "pages_mined", "lines": "lines_kept", "phrases": "occurrences"}
    drops = run.get("drops", {})
    units = dict.fromkeys(["files", "records", "pages", "blocks", "lines", "sentences", "tokens", *drops, "phrases"])
    return [
        (
            "occurrences" if unit == "phrases" else unit,
            [("kept", run[kept[unit]])] if kept.get(unit) in run else [],
            list(drops.get(unit, {}).items()),
        )
        for unit in units
        if unit in drops or kept.get(unit) in run
    ]


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["number"] = "{:,}".format
    return environment
