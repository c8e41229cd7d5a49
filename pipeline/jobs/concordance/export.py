"""Write a phrase's uses, its companions, and the report of both."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.english.written_forms import as_whole_words, pattern_of
from pipeline.errors import UserError
from pipeline.export.evidence import sentences_at
from pipeline.export.record import checked_tally, describe
from pipeline.jobs.concordance import companions, lines
from pipeline.jobs.concordance.descriptions import descriptions
from pipeline.report import REPORT, Report, Tab
from pipeline.report.rendering import write_report
from pipeline.run import Run
from pipeline.store import csv_files
from pipeline.store.columns import as_array, as_lists, numbers_of
from pipeline.store.results import Export
from pipeline.tally import counted
from pipeline.uses import longer_rows, own_rows

LINES, COMPANIONS = "concordance.csv", "companions.csv"
REPORTED_LINES = 20_000
MEANINGS = {
    "left": "What stands before the phrase in its sentence.",
    "right": "What follows it there.",
    "relation": "Whether it describes the phrase, before it or after “is”, or only stands in the same sentence.",
    "score": "How much oftener it goes with the phrase than chance would have it. Over 11 is seldom chance.",
    "count": "How many times it goes with the phrase.",
}


def export_concordance(export: Export, record: Mapping[str, Any], run: Run, phrase: str) -> None:
    first, sizes = list[pa.Table](), [0]
    with run.ranked() as connection:
        rows = _rows_meant(connection, phrase)
        row, *others = rows.to_pylist()
        spellings = [row["phrase"], *(each["spelling"] for each in row["variants"] or ()), row["key"]]
        pattern, seen = as_whole_words(pattern_of(spellings)), companions.Companions(connection)

        def every_line() -> Iterator[pa.Table]:
            for uses in run.uses(rows[:1]):
                cut = lines.lines(sentences_at(uses.place, run), pattern)
                seen.add(companions.DESCRIBES, uses, *descriptions(cut, row["kind"] == "name"))
                keys = (nearby := uses.neighbours()).key
                of_others = pc.indices_nonzero(pc.not_equal(keys, rows["key"][0]))
                seen.add(companions.NEARBY, nearby, keys.take(of_others), of_others)
                first.append(cut.slice(0, max(REPORTED_LINES - sum(sizes), 0)))
                sizes.append(len(cut))
                yield cut

        csv_files.write_csv(export.files[LINES], every_line(), lines.COLUMNS)
        best = seen.ranked(sum(sizes), record["settings"]["top"])
    examples = sentences_at(numbers_of(best["place"]), run)
    best = best.append_column("example", examples.field("text"))
    best = best.append_column("examples", as_lists(np.arange(len(best) + 1), examples))
    csv_files.write_csv(export.files[COMPANIONS], [best], companions.COLUMNS)

    described: dict[str, Any] = describe(record, checked_tally(run), run) | {
        "items": f"uses of {row['phrase']}",
        "distinct": sum(sizes),
    }
    described |= {"tables": {COMPANIONS: len(best)}, "shown": ["phrase", "score"], "total": row["total"]}
    described["notes"] += [
        f'"{each["phrase"]}" has {counted(each["total"], "use")} of its own. Type it so.' for each in others
    ]
    if len(run.with_text) < len(run.segments):
        kept = counted(len(run.with_text), "file")
        described["notes"].append(
            f"--lean kept the text of {kept}, so only some of the {row['total']:,} uses are listed."
        )
    shown = pa.concat_tables(first) if first else pa.table({name: pa.nulls(0, pa.string()) for name in lines.COLUMNS})
    tabs = [
        Tab("Uses", LINES, lines.COLUMNS, shown, sum(sizes), "match", "", searched=["left", "right", "page"]),
        Tab("Companions", COMPANIONS, companions.COLUMNS, best, len(best), measure="score"),
    ]
    write_report(
        export.files[REPORT], described, Report(f"Uses of “{row['phrase']}”", tabs, MEANINGS, marked=spellings[:1])
    )
    export.finish(described)


def _rows_meant(connection: Any, typed: str) -> pa.Table:
    """Return the rows that a phrase may mean, the likeliest first. Of Apple and apple, it is the one that was typed."""
    if not len(rows := own_rows(connection, typed)):
        longer = longer_rows(connection, typed)["phrase"][:5].to_pylist()
        hint = f"Longer phrases hold it: {', '.join(longer)}. " if longer else ""
        raise UserError(
            f'"{typed}" is no phrase of these pages. {hint}ExplainPhrase says why, and KeywordSearch finds any words.'
        )
    misfits = [(row["phrase"] != typed, (row["kind"] == "name") == typed.islower()) for row in rows.to_pylist()]
    return rows.take(as_array(np.array(sorted(range(len(rows)), key=misfits.__getitem__))))
