"""What the `luigi` command says as its job starts, runs and ends."""

import atexit
import os
import sys
from functools import cache
from typing import Any, Protocol

import luigi

from pipeline.addresses import shown
from pipeline.cli import cluster, progress, startup
from pipeline.cli.step_tasks import StepTask
from pipeline.errors import UserError
from pipeline.export.summary import printable
from pipeline.jobs.base import Job
from pipeline.plan.steps import Plan

_watcher: progress.Watcher | None = None
_forks = False


class CommandTask(Protocol):
    """The task that the command names."""

    task_id: str
    param_kwargs: dict[str, Any]

    def job(self) -> Job: ...

    def planned(self) -> tuple[Job, Plan]: ...

    def complete(self) -> bool: ...

    def on_success(self) -> str: ...


def begin(task: CommandTask) -> None:
    """Check the command line and plan the run, or end the command with a message."""
    global _watcher, _forks
    try:
        startup.check_flags(task.param_kwargs, sys.argv[1:])
        scheduler = startup.configure(alone="source" not in task.param_kwargs and not task.job().files())
    except UserError as error:
        startup.refuse(error)
    _, plan = task.planned()
    if plan.is_brief:
        startup.prefer_one_worker()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    _say(printable(plan.headline) + (f". Follow it at {shown(scheduler)}" if scheduler else ""))
    _watcher, _forks = progress.Watcher(), luigi.interface.core().workers > 1
    for event in luigi.Event.PROCESS_FAILURE, luigi.Event.BROKEN_TASK, luigi.Event.DEPENDENCY_MISSING:
        luigi.Task.event_handler(event)(cluster.leave_unless_damaged)
    atexit.register(_end, task, _watcher, scheduler)


def _say(*lines: str) -> None:
    try:
        print(*lines, sep="\n", flush=True)
    except BrokenPipeError:  # A reader such as `head` closed the pipe. Python would try the pipe again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _end(task: CommandTask, watcher: progress.Watcher, scheduler: str | None) -> None:
    is_complete = task.complete()
    watcher.close(is_complete)
    for message in watcher.errors:
        print(printable(message), file=sys.stderr)
    if is_complete or (watcher.finished and not task.job().files()):
        job, plan = task.planned()
        _say(*job.outcome(plan))
        if scheduler and not watcher.finished:
            cluster.set_status(scheduler, task.task_id, task.on_success())
    elif watcher.finished:
        out = task.job().out_as_typed
        print(f"Error: another run has replaced these results in {out}. Give each its own --out.", file=sys.stderr)
        sys.stdout.flush()
        os._exit(startup.EXIT_CODES["task_failed"])
    else:
        print("The run did not finish. Its finished work is kept, and the same command goes on.", file=sys.stderr)


@StepTask.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)
def _prepare(task: StepTask, dependency: StepTask) -> None:
    """Get ready for a task. Luigi fires this event before it forks, and only for tasks that have work to do."""
    if _watcher is not None:
        if _watcher.expect(task.task_id, task.step.weight):
            if any({"last", "batch"} & step.arguments.keys() for step in (task.step, dependency.step)):
                _announce_compiling()
            if _forks:
                from pipeline.cli.preload import prepare

                prepare(task.step)
        if dependency.step.outputs and not dependency.step.needs:  # Luigi will not report it.
            _watcher.expect(dependency.task_id)


@StepTask.event_handler(luigi.Event.DEPENDENCY_PRESENT)
def _found_done(task: StepTask) -> None:
    if task.step.outputs and not task.step.needs:
        progress.send(task.task_id, fraction=1)


@StepTask.event_handler(luigi.Event.START)
def _started(task: StepTask) -> None:
    progress.send(task.task_id, fraction=0)


@StepTask.event_handler(luigi.Event.SUCCESS)
def _succeeded(task: StepTask) -> None:
    progress.send(task.task_id, fraction=1)


@StepTask.event_handler(luigi.Event.PROCESS_FAILURE)
def _died(task: StepTask, message: str) -> None:
    progress.send(task.task_id, error=f"Error: {message}. If memory ran out, use fewer --workers.")


@cache
def _announce_compiling() -> None:
    from nlp.arrays import compiled

    notice = "Compiling for this machine. It takes about 30 seconds, and happens only once."
    compiled.before_compiling.append(cache(lambda: print(notice, file=sys.stderr)))
