"""The glossary's entries: the ranked rows of every kind in one list, with each acronym joined to its long form."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nlp.acronyms.senses import Sense, in_singular
from nlp.english.lexicon import fold, possible_keys
from nlp.ranking.evidence import strength_of
from pipeline.jobs.glossary.columns import BETWEEN, CANDIDATE, Row

MOST_VARIANTS, AS_ACRONYM = 5, 0.25
Ranked = Mapping[str, Any]
"""A row of all.parquet."""


@dataclass(eq=False)
class Entry:
    term: str
    kind: str
    keys: list[str]
    """The keys by which a reviewer's row may name it."""
    rows: list[Ranked] = field(default_factory=list)
    """The first gives its example."""
    score: float = 0
    wanted: bool = False
    """Whether it passes the filters on rows."""
    spellings: list[str] = field(default_factory=list)
    acronyms: list[str] = field(default_factory=list)
    status: str = CANDIDATE
    reviewed: Row | None = None
    id: str = ""
    """Its id in the review, if it has been reviewed."""
    count: int = 0
    pages: int = 0
    definition: str = ""
    page: str = ""
    example: Mapping[str, Any] = field(default_factory=dict)

    def cells(self) -> Row:
        variants = {spelling.casefold(): spelling for spelling in sorted(self.spellings)}  # Lower case wins.
        shown = {each.casefold() for each in (self.term, *self.acronyms)}
        others = [variants[each] for each in dict.fromkeys(map(str.casefold, self.spellings)) if each not in shown]
        return {
            "term": self.term,
            "kind": self.kind or ("phrase" if " " in self.term else "noun"),
            "acronym": BETWEEN.join(self.acronyms),
            "variants": BETWEEN.join(others[:MOST_VARIANTS]),
            "definition": self.definition,
            "example": self.example.get("text", ""),
            "page": self.page or self.example.get("page", ""),
            "count": str(self.count),
            "status": self.status,
        }


def key_of(term: str) -> str:
    """Return the key that a term has, whatever their case, hyphens and number."""
    return min(possible_keys(term), key=lambda key: (len(key), key))


class RankedRows:
    """The rows that entries are made from: the best, and those of every acronym and reviewed term.

    Each also says whether it is `wanted`. `measure` is the column that ranks them.
    """

    def __init__(self, rows: Sequence[Ranked], measure: str) -> None:
        self.measure, self.by_key = measure, dict[str, list[Ranked]]()
        for row in sorted(rows, key=lambda row: (-row[measure], row["kind"])):
            self.by_key.setdefault(row["key"], []).append(row)

    def weight(self, row: Ranked) -> float:
        """Return a row's measure, in a form that can be added up."""
        return strength_of(row["score"]) if self.measure == "score" else row[self.measure]

    def with_keys(self, keys: Iterable[str]) -> list[Ranked]:
        return [row for key in sorted(keys) for row in self.by_key.get(key, ())]

    def of_acronym(self, short: str) -> list[Ranked]:
        return [row for row in self.with_keys([fold(short)]) if _is_written(row, short)]

    def counted_for(self, entry: Entry) -> list[tuple[Ranked, str]]:
        """Return the rows whose uses are an entry's, each with the acronym that it is, if any."""
        found = {id(row): (row, "") for row in entry.rows}
        found |= {id(row): (row, short) for short in entry.acronyms for row in self.of_acronym(short)}
        if entry.reviewed is not None:  # A reviewer may have added variants.
            own = {row["key"] for row, _ in found.values()}
            added = {key for keys in map(possible_keys, entry.spellings) if own.isdisjoint(keys) for key in keys}
            found |= {id(row): (row, "") for row in self.with_keys(added)}
        return list(found.values())


