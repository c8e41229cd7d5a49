"""Write a phrase's uses, its companions, and the report of both."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.english.lexicon import possible_keys
from pipeline.errors import UserError
from pipeline.export.evidence import sentences_at
from pipeline.export.record import checked_tally, describe
from pipeline.jobs.concordance import companions, lines, uses
from pipeline.jobs.concordance.descriptions import descriptions
from pipeline.report import REPORT, Report, Tab
from pipeline.report.rendering import write_report
from pipeline.run import Run
from pipeline.store import csv_files, database
from pipeline.store.columns import as_array, as_flags, as_lists, as_mask, as_numbers, numbers_of, whole
from pipeline.store.results import Export
from pipeline.tally import counted
from pipeline.uses import as_whole_words, longer_rows, own_rows, pattern_of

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
        row, others = _meant(own_rows(connection, phrase).to_pylist(), phrase, connection)
        spellings = [row["phrase"], *(each["spelling"] for each in row["variants"] or ()), row["key"]]
        pattern, seen = as_whole_words(pattern_of(spellings)), companions.Companions(connection)

        def every_line() -> Iterator[pa.Table]:
            for found in uses.find(run, _rows_used(connection, row)):
                cut = lines.lines(sentences_at(found.places, run), pattern)
                words, rows = descriptions(cut, row["kind"] == "name")
                places = (as_array(each).take(rows) for each in (found.places, found.sentences))
                seen.add(pa.table([words, *places], found.neighbours.column_names), companions.DESCRIBES)
                seen.add(found.neighbours, companions.NEARBY)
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


def _meant(rows: list[dict[str, Any]], typed: str, connection: Any) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Return the row that was meant, and any others. Of Apple and apple, it is the one that was typed."""
    if not rows:
        longer = longer_rows(connection, possible_keys(typed))["phrase"][:5].to_pylist()
        hint = f"Longer phrases hold it: {', '.join(longer)}. " if longer else ""
        raise UserError(
            f'"{typed}" is no phrase of these pages. {hint}ExplainPhrase says why, and KeywordSearch finds any words.'
        )
    rows.sort(key=lambda row: (row["phrase"] != typed, (row["kind"] == "name") == typed.islower()))
    return rows[0], rows[1:]


def _rows_used(connection: Any, row: Mapping[str, Any]) -> pa.Table:
    """Return the `key` of a row and of each longer one in its `total`, with the `readings` of their uses."""
    longer = longer_rows(connection, [row["key"]]).select(["phrase", "key", "kind"])
    own = f"SELECT phrase, key, kind FROM ranked WHERE key = {database.literal(row['key'])}"
    own_rows = connection.sql(f"{own} ORDER BY kind != {database.literal(row['kind'])}").to_arrow_table()
    if len(own_rows) > 1:
        is_capitalised = as_flags(pc.match_substring_regex(whole(longer["phrase"]), "[A-Z]"))[1]
        longer = longer.filter(as_mask(is_capitalised == (row["kind"] == "name")))
    rows = pa.concat_tables([own_rows[:1], longer])
    database.register(connection, "used", rows.to_reader)
    twice = "SELECT key FROM ranked WHERE key IN (SELECT key FROM used) GROUP BY key HAVING count(*) > 1"
    has_twin = as_numbers(
        whole(pc.is_in(rows["key"], whole(connection.sql(twice).to_arrow_table()["key"]))).cast("uint8")
    )
    is_name = as_numbers(whole(pc.match_substring(rows["kind"], "name")).cast("uint8"))
    readings = np.where(has_twin, uses.AS_COMMON << is_name, uses.AS_COMMON | uses.AS_NAME)
    return rows.append_column("readings", as_array(readings))
