"""The option --group-by, and the steps that count each group's items in the occurrences that are already stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

from pipeline.code_hash import digest
from pipeline.errors import UserError
from pipeline.jobs.groups.group_by import CRAWL, PERIODS, GroupBy
from pipeline.options import flag
from pipeline.plan import sizes
from pipeline.plan.steps import Step, StoredFile, table_step
from pipeline.readers.inputs import Segment
from pipeline.slices.steps import on_fields
from pipeline.sources import crawl
from pipeline.store import tables
from pipeline.tasks.merge import Counts, batches

GROUPS, TRENDS, SIZES, ALL_GROUPS = "groups.csv", "trends.csv", "group_sizes.csv", "all_groups.parquet"


@dataclass(frozen=True)
class GroupOptions:
    group_by: str = flag(
        "",
        f"Also count each group of pages: by any field, or site, file, {', '.join(PERIODS)} or {CRAWL}, "
        "or by a condition such as `rating <= 2`",
    )


class GroupCounts(NamedTuple):
    """What the export reads."""

    by: GroupBy
    counts: Sequence[str]
    labels: str
    """Empty where each segment is of one group."""


def files(by: GroupBy | None) -> tuple[str, ...]:
    return (GROUPS, *[TRENDS] * bool(by.period), SIZES, ALL_GROUPS) if by else ()


def check(segments: Sequence[Segment], lean: bool) -> None:
    if lean and len(segments) > sizes.EXAMPLE_SEGMENTS:
        raise UserError(
            f"--group-by reads what was found in each file, and --lean keeps that for only {sizes.EXAMPLE_SEGMENTS} "
            f"of these {len(segments):,}. Leave out --lean, or read fewer files."
        )


def steps(by: GroupBy | None, date_order: str, counts: Counts) -> tuple[GroupCounts | None, list[Step]]:
    """Return the tables of the groups' counts, and the steps that write them."""
    if by is None:
        return None, []
    chain, segments = counts.chain, counts.segments
    crawls = [crawl.named_by(segment) for segment in segments] if by.period == CRAWL else []
    labelling = []
    if not any(crawls):
        work, deciding = "pipeline.jobs.groups.labels:label_pages", {"by": by, "date_order": date_order}
        labelling = [on_fields("LabelPages", "labels", work, by.fields, deciding, chain, segments, counts.lean)]
    labels, counting = labelling[0].path if labelling else "", []
    shares = sizes.batches(segments) if len(segments) > sizes.MOST_SEPARATE else [(each,) for each in segments]
    for share, first in zip(shares, accumulate(map(len, shares), initial=0), strict=False):
        # A merge is done only once every segment is, and its key covers all that decides what counts.
        step = table_step(
            "CountGroups",
            f"{chain.cache}/group-counts",
            "pipeline.jobs.groups.counting:count_groups",
            [*labelling, counts.merges[0]],
            {
                "first": first,
                "crawls": crawls[first : first + len(share)],
                "inputs": digest([each.key for each in share]),
            },
            chain=chain,
            segments=share,
            labels=labels,
        )
        outputs = (*step.outputs, StoredFile(tables.side_table(step.path, "sizes")))
        reads = partial(_read_by, counts, share)
        counting.append(replace(step, outputs=outputs, shown={"segment": share[0].name}, also_reads=reads))
    return GroupCounts(by, [step.path for step in counting], labels), [*labelling, *counting]


def _read_by(counts: Counts, share: Sequence[Segment]) -> list[Step]:
    return [
        *filter(None, [counts.choosing, counts.duplicates]),
        *batches.kept_steps(counts.chain.but_last(), share, False),
    ]
