"""A job as the task that users start, or that their own tasks require."""

import inspect
import uuid
from functools import cache
from typing import Any, ClassVar

import luigi
from luigi.task_register import Register

from pipeline.addresses import shown_flag
from pipeline.cli import progress, startup, terminal
from pipeline.cli.startup import refuse
from pipeline.cli.step_tasks import ExplainedTask, FileTarget, StepTask
from pipeline.code_hash import digest
from pipeline.errors import UserError
from pipeline.jobs.base import Job, job_class
from pipeline.options import Flag
from pipeline.plan.steps import Plan, StoredFile
from pipeline.store import results


class JobTask(ExplainedTask):
    """It requires the last step of the job's plan, and then fills `--out`."""

    job_class: ClassVar[type[Job]]
    _planned: tuple[Job, Plan] | None = None
    _has_run = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._run = uuid.uuid4().hex
        self._is_command = startup.claim_command(self.get_task_family())
        super().__init__(*args, **kwargs)
        if self._is_command:
            terminal.begin(self)

    def job(self, **extra: Any) -> Job:
        return self.job_class(**self.param_kwargs | extra)

    def planned(self, anew: bool = False) -> tuple[Job, Plan]:
        """Return the job and its plan. A command plans once, but a program may have changed the inputs since."""
        if self._planned is None or (anew and not (self._is_command or startup.is_running())):
            try:
                job = self.job(workers=luigi.interface.core().workers, run=self._run)
                self._planned = job, job.checked_plan()
            except UserError as error:
                startup.refuse(error)
        return self._planned

    def initialized(self) -> bool:
        """Plan the job. Luigi calls this first when it schedules a task, and lets an error here reach the caller."""
        if not startup.is_running():
            self._run, self._has_run = uuid.uuid4().hex, False
        self.planned(anew=True)
        self._is_fresh = True
        return super().initialized()

    def to_str_params(self, only_significant: bool = False, only_public: bool = False) -> dict[str, str]:
        shown = super().to_str_params(only_significant, only_public)
        if self._is_command:  # Each command fills its own --out, and luigid will not rerun a task that was just done.
            shown |= {"run": self._run[:8]} | startup.repeat_parameter()
        if hidden := [value for name, value in self.param_kwargs.items() if shown.get(name, str(value)) != str(value)]:
            shown["secrets"] = digest(hidden)[:8]
        return shown

    def requires(self) -> list[StepTask]:
        _, plan = self.planned()
        return [StepTask.of(plan.last, plan.cache)] if plan.last else []

    def output(self) -> dict[str, FileTarget]:
        job = self.job()
        names = (*job.files(), results.RUN) if job.files() else ()
        return {name: FileTarget(StoredFile(f"{job.out}/{name}")) for name in names}

    def complete(self) -> bool:
        job, plan = self.planned(anew=not vars(self).pop("_is_fresh", False))
        return job.is_finished(plan) or (self._has_run and not job.files())

    def run(self) -> None:
        job, plan = self.planned()
        with self.explaining():
            for note in job.finish(plan):
                progress.send(self.task_id, error=f"Note: {note}")
        self._has_run = True
        progress.send(self.task_id, finished=True)
        self.show(self.on_success())

    def on_success(self) -> str:
        job, plan = self.planned()
        return job.status(plan)


@JobTask.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)
def _mark_cache(task: JobTask, dependency: luigi.Task) -> None:
    """Tell `CleanCache` what the plan needs. Luigi fires this event only for a task that has work to do."""
    try:
        task.planned()[1].note_needs()
    except UserError as error:
        progress.send(task.task_id, error=f"Error: {error}")


@cache
def task_class(name: str) -> type[JobTask]:
    job = job_class(name)
    return with_flags(name, job, __module__="pipeline", __doc__=inspect.getdoc(job))


def with_flags(name: str, job: type[Job], **attributes: Any) -> Any:
    """Return a class of task with a parameter for each of a job's flags."""
    return Register(name, (JobTask,), {"job_class": job, **parameters(job.flags()), **attributes})


class FlagParameter(luigi.Parameter):
    def __init__(self, flag: Flag) -> None:
        super().__init__(default=flag.default, description=flag.help, significant=flag.changes_results)
        self.flag = flag

    def parse(self, text: str) -> Any:
        return self.normalize(text)

    def normalize(self, value: Any) -> Any:
        try:
            return self.flag.parse(value)
        except UserError as error:
            refuse(error)

    def serialize(self, value: Any) -> str:
        """This is what Luigi shows, in logs and in its UI."""
        return shown_flag(value) if self.flag.is_address else str(value)


def parameters(flags: dict[str, Flag]) -> dict[str, Any]:
    return {
        name: luigi.BoolParameter(description=flag.help, significant=flag.changes_results)
        if isinstance(flag.default, bool)
        else FlagParameter(flag)
        for name, flag in flags.items()
    }
