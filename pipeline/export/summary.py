"""What the terminal shows when a run is done: the funnel, the top of each table, and where the files are."""

import csv
import io
from collections.abc import Iterator, Mapping
from itertools import accumulate, islice, zip_longest
from typing import Any

from pipeline.report.funnel import funnel_counts
from pipeline.store.results import read_start

ROWS, WIDTH, LINE = 10, 26, 100
ENOUGH_BYTES = 100_000


def summary(out: str, run: dict[str, Any], out_as_typed: str) -> Iterator[str]:
    """Yield the lines that describe a results folder. `run` is its run.json."""
    yield from (funnel(run), "")
    yield from side_by_side([_top(f"{out}/{name}", name, run["shown"]) for name in run["tables"]])
    yield ""
    yield from of_groups(run)
    yield from (f"Note: {printable(note)}" for note in run["notes"])
    names = dict.fromkeys(name.partition("/")[0] for name in run["files"])
    yield f"Results in {out_as_typed}: {', '.join([*names, 'run.json'])}"


def of_groups(run: Mapping[str, Any]) -> Iterator[str]:
    """Yield a small table of the groups' typical phrases and one of the trends, each followed by an empty line."""
    if not (groups := run.get("groups")):
        return
    some, by = groups["some"], groups["by"]
    part = f" ({len(some)} of {groups['size']:,})" * (len(some) < groups["size"])
    typical = [(each["group"], each["pages"], each["typical"]) for each in some]
    trends = [(kind, each["size"], each["first"]) for kind, each in groups["trends"].items()]
    for heading, rows in ((by, "pages", [f"most typical{part}"]), typical), (("trend", "rows", ["strongest"]), trends):
        if rows:
            starts = column(heading[0], heading[1], [(name, f"{size:,}") for name, size, _ in rows])
            ends = [_as_many_as_fit(phrases, LINE - len(starts[0]) - 3) for *_, phrases in (heading, *rows)]
            yield from (*side_by_side([starts, ends]), "")


def _as_many_as_fit(phrases: list[str], width: int) -> str:
    lines = list(accumulate(map(_cut, phrases), "{}, {}".format))
    return max([line for line in lines if len(line) <= width] or lines[:1], key=len)


def _cut(text: object) -> str:
    line = printable(" ".join(str(text).splitlines()))
    return line if len(line) <= WIDTH else line[: WIDTH - 3] + "..."


def funnel(run: Mapping[str, Any]) -> str:
    return " > ".join(f"{count:,} {label}" for label, count in funnel_counts(run))


def side_by_side(columns: list[list[str]]) -> Iterator[str]:
    for cells in zip_longest(*columns, fillvalue=""):
        padded = (cell.ljust(max(map(len, column))) for cell, column in zip(cells, columns, strict=True))
        yield "   ".join(padded).rstrip()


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
    rows = [(_cut(text), str(value)) for text, value in [(name, measure), *top]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"{text:<{widths[0]}} {value:>{widths[1]}}" for text, value in rows]
