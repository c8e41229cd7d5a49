"""Plan the ranking. A large run's is split into parts, so that no step reads every row."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from pipeline.plan import sizes
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.steps import Step, StoredFile, table_step
from pipeline.store import tables


class Merged(NamedTuple):
    """What a ranking starts from."""

    steps: Sequence[Step]
    """One for each range of keys."""
    cache: str
    source_bytes: int
    scale: ScaleOptions

    @property
    def paths(self) -> list[str]:
        return [step.path for step in self.steps]

    @property
    def is_large(self) -> bool:
        """Whether all.parquet is a folder of parts."""
        return self.source_bytes > sizes.RANKED_IN_ONE_FILE

    def edges(self) -> list[int]:
        """Return the number of each part's first step, and then the number of steps."""
        parts = min(len(self.steps), sizes.MOST_RANKED_PARTS)
        return [len(self.steps) * part // parts for part in range(parts + 1)]

    def parts(self) -> list["Merged"]:
        return [self._replace(steps=self.steps[first:end]) for first, end in pairwise(self.edges())]

    def step(
        self,
        name: str,
        work: str,
        needs: Sequence[Step],
        key_arguments: Mapping[str, Any],
        number: int | None = None,
        also_reads: Sequence[Step] = (),
        **arguments: Any,
    ) -> Step:
        """Return a step of the ranking. `number` is that of its part, which the scheduler's UI shows."""
        step = table_step(name, f"{self.cache}/ranked", work, needs, key_arguments, **arguments)
        shown = {} if number is None else {"part": str(number + 1)}
        return replace(step, shown=shown, also_reads=partial(tuple, also_reads))

    def in_one_step(self, name: str, work: str, *needs: Step, **key_arguments: Any) -> Step:
        """Return a step that reads every merged row, and writes all.parquet as one file."""
        arguments = {"merged": self.paths, **self.scale.machine()}
        return self.step(name, work, (*self.steps, *needs), key_arguments, **arguments)


def item_steps(merged: Merged, rank_by: str) -> list[Step]:
    """Return the step that writes each file of all.parquet, for items that need no score."""
    if not merged.is_large:
        return [merged.in_one_step("RankItems", "pipeline.tasks.rank.ordering:rank_items", rank_by=rank_by)]
    parts, work = merged.parts(), "pipeline.tasks.rank.cuts:sort_items"
    asked, machine = {"parts": len(parts), "rank_by": rank_by}, merged.scale.machine(len(parts))
    in_order = [
        merged.step("SortItems", work, part.steps, asked, number, merged=part.paths, **machine)
        for number, part in enumerate(parts)
    ]
    return _ordering_steps(merged, in_order, rank_by)


def phrase_steps(merged: Merged, terms: Mapping[str, str], rank_by: str) -> list[Step]:
    """Return the step that writes each file of all.parquet. `terms` has the spelling of each of the user's keys."""
    if merged.is_large:
        return _ordering_steps(merged, _scoring_steps(merged, terms, rank_by), rank_by)
    if merged.source_bytes <= sizes.RANKED_IN_ONE_STEP:
        work = "pipeline.tasks.rank.phrases:rank_phrases"
        return [merged.in_one_step("RankPhrases", work, terms=terms, rank_by=rank_by)]
    scored, work = _scoring_steps(merged, terms, None), "pipeline.tasks.rank.parts:order_scored"
    arguments = {"scored": [step.path for step in scored], **merged.scale.machine()}
    return [merged.step("RankPhrases", work, scored, {"rank_by": rank_by}, **arguments)]


def _scoring_steps(merged: Merged, terms: Mapping[str, str], rank_by: str | None) -> list[Step]:
    """Return a step that scores each part, and sorts it if there is a `rank_by`."""
    parts, module, counted = merged.parts(), "pipeline.tasks.rank.parts", []
    asked: dict[str, Any] = {"part_edges": merged.edges(), "terms": terms}
    for number, part in enumerate(parts):
        step = merged.step("SurveyPhrases", f"{module}:count_part", part.steps, asked, number, merged=part.paths)
        side_tables = (StoredFile(tables.side_table(step.path, name)) for name in ("nested_counts", "inner_candidates"))
        counted.append(replace(step, outputs=(*step.outputs, *side_tables)))
    paths = [step.path for step in counted]
    words, scored = merged.step("CountWords", f"{module}:add_up_words", counted, {}, counted=paths), []
    for number, part in enumerate(parts):
        asked, needs = {"number": number, "rank_by": rank_by, "terms": terms}, [words, *part.steps]
        arguments = {"merged": part.paths, "counted": paths, "words": words.path, **merged.scale.machine(len(parts))}
        scored.append(merged.step("ScorePhrases", f"{module}:score_part", needs, asked, number, counted, **arguments))
    return scored


def _ordering_steps(merged: Merged, in_order: Sequence[Step], rank_by: str) -> list[Step]:
    """Return a step for each file of all.parquet. Each takes one range of the order from every sorted part."""
    paths, module = [step.path for step in in_order], "pipeline.tasks.rank.cuts"
    cuts = merged.step("ChooseCuts", f"{module}:choose_cuts", in_order, {}, sorted_parts=paths)
    arguments = {"sorted_parts": paths, "cuts": cuts.path, **merged.scale.machine(len(paths))}
    return [
        merged.step(
            "OrderRows", f"{module}:order_part", [cuts], {"part": part, "rank_by": rank_by}, part, in_order, **arguments
        )
        for part in range(len(paths))
    ]
