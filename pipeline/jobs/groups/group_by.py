"""What --group-by names: a field, a period, the crawl, or a condition."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from pipeline.errors import UserError
from pipeline.readers.fields import plain
from pipeline.slices import condition

PERIODS = {"year": "%Y", "quarter": "%Y-Q", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}
"""How each is written. A quarter's number follows."""
CRAWL = "crawl"
_COMPARES = re.compile(r"[<>=]|\s(?:in|i?like|between)\s*[('\d]", re.IGNORECASE)


@dataclass(frozen=True)
class GroupBy:
    name: str
    """For people."""
    period: str = ""
    """One of PERIODS, or CRAWL, if the groups follow each other in time."""
    test: condition.Condition | None = None

    @classmethod
    def parse(cls, typed: str) -> "GroupBy":
        """As in --where, double quotes make a column of any name."""
        typed = typed.strip()
        if quoted := re.fullmatch(r'"([^"]+)"', typed):
            return cls(quoted[1])
        if _COMPARES.search(typed):
            with in_its_own_words():
                return cls(typed, test=condition.parse(typed))
        name = "day" if plain(typed) == "date" else plain(typed)
        return cls(name, name) if name in (*PERIODS, CRAWL) else cls(typed)

    @property
    def fields(self) -> tuple[str, ...]:
        """Those to read. Where rows have no date, a column called `year` or `month` stands in."""
        return self.test.fields if self.test else tuple(PERIODS) if self.period in PERIODS else (plain(self.name),)

    @property
    def noun(self) -> str:
        """What one group is called."""
        return "group" if self.test else self.name

    @property
    def lacking(self) -> str:
        """What the pages that belong to no other group have none of."""
        return "date" if self.period in PERIODS else " or ".join(self.test.fields) if self.test else self.name


@contextmanager
def in_its_own_words() -> Iterator[None]:
    """Conditions are those of --where, and so are their errors."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error).replace("--where", "--group-by")) from None
