"""Say in words what a run made of one phrase."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import duckdb
import pyarrow as pa

from nlp.english.lexicon import possible_keys
from pipeline import uses
from pipeline.errors import UserError
from pipeline.export.evidence import with_examples
from pipeline.export.summary import printable
from pipeline.jobs.explain.reasons import reasons
from pipeline.jobs.explain.tracing import Trace, trace
from pipeline.options import as_flag, flags_of
from pipeline.run import Run
from pipeline.slices.filters import RowOptions
from pipeline.store import database, results, storage
from pipeline.tally import counted

WIDTH, LISTED = 100, 8
LOST = {
    "slice": "It was found only on pages outside the slice.",
    "tagging": "In the main text of {pages}, its words were tagged as something else, or as part of a longer phrase.",
    "boilerplate": "On {pages}, it is only in boilerplate. --keep-boilerplate mines those lines too.",
    "language": "It is only on non-English pages: {pages}.",
}
ADVICE = "The cache lacks the work of that run. Give the run's flags, or its --cache, to see sentences and causes."


def explain_export(export: results.Export, phrase: str, place: str, cache: str) -> None:
    """Explain a run whose export lies at a place in the cache."""
    _write(export, explain(phrase, storage.read_sealed_json(f"{place}/{results.RUN}"), Run.read(cache, place)))


def explain_results(export: results.Export, phrase: str, out: str, cache: str) -> None:
    """Explain the run in a results folder: from its cached work or, where that is lost, from its results alone."""
    record = storage.read_json(f"{out}/{results.RUN}")
    try:
        lines = list(explain(phrase, record, Run.read(cache, f"{cache}/{results.EXPORTS}/{record['hash']}")))
    except (OSError, ValueError, UserError, duckdb.Error):
        lines = list(explain_stored(phrase, out, record))
    _write(export, lines)


def _write(export: results.Export, lines: Iterable[str]) -> None:
    (path,) = export.files.values()
    with storage.writing(path) as draft:
        draft.write_text("\n".join(map(printable, lines)), "utf-8")
    export.finish({})


def explain(typed: str, record: Mapping[str, Any], run: Run) -> Iterator[str]:
    """Yield the lines that explain a phrase. `record` is the run.json of a PhraseRanking."""
    keys = possible_keys(typed)
    rows, longer = _look_up(run, typed)
    if len(rows):
        for row in with_examples(rows, run, in_context=True).to_pylist():
            yield from _found(row, record, run)
    else:
        yield from _missing(typed, trace(run, typed, keys), record)
    if longer:
        yield from ("", *_listed("Longer phrases", longer))


def _look_up(run: Run, typed: str) -> tuple[pa.Table, list[tuple[str, int]]]:
    """Return a phrase's rows, each with its `place` among the exported rows, and the longer phrases."""
    condition = run.rows.condition()
    passing = f"(SELECT count(*) FROM ranked WHERE kind = own.kind AND rank <= own.rank AND {condition})"
    place = f"if({condition}, {passing}, NULL)" if condition else "rank"
    with run.ranked() as connection:
        longer = uses.longer_rows(connection, typed)[:LISTED].to_pylist()
        return uses.own_rows(connection, typed, f"{place} AS place"), [(row["phrase"], row["count"]) for row in longer]


