"""`ExplainPhrase`: what a run made of one phrase."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from pipeline.jobs.base import MAIN_TASK, Job, export_plan
from pipeline.jobs.phrases import PhraseRanking, TypedPhrase
from pipeline.plan.steps import Plan, Step, is_sound, run_step
from pipeline.store import results, storage

EXPLANATION = "explanation.txt"


class ExplainPhrase(Job):
    """Show a phrase's rank, score, spellings and sentences, or say why it is in no table.

    With no flag but --phrase and --out, it explains the run in --out. It changes nothing there.
    """

    options = (*PhraseRanking.options, TypedPhrase)

    def files(self) -> tuple[str, ...]:
        return ()

    def plan(self) -> Plan:
        phrase = self[TypedPhrase].checked()
        has_own_run = self.given().keys() - {"phrase"} or self.values.get("table")
        run = None if has_own_run else results.read_finished(self.out, MAIN_TASK, required=bool(self.values["out"]))
        if run is None:
            return self._with_its_run(phrase)
        cache = self.cache if self.names_a_cache() else run.get("cache", self.cache)
        headline = f"{self.name} on the run in {self.out_as_typed}, of {run['sources']['summary']}"
        # Part of the cache may be lost and come back, so an explanation is never reused.
        key_arguments = {"phrase": phrase, "out": self.out, "cache": cache}
        own_cache = (
            cache if storage.exists(f"{cache}/{results.EXPORTS}/{run['hash']}/{results.STORED_RUN}") else self.cache
        )
        work = "pipeline.jobs.explain.explanation:explain_results"
        return export_plan(
            "TracePhrase", work, headline, own_cache, [EXPLANATION], (), key_arguments, also_keyed=self.values["run"]
        )

    def _with_its_run(self, phrase: str) -> Plan:
        ranking = PhraseRanking(**self.values).plan()
        assert ranking.last is not None
        work, headline = "pipeline.jobs.explain.explanation:explain_export", ranking.headline.removeprefix(MAIN_TASK)
        key_arguments = {"phrase": phrase, "place": ranking.last.arguments["export"].place, "cache": self.cache}
        plan = export_plan(
            "TracePhrase", work, self.name + headline, self.cache, [EXPLANATION], [ranking.last], key_arguments
        )
        assert plan.last is not None
        last = replace(plan.last, also_reads=partial(_inputs, ranking.last))
        return replace(ranking, headline=plan.headline, last=last, files=plan.files)

    def is_finished(self, plan: Plan) -> bool:
        return plan.last is not None and is_sound(plan.last)

    def finish(self, plan: Plan) -> list[str]:
        if plan.last and not is_sound(plan.last):
            run_step(plan.last)
        return []

    def outcome(self, plan: Plan) -> Iterable[str]:
        return results.read_start(plan.files[EXPLANATION]).decode().splitlines()

    def status(self, plan: Plan) -> str:
        return "\n".join(self.outcome(plan))


def _inputs(export: Step) -> list[Step]:
    return [*export.also_reads(), *export.needs]
