"""Make a round's rows from the terms that were found and from what reviewers have done."""

from collections.abc import Sequence

from pipeline.jobs.glossary.columns import CANDIDATE, COLUMNS, NEW, REJECTED, Row, parts
from pipeline.jobs.glossary.entries import Entry, key_of
from pipeline.jobs.glossary.reviews import Review


def chosen(
    ranked: Sequence[Entry], top: int, review: Review | None, always: Sequence[str]
) -> tuple[list[Entry], list[Entry]]:
    """Return the entries to list, and the rejected ones. Reviewed ones and the keys `always` need no rank."""
    by_key = {key: entry for entry in reversed(ranked) for key in entry.keys}
    added = []
    for row in review.rows if review else ():
        entry = by_key.get(key_of(row["term"]))
        # A term that was put in other words, with the old ones among its variants, is still that entry.
        entry = entry or next(
            (by_key[key] for key in map(key_of, parts(row.get("variants", ""))) if key in by_key), None
        )
        spellings = [row["term"], *parts(row.get("variants", ""))]
        if entry is None or entry.reviewed is not None:
            added.append(entry := Entry(row["term"], "", [], acronyms=parts(row.get("acronym", ""))))
        entry.reviewed, entry.spellings = row, [*entry.spellings, *spellings]
    if review:
        seen = set(map(key_of, review.seen))
        for entry in ranked:
            entry.status = CANDIDATE if seen.intersection(entry.keys) else NEW
    listed, rejected, wanted_so_far, own = [], [], 0, set(always)
    for entry in [*ranked, *added]:
        if entry.reviewed is not None and entry.reviewed["status"] == REJECTED:
            rejected.append(entry)
        elif (
            entry.reviewed is not None
            or (entry.wanted and wanted_so_far < top)
            or any(row["key"] in own for row in entry.rows)
        ):
            listed.append(entry)
            wanted_so_far += entry.wanted
    return listed, rejected


def row_of(entry: Entry) -> Row:
    """Return an entry's cells. A reviewed row keeps all but its count, and one that a reviewer began is filled in."""
    row, reviewed = entry.cells(), entry.reviewed or {}
    was_ours = bool(reviewed.get("kind"))  # Then an empty cell was left so, or emptied, on purpose.
    kept = {name: cell for name, cell in reviewed.items() if name != "count" and (cell or was_ours)}
    return {name: row.get(name, "") for name in COLUMNS} | kept