def _found(row: Mapping[str, Any], record: Mapping[str, Any], run: Run) -> Iterator[str]:
    table, settings = f"{row['kind']}s.csv", record["settings"]
    rank = f"rank {row['rank']:,} of {record['tables'][table]:,} {row['kind']}s, by {settings['rank_by']}"
    yield from ("", f'"{row["phrase"]}" has {rank}.')
    if row["place"] is None:
        flags = (as_flag(name) for name, flag in flags_of([RowOptions]).items() if settings[name] != flag.default)
        yield f"It is in all.parquet, but was left out of {table} by {' or '.join(flags)}."
    elif row["place"] > settings["top"] and row["key"] in run.rows.always:
        yield f"It is listed in {table}, beyond --top, since --terms names it."
    elif row["place"] > settings["top"]:
        held = counted(settings["top"], "row")
        yield f"It is under the cut: {table} holds {held}. --top {row['place']} would list it."
    else:
        yield f"It is row {row['place']:,} of {table}."
    if not row["total"]:
        yield "It is on no page."
        return
    times, pages, sites = map(counted, (row["count"], row["pages"], row["sites"]), ("time", "page", "site"))
    yield f"Found {times}, on {pages} of {sites}." if row["count"] else "Found only inside longer phrases."
    yield from ("", *reasons(row, record["pages_mined"]), "")
    variants = [(entry["spelling"], entry["count"]) for entry in row["variants"] or ()]
    if row["count"]:
        yield from _listed("Variants", variants or [(row["phrase"], row["count"])])
    if row["top_site"]:
        top_sites = [(entry["site"], entry["count"]) for entry in row["top_sites"] or ()]
        yield from _listed("Top sites", top_sites or [(row["top_site"], row["count"])])
    for sentence in row["examples"]:
        yield from _quoted(sentence)
    if not row["examples"]:
        yield f"It has no sentence to show. --lean kept the text of only the first {len(run.with_text)} files."


def _missing(typed: str, found: Trace, record: Mapping[str, Any]) -> Iterator[str]:
    yield from ("", f'"{typed}" is in no table.')
    yield from (LOST[stage].format(pages=counted(count, "page")) for stage, count in found.pages.items())
    segments = len(record["sources"]["segments"])
    if not found.pages:
        yield f"It was never seen{'' if found.searched - found.unread == segments else ' in the text searched'}."
    if found.searched < segments:
        yield f"This looked at the text of only the first {found.searched} of {segments:,} files."
    if found.unread:
        yield f"{counted(found.unread, 'file')} could not be read again, so only part of the text there was searched."
    for mention in {mention.sentence["text"]: mention for mention in found.mentions}.values():
        yield from _quoted(mention.sentence)
        if "tagging" in found.pages:
            yield f"  Found there: {', '.join(mention.phrases) or 'no noun phrase'}"


def _quoted(sentence: Mapping[str, Any]) -> list[str]:
    text, start, end = sentence["text"].encode(), sentence["start"], sentence["end"]
    marked = (b"%s[[%s]]%s" % (text[:start], text[start:end], text[end:])).decode()
    lines = textwrap.wrap(marked, WIDTH - 2, break_on_hyphens=False)
    return ["", *(f"  {line}" for line in [*lines, sentence["page"]] if line)]


def _listed(title: str, counts: list[tuple[str, int]]) -> list[str]:
    entries = ", ".join(f"{name} ({count:,})" for name, count in counts[:LISTED])
    return textwrap.wrap(f"{title}: {entries}", WIDTH, subsequent_indent="  ", break_on_hyphens=False)


def explain_stored(typed: str, out: str, record: Mapping[str, Any]) -> Iterator[str]:
    with database.viewing({"ranked": results.ranked_in(out)}) as connection:
        rows = uses.own_rows(connection, typed).to_pylist()
    for row in rows:
        rows_of_kind, order = record["tables"][f"{row['kind']}s.csv"], record["settings"]["rank_by"]
        times, pages, sites = map(counted, (row["count"], row["pages"], row["sites"]), ("time", "page", "site"))
        variants = [(each["spelling"], each["count"]) for each in row["variants"] or ()]
        yield from ("", f'"{row["phrase"]}" has rank {row["rank"]:,} of {rows_of_kind:,} {row["kind"]}s, by {order}.')
        yield f"Found {times}, on {pages} of {sites}. Its score is {row['score']:,.2f}."
        yield "Variants: " + ", ".join(
            f"{name} ({count:,})" for name, count in variants or [(row["phrase"], row["count"])]
        )
    if not rows:
        yield from ("", f'"{typed}" is in no table.')
    yield from ("", ADVICE)
