"""Write comparison.csv and its report."""

import posixpath
from collections.abc import Mapping
from typing import Any

from pipeline.jobs.compare.log_odds import COLUMNS, SIDES, compare
from pipeline.report import REPORT, Chart, Tab
from pipeline.report.rendering import write_report
from pipeline.steps.export import write_csv
from pipeline.store.results import Export

TABLE = "comparison.csv"
TABS = {"focus": "Typical of the focus", "reference": "Typical of the reference", "new": "New", "gone": "Gone"}
TAB_ROWS, BARS = 5000, 8


def export(export: Export, record: Mapping[str, Any]) -> None:
    by, min_count = record["settings"]["by"], record["settings"]["min_count"]
    focus, reference = (f"{record[side]['folder']}/all.parquet" for side in SIDES)
    with compare(focus, reference, by, min_count) as compared:
        write_csv(export.files[TABLE], compared.rows(), COLUMNS)
        tabs = [Tab(title, TABLE, compared.top(view, TAB_ROWS), compared.size(view)) for view, title in TABS.items()]
        tested = compared.size()
    run = {
        **record,
        "notes": [] if tested else [f"no phrase was found {min_count:,} times. Lower --min-count."],
        "items": f"phrases compared by {by}",
        "distinct": tested,
        "tables": {TABLE: tested},
        "shown": ["phrase", "z"],
    }
    ends = [tab.rows.slice(0, BARS).to_pylist() for tab in tabs[:2]]
    bars = [(row["phrase"], row["z"]) for row in (*ends[0], *reversed(ends[1]))]
    chart = Chart("The widest differences", bars, "By z. The focus is to the right, the reference to the left.", 1)
    unused = "_pages" if by == "sites" else "_sites"
    columns = [name for name in COLUMNS if not name.endswith(unused)]
    title = " against ".join(posixpath.basename(record[side]["folder"]) for side in SIDES)
    write_report(export.files[REPORT], "comparison.html", title, run, tabs, columns, [chart])
    export.finish(run)
