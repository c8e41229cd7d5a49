"""review.json, the one record of a review: each row that was offered, and each edit that came back."""

from collections.abc import Iterable

import msgspec

from pipeline.errors import UserError
from pipeline.jobs.glossary.columns import COLUMNS, STAMP, UNDECIDED, Review, Row, id_in, revision_in
from pipeline.store import results, storage


class Edit(msgspec.Struct):
    column: str
    value: str
    file: str
    stamp: str
    """That of the row in which it was made, or nothing if the row had none."""
    applied: bool = False
    """An edit that only repeats another is kept too, so that a later change to its cell is noticed."""


class Term(msgspec.Struct):
    base: Row = {}
    """The row as it was offered, before any work."""
    row: Row = {}
    edits: list[Edit] = []
    """In the order in which they were read. Their number is the term's revision."""

    def has_work(self) -> bool:
        return any(cell != self.base.get(name, "") for name, cell in self.row.items())


class Ledger(msgspec.Struct):
    tool: str
    terms: dict[str, Term] = {}
    """By id, each term that has been edited."""
    columns: list[str] = []
    seen: set[str] = set()
    offered: dict[str, Row] = {}
    """By stamp, the rows of every round, since a copy of any may still come back."""
    fingerprints: set[str] = set()
    """Those of the rows that 0.2.0 offered, which have no stamps."""
    written: set[str] = set()
    """The SHA-256 of each file as we wrote it."""
    read: set[str] = set()
    """The SHA-256 of each file that has been merged."""

    def review(self) -> Review | None:
        if not (self.terms or self.seen or self.columns):
            return None
        rows = {term_id: {"term": ""} | term.row for term_id, term in self.terms.items() if term.has_work()}
        revisions = {term_id: len(term.edits) for term_id, term in self.terms.items()}
        return Review(rows, revisions, sorted(self.seen), list(self.columns))

    def offer(self, rows: Iterable[Row]) -> None:
        """Record stamped rows. What was filled in around a reviewer's own term stays from now on."""
        for row in rows:
            self.offered[row[STAMP]] = cells = editable(row)
            if (term := self.terms.get(id_in(row[STAMP]))) and term.has_work():
                filled = {name: cell for name, cell in cells.items() if name in COLUMNS and name not in term.row}
                term.base, term.row = term.base | filled, term.row | filled

    def learn(self, other: "Ledger") -> None:
        """Take from another folder's ledger what tells an untouched row from an edited one."""
        self.offered |= {stamp: row for stamp, row in other.offered.items() if not revision_in(stamp)}
        self.fingerprints |= other.fingerprints

    def includes(self, other: "Ledger") -> bool:
        """Say whether every edit of another ledger is in this one."""
        return all(
            self.terms.get(term_id, Term()).edits[: len(term.edits)] == term.edits
            for term_id, term in other.terms.items()
        )

    def write(self, folder: str) -> None:
        with storage.writing(f"{folder}/{results.REVIEW}") as draft:
            draft.write_bytes(msgspec.json.format(msgspec.json.encode(self, order="deterministic"), indent=1))


def editable(row: Row) -> Row:
    """Return the cells that are a reviewer's to change. Every undecided status is the empty one."""
    cells = {name: cell for name, cell in row.items() if name not in ("count", STAMP)}
    return cells | {"status": ""} if row["status"] in UNDECIDED else cells


def parse(content: bytes, folder: str) -> Ledger:
    try:
        return msgspec.json.decode(content, type=Ledger)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UserError(
            f"{folder}/{results.REVIEW} is damaged, or is not the record of a review ({error}). "
            "Restore it, or move it away: the review is then taken from the glossary beside it."
        ) from None


def load(folder: str) -> Ledger | None:
    path = f"{folder}/{results.REVIEW}"
    return parse(results.read_start(path), folder) if storage.exists(path) else None
