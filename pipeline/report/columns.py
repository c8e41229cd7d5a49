"""What the report says of a table's columns."""

from typing import Any

import pyarrow as pa

from pipeline.report import Report, Tab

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
"""Those that several jobs share. A column with no meaning is shown all the same."""
LISTS = ("variants", "top_sites", "top_tlds", "examples", "series")
FROM_EXAMPLES = {"example": "text", "example_url": "url", "example_page": "page"}
"""The script takes these from the first of `examples`, so that no sentence is stored twice."""


def stored(tab: Tab, report: Report) -> list[str]:
    """Return the columns of a tab that go into the report."""
    names = dict.fromkeys([*tab.columns, *LISTS, *report.meanings])
    return [name for name in names if name in tab.rows.column_names and name not in _derived(tab)]


def described(tab: Tab, report: Report) -> dict[str, Any]:
    """Return, for the script, the columns of the table and those of an opened row."""
    meanings, kept = MEANINGS | dict(report.meanings), stored(tab, report)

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
