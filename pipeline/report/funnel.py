"""What each stage kept and left out, with what each reason means."""

import tomllib
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

UNITS = {
    "files": "Files passed over",
    "sheets": "Sheets passed over",
    "records": "Records that hold no page",
    "pages": "Pages",
    "blocks": "Blocks left out",
    "lines": "Lines",
    "sentences": "Sentences cut",
    "tokens": "Words left out",
    "phrases": "Occurrences",
}
"""In the order of the stages."""
KEPT = {"pages": "pages_mined", "lines": "lines_kept", "phrases": "occurrences"}
OUTSIDE = "outside the slice"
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


class Drop(NamedTuple):
    reason: str
    count: int  # type: ignore[assignment]
    meaning: str
    example: str
    is_real: bool
    """Whether the example comes from this run, or is made up."""


class Stage(NamedTuple):
    title: str
    total: int
    kept: int | None
    drops: list[Drop]
    caption: str


def explanation(reason: str) -> dict[str, str]:
    """Return a reason's `meaning` and a made-up `example`. "RTF, which is not read" is found by its end."""
    return _reasons().get(reason) or _reasons().get(reason.rpartition(", ")[2], {})


@cache
def _reasons() -> dict[str, dict[str, str]]:
    return tomllib.loads((files(__package__) / "reasons.toml").read_text("utf-8"))


def is_sliced(run: Mapping[str, Any]) -> bool:
    return OUTSIDE in run.get("drops", {}).get("pages", ())


def funnel(run: Mapping[str, Any]) -> Iterator[Stage]:
    """Yield the stages of a run, given its run.json."""
    drops = run.get("drops", {})
    # A slice's report may go to someone who should see nothing of the other pages.
    examples = {} if is_sliced(run) else run.get("drop_examples", {})
    for unit in dict.fromkeys([*UNITS, *drops]):
        kept, dropped = run.get(KEPT.get(unit, "")), drops.get(unit, {})
        if kept is None and not dropped:
            continue
        title, caption = UNITS.get(unit, unit), ""
        if is_sliced(run) and unit == "lines":
            caption = "Of the pages in the slice."
        elif is_sliced(run) and unit != "pages":
            if not dropped:
                continue
            # These are dropped before the slice is chosen, so they do not add up with what it kept.
            title, kept, caption = title + " left out" * (kept is not None), None, "Of all pages, not only the slice."
        explained = [_drop(reason, count, examples.get(reason, "")) for reason, count in dropped.items()]
        yield Stage(title, (kept or 0) + sum(dropped.values()), kept, explained, caption)


def _drop(reason: str, count: int, example: str) -> Drop:
    known = explanation(reason)
    return Drop(reason, count, known.get("meaning", ""), example or known.get("example", ""), bool(example))


def funnel_counts(run: Mapping[str, Any]) -> list[tuple[str, int]]:
    """Return what a run had left after each stage."""
    labels = FUNNEL | {"distinct": run.get("items", "")}
    if not is_sliced(run):
        del labels["pages_mined"]
    dropped = run.get("drops", {}).get("pages", {})
    if textless := sum(count for reason, count in dropped.items() if reason == "no text" or reason.startswith("over ")):
        run = {**run, "pages_with_text": run["pages_read"] - textless}
    return [
        (SINGULAR.get(label, label) if run[name] == 1 else label, run[name])
        for name, label in labels.items()
        if name in run
    ]
