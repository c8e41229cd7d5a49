"""Write the glossary's files."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from nlp import weights
from nlp.acronyms.senses import Sense
from nlp.english.lexicon import possible_keys
from pipeline.export.evidence import add_evidence
from pipeline.export.long_forms import believed, senses_of
from pipeline.jobs.glossary import columns, rounds
from pipeline.jobs.glossary.columns import ACRONYM_COLUMNS, COLUMNS, STAMP, STATUSES, Review, Row
from pipeline.jobs.glossary.entries import Entry, RankedRows, key_of, ranked_entries
from pipeline.jobs.glossary.tbx import write_tbx
from pipeline.jobs.glossary.uses import add_uses
from pipeline.jobs.glossary.workbook import write_workbook
from pipeline.jobs.table_export import TableExport
from pipeline.report import REPORT, Report, Tab
from pipeline.report.rendering import write_report
from pipeline.store import csv_files, database
from pipeline.store.columns import as_array, strings

MEANINGS = {
    "acronym": "The short form that the text gives for it.",
    "spellings": "The other ways in which the text writes it.",
    "example": "A sentence that uses it.",
    "definition": "The text's own defining sentence, if it has one.",
    "page": "Where the definition stands, or else the example.",
    "count": "How many times it or its acronym is used, alone or inside a longer phrase.",
    "status": "What a reviewer has said of it. A new term has not been shown to one.",
}


@dataclass
class GlossaryExport(TableExport):
    review: Review | None = None

    def write(self) -> None:
        files, settings, senses = self.export.files, self.record["settings"], senses_of(self.run)
        senses = believed(senses, candidates := self._ranked_rows(senses))
        ranked_rows = RankedRows(candidates.to_pylist(), settings["rank_by"])
        ranked = ranked_entries(ranked_rows, senses)
        listed, rejected = rounds.chosen(ranked, settings["top"], self.review, self.run.rows.always)
        shown = {*listed, *rejected}
        read = dict.fromkeys([*(entry for entry in ranked if entry in shown or entry.acronyms), *listed, *rejected])
        add_uses(list(read), shown, ranked_rows, self.run)
        self._add_examples([entry for entry in listed if entry.rows])

        names = [*COLUMNS, *(self.review.columns if self.review else ()), STAMP]
        stamped = list(rounds.rows_of([*listed, *rejected], self.review))
        rows, out = stamped[: len(listed)], stamped[len(listed) :]
        acronyms = _acronyms(senses, ranked)
        csv_files.write_csv(files[columns.CSV], [table := _table(rows, names)], names)
        csv_files.write_csv(files[columns.REJECTED_CSV], [_table(out, names)], names)
        csv_files.write_csv(files[columns.ACRONYMS], [acronyms], ACRONYM_COLUMNS)
        write_workbook(files[columns.WORKBOOK], {"Glossary": rows} | ({"Rejected": out} if out else {}), names)
        write_tbx(files[columns.TBX], zip(rows, map(_example_page, listed, rows), strict=True))

        described = self._described(rows, out, len(acronyms))
        write_report(files[REPORT], described, _report(table.select(COLUMNS), acronyms))
        self.export.finish(described)

    def _ranked_rows(self, senses: Sequence[Sense]) -> pa.Table:
        """Return the best rows that pass the filters, and those of every acronym, reviewed term and user's term."""
        named = [form for sense in senses for form in (sense.short, *sense.forms)]
        for row in self.review.rows.values() if self.review else ():
            named += [
                row["term"],
                *(each for name in ("variants", "acronym") for each in columns.parts(row.get(name, ""))),
            ]
        keys = pa.table(
            {"key": strings(sorted({key for form in named for key in possible_keys(form)}.union(self.run.rows.always)))}
        )
        settings = self.record["settings"]
        with self.run.ranked() as connection:
            database.register(connection, "named", keys.to_reader)
            rows = f"FROM (SELECT *, {self.run.rows.condition()} AS wanted FROM ranked)"
            # A term may have two rows, as a name and as a noun.
            best = (
                f'{rows} WHERE wanted AND key NOT IN (FROM named) ORDER BY "{settings["rank_by"]}" DESC, phrase, kind'
            )
            queries = f"{best} LIMIT {2 * settings['top']:d}", f"{rows} WHERE key IN (FROM named)"
            return pa.concat_tables(connection.sql(query).to_arrow_table() for query in queries)

    def _add_examples(self, entries: Sequence[Entry]) -> None:
        keys = strings(entry.rows[0]["within"] or entry.rows[0]["key"] for entry in entries)
        rows = pa.table({"key": keys, "kind": strings(entry.rows[0]["kind"] for entry in entries)})
        found = add_evidence(rows, self.run)["examples"].to_pylist()
        for entry, examples in zip(entries, found, strict=True):
            entry.example = min(examples or [{}], key=lambda each: each.get("text", "") in entry.definition)

    def _described(self, rows: Sequence[Row], rejected: Sequence[Row], acronyms: int) -> dict[str, Any]:
        described = {**self.described(filtered_out=False), "items": self.layout.items, "distinct": len(rows)}
        described |= {"tables": {columns.CSV: len(rows)}, "shown": ["term", "count"], "acronyms": acronyms}
        described["models"]["definitions"] = weights.checksum("definitions")
        described["definitions"] = sum(bool(row["definition"]) for row in rows)
        if (read := len(self.run.with_text)) < len(self.run.segments):
            described["notes"].append(
                f"counts, acronyms and definitions are from the {read} segments that --lean keeps."
            )
        if self.review:
            statuses = Counter(row["status"] for row in (*rows, *rejected))
            described["review"] = {status: statuses.pop(status, 0) for status in STATUSES}
            counted = ", ".join(f"{count:,} {status}" for status, count in described["review"].items())
            described["notes"].append(f"after the review: {counted}.")
            if statuses:
                unknown = ", ".join(repr(status[:30]) for status in sorted(statuses)[:5])
                described["notes"].append(f"terms with another status ({unknown}) were kept as they are.")
        return described


