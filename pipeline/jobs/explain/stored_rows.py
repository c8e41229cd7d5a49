"""Explain a phrase from a results folder alone, where the cache has lost the run's work or another version did it."""

from collections.abc import Iterator, Mapping
from typing import Any

from pipeline.jobs.phrases import lookup
from pipeline.steps.ranking import viewed
from pipeline.store import results
from pipeline.tally import counted

ADVICE = "The cache lacks the work of that run. Give the run's flags, or its --cache, to see sentences and causes."


def explain_stored(typed: str, out: str, run: Mapping[str, Any]) -> Iterator[str]:
    with viewed(results.ranked_in(out), "ranked") as connection:
        rows = lookup.own_rows(connection, typed).to_pylist()
    for row in rows:
        rows_of_kind, order = run["tables"][f"{row['kind']}s.csv"], run["settings"]["rank_by"]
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
