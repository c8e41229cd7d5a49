"""The steps that score a large run's phrases, a share at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from pipeline.plan.steps import Step, StoredFile
from pipeline.store import tables
from pipeline.tasks import ranking
from pipeline.tasks.counting import Counts

SURVEY, ADD_UP = "pipeline.jobs.phrases.surveys:survey_share", "pipeline.jobs.phrases.surveys:add_up_words"
SCORE = "pipeline.jobs.phrases.ranking:score_share"


def scoring_steps(
    counts: Counts, terms: Mapping[str, str], rank_by: str | None, machine: Callable[[int], dict[str, Any]]
) -> list[Step]:
    """Return a step that scores each share once all have been surveyed, and sorts it if there is a `rank_by`."""
    shares, surveys, scored = ranking.shares(counts), [], []
    asked = {"part_edges": ranking.part_edges(counts), "terms": terms}
    for share in shares:
        step = ranking.step("SurveyPhrases", counts, SURVEY, share.merges, asked, share.number, merged=share.merged)
        beside = (StoredFile(tables.beside(step.path, name)) for name in ("sent", "offered"))
        surveys.append(replace(step, outputs=(*step.outputs, *beside)))
    paths = [step.path for step in surveys]
    words = ranking.step("CountWords", counts, ADD_UP, surveys, {}, surveyed=paths)
    for share in shares:
        deciding, needs = {"share": share.number, "rank_by": rank_by, "terms": terms}, [words, *share.merges]
        arguments = {"merged": share.merged, "surveyed": paths, "words": words.path, **machine(len(shares))}
        scored.append(ranking.step("ScorePhrases", counts, SCORE, needs, deciding, share.number, **arguments))
    return [ranking.reading(step, surveys) for step in scored]
