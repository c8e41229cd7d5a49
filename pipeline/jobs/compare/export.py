"""Write comparison.csv and its report."""

from collections.abc import Mapping, Sequence
from typing import Any

from pipeline.jobs.compare.pairing import COLUMNS, SENTENCES, SIDES, Comparison, compare
from pipeline.jobs.compare.sentences import find_sentences
from pipeline.jobs.compare.sides import Side
from pipeline.report import MOST_ROWS, REPORT, Chart, Report, Tab
from pipeline.report.heading import described, side_names
from pipeline.report.rendering import write_report
from pipeline.slices.filters import RowFilter
from pipeline.store.csv_files import write_csv
from pipeline.store.database import literal
from pipeline.store.results import Export

TABLE = "comparison.csv"
BARS = 8


def export(export: Export, record: Mapping[str, Any], rows: RowFilter, caches: Sequence[str]) -> None:
    by, top = record["settings"]["by"], min(record["settings"]["top"], MOST_ROWS)
    sides = [Side.open(name, record[name], cache) for name, cache in zip(SIDES, caches, strict=True)]
    with compare(sides, by, rows) as compared:
        tested, notes = compared.size(), list(record["notes"])
        if not tested:
            notes.append(f"no phrase was found {rows.min_count:,} times and passes the filters. Lower --min-count.")
        for side in compared.sides:
            wanted = compared.leading(side.name, top)
            found = find_sentences(compared.connection, side, record[side.name]["folder"], wanted)
            compared.add_sentences(side.name, found)
            if not side.run:
                notes.append(
                    f"the cache lacks the work of the {side.name}. So only rows of its own tables have its sentences, "
                    "and where its pages and sites are in doubt, they are taken to be as like the other's as can be."
                )
        columns = [*COLUMNS, *(f"{value} AS {name}" for name, value in SENTENCES.items())]
        write_csv(export.files[TABLE], compared.rows(columns=columns), (*COLUMNS, *SENTENCES))
        run = {
            **record,
            "notes": notes,
            "items": f"phrases compared by {by}",
            "distinct": tested,
            "tables": {TABLE: tested},
            "shown": ["phrase", "z"],
        }
        write_report(export.files[REPORT], run, _report(compared, record, top))
    export.finish(run)


def _report(compared: Comparison, record: Mapping[str, Any], top: int) -> Report:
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
    labelled = ", ".join(
        f"struct_insert({side}_sentence, label := {literal(name + ':')})"
        for side, name in zip(SIDES, names, strict=True)
    )
    listed = [*COLUMNS, f"list_filter([{labelled}], lambda sentence: sentence.text IS NOT NULL) AS examples"]
    tabs = [
        Tab(title, TABLE, columns, compared.top(view, top, listed), compared.size(view), measure="z", every_row=rows)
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
            **{f"{side}_count": f"How many times it is used in {name}, in longer phrases too." for side, name in named},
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
