"""What run.json says of a run, with the notes on what the defaults left out and which flag keeps it."""

import platform
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from nlp import weights
from pipeline.errors import OR_SKIP, UserError
from pipeline.readers.context import NAME_IT, NoText
from pipeline.readers.inputs import Segment
from pipeline.run import Run
from pipeline.store import tables
from pipeline.tally import DUPLICATE, ENOUGH_SITES, NAMED, NO_DATE, UNREAD_PROSE, Tally, counted, listed

FORMAT = 1
"""Of run.json and all.parquet."""
NEARLY_ALL, STRAY_BYTES = 0.8, 10_000
NAMED_SOURCES = 64
LIBRARIES = ("phrasemill", "luigi", "duckdb", "pyarrow", "numba", "publicsuffixlist")
MODELS = ("language", "boilerplate", "tagger", "lexicon", "compounds", "known_terms", "chunker", "ranker")
NOTICEABLE = 0.02
FOREIGN = ("not English", "labelled as another language", "language undetermined")
LOSSES = (
    ("pages", {"not in English": FOREIGN}, "--detector none keeps them"),
    ("pages", {"empty": ("no text",)}, "If they are rows, check --text-field"),
    (
        "lines",
        {"menus, footers or markup": ("boilerplate",), "copies from other pages": ("copy of a template",)},
        "--keep-boilerplate keeps them",
    ),
    ("phrases", {"code or garbled text": ("code or damaged text",)}, "KeywordSearch and PatternCount search those too"),
)
"""The unit, the reasons in the tally by their sum in words, and what to do."""
CLUTTER = ("not text", "hidden, or a backup", "written by an earlier run", "a path list")
"""Any folder has a few such files."""


def describe(record: Mapping[str, Any], tally: Tally, run: Run) -> dict[str, Any]:
    """Return what was asked, with the versions, the counts and the notes of the run."""
    return {
        **record,
        "format": FORMAT,
        "versions": {"python": platform.python_version()} | {name: version(name) for name in LIBRARIES},
        "models": {name: weights.checksum(name) for name in MODELS},
        "pages_read": 0,
        **tally.totals,
        "few_sites": len(tally.some_sites) < ENOUGH_SITES,
        "drops": {unit: dict(reasons.most_common()) for unit, reasons in sorted(tally.drops.items())},
        "drop_examples": dict(sorted(tally.examples.items())),
        "skipped": tally.skipped,
        "templates": dict(tally.templates.most_common(20)),
        "cpu_seconds": {task: round(seconds, 2) for task, seconds in tally.seconds.items()},
        "notes": [*record.get("notes", ()), *of_tally(tally), *_reading_notes(tally, run)],
    }


def _reading_notes(tally: Tally, run: Run) -> Iterator[str]:
    if run.chosen:
        yield from of_dates(tables.read_tally(run.chosen))
    if "pages_crawled" in tally.totals:
        each = ((segment.label, tables.read_tally(run.tables(segment).lines)) for segment in run.segments)
        are_few = len(run.segments) <= min(NAMED_SOURCES, len(run.with_text))
        yield from of_treatments(dict(each) if are_few else {"all the sources": tally})


def checked_tally(run: Run) -> Tally:
    """Return a run's tally, with its files named as they were typed. Refuse a run that missed its field of text."""
    tally = run.tally()
    tally.skipped = _as_typed(tally.skipped, run.segments)
    _refuse_misnamed_field(tally, sum(file.size or 0 for segment in run.segments for file in segment.files))
    return tally


def _refuse_misnamed_field(tally: Tally, size: int) -> None:
    """A stray table in a folder is passed over. If such tables are nearly all that there is, they were meant."""
    unread, tables = tally.totals[UNREAD_PROSE], tally.drops.get("files", Counter())[NoText.reason]
    if tables and (not tally.totals["pages_read"] or unread > max(NEARLY_ALL * size, STRAY_BYTES)):
        example = tally.examples[NoText.reason]
        raise UserError(
            f"The sources are mostly tables with no field of text, such as {example}. {NAME_IT} --text-field. "
            "To see a file's fields, give it alone as --source."
        )


def _as_typed(errors: Sequence[str], segments: Iterable[Segment]) -> list[str]:
    """Return errors with their files named as the user typed them, since results are passed on to others."""
    labels = {file.name: file.label for segment in segments for file in segment.files} if errors else {}

    def relabelled(error: str) -> str:
        starts = (error[:end] for end in range(len(error), 0, -1))
        return error.replace(name, labels[name]) if (name := next(filter(labels.__contains__, starts), "")) else error

    return list(map(relabelled, errors))


def slice_notes(tally: Tally, domains: Iterable[str], filtered_out: bool) -> list[str]:
    """Say which of --only-sites had no page, and whether the filters on rows left none."""
    notes = ["the tables are empty, since no row passes the filters. all.parquet holds every row."] * filtered_out
    if unseen := sorted(set(domains).difference(tally.listed_domains)):
        notes.append(f"no page that was mined is from {listed(unseen)}. Check --only-sites.")
    return notes


