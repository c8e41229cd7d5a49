"""What the report and run.json say of a grouped run."""

from dataclasses import replace
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from pipeline.export.evidence import sentences_at
from pipeline.jobs.groups import ALL_GROUPS, GROUPS, TRENDS
from pipeline.jobs.groups.export import GROUP_COLUMNS, TREND_COLUMNS, Grouped
from pipeline.jobs.groups.trends import TRENDS as KINDS_OF_TREND
from pipeline.report import MOST_ROWS, Groups, Report, Tab
from pipeline.run import Run
from pipeline.store.columns import as_lists, numbers_of

SUMMED_UP_GROUPS, SUMMED_UP_ROWS = 12, 8


def in_report(report: Report, grouped: Grouped, run: Run) -> Report:
    """Return a run's report with the tabs, the charts and the words for its groups."""
    by, noun, of_matches = grouped.by, grouped.by.noun, grouped.of_matches

    def tab(title: str, file: str, columns: tuple[str, ...], rows: pa.Table, searched: str) -> Tab:
        rows = rows.slice(0, MOST_ROWS)
        sentences = sentences_at(numbers_of(rows["example"]), run)
        rows = rows.drop_columns("example").append_column("examples", as_lists(np.arange(len(rows) + 1), sentences))
        columns = tuple(name for name in columns if name != "kind" or not of_matches)
        return Tab(title, file, columns, rows, len(rows), measure="z", searched=[searched])

    typical = tab(f"Typical of each {noun}", GROUPS, GROUP_COLUMNS, grouped.leaders, "group")
    tabs = [*report.tabs, typical]
    if grouped.trends:
        tabs.insert(
            len(report.tabs) if of_matches else 0, tab("Trends", TRENDS, TREND_COLUMNS, grouped.trends, "trend")
        )
    meanings = {
        "group": f"The {noun} that the row's figures are of.",
        "z": "How far it stands out, in standard errors: a group against all other pages, or one stretch of time "
        "against another. Beyond 3, chance is an unlikely cause, unless it rests on one or two pages.",
        "share": "The share of the group's pages that hold it.",
        "group_pages": "How many pages the group has.",
        "trend": "Rising and falling are lasting changes in its share of the pages. New is rising from nothing. "
        "A spike came and went.",
        "peak": f"The {noun} in which it had the largest share of the pages. The opened row has a sentence from then.",
        "first_seen": f"The first {noun} in which it is on a page.",
    }
    guide = (
        f"“{typical.title}” holds each group's first rows of {GROUPS}, with a sentence from that group. "
        "It leaves out those on just one of its pages, unless it has under five. "
        f"The run's {ALL_GROUPS} has every count of every group."
    )
    return replace(
        report,
        title=f"{report.title} by {by.name}",
        tabs=tabs,
        meanings=meanings | dict(report.meanings),
        headings={
            "group": noun[:1].upper() + noun[1:],
            "group_pages": "Pages in the group",
            "phrase": report.tabs[0].label.capitalize(),
        },
        figures={**report.figures, f"{by.period or 'group'}{'s' * (grouped.size != 1)}": grouped.size},
        guide=[*report.guide, guide],
        groups=Groups(noun, bool(by.period) and len(grouped.slots) > 1, grouped.size, grouped.slots, typical.title),
    )


def summed_up(grouped: Grouped) -> dict[str, Any]:
    """Return the first rows of the latest or largest groups, and of each kind of trend.

    A fragment, which is mostly used inside longer phrases as "Jeb" is, would only repeat those.
    """
    rows = grouped.leaders.select(["group", "group_pages", "phrase", "is_fragment"]).to_pylist()
    rows = [row for row in rows if not row["is_fragment"]]
    groups = [
        {"group": name, "pages": pages, "typical": [row["phrase"] for row in islice(own, SUMMED_UP_ROWS)]}
        for (name, pages), own in groupby(rows, itemgetter("group", "group_pages"))
    ]
    if len(groups) > SUMMED_UP_GROUPS and not grouped.by.period:
        groups.sort(key=itemgetter("pages"))
        groups = groups[: -SUMMED_UP_GROUPS - 1 : -1]
    trends = grouped.trends.select(["trend", "phrase", "is_fragment"]).to_pylist() if grouped.trends else []
    trends.sort(key=itemgetter("is_fragment"))
    of_kind = {kind: [row["phrase"] for row in trends if row["trend"] == kind] for kind in KINDS_OF_TREND}
    return {
        "by": grouped.by.noun,
        "size": grouped.size,
        "some": groups[-SUMMED_UP_GROUPS:],
        "trends": {kind: {"size": len(own), "first": own[:SUMMED_UP_ROWS]} for kind, own in of_kind.items() if own},
    }
