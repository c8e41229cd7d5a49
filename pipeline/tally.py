"""What the stages saw and dropped. Each target carries the tally of its own stage and of those before it."""

import heapq
import json
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pipeline.errors import OR_SKIP

ENOUGH_SITES = 20
DUPLICATE = "given twice"
UNREAD_PROSE = "bytes_under_other_headings"
"""The total size of the tables in a folder that hold prose, but not in the field of text."""
TEMPLATES_KEPT = 200
EXAMPLE_CHARACTERS = 160
NAMED = 10
"""The most files or domains that the notes name."""
NO_DATE = "no date"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


@dataclass
class Tally:
    """Counts that add up across stages and segments."""

    totals: Counter[str] = field(default_factory=Counter)
    """The funnel: `pages_read`, `pages_english`, `lines_read`, `lines_kept`, `occurrences`."""
    drops: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """For each unit (`files`, `records`, `pages`, `lines`, `phrases`), how many went for each reason."""
    examples: dict[str, str] = field(default_factory=dict)
    """For a reason, the first thing that went for it: a page's name, a line or a phrase."""
    templates: Counter[str] = field(default_factory=Counter)
    """The most repeated template lines, with the number of pages that hold each."""
    skipped: list[str] = field(default_factory=list)
    """The error of each damaged file that `--skip-damaged` passed over."""
    seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The CPU time of each task."""
    some_sites: list[str] = field(default_factory=list)
    """The first ENOUGH_SITES of the sites that were mined, in order: all that it takes to know if there are few."""
    listed_domains: list[str] = field(default_factory=list)
    """Those that a slice lists, and that some page is from."""

    def __str__(self) -> str:
        skipped = [f"Skipped as damaged: {error.removesuffix(OR_SKIP)}." for error in self.skipped[:3]]
        counts = (f"{name.replace('_', ' ')}: {count:,}" for name, count in self.totals.items())
        return " ".join([*skipped, ", ".join(counts)])

    def drop(self, unit: str, reason: str, count: int = 1, example: str = "") -> None:
        """Record that `count` of `unit` were left out, and why. `example` is the first of them, for the report."""
        if count:
            self.drops[unit][reason] += int(count)
            if example:
                self.examples.setdefault(reason, example[:EXAMPLE_CHARACTERS])

    def note_sources(self, pages: int, sites: Iterable[str]) -> None:
        """Record pages that were mined, and their sites."""
        self.totals["pages_mined"] += pages
        self.some_sites = heapq.nsmallest(ENOUGH_SITES, {*self.some_sites, *sites})

    def add(self, other: "Tally") -> None:
        """Add another tally to this one."""
        self.totals.update(other.totals)
        self.templates = Counter(dict((self.templates + other.templates).most_common(TEMPLATES_KEPT)))
        self.note_sources(0, other.some_sites)
        self.listed_domains = sorted({*self.listed_domains, *other.listed_domains})
        self.skipped += other.skipped
        self.examples = other.examples | self.examples
        for unit, reasons in other.drops.items():
            self.drops[unit].update(reasons)
        for task, seconds in other.seconds.items():
            self.seconds[task] += seconds

    def to_json(self) -> str:
        return json.dumps(vars(self))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Tally":
        fields = json.loads(text)
        drops = defaultdict(Counter, {unit: Counter(reasons) for unit, reasons in fields["drops"].items()})
        seconds = defaultdict(float, fields["seconds"])
        counters = {name: Counter(fields[name]) for name in ("totals", "templates")}
        return cls(**fields | counters | {"drops": drops, "seconds": seconds})


def listed(names: list[str], most: int = NAMED) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")
