"""Gather what reviewers have done, in `--out` and `--reviewed`, and record it before any file is replaced."""

import os
import posixpath
from contextlib import suppress
from typing import Any

from pipeline.errors import UserError
from pipeline.jobs.glossary import ledger as ledgers
from pipeline.jobs.glossary import merging, review_files
from pipeline.jobs.glossary.columns import COLUMNS, CSV, NEW, REJECTED_CSV, STAMP, WORKBOOK, Review, Row, stamp_of
from pipeline.jobs.glossary.ledger import Ledger, Term
from pipeline.store import results, storage

TASK = "Glossary"
REVIEWABLE = CSV, REJECTED_CSV, WORKBOOK
MOST_SHOWN = 20


def gather(reviewed: str, out: str) -> Ledger:
    """Return the ledger of `out` with every new edit in it, or raise `UserError` at a conflict. Nothing is written."""
    given = storage.folder(os.path.expanduser(reviewed)) if reviewed else ""
    run, stored = _run_in(out), ledgers.load(out)
    reading = _Reading(stored or _begun_in(run), out, given, f"--reviewed: {reviewed}")
    paths = [f"{out}/{name}" for name in REVIEWABLE if name in run.get("files", ())]
    paths = list(filter(storage.exists, paths))
    elsewhere = []
    if given and (folder := posixpath.dirname(given)) != out:
        beside = None
        with suppress(UserError):  # Any folder may have some other review.json.
            beside = ledgers.load(folder)
        if beside and not (stored or run):
            reading.ledger = beside
        else:
            reading.ledger.learn(beside or _begun_in(_run_in(folder)))
        # glossary.csv lacks the rejected terms. With no run.json there, only its heading shows that the file is ours.
        path = f"{folder}/{REJECTED_CSV}"
        if storage.exists(path) if _run_in(folder) else b"term,kind,acronym," in results.read_start(path, 32):
            elsewhere.append(path)
    unchanged = [path for path in paths if _sha256(path) in reading.ledger.written]
    for path in () if stored else unchanged:
        reading.begin_with(path, is_reviewed="review" in run)
    for path in dict.fromkeys([*(path for path in paths if path not in unchanged), *elsewhere, *filter(None, [given])]):
        reading.merge(path)
    reading.check()
    return reading.ledger


def record(reviewed: str, out: str, planned: Review | None, export: results.Export) -> None:
    """Write the ledger, with the rows that an export is about to offer."""
    ledger = gather(reviewed, out)
    if ledger.review() != planned:
        raise UserError(f"The review in {out} was changed during this run, so nothing was replaced. Run again.")
    for name in CSV, REJECTED_CSV:
        ledger.offer(review_files.written_rows(export.files[name]))
    ledger.written.update(_sha256(export.files[name]) for name in REVIEWABLE)
    ledger.write(out)


def hand_over(content: bytes, out: str) -> None:
    """Write the ledger of a result that is being saved, unless `out` has a review that the result knows nothing of."""
    ledger, there = ledgers.parse(content, out) if content else Ledger(results.TOOL), gather("", out)
    if not ledger.includes(there):
        raise UserError(
            f"{out} holds a review that this glossary lacks, so nothing was replaced. "
            f"To carry it on, call phrasemill.glossary(..., out={out!r}). Or save to another folder."
        )
    if content:
        ledger.learn(there)
        ledger.seen |= there.seen
        ledger.written |= there.written
        ledger.write(out)
    else:  # The files of 0.2.0 are their own record.
        storage.remove(f"{out}/{results.REVIEW}")


def _run_in(folder: str) -> dict[str, Any]:
    run = results.read_run(folder) or {}
    return run if run.get("task", TASK) == TASK else {}


def _begun_in(run: dict[str, Any]) -> Ledger:
    """Return a ledger for a folder that has none, with what its run.json knows."""
    written = {file["sha256"] for name, file in run.get("files", {}).items() if name in REVIEWABLE}
    return Ledger(results.TOOL, fingerprints=set(run.get("offered", "").split()), written=written)


def _sha256(path: str) -> str:
    try:
        return results.fingerprint(path)["sha256"]
    except OSError as error:
        raise review_files.unreadable(path, error) from None


class _Reading:
    """Merges files into a ledger, one after another."""

    def __init__(self, ledger: Ledger, out: str, given: str, given_as: str) -> None:
        self.ledger, self.given, self.given_as = ledger, given, given_as
        self.ours = [f"{out}/{name}" for name in REVIEWABLE]
        self.conflicts: list[str] = []
        self.stamps: dict[str, str] = {}
        """By term, the stamps that the files in `--out` would have, had they been written with a ledger."""

    def begin_with(self, path: str, is_reviewed: bool) -> None:
        """Take the review from a file that is as it was written. It also shows what was offered in its edited twin."""
        rows = self._rows(path)
        returned = merging.identify(self.ledger, rows)
        self.conflicts += merging.merge(self.ledger, returned, path, may_be_older=True)
        for row, each in zip(rows, returned, strict=True):
            stamp = stamp_of(each.id, len(self.ledger.terms.get(each.id, Term()).edits), row)
            self.ledger.offer([row | {STAMP: stamp}])
            self.stamps.setdefault(row["term"], stamp)
        self.ledger.seen.update(row["term"] for row in rows if is_reviewed and row["status"] != NEW)

    def merge(self, path: str) -> None:
        ledger, rows, sha256 = self.ledger, self._rows(path), _sha256(path)
        for row in rows if path in self.ours else ():
            if row.get(STAMP) not in ledger.offered and row["term"] in self.stamps:
                row[STAMP] = self.stamps[row["term"]]
        returned = merging.identify(ledger, rows)
        # Each run replaces the files in --out, so one with an old row in it may be any copy.
        may_be_older = path in self.ours or sha256 in ledger.read or sha256 in ledger.written
        self.conflicts += merging.merge(ledger, returned, path, may_be_older)
        for row, each in zip(rows, returned, strict=True):
            if sha256 not in ledger.written or row["status"] != NEW:
                ledger.seen.add(each.bases[0].get("term") or row["term"])
        ledger.read.add(sha256)

    def check(self) -> None:
        if self.conflicts:
            listed = "".join(f"\n  {each}" for each in self.conflicts[:MOST_SHOWN])
            more = f"\n  and {len(self.conflicts) - MOST_SHOWN:,} more" * (len(self.conflicts) > MOST_SHOWN)
            raise UserError(
                f"Two edits disagree, and it is unclear which is newer, so nothing was replaced:{listed}{more}\n"
                "Write the second value in the first file, and run again. You can then change it in the new glossary."
            )

    def _rows(self, path: str) -> list[Row]:
        """Read a file, and take its columns. One that is deleted in the workbook in `--out` is gone, if it is empty."""
        sheets = review_files.read(path, self.given_as if path == self.given else path, self.ledger.columns)
        own = [name for sheet in sheets for name in sheet.columns if name not in (*COLUMNS, STAMP)]
        used = {name for term in self.ledger.terms.values() for name, cell in term.row.items() if cell}
        kept = [name for name in self.ledger.columns if name in used or name in own or path != self.ours[-1]]
        self.ledger.columns = list(dict.fromkeys([*kept, *own]))
        return [row for sheet in sheets for row in sheet.rows]
