"""The base of all jobs. A job has options, makes a plan from them, and fills `--out`. It knows nothing of Luigi."""

import abc
import shlex
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any, ClassVar

from pipeline.addresses import shown_flag
from pipeline.errors import UserError
from pipeline.export.summary import summary
from pipeline.jobs import JOBS
from pipeline.options import Flag, Options, as_flag, filled, flag, flags_of
from pipeline.plan import steps
from pipeline.plan.steps import Plan, Step, StoredFile, key_of
from pipeline.report import REPORT
from pipeline.store import results, seals, storage
from pipeline.store.memory import held

RESULTS, MAIN_TASK = "results", "PhraseRanking"


@dataclass(frozen=True)
class Places:
    out: str = flag(
        "",
        f"The folder, or s3:// prefix, for the results. If not given, it is `{RESULTS}` for {MAIN_TASK}, "
        "and a folder in that for any other task",
    )
    cache: str = flag("cache", "The folder, or s3:// prefix, for the work of every stage")


class Job(abc.ABC):
    """A task with its options' values. Making one checks its options, and reads nothing."""

    options: ClassVar[tuple[type, ...]] = (Places,)
    folder: ClassVar[str] = ""
    """Where in `results` it writes unless told otherwise."""
    inputs: ClassVar[tuple[str, ...]] = ("source",)
    """The options that its function in `phrasemill` takes by position."""
    module = "pipeline"

    def __init__(self, **values: Any) -> None:
        """`values` are those of the flags. They may also set other fields of the options, such as `workers`."""
        self.name = type(self).__name__
        self.values = values | {name: each.parse(values.get(name)) for name, each in self.flags().items()}
        self.out_as_typed = (self.values["out"] or f"{RESULTS}/{self.folder}").rstrip("/") or "/"
        self.out, self.cache = (storage.folder(path) for path in (self.out_as_typed, self.values["cache"]))
        self.values |= {"cache": self.cache, "run": values.get("run") or uuid.uuid4().hex}
        self._cache_as_typed = self.flags()["cache"].parse(values.get("cache"))
        self._filled: dict[type, Any] = {}

    @classmethod
    @cache
    def flags(cls) -> dict[str, Flag]:
        return flags_of(cls.options)

    def __getitem__(self, options: type[Options]) -> Options:
        """Return some of the job's options. Any that it has no flag for keep their defaults."""
        if options not in self._filled:
            self._filled[options] = filled(options, self.values)
        return self._filled[options]

    def settings(self) -> dict[str, Any]:
        """Return the flags that can change the results, without their secrets."""
        changing = (each for each in self.flags().values() if each.changes_results and each.name not in vars(Places()))
        return {each.name: (shown_flag if each.is_address else _same)(self.values[each.name]) for each in changing}

    def given(self) -> dict[str, Any]:
        """Return the settings that are not at their defaults."""
        defaults = {name: each.default for name, each in self.flags().items()}
        return {name: value for name, value in self.settings().items() if value != defaults.get(name)}

    def names_a_cache(self) -> bool:
        return self._cache_as_typed != Places.cache and not self.values.get("is_cache_temporary")

    def record(self) -> dict[str, Any]:
        """Return what run.json says of the question that was asked."""
        words = ["luigi", "--module", self.module, self.name]
        for name, value in self.given().items():
            flag = as_flag(name)
            words += [flag] if value is True else [f"{flag}={value}"] if str(value)[:1] == "-" else [flag, str(value)]
        settings = {name: value for name, value in self.settings().items() if name != "source"}
        lists = [name for name, each in self.flags().items() if each.is_list and self.values[name]]
        return {
            "task": self.name,
            "command": self.values.get("call") or shlex.join(words),
            "given": self.given(),
            "settings": settings,
            "notes": [note for name in lists for note in _list_notes(name, self.values[name])],
        }

    @abc.abstractmethod
    def files(self) -> tuple[str, ...]:
        """Return the names of the files that `--out` gets, besides run.json."""

    @abc.abstractmethod
    def plan(self) -> Plan:
        """Find the inputs and return the steps, or raise `UserError` if the options cannot work."""

    def checked_plan(self) -> Plan:
        """Return the plan, if its files can be written."""
        seals.forget()
        for name, path in ("--out", self.out), ("--cache", self.cache):
            storage.check_writable(path, name)
        plan = self.plan()
        if self.files():
            results.check_room(self.out, self.name, self.files())
        return plan

    def is_finished(self, plan: Plan) -> bool:
        return plan.last is not None and results.is_published(self.out, plan.last.key)

    def finish(self, plan: Plan) -> list[str]:
        """Fill `--out`, once the plan's steps are done. Return any notes for the user."""
        assert plan.last is not None
        held.release()
        cache = "" if self.values.get("is_cache_temporary") else self.cache
        arguments = {"out": self.out, "export": plan.last.arguments["export"], "cache": cache}
        arguments["before_replacing"] = self.before_replacing
        kept = steps.run_step(Step(self.name, "", "pipeline.store.results:publish", arguments, (), (plan.last,)))
        plan.note_needs()  # The cache may have been cleaned since the run began.
        return [f"a file had been changed since its run. It is kept as {name}." for name in kept]

    def before_replacing(self, export: results.Export) -> None:  # noqa: B027
        """Keep whatever must outlive the files in `--out`, or raise `UserError` to leave them as they are."""

    def run_here(self) -> Plan:
        """Do the whole job in this process."""
        if not self.is_finished(plan := self.checked_plan()):
            plan.note_needs()
            if plan.last:
                try:
                    steps.run_missing(plan.last)
                finally:
                    held.release()
            self.finish(plan)
        return plan

    def outcome(self, plan: Plan) -> Iterable[str]:
        """Return the last lines that the terminal shows."""
        if (run := results.read_run(self.out)) is None:
            raise UserError(f"{self.out_as_typed} was emptied as the run ended. Run again to fill it.")
        return summary(self.out, run, self.out_as_typed)

    def status(self, plan: Plan) -> str:
        """Return what the scheduler's UI says of the finished job."""
        return f"Open the report at {self.out}/{REPORT}. The tables are beside it."


def _same(value: Any) -> Any:
    return value


def _list_notes(name: str, value: str) -> list[str]:
    from pipeline.lists import left_out

    return left_out(as_flag(name), value)


def export_plan(
    name: str,
    work: str,
    headline: str,
    cache: str,
    names: Iterable[str],
    needs: Iterable[Step],
    key_arguments: Mapping[str, Any],
    written: Mapping[str, str] | None = None,
    also_keyed: object = None,
    **arguments: Any,
) -> Plan:
    """Return a plan that ends in the files with these `names`. Those in `written` are made by the steps before.

    The work gets an `export`, and calls its `finish` last. The key is made as a `table_step`'s is.
    """
    needs, names = tuple(needs), tuple(names)
    key = key_of(work, key_arguments, also_keyed, names, [step.key for step in needs], version("phrasemill"))
    place = f"{cache}/{results.EXPORTS}/{key}"
    export = results.Export(place, key, {each: f"{place}/{each}" for each in names} | dict(written or {}))
    outputs = tuple(map(StoredFile, (f"{place}/{results.RUN}", *export.files.values())))
    step = Step(
        name, key, work, {"export": export, **key_arguments, **arguments}, outputs, needs, is_intact=export.is_intact
    )
    return Plan(headline, cache, step, export.files)


def job_class(name: str) -> type[Job]:
    return getattr(import_module(f"pipeline.jobs.{JOBS[name][0]}"), name)
