"""The glossary's files, columns and statuses."""

from collections.abc import Mapping

from pipeline.code_hash import digest

CSV, WORKBOOK, TBX, ACRONYMS, REJECTED_CSV = (
    "glossary.csv",
    "glossary.xlsx",
    "glossary.tbx",
    "acronyms.csv",
    "rejected.csv",
)
TEXTS = ("term", "kind", "acronym", "variants", "definition", "example", "page")
COLUMNS = (*TEXTS, "count", "status")
ACRONYM_COLUMNS = ("acronym", "long_form", "count", "pages")
STATUSES = ACCEPTED, REJECTED, CANDIDATE, NEW = "accepted", "rejected", "candidate", "new"
UNDECIDED = ("", CANDIDATE, NEW)
BETWEEN = "; "
"""Separates the values in one cell."""

Row = dict[str, str]
"""A row's cells by their columns, which may include a reviewer's own."""


def parts(cell: str) -> list[str]:
    return [part.strip() for part in cell.split(";") if part.strip()]


def own_cells(row: Mapping[str, str]) -> Row:
    """Return what a reviewer has written in columns of their own."""
    return {name: cell for name, cell in row.items() if name not in COLUMNS and cell}


def fingerprint(row: Mapping[str, str]) -> str:
    """Return a short hash of a row's text. run.json keeps them, which is how an edited row is known."""
    return digest([" ".join(row.get(name, "").split()) for name in TEXTS])[:10]
