"""The glossary's files, columns and statuses, and the stamp by which a row is known when it comes back."""

from collections.abc import Container, Mapping
from itertools import count
from typing import NamedTuple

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
STAMP = "review_stamp"
ACRONYM_COLUMNS = ("acronym", "long_form", "count", "pages")
STATUSES = ACCEPTED, REJECTED, CANDIDATE, NEW = "accepted", "rejected", "candidate", "new"
UNDECIDED = ("", CANDIDATE, NEW)
BETWEEN = "; "
"""Separates the values in one cell."""

Row = dict[str, str]
"""A row's cells by their columns, which may include a reviewer's own."""


class Review(NamedTuple):
    """What a round needs to know of the review so far."""

    rows: dict[str, Row]
    """By the term's id, each row that has a reviewer's work in it."""
    revisions: dict[str, int]
    """By the term's id, how many edits of it have been read."""
    seen: list[str]
    """The terms that a reviewer has been shown."""
    columns: list[str]
    """The columns that reviewers added."""


def parts(cell: str) -> list[str]:
    return [part.strip() for part in cell.split(";") if part.strip()]


def own_cells(row: Mapping[str, str]) -> Row:
    """Return what a reviewer has written in columns of their own."""
    return {name: cell for name, cell in row.items() if name not in (*COLUMNS, STAMP) and cell}


def fingerprint(row: Mapping[str, str]) -> str:
    """Return a short hash of a row's text. The run.json of 0.2.0 lists these, so it must not change."""
    return digest([" ".join(row.get(name, "").split()) for name in TEXTS])[:10]


def new_id(term: str, taken: Container[str]) -> str:
    """Return an id for a term. It is the same in every round, unless a namesake has taken it."""
    return next(each for number in count() if (each := digest(term.casefold(), number)[:12]) not in taken)


def stamp_of(term_id: str, revision: int, row: Mapping[str, str]) -> str:
    """Return a name for a row as it is offered to reviewers. No spreadsheet takes it for a number or a date."""
    content = digest(fingerprint(row), row["status"], own_cells(row))[:10] if revision else fingerprint(row)
    return f"r{revision}-{term_id}-{content}"


def id_in(stamp: str) -> str:
    return stamp.partition("-")[2].partition("-")[0]


def revision_in(stamp: str) -> int:
    return int(stamp.partition("-")[0][1:] or 0)
