"""The last step of a plan, which writes a job's files in a folder of the cache."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from typing import Any

from pipeline.plan import sizes
from pipeline.plan.stages import DOWNLOADS
from pipeline.plan.steps import Plan, Step, StoredFile, key_of
from pipeline.store import results
from pipeline.tasks.counting import Counts


def export_plan(
    name: str,
    work: str,
    headline: str,
    cache: str,
    names: Iterable[str],
    needs: Iterable[Step],
    deciding: Mapping[str, Any],
    written: Mapping[str, str] | None = None,
    **arguments: Any,
) -> Plan:
    """Return a plan that ends in the files with these `names`. Those in `written` are made by the steps before.

    The work gets an `export`, and calls its `finish` last. The key covers `needs` and the arguments in `deciding`.
    """
    needs, names = tuple(needs), tuple(names)
    key = key_of(work, deciding, names, [step.key for step in needs], version("phrasemill"))
    place = f"{cache}/{results.EXPORTS}/{key}"
    export = results.Export(place, key, {each: f"{place}/{each}" for each in names} | dict(written or {}))
    outputs = tuple(map(StoredFile, (f"{place}/{results.RUN}", *export.files.values())))
    step = Step(
        name, key, work, {"export": export, **deciding, **arguments}, outputs, needs, is_intact=export.is_intact
    )
    return Plan(headline, cache, step, export.files)


def reading(plan: Plan, *counted: Counts) -> Plan:
    """Return a plan whose last step also reads the tables that some counts were made from."""
    assert plan.last is not None
    return replace(
        plan,
        last=replace(plan.last, also_reads=partial(_kept_steps, counted)),
        segment_folders=frozenset({DOWNLOADS, *(each.folder for counts in counted for each in counts.chain.recipes)}),
        segment_keys=frozenset(key for each in counted[0].segments for key in (each.key, each.download_key)),
        is_brief=sizes.size_of(counted[0].segments) <= sizes.BRIEF,
    )


def _kept_steps(counted: Iterable[Counts]) -> list[Step]:
    return [step for counts in counted for step in counts.kept_steps()]