def _table(rows: Sequence[Row], names: Iterable[str]) -> pa.Table:
    cells = {name: strings(row.get(name, "") for row in rows) for name in names}
    return pa.table(cells | {"count": cells["count"].cast(pa.int64())})


def _acronyms(senses: Sequence[Sense], ranked: Sequence[Entry]) -> pa.Table:
    entries = {(acronym, key): entry for entry in ranked for acronym in entry.acronyms for key in entry.keys}
    spellings: dict[Entry, dict[str, str]] = {}
    for sense in sorted(senses, key=lambda sense: (-sense.pages, sense.short)):
        own = spellings.setdefault(entries[sense.short, key_of(sense.forms[0])], {})
        own.setdefault(key_of(sense.short), sense.short)
    found = [(columns.BETWEEN.join(own.values()), entry) for entry, own in spellings.items()]
    found.sort(key=lambda each: (-each[1].count, each[0], each[1].term))
    texts = strings(short for short, _ in found), strings(entry.term for _, entry in found)
    numbers = (
        as_array(np.array([getattr(entry, name) for _, entry in found], np.int64)) for name in ("count", "pages")
    )
    return pa.table([*texts, *numbers], ACRONYM_COLUMNS)


def _example_page(entry: Entry, row: Row) -> str:
    return entry.example.get("page", "") if row["example"] == entry.example.get("text") else ""


def _report(terms: pa.Table, acronyms: pa.Table) -> Report:
    terms = terms.rename_columns({"variants": "spellings"})  # To the report, variants are lists with counts.
    tabs = [
        Tab("Terms", columns.CSV, terms.column_names, terms, len(terms), "term", searched=["acronym", "spellings"]),
        Tab("Acronyms", columns.ACRONYMS, ACRONYM_COLUMNS, acronyms, len(acronyms), "acronym", searched=["long_form"]),
    ]
    return Report("Glossary", tabs, MEANINGS)


def export_glossary(**arguments: Any) -> None:
    GlossaryExport(**arguments).write()
