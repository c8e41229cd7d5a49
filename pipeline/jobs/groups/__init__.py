"""`--group-by`: what it names, and the steps that count each group in the occurrences that are already stored."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import NamedTuple

from pipeline.errors import UserError
from pipeline.plan import sizes
from pipeline.plan.steps import Step, StoredFile, table_step
from pipeline.readers.fields import plain
from pipeline.readers.inputs import Segment
from pipeline.run import Run
from pipeline.slices import condition
from pipeline.slices.steps import FieldSteps
from pipeline.sources.finding import crawl_of
from pipeline.store import tables

PERIODS = {"year": "%Y", "quarter": "%Y-Q", "month": "%Y-%m", "week": "%G-W%V", "day": "%Y-%m-%d"}
"""The `strftime` format of each period's name. A quarter's number is appended to it."""
CRAWL = "crawl"

GROUPS, TRENDS, SIZES, ALL_GROUPS = "groups.csv", "trends.csv", "group_sizes.csv", "all_groups.parquet"
_COMPARES = re.compile(r"[<>=]|\s(?:in|i?like|between)\s*[('\d]", re.IGNORECASE)


@dataclass(frozen=True)
class GroupBy:
    name: str
    """As the report shows it."""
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
            with naming_group_by():
                return cls(typed, test=condition.parse(typed))
        name = "day" if plain(typed) == "date" else plain(typed)
        return cls(name, name) if name in (*PERIODS, CRAWL) else cls(typed)

    @property
    def fields(self) -> tuple[str, ...]:
        """The fields to read. Where rows have no date, a column called `year` or `month` stands in."""
        return self.test.fields if self.test else tuple(PERIODS) if self.period in PERIODS else (plain(self.name),)

    @property
    def noun(self) -> str:
        """What one group is called."""
        return "group" if self.test else self.name

    @property
    def lacking(self) -> str:
        """What the pages in the leftover group lack, as in "(no date)"."""
        return "date" if self.period in PERIODS else " or ".join(self.test.fields) if self.test else self.name

    @property
    def files(self) -> tuple[str, ...]:
        return GROUPS, *[TRENDS] * bool(self.period), SIZES, ALL_GROUPS

    def crawls(self, segments: Sequence[Segment]) -> list[str]:
        """If the groups are crawls, return each segment's, which is empty where its name does not say."""
        return [crawl_of(segment) for segment in segments] if self.period == CRAWL else []

    def steps(self, run: Run, date_order: str, inside_longer: bool) -> tuple["GroupCounts", list[Step]]:
        """Return the tables of the groups' counts, and the steps that write them.

        To count uses `inside_longer` phrases too, the run must be ranked. Otherwise it need only be merged.
        """
        segments, crawls, labelling = run.segments, self.crawls(run.segments), []
        if len(run.with_text) < len(segments):
            raise UserError(
                f"--group-by reads what was found in each file, and --lean keeps that for only {len(run.with_text)} "
                f"of these {len(segments):,}. Leave out --lean, or read fewer files."
            )
        if not any(crawls):
            fields = FieldSteps(segments, run.cache, run.skip_damaged, run.scale.lean)
            work, asked = "pipeline.jobs.groups.labels:label_pages", {"by": self, "date_order": date_order}
            labelling = [fields.step("LabelPages", "labels", work, self.fields, asked)]
        labels, counting = labelling[0].path if labelling else "", []
        # Any part of the merge is done only once every segment is, and its key covers all that decides what counts.
        needs = [*labelling, *(run.last_steps if inside_longer else run.last_steps[:1])]
        batches = sizes.batches(segments) if len(segments) > sizes.MOST_SEPARATE else [(each,) for each in segments]
        for first, end in pairwise(accumulate(map(len, batches), initial=0)):
            step = table_step(
                "CountGroups",
                f"{run.cache}/group-counts",
                "pipeline.jobs.groups.counting:count_groups",
                needs,
                {"numbers": range(first, end), "crawls": crawls[first:end], "inside_longer": inside_longer},
                run=run,
                labels=labels,
            )
            outputs = (*step.outputs, StoredFile(tables.side_table(step.path, "sizes")))
            counting.append(
                replace(step, outputs=outputs, shown={"segment": segments[first].name}, also_reads=run.kept_steps)
            )
        return GroupCounts(self, [step.path for step in counting], labels, inside_longer), [*labelling, *counting]


class GroupCounts(NamedTuple):
    """The paths of the tables that the export reads."""

    by: GroupBy
    counts: Sequence[str]
    labels: str
    """Empty where each segment is of one group."""
    inside_longer: bool


@contextmanager
def naming_group_by() -> Iterator[None]:
    """Make the errors of a condition name --group-by. They are written for --where."""
    try:
        yield
    except UserError as error:
        raise UserError(str(error).replace("--where", "--group-by")) from None
