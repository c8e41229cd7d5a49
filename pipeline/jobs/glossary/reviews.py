"""Gather what reviewers have done: in `--reviewed`, and in the glossary that the run is about to replace."""

import os
import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pipeline.jobs.glossary import review_files
from pipeline.jobs.glossary.columns import (
    CANDIDATE,
    COLUMNS,
    CSV,
    NEW,
    REJECTED_CSV,
    TEXTS,
    UNDECIDED,
    WORKBOOK,
    Row,
    fingerprint,
    own_cells,
)
from pipeline.store import results, storage

OFFERED = "offered"
"""The entry of run.json with the fingerprints of the rows as we wrote them. Any other row has been edited."""


class Review(NamedTuple):
    rows: list[Row]
    """Each row that has a reviewer's work in it, or may have."""
    offered: list[str]
    """The fingerprints of earlier rounds, whose files may still come back."""
    seen: list[str]
    """The other terms that a reviewer has been shown."""
    columns: list[str]
    """The columns that reviewers added."""
    files: list[str]
    """The names of the files that were read."""


def gather(reviewed: str, out: str, task: str) -> Review | None:
    """Read and merge all the reviewed files. Return None if there has been no review."""
    given = storage.folder(os.path.expanduser(reviewed)) if reviewed else ""
    folders = dict.fromkeys([out, *([posixpath.dirname(given)] if given else [])])
    runs = {folder: results.read_finished(folder, task, required=False) or {} for folder in folders}
    offered = {each for run in runs.values() for each in run.get(OFFERED, "").split()}
    paths = [path for path in _earlier(out, runs) if path != given] + [given] * bool(given)
    merged: dict[tuple[str, int], Row] = {}
    columns: dict[str, None] = {}
    for path in paths:
        unseen = not _is_edited(*posixpath.split(path), runs)
        for sheet in review_files.read(path, f"--reviewed: {reviewed}" if path == given else path):
            columns |= dict.fromkeys(name for name in sheet.columns if name not in COLUMNS)
            namesakes: Counter[str] = Counter()
            for row in sheet.rows:
                namesakes[term := row["term"].casefold()] += 1
                if not (unseen and row["status"] == NEW and not _has_work(row, offered)):
                    place = term, namesakes[term]
                    merged[place] = _merged(row, merged.get(place, {}), offered)
    kept = [row for row in merged.values() if _has_work(row, offered)]
    if not (given or kept or columns):
        return None
    seen = [row["term"] for row in merged.values() if not _has_work(row, offered)]
    return Review(kept, sorted(offered), seen, list(columns), list(map(posixpath.basename, paths)))


def _earlier(out: str, runs: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    """Yield the files of earlier rounds that hold work, the least recent first."""
    for folder, run in reversed(list(runs.items())):
        path = f"{folder}/{REJECTED_CSV}"
        # With no run.json beside it, only its heading shows that the file is ours.
        if storage.exists(path) if run else b"term,kind,acronym," in results.read_start(path, 32):
            yield path
    if runs[out]:
        edited = [name for name in (CSV, WORKBOOK) if _is_edited(out, name, runs)]
        there = [name for name in (CSV, WORKBOOK) if storage.exists(f"{out}/{name}")]
        yield from (f"{out}/{name}" for name in edited or there[: bool(runs[out].get("review"))])


def _is_edited(folder: str, name: str, runs: Mapping[str, Mapping[str, Any]]) -> bool:
    path = f"{folder}/{name}"
    return storage.exists(path) and results.fingerprint(path) != runs.get(folder, {}).get("files", {}).get(name)


def _has_work(row: Row, offered: set[str]) -> bool:
    return row["status"] not in UNDECIDED or bool(own_cells(row)) or fingerprint(row) not in offered


def _merged(later: Row, earlier: Row, offered: set[str]) -> Row:
    """Merge two copies of a row. The later wins, but not with unedited text or an undecided status."""
    row = earlier | later | (own_cells(earlier) | own_cells(later))
    if earlier and fingerprint(later) in offered and fingerprint(earlier) not in offered:
        row |= {name: earlier[name] for name in TEXTS if name in earlier}
    if later["status"] in UNDECIDED:
        row["status"] = earlier.get("status", CANDIDATE)
    return row
