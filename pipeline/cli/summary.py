"""What the terminal shows when a run is done: the funnel, the top of each table, and where the files are."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import islice, zip_longest
from typing import Any

from pipeline.store.results import read_start

ROWS, WIDTH = 10, 26
ENOUGH_BYTES = 100_000
FUNNEL = {
    "pages_read": "pages",
    "pages_with_text": "with text",
    "pages_english": "in English",
    "pages_mined": "pages in the slice",
    "lines_kept": "lines kept",
    "occurrences": "occurrences",
}
SINGULAR = {
    "pages": "page",
    "pages in the slice": "page in the slice",
    "lines kept": "line kept",
    "occurrences": "occurrence",
    "distinct phrases": "phrase",
}


def summary(out: str, run: dict[str, Any], out_as_typed: str) -> Iterator[str]:
    """Yield the lines that describe a results folder. `run` is its run.json."""
    yield from (funnel(run), "")
    yield from side_by_side([_top(f"{out}/{name}", name, run["shown"]) for name in run["tables"]])
    yield ""
    yield from (f"Note: {printable(note)}" for note in run["notes"])
    names = dict.fromkeys(name.partition("/")[0] for name in run["files"])
    yield f"Results in {out_as_typed}: {', '.join([*names, 'run.json'])}"


def funnel(run: Mapping[str, Any]) -> str:
    return " > ".join(f"{count:,} {label}" for label, count in steps(run))


def side_by_side(columns: list[list[str]]) -> Iterator[str]:
    for cells in zip_longest(*columns, fillvalue=""):
        padded = (cell.ljust(max(map(len, column))) for cell, column in zip(cells, columns, strict=True))
        yield "   ".join(padded).rstrip()


def steps(run: Mapping[str, Any]) -> list[tuple[str, int]]:
    """Return what a run had left after each stage."""
    labels = FUNNEL | {"distinct": run.get("items", "")}
    if "outside the slice" not in run.get("drops", {}).get("pages", ()):
        del labels["pages_mined"]
    dropped = run.get("drops", {}).get("pages", {})
    if textless := sum(count for reason, count in dropped.items() if reason == "no text" or reason.startswith("over ")):
        run = {**run, "pages_with_text": run["pages_read"] - textless}
    return [
        (SINGULAR.get(label, label) if run[name] == 1 else label, run[name])
        for name, label in labels.items()
        if name in run
    ]


def printable(text: str) -> str:
    """Return page text that cannot steer a terminal."""
    return "".join(character if character.isprintable() or character == "\n" else "?" for character in text)


def as_score(score: float) -> str:
    """Return a score with three digits or more, so that a small one does not read as 0."""
    return f"{score:,.0f}" if score >= 99.95 else f"{score:#.3g}"


def _top(path: str, name: str, shown: list[str]) -> list[str]:
    label, number = shown
    start = io.StringIO(read_start(path, ENOUGH_BYTES).decode("utf-8-sig", "replace"), newline="")
    return column(name, number, [(row[label], row[number]) for row in islice(csv.DictReader(start, restval=""), ROWS)])


def column(name: str, measure: str, top: list[tuple[Any, Any]]) -> list[str]:
    """Return the lines of a table's first rows, each a label and a number."""
    top = [(text, as_score(float(value)) if measure == "score" else value) for text, value in top]
    labelled = [(printable(" ".join(str(text).splitlines())), str(value)) for text, value in [(name, measure), *top]]
    rows = [(text if len(text) <= WIDTH else text[: WIDTH - 3] + "...", value) for text, value in labelled]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"{text:<{widths[0]}} {value:>{widths[1]}}" for text, value in rows]