def ranked_entries(rows: RankedRows, senses: Sequence[Sense]) -> list[Entry]:
    """Return the entries, best first."""
    entries, taken = _of_acronyms(rows, senses)
    for own in rows.by_key.values():
        if own := [row for row in own if id(row) not in taken]:
            # A word that is read both as a name and as a noun is one term.
            best = next((row for row in own if row["wanted"]), own[0])
            term = _base_form(best)
            entries.append(
                Entry(term, best["kind"], [key_of(term)], [best], rows.weight(best), best["wanted"], _spellings(best))
            )
    return sorted(entries, key=lambda entry: (-entry.score, entry.term))


def _of_acronyms(rows: RankedRows, senses: Sequence[Sense]) -> tuple[list[Entry], set[int]]:
    """Return an entry for each long form, and the ids of the rows that went into them.

    An entry's score is the sum of its rows' weights. An acronym's weight is divided among its meanings, in proportion
    to the pages that spell each out.
    """
    entries: dict[str, Entry] = {}
    taken, measure = set[int](), rows.measure
    pages: Counter[str] = Counter()
    for sense in senses:
        pages[sense.short] += sense.pages
    for sense in senses:
        keys = sorted({key for form in sense.forms for key in possible_keys(form)})
        long_rows = [row for row in rows.with_keys(keys) if id(row) not in taken]
        short_rows = rows.of_acronym(sense.short)
        # Headings and lists add capitals, and "(CTEs)" a plural, that the running text may not have.
        same = [row for row in long_rows if row["count"] and row["key"] in possible_keys(sense.long)]
        shown = _base_form(max(same, key=lambda row: row["count"])) if same else sense.long
        term = sense.long if (sense.long.islower() and not shown.islower()) or len(sense.long) < len(shown) else shown
        entry = next((entries[key] for key in keys if key in entries), None) or Entry(term, _kind(term), [])
        entries |= {key: entry for key in keys if key not in entries}
        entry.score += sum(map(rows.weight, long_rows))
        entry.score += sum(map(rows.weight, short_rows)) * sense.pages / pages[sense.short]
        entry.rows += [*sorted(long_rows, key=lambda row: -row[measure]), *short_rows * sense.is_main]
        entry.rows.sort(key=lambda row: row["count"] < 2)  # The one use of a long form may be a line of a list.
        entry.keys += map(key_of, [*sense.forms, *[sense.short] * sense.is_main])
        entry.wanted |= any(row["wanted"] for row in (*long_rows, *short_rows))
        entry.spellings += [*sense.forms, *(spelling for row in long_rows for spelling in _spellings(row))]
        entry.acronyms += [sense.short] * (sense.short not in entry.acronyms)
        taken.update(map(id, [*long_rows, *short_rows]))
    return list(dict.fromkeys(entries.values())), taken


def _is_written(row: Ranked, short: str) -> bool:
    """Say whether a row is an acronym's. A manual has both "JSON" and "json", but "HOT" is few of the uses of "hot"."""
    uses = sum(each["count"] for each in row["variants"] or () if in_singular(each["spelling"]) == short)
    return in_singular(row["phrase"]) == short or uses > AS_ACRONYM * row["count"]


def _spellings(row: Ranked) -> list[str]:
    return [row["phrase"], *(variant["spelling"] for variant in row["variants"] or ())]


def _kind(long_form: str) -> str:
    words = re.findall(r"[^\W\d]{4,}", long_form)
    return "name" if words and all(word[0].isupper() for word in words) else "phrase" if " " in long_form else "noun"


def _base_form(row: Ranked) -> str:
    """A glossary has a term in the singular, unless the text seldom does, as with "economies of scale"."""
    variants: Iterable[Mapping[str, Any]] = row["variants"] or ()
    singular = [each for each in variants if fold(each["spelling"]) == row["key"]]
    if row["kind"] == "name" or 10 * sum(each["count"] for each in singular) < max(row["count"], 1):
        return row["phrase"]
    return max(singular, key=lambda each: (each["count"], each["spelling"]))["spelling"]
