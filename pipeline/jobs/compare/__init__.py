"""`ComparePhrases`: what one run's pages say that another's do not."""

from dataclasses import dataclass, replace
from typing import Any

from pipeline.errors import UserError
from pipeline.jobs.base import MAIN_TASK, Job, Places, export_plan
from pipeline.jobs.phrases import PhraseJob
from pipeline.options import as_flag, choice, flag, flags_of
from pipeline.plan.steps import Plan
from pipeline.report import REPORT
from pipeline.slices.filters import RowOptions, TypeOptions
from pipeline.store import results, storage
from pipeline.tasks.chunk import ChunkPhrases


@dataclass(frozen=True)
class CompareOptions:
    focus: str = flag("", "The results folder of the pages that you ask about")
    reference: str = flag("", "The results folder of the pages to set them against")
    by: str = choice("auto", "sites", "pages", help="What is counted. `auto` is sites, unless a run has under 20")
    min_count: int = flag(2, "Compare only phrases found this many times, in both runs together")
    top: int = flag(5000, "How many rows of each of the report's tables have sentences. The CSV lists every row")


class ComparePhrases(Job):
    """Find the phrases that are typical of one run of PhraseRanking, set against another."""

    options = (Places, RowOptions, TypeOptions, CompareOptions)
    folder = "comparison"
    inputs = ("focus", "reference")

    def files(self) -> tuple[str, ...]:
        return "comparison.csv", REPORT

    def plan(self) -> Plan:
        chosen = self[CompareOptions]
        if not (chosen.focus and chosen.reference):
            raise UserError(f"Give --focus and --reference, each the results folder of a run of {MAIN_TASK}.")
        folders = storage.folder(chosen.focus), storage.folder(chosen.reference)
        runs = list(map(_read, folders))
        _check_alike(*runs)
        by = chosen.by if chosen.by != "auto" else "pages" if any(run["few_sites"] for run in runs) else "sites"
        record = self.record() | dict(zip(("focus", "reference"), map(_side, folders, runs), strict=True))
        record["settings"] |= {"by": by}
        work, headline = "pipeline.jobs.compare.export:export", f"{self.name} on {chosen.focus}"
        headline += f", against {chosen.reference}"
        rows = replace(self[RowOptions].filter(PhraseJob.keys_of), types=self[TypeOptions].chosen())
        key_arguments = {"record": record, "rows": rows, "caches": list(map(self._cache_of, runs))}
        return export_plan("ExportComparison", work, headline, self.cache, self.files(), (), key_arguments)

    def _cache_of(self, run: dict[str, Any]) -> str:
        """Return the cache that holds a run's work, if its own or ours does."""
        places = filter(None, [run.get("cache"), self.cache])
        return next(
            (each for each in places if storage.exists(f"{each}/{results.EXPORTS}/{run['hash']}/{results.STORED_RUN}")),
            "",
        )


def _side(folder: str, run: dict[str, Any]) -> dict[str, Any]:
    return {
        "folder": folder,
        "hash": run["hash"],
        "sources": run["sources"]["summary"],
        "pages_mined": run["pages_mined"],
        "given": run["given"],
    }


def _read(folder: str) -> dict[str, Any]:
    run = results.read_finished(folder, MAIN_TASK, required=True)
    assert run is not None
    for name in results.ranked_files(run["files"]):
        if storage.size(f"{folder}/{name}") != run["files"][name]["bytes"]:
            raise UserError(f"{folder}/{name} is missing or has been changed. Run its command again to restore it.")
    if not run["distinct"]:
        raise UserError(f"{folder} holds no phrases, so there is nothing to compare. Its run.json says why.")
    return run


def _check_alike(focus: dict[str, Any], reference: dict[str, Any]) -> None:
    """Refuse two runs that would not find the same phrases in the same text."""
    for name, declared in flags_of(ChunkPhrases.all_options()).items():
        one, other = (run["settings"].get(name, declared.default) for run in (focus, reference))
        if one != other:
            one, other = ({True: "on", False: "off", "": "not given"}.get(value, value) for value in (one, other))
            raise UserError(
                f"The runs cannot be compared, since {as_flag(name)} is {one} in the focus and {other} in "
                "the reference. Run one again with the other's setting."
            )
    engines = {run["engine_version"] for run in (focus, reference) if "engine_version" in run}
    if len(engines) > 1 or any(focus[name] != reference[name] for name in ("format", "models", "phrase_rules")):
        raise UserError(
            "The runs cannot be compared, since other models or versions found their phrases. Run both again here."
        )
