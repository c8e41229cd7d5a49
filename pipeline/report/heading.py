"""Say what a run was, in the user's own words: its sources, its slice and its filters, and how two runs differ."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from pipeline.tally import counted

SOURCES = {"source": "{}", "site": "{}", "crawl": "crawl {}"}
QUESTIONS = {"keywords": "Keywords", "pattern": "Pattern", "to": "Examples", "phrase": "Phrase"}
SLICES = {
    "where": "{}",
    "only_sites": "sites {}",
    "only_tlds": "{} domains",
    "url_pattern": "addresses matching {}",
    "mentioning": "mentioning {}",
}
FILTERS = {
    "min_count": "found {} times or more",
    "min_sites": "on {} sites or more",
    "min_words": "of {} words or more",
    "max_words": "of {} words or fewer",
    "head": "with the head {}",
    "exclude": "without {}",
    "types": "names of type {}",
}
WORDED = (*SOURCES, *QUESTIONS, *SLICES, *FILTERS, "group_by", "focus", "reference", "data_url", "index_url")
"""The flags that the heading puts into words. Any other is shown as it was typed."""
SIZES = ("limit", "crawl_segment", "site_pages", "text_field")
"""Flags that choose how much of a source is read."""
IN_TITLE, IN_TAB = 70, 36
"""The most characters of a flag's value in the title, and of a side's name."""


class Heading(NamedTuple):
    """The top of the report."""

    title: str
    limits: str
    """What was left out at the user's wish, or by accident."""
    facts: list[tuple[str, str]]


def heading(question: str, run: Mapping[str, Any], facts: Iterable[tuple[str, str]] = ()) -> Heading:
    """Describe a run from its run.json. `facts` are the job's own."""
    given, summary = run["given"], run.get("sources", {}).get("summary", "")
    named, pages, rows = (_worded(given, words) for words in (SOURCES, SLICES, FILTERS))
    skipped = counted(len(run["skipped"]), "damaged file") if run.get("skipped") else ""
    others = {name: value for name, value in given.items() if name not in WORDED}
    lines = [
        ("Sources", f"{named} ({summary})" if named and summary else summary),
        *((QUESTIONS[name], text) for name, text in as_read(given).items() if name in QUESTIONS),
        *facts,
        ("Only pages", pages),
        ("Only rows", rows),
        ("Skipped", skipped),
        ("Other flags", " ".join(_as_typed(name, value) for name, value in others.items())),
    ]
    source = shortened(named or summary)
    limits = [shortened(pages), shortened(rows), skipped and f"{skipped} skipped"]
    title = f"{question} in {source}" if source else question
    return Heading(title, "; ".join(filter(None, limits)), [line for line in lines if line[1]])


def as_read(given: Mapping[str, Any], short: bool = False) -> dict[str, str]:
    """Return flags' values as people read them. A list from Python is stored as quoted CSV, and loses its quotes."""
    texts = {name: str(value) for name, value in given.items()}
    for name, text in texts.items():
        if name != "pattern" and re.fullmatch(r'(?:(?:"[^"]*")+,)+', text):
            texts[name] = ", ".join(next(csv.reader([text]))[:-1])
    return {name: shortened(text) for name, text in texts.items()} if short else texts


def described(given: Mapping[str, Any], summary: str) -> str:
    """Return a run's sources and slice in one line."""
    return "; ".join(filter(None, [_worded(given, SOURCES) or summary, _worded(given, SLICES)]))


def side_names(sides: Iterable[Mapping[str, Any]], summaries: Sequence[str], folders: Sequence[str]) -> list[str]:
    """Name two runs by what differs between the flags that they were given, or else between their folders."""
    one, other = sides
    differing = [
        {name: value for name, value in own.items() if value != rival.get(name)}
        for own, rival in ((one, other), (other, one))
    ]
    if all("where" in flags for flags in differing):
        differing[0]["where"], differing[1]["where"] = _without_shared_tests(one["where"], other["where"])
    sources = [_worded(flags, SOURCES) for flags in differing]
    if any(sources):  # The sample has no flag, and two crawls may be read for one site.
        sources = _without_shared_folders([name or summary for name, summary in zip(sources, summaries, strict=True)])
    slices = [_worded(flags, SLICES) for flags in differing]
    by_pages = ["; ".join(filter(None, pair)) or "all pages" for pair in zip(sources, slices, strict=True)]
    others = [{name: value for name, value in flags.items() if name in SIZES} for flags in differing]
    by_size = [" ".join(_as_typed(*flag) for flag in flags.items()) for flags in others]
    for pair in by_pages, by_size, _without_shared_folders(folders):
        names = [shortened(name, IN_TAB) for name in pair]
        if all(names) and names[0] != names[1]:
            return names
    return ["the focus", "the reference"]


def shortened(text: str, most: int = IN_TITLE) -> str:
    """Cut the middle out of a long text, since paths and conditions often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def _worded(given: Mapping[str, Any], words: Mapping[str, str]) -> str:
    texts = as_read(given)
    return "; ".join(wording.format(texts[name]) for name, wording in words.items() if name in texts)


def _as_typed(name: str, value: object) -> str:
    return f"--{name.replace('_', '-')}" + ("" if value is True else f" {value}")


def _without_shared_folders(paths: Sequence[str]) -> list[str]:
    one, other = (path.rstrip("/").split("/") for path in paths)
    while one[1:] and other[1:] and one[0] == other[0]:
        del one[0], other[0]
    return ["/".join(one), "/".join(other)]


def _without_shared_tests(*conditions: str) -> list[str]:
    """Leave out what two conditions share, if each is just some tests with AND between them."""
    if any(re.search(r"\b(or|between|case)\b|\([^)]*\band\b", each, re.IGNORECASE) for each in conditions):
        return list(conditions)
    tests = [
        re.split(r"\s+and\s+(?=[^']*(?:'[^']*'[^']*)*$)", each.strip(), flags=re.IGNORECASE) for each in conditions
    ]
    own = [" AND ".join(test for test in each if test not in rival) for each, rival in (tests, tests[::-1])]
    return own if all(own) else list(conditions)
