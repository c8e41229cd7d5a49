"""Make a round's rows from the terms that were found and from what reviewers have done."""

from collections.abc import Iterator, Sequence

from pipeline.jobs.glossary.columns import CANDIDATE, NEW, REJECTED, STAMP, Review, Row, new_id, parts, stamp_of
from pipeline.jobs.glossary.entries import Entry, key_of


def chosen(
    ranked: Sequence[Entry], top: int, review: Review | None, always: Sequence[str]
) -> tuple[list[Entry], list[Entry]]:
    """Return the entries to list, and the rejected ones. Reviewed ones and the keys `always` need no rank."""
    by_key = {key: entry for entry in reversed(ranked) for key in entry.keys}
    by_term = {entry.term: entry for entry in reversed(ranked)}  # "AIDS" and "aid" have one key.
    by_id = {new_id(entry.term, ()): entry for entry in reversed(ranked)}
    added = []
    # Where two rows name one entry, it goes to the one that was offered for it.
    for term_id, row in sorted(review.rows.items() if review else (), key=lambda each: _is_renamed(*each)):
        spellings = [row["term"], *parts(row.get("variants", ""))]
        # A term that was put in other words is still that entry.
        found = by_term.get(row["term"]), *(by_key.get(key_of(each)) for each in spellings), by_id.get(term_id)
        entry = next((each for each in found if each and each.reviewed is None), None)
        if entry is None:
            added.append(entry := Entry(row["term"], "", [], acronyms=parts(row.get("acronym", ""))))
        entry.id, entry.reviewed = term_id, row | {"status": row.get("status") or CANDIDATE}
        entry.spellings = [*entry.spellings, *spellings]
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


def _is_renamed(term_id: str, row: Row) -> bool:
    return term_id != new_id(row["term"], ())


def rows_of(entries: Sequence[Entry], review: Review | None) -> Iterator[Row]:
    """Yield each entry's cells, with its stamp. A reviewed row keeps all but its count."""
    taken, revisions = (set(review.rows), review.revisions) if review else (set(), {})
    for entry in entries:
        row = entry.cells() | (entry.reviewed or {})
        taken.add(term_id := entry.id or new_id(entry.term, taken))
        yield row | {STAMP: stamp_of(term_id, revisions.get(term_id, 0), row)}
