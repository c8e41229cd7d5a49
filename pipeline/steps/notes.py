"""What the terminal says when a run is done: what the defaults left out, why, and which flag keeps it."""

from collections import Counter
from collections.abc import Iterator, Mapping

from pipeline.errors import OR_SKIP
from pipeline.tally import Tally, counted

NAMED = 10
"""The most files or domains that the notes name."""
NOTICEABLE = 0.02
FOREIGN = ("not English", "labelled as another language", "language undetermined")
NO_DATE = "no date"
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


def listed(names: list[str], most: int = NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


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
