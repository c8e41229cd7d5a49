"""What the acronyms of a run stand for."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from nlp.acronyms.senses import Sense, in_singular, senses, without_chance_meanings
from pipeline.run import Run
from pipeline.store import tables
from pipeline.store.columns import as_mask, as_numbers, strings, whole

MOST_SHOWN, LEAST_SHARE = 3, 0.1
"""A cell shows at most this many meanings. Each needs at least this share of the commonest one's pages."""


def senses_of(run: Run, among: pa.Array | None = None) -> list[Sense]:
    """Return the meanings that the pages which count give, for all acronyms or for those `among` some strings.

    A passage has one vote, however many pages repeat it.
    """
    given: set[tuple[str, str, int]] = set()
    for segment in run.with_text:
        pairs = tables.read_whole(tables.side_table(run.tables(segment).occurrences, "acronyms"))
        pairs = pairs.filter(as_mask(run.pages(segment).pages[as_numbers(whole(pairs["row"]))]))
        if among is not None:
            pairs = pairs.filter(pc.is_in(pc.ascii_rtrim(pairs["short"], "s"), pc.ascii_rtrim(among, "s")))
        given.update(zip(*(pairs[name].to_pylist() for name in ("short", "long", "passage")), strict=True))
    return senses(Counter((short, long) for short, long, _ in given))


def believed(found: Sequence[Sense], rows: pa.Table) -> list[Sense]:
    """Drop the meanings that match an acronym by chance. `rows` are ranked, and say how many pages use each."""
    shorts = strings(form for sense in found for form in (sense.short, f"{sense.short}s"))
    own = rows.select(["phrase", "pages"]).filter(pc.is_in(whole(rows["phrase"]).cast(pa.large_string()), shorts))
    ascending = sorted(own.to_pylist(), key=lambda row: row["pages"])
    return without_chance_meanings(found, {in_singular(row["phrase"]): row["pages"] for row in ascending})


def with_long_forms(rows: pa.Table, run: Run) -> pa.Table:
    """Add the column `long_form` to ranked rows. It is null for a row that is no acronym."""
    phrases, meanings = whole(rows["phrase"]).cast(pa.large_string()), defaultdict(list)
    for sense in believed(senses_of(run, phrases), rows):
        meanings[sense.short].append(sense)
    cells = {
        form: "; ".join(sense.long for sense in own[:MOST_SHOWN] if sense.pages >= LEAST_SHARE * own[0].pages)
        for short, own in meanings.items()
        for form in (short, f"{short}s")
        if in_singular(form) == short
    }
    return rows.append_column("long_form", strings(cells.values()).take(pc.index_in(phrases, strings(cells))))
