"""Merge a reviewed file into the ledger, cell by cell. An edit is a cell that differs from what its row offered."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.jobs.glossary.columns import (
    CANDIDATE,
    STAMP,
    TEXTS,
    Row,
    fingerprint,
    id_in,
    new_id,
    revision_in,
    stamp_of,
)
from pipeline.jobs.glossary.ledger import Edit, Ledger, Term, editable
from pipeline.jobs.glossary.spreadsheet_forms import is_form_of

SHOWN_CHARACTERS = 200


class Returned(NamedTuple):
    """A row that has come back."""

    id: str
    stamp: str
    cells: Row
    bases: list[Row]
    """What was offered in it. Without a stamp, that may be any round's untouched row. The likeliest is first."""


class Change(NamedTuple):
    row: Returned
    edit: Edit
    is_known: bool
    """Whether the cell has had this value before: as it was offered, or in any file that was read."""
    is_second: bool
    """Whether an edit of this cell has been read from a file of this name before."""


def merge(ledger: Ledger, rows: Sequence[Returned], file: str, may_be_older: bool) -> list[str]:
    """Apply the edits that are new in a file, and describe those that are in conflict with another's.

    `may_be_older` says that an older copy may have taken the place of the file that was last read under its name.
    """
    changes = [change for row in rows for change in _changes(row, ledger.terms.get(row.id, Term()), file)]
    # A file with none of its earlier edits, but with others, may be a second reviewer's, saved under the same name.
    goes_on = None in changes or all(change and change.is_second for change in changes)
    conflicts = []
    for row, edit, is_known, is_second in filter(None, changes):
        term = ledger.terms.setdefault(row.id, Term())
        since = reversed(term.edits[revision_in(row.stamp) :])
        rival = next((each for each in since if each.applied and each.column == edit.column), None)
        # Of two files without stamps, the one that was read first may have only a spreadsheet's form of the cell.
        if rival is None or (not row.stamp and rival.value != edit.value and is_form_of(rival.value, edit.value)):
            edit.applied = True
        elif not (is_form_of(edit.value, rival.value) or (is_known and row.stamp and not is_second)):
            is_unsure = (may_be_older or not goes_on) if is_known else (may_be_older and not row.stamp)
            if rival.file != file or row.stamp not in ("", rival.stamp) or is_unsure:
                conflicts.append(f"{row.cells['term']!r}, {edit.column}: {_shown(edit)}, but {_shown(rival)}")
                continue
            edit.applied = True
        if edit.applied:
            if not (term.has_work() or term.edits[revision_in(row.stamp) :]):
                term.base = term.row = row.bases[0]
            term.row = term.row | {edit.column: edit.value}
        term.edits.append(edit)
    return conflicts


def _changes(row: Returned, term: Term, file: str) -> Iterator[Change | None]:
    """Yield a change for each cell that has one, and None for each whose edit is as it was last read."""
    for column, cell in row.cells.items():
        read = [edit for edit in term.edits if edit.column == column and edit.stamp == row.stamp]
        own = [edit.value for edit in read if edit.file == file]
        offered = [base.get(column, "") for base in row.bases]
        known = [value for value in (*offered, *(edit.value for edit in read)) if is_form_of(cell, value)]
        if own and is_form_of(cell, own[-1]):
            yield None
        elif own or not (known and known[0] in offered):
            yield Change(row, Edit(column, known[0] if known else cell, file, row.stamp), bool(known), bool(own))


def _shown(edit: Edit) -> str:
    value = edit.value or CANDIDATE * (edit.column == "status")
    return f"{value[:SHOWN_CHARACTERS]!r} in {edit.file}"


def identify(ledger: Ledger, rows: Sequence[Row]) -> list[Returned]:
    """Find the term that each row is, by its stamp or else by its words."""
    for row in rows:  # The stamp of an untouched row proves its text, even if it was written in another folder.
        if row.get(STAMP) == stamp_of(id_in(row.get(STAMP, "")), 0, row):
            ledger.offered.setdefault(row[STAMP], _texts(row))
    stamps = _stamps(ledger, rows)
    names, taken, found = _Names(ledger), set(map(id_in, stamps.values())), []
    for number, row in enumerate(rows):
        cells = editable(row)
        if stamp := stamps.get(number):
            found.append(Returned(id_in(stamp), stamp, cells, [ledger.offered[stamp]]))
            continue
        taken.add(term_id := names.id_of(row["term"], taken))
        if fingerprint(row) in ledger.fingerprints:
            ledger.offered[stamp_of(term_id, 0, row)] = _texts(row)
            bases = [_texts(row)]
        else:
            bases = sorted(names.untouched[term_id], key=lambda base: len(base.items() & cells.items()))[::-1]
        if not row.get("kind"):  # A reviewer began this row, so its empty cells are to be filled in.
            cells = {name: cell for name, cell in cells.items() if cell or name not in TEXTS[1:]}
        found.append(Returned(term_id, "", cells, bases or [dict.fromkeys(cells, "")]))
    return found


def _texts(row: Row) -> Row:
    return {name: row.get(name, "") for name in TEXTS}


def _stamps(ledger: Ledger, rows: Sequence[Row]) -> dict[int, str]:
    """Return the stamp of each row that has its own. A copied row has another's, and a sort may leave stamps behind."""
    offered = {row[STAMP]: ledger.offered[row[STAMP]] for row in rows if row.get(STAMP) in ledger.offered}
    by_term = {base["term"]: stamp for stamp, base in offered.items()}
    own = [(number, row, offered[row[STAMP]]) for number, row in enumerate(rows) if row.get(STAMP) in offered]
    claims = [(number, row[STAMP]) for number, row, base in own if is_form_of(row["term"], base["term"])]
    claims += [(number, by_term[row["term"]]) for number, row in enumerate(rows) if row["term"] in by_term]
    for number, row, base in own:  # A term that was put in other words.
        if any(is_form_of(row.get(name, ""), base[name]) for name in ("example", "page")):
            claims.append((number, row[STAMP]))
    stamps, taken = dict[int, str](), set[str]()
    for number, stamp in claims:
        if number not in stamps and id_in(stamp) not in taken:
            stamps[number] = stamp
            taken.add(id_in(stamp))
    return stamps


class _Names:
    """The terms that a ledger knows, for rows with no stamp."""

    def __init__(self, ledger: Ledger) -> None:
        self.untouched, self._ids = defaultdict[str, list[Row]](list), defaultdict[str, list[str]](list)
        named = [(term.row.get("term", ""), term_id) for term_id, term in ledger.terms.items()]
        for stamp, row in ledger.offered.items():
            named.append((row["term"], id_in(stamp)))
            self.untouched[id_in(stamp)] += [row] * (not revision_in(stamp))
        for term, term_id in named:
            self._ids[term.casefold()].append(term_id)
        self._fragile = [each for each in dict.fromkeys(named) if not _is_words(each[0])]

    def id_of(self, term: str, taken: set[str]) -> str:
        ids = self._ids.get(term.casefold(), [])
        if not (ids or _is_words(term)):
            ids = [term_id for written, term_id in self._fragile if is_form_of(term, written)]
        return next((each for each in ids if each not in taken), None) or new_id(term, taken)


def _is_words(term: str) -> bool:
    return term.isascii() and term.replace(" ", "").replace("-", "").isalpha()