def duplicate_notes(tally: Tally, all_known: bool) -> list[str]:
    """Say how many pages were given twice, and whether more may have been."""
    twice = tally.drops.get("pages", Counter())[DUPLICATE]
    notes = [f"{counted(twice, 'page')} had the name and text of another, and did not count again."] if twice else []
    return notes + ["this --lean run is too large to compare its files, so a page that is in two counts twice."] * (
        not all_known
    )


def of_tally(tally: Tally) -> list[str]:
    skipped = (f"skipped as damaged: {error.removesuffix(OR_SKIP)}." for error in tally.skipped[:NAMED])
    return [*skipped, *_why_empty(tally), *_passed_over(tally), *_losses(tally)]


def _passed_over(tally: Tally) -> Iterator[str]:
    for unit in ("files", "sheets") if (pages := tally.totals["pages_read"]) else ():
        said = [
            f"{counted(count, unit[:-1])}{_such_as(tally, reason, count)}: {reason}"
            for reason, count in tally.drops.get(unit, Counter()).most_common()
            if reason not in CLUTTER or (reason == CLUTTER[0] and count > pages)
        ]
        if said:
            yield f"passed over {'; '.join(said)}."


def _such_as(tally: Tally, reason: str, count: int) -> str:
    return f" ({example}{', ...' * (count > 1)})" if (example := tally.examples.get(reason)) else ""


def _losses(tally: Tally) -> Iterator[str]:
    totals, drops = tally.totals, tally.drops
    phrases = totals["occurrences"] + sum(drops.get("phrases", {}).values())
    wholes = {"pages": totals["pages_read"], "lines": totals["lines_read"], "phrases": phrases}
    for unit, kinds, cure in LOSSES:
        lost = Counter({words: sum(drops.get(unit, Counter())[each] for each in own) for words, own in kinds.items()})
        # Phrases are dropped before a slice is taken, so a slice's share of them is not known.
        is_known = unit != "phrases" or "outside the slice" not in drops.get("pages", ())
        if is_known and (lost := +lost) and lost.total() >= NOTICEABLE * wholes[unit]:
            share = f"{lost.total():,} of {counted(wholes[unit], unit[:-1])} ({lost.total() / wholes[unit]:.0%})"
            causes = (f"{words} ({count:,})" if len(lost) > 1 else words for words, count in lost.items())
            yield f"{share} left out as {' and as '.join(causes)}. {cure}."
    if (foreign := drops.get("paragraphs", Counter()).total()) > NOTICEABLE * totals["lines_read"]:
        yield f"{counted(foreign, 'foreign paragraph')} left out of mixed documents. --detector none keeps them."
    for reason, count in drops.get("pages", {}).items():
        if reason.startswith("a hidden "):
            yield f"{counted(count, reason.removeprefix('a '))} left out. --include-hidden reads what is hidden."
        if reason.startswith("over "):
            yield f"{counted(count, 'page')} left out as {reason}. Split such a page, or save it as a text file."


def of_treatments(treated: Mapping[str, Tally]) -> list[str]:
    """Say which sources went through the line model, given the tally of each one's main text."""
    kinds: dict[str, list[str]] = {}
    for name, tally in treated.items():
        crawled, pages = tally.totals["pages_crawled"], tally.totals["pages_english"]
        if pages and crawled in (0, pages):
            kind = "read as crawled pages" if crawled else "read as chosen text, with no search for menus"
            kinds.setdefault(kind, []).append(name)
        elif pages:
            kinds.setdefault("read partly as crawled pages", []).append(f"{name} ({crawled:,} of {pages:,})")
    if len(kinds) == 1 and len(treated) > 1:
        kinds = {kind: names if "partly" in kind else ["all the sources"] for kind, names in kinds.items()}
    return [f"{kind}: {listed(names, 3)}." for kind, names in sorted(kinds.items())]


def of_dates(tally: Tally) -> list[str]:
    """Say how many pages had a date that could not be read, given the tally of the step that read them."""
    if not (unread := tally.drops.get("dates", Counter())[NO_DATE]):
        return []
    return [f"{counted(unread, 'page')} had a date that cannot be read, such as {tally.examples[NO_DATE]!r}."]


def _reasons(tally: Tally, *units: str) -> str:
    counts = sum((tally.drops.get(unit, Counter()) for unit in units), Counter())
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.most_common()) or "there was no text"


def _why_empty(tally: Tally) -> list[str]:
    totals = tally.totals
    if not totals["pages_read"]:
        return [f"the tables are empty, since the sources hold no pages ({_reasons(tally, 'files', 'records')})."]
    if totals.get("pages_english") == 0:
        cause = "is in English" if tally.drops["pages"].keys() & FOREIGN else "has text"
        return [f"the tables are empty, since no page {cause} ({_reasons(tally, 'pages')})."]
    if totals.get("pages_mined") == 0:
        return [f"the tables are empty, since no page is in the slice ({_reasons(tally, 'pages')})."]
    if totals.get("lines_kept") == 0:
        cause = f"no line is main text ({_reasons(tally, 'lines')})"
        return [f"the tables are empty, since {cause}. Try --keep-boilerplate."]
    return [] if totals["occurrences"] else ["nothing was found on the pages."]
