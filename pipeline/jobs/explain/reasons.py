"""Say in plain words why a row has its score."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from nlp.english.lexicon import hash_words
from nlp.ranking.evidence import INSIDE, PER_NAME_ALONE, weight_of
from nlp.ranking.words import IN_WIKIPEDIA, words
from pipeline.export.summary import as_score
from pipeline.store.columns import strings
from pipeline.tally import counted
from pipeline.tasks.rank.scoring import LARGEST_ODDS, is_plain_word

HIGH, LOW = 0.9, 0.35
"""A focus or a specificity between these is ordinary."""
DOUBTED = 0.6
"""Evidence under this share of what the counts alone would give calls for a reason, as does such a confidence."""


def reasons(row: Mapping[str, Any], pages: int) -> Iterator[str]:
    """Yield the lines that explain the score of a row of all.parquet, in a run that mined so many pages."""
    parts = {"evidence": _evidence(row), "focus": _focus(row, pages), "specificity": _specificity(row)}
    parts["confidence"] = [_confidence(row)]
    yield f"Score {as_score(row['score'])} of 100, from {' x '.join(parts)}"
    for part, (first, *others) in parts.items():
        yield f"  {part:<12}{row[part]:7,.2f}  {first}"
        yield from (f"{'':23}{line}" for line in others)


def _evidence(row: Mapping[str, Any]) -> list[str]:
    inside = row["total"] - row["count"]
    alone = f"It stands alone {counted(row['count'], 'time')}" if row["count"] else "It never stands alone"
    lines = [f"{alone}, and {counted(inside, 'time')} inside longer phrases." if inside else f"{alone}."]
    if row["kind"] == "name" and is_plain_word(strings([row["phrase"]]))[0] and inside > PER_NAME_ALONE * row["count"]:
        return [*lines, "Only a few of those count, since a longer name may name another thing."]
    if row["evidence"] < DOUBTED * weight_of(np.array(row["count"] + INSIDE * inside)):
        if row["sites"] == 1:
            return [*lines, "That counts for little, since one page or site can say anything."]
        lines.append("That counts for less, since it comes from few sources, or from copies of one template.")
    return lines


def _focus(row: Mapping[str, Any], pages: int) -> list[str]:
    if 2 * row["pages"] > pages and np.isclose(row["focus"] * row["specificity"], LARGEST_ODDS):
        return ["Most of the pages use it, which puts it among the first."]
    if row["focus"] >= HIGH:
        return ["The pages treat it as a subject: they dwell on it, or on words like its own."]
    return ["The pages use it in passing." if row["focus"] < LOW else "The pages use it as they do most phrases."]


def _confidence(row: Mapping[str, Any]) -> str:
    if not row["count"]:
        return "It may be only a part of the longer phrases."
    if row["confidence"] < DOUBTED:
        return "So few independent uses cannot bear out that focus and specificity."
    return "Its uses bear out that focus and specificity."


def _specificity(row: Mapping[str, Any]) -> list[str]:
    good, bad = {
        "name": ("a true name", "a common word or a stray capital"),
        "noun": ("the name of a subject", "a word that suits any subject"),
        "phrase": ("a term", "a loose description or a stock phrase"),
    }[row["kind"]]
    odds = row["specificity"]
    lines = [f"It reads like {good if odds >= HIGH else bad}." if not LOW <= odds < HIGH else f"It may be {good}."]
    lists = words().lists(hash_words([row["key"]])).item()
    return lines + ["Wikipedia or WordNet lists it."] * (lists >= IN_WIKIPEDIA and row["kind"] == "phrase")
