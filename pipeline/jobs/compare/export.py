"""Write comparison.csv and its report."""

from collections.abc import Mapping
from typing import Any

from pipeline.jobs.compare.pairing import COLUMNS, SIDES, Comparison, compare
from pipeline.report import REPORT, Chart, Report, Tab
from pipeline.report.heading import described, side_names
from pipeline.report.rendering import write_report
from pipeline.steps.export import write_csv
from pipeline.store.results import Export, ranked_in

TABLE = "comparison.csv"
TAB_ROWS, BARS = 5000, 8


def export(export: Export, record: Mapping[str, Any]) -> None:
    by, min_count = record["settings"]["by"], record["settings"]["min_count"]
    focus, reference = (ranked_in(record[side]["folder"]) for side in SIDES)
    with compare(focus, reference, by, min_count) as compared:
        write_csv(export.files[TABLE], compared.rows(), COLUMNS)
        tested = compared.size()
        run = {
            **record,
            "notes": [] if tested else [f"no phrase was found {min_count:,} times. Lower --min-count."],
            "items": f"phrases compared by {by}",
            "distinct": tested,
            "tables": {TABLE: tested},
            "shown": ["phrase", "z"],
        }
        write_report(export.files[REPORT], run, _report(compared, record))
    export.finish(run)


def _report(compared: Comparison, record: Mapping[str, Any]) -> Report:
    by, min_count = record["settings"]["by"], record["settings"]["min_count"]
    sides = [record[side] for side in SIDES]
    folders = [record["given"][side] for side in SIDES]
    names = side_names([side["given"] for side in sides], [side["sources"] for side in sides], folders)
    focus, reference = (f"“{name}”" for name in names)
    titles = {
        "focus": f"Typical of {focus}",
        "reference": f"Typical of {reference}",
        "new": f"Only in {focus}",
        "gone": f"Only in {reference}",
    }
    columns = [name for name in COLUMNS if not name.endswith("_pages" if by == "sites" else "_sites")]
    tabs = [
        Tab(title, TABLE, columns, compared.top(view, TAB_ROWS), compared.size(view), measure="z", every_row=rows)
        for view, title in titles.items()
        for rows in [compared.rows(view)]
    ]
    ends = [tab.rows.slice(0, BARS).to_pylist() for tab in tabs[:2]]
    bars = [(row["phrase"], row["z"]) for row in (*ends[0], *reversed(ends[1]))]
    named = list(zip(SIDES, (focus, reference), strict=True))
    return Report(
        f"{focus} against {reference}",
        tabs,
        meanings={
            "z": f"How far apart the two sides are, in standard errors. Above 0 is typical of {focus}, and below 0 of "
            f"{reference}. Beyond 3 either way, chance is an unlikely cause, unless it rests on one or two {by}.",
            "ratio": f"Its rate in {focus} over its rate in {reference}.",
            **{f"{side}_count": f"How many times it occurs in {name}." for side, name in named},
            **{f"{side}_{by}": f"How many {by} of {name} hold it." for side, name in named},
        },
        headings={f"{side}_{unit}": f"{unit.capitalize()} in {name}" for side, name in named for unit in ("count", by)},
        facts=[
            (title.capitalize(), described(side["given"], side["sources"]))
            for title, side in zip(SIDES, sides, strict=True)
        ],
        figures={f"pages in {name}": record[side]["pages_mined"] for side, name in named},
        charts=[Chart("The widest differences", bars, f"By z: {focus} to the right, {reference} to the left.")],
        guide=[
            f"z and the ratio count the {by} that hold a phrase, so repeating it on one of them only breaks ties. "
            f"A phrase is compared if it was found {min_count:,} or more times in all. "
            "In a small sample, many phrases are on one side only by chance."
        ],
    )
