"""The steps that share a large run's ranking out, so that none of them reads every row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from pipeline.plan import sizes
from pipeline.plan.steps import Step, table_step
from pipeline.steps.slices import RowFilter
from pipeline.tasks.counting import Counts


class Share(NamedTuple):
    """Some neighbouring parts of the merge."""

    number: int
    merges: Sequence[Step]

    @property
    def merged(self) -> list[str]:
        return [merge.path for merge in self.merges]


def part_edges(counts: Counts) -> list[int]:
    """Return the number of each share's first part, and then the number of parts."""
    parts = len(counts.merges)
    size = min(parts, sizes.MOST_SHARES)
    return [parts * share // size for share in range(size + 1)]


def shares(counts: Counts) -> list[Share]:
    return [Share(number, counts.merges[slice(*ends)]) for number, ends in enumerate(pairwise(part_edges(counts)))]


def step(
    name: str,
    counts: Counts,
    work: str,
    needs: Sequence[Step],
    deciding: Mapping[str, Any],
    number: int | None = None,
    **arguments: Any,
) -> Step:
    """Return a step of the ranking. `number` tells it from its namesakes in the UI."""
    made = table_step(name, f"{counts.chain.cache}/ranked", work, needs, deciding, **arguments)
    return made if number is None else replace(made, shown={"share": str(number + 1)})


def reading(made: Step, others: Sequence[Step]) -> Step:
    """Return a step that also reads others' files. It needs only what gathers them, as Luigi checks each need."""
    return replace(made, also_reads=partial(tuple, others))


def in_order(counts: Counts, sorted_shares: Sequence[Step], rank_by: str, **machine: int) -> list[Step]:
    """Return a step for each part of all.parquet. Each takes one stretch of the order from every sorted share."""
    paths, module = [share.path for share in sorted_shares], "pipeline.steps.ranking_in_parts"
    cuts = step("ChooseCuts", counts, f"{module}:choose_cuts", sorted_shares, {}, shares=paths)
    parts, arguments = [], {"shares": paths, "cuts": cuts.path, **machine}
    for part in range(len(paths)):
        deciding = {"part": part, "rank_by": rank_by}
        parts.append(step("OrderRows", counts, f"{module}:order_part", [cuts], deciding, part, **arguments))
    return [reading(part, sorted_shares) for part in parts]


def tops(counts: Counts, ranked: Sequence[Step], top: int, rows: RowFilter, keys: Sequence[str]) -> list[Step]:
    """Return the step that gathers the rows to export, and then those that pick out their merged rows.

    `keys` are the columns that say which merged rows give a row its evidence.
    """
    module, wanted = "pipeline.steps.top_rows", {"top": top, "wanted": rows}
    of_parts = [
        step("TopOfPart", counts, f"{module}:top_of_part", [part], wanted, number, ranked=part.path)
        for number, part in enumerate(ranked)
    ]
    first = step("MergeTops", counts, f"{module}:merge_tops", of_parts, wanted, tops=[t.path for t in of_parts])
    work, deciding = f"{module}:pick_merged", {"keys": tuple(keys)}
    return [first] + [
        step(
            "PickEvidence",
            counts,
            work,
            [first, *each.merges],
            deciding,
            each.number,
            rows=first.path,
            merged=each.merged,
        )
        for each in shares(counts)
    ]
