"""Share a run with other hosts through luigid: wait for their tasks, and take over those of a host that is lost."""

import atexit
import logging
import os
import signal
import sys
import threading
import time
from typing import Any

import luigi
from luigi.retcodes import retcode
from luigi.rpc import RemoteScheduler, RPCError

from pipeline.cli import progress
from pipeline.executors.luigi.private import fork_lock

POLL_SECONDS = 3.0
SHARING = "PHRASEMILL_SHARING"
"""Set in the environment of a command that uses luigid, so that spawned tasks know it too."""
SETTINGS = {"keep_alive": True, "wait_interval": 0.5, "wait_jitter": 0.5}
"""For Luigi's [worker] section. Without the first, a host leaves as soon as all that is left belongs to others."""

_scheduled: dict[str, luigi.Task] = {}


def is_supported() -> bool:
    """A worker that is kept alive can only be told to stop by a signal, which Windows lacks."""
    return hasattr(signal, "SIGUSR1")


def join(scheduler: str) -> None:
    """Look after this command's share of the run, until the command ends."""
    os.environ[SHARING] = "1"
    # Luigi takes a task that another host ran for one that nobody ran, so `_check_exit` gives that code in its place.
    unfinished_code, retcode().not_run = retcode().not_run, 0
    atexit.register(_check_exit, unfinished_code)
    threading.Thread(target=_revive, args=(scheduler,), daemon=True).start()


def _revive(address: str) -> None:
    """Offer failed tasks again at once, where luigid would wait 15 minutes.

    A lost host's task then runs here. So does one that fails everywhere, and its error then stops this host too.
    """
    while True:
        time.sleep(POLL_SECONDS)
        try:
            with fork_lock:
                scheduler: Any = RemoteScheduler(address)
            for task_id in scheduler.task_list("FAILED", "", limit=False).keys() & _scheduled.keys():
                if not progress.is_stopping():
                    scheduler.add_task(
                        worker="phrasemill", task_id=task_id, status="PENDING", runnable=False, resources=None
                    )
        except RPCError as error:
            logging.getLogger("luigi-interface").debug("The scheduler did not answer: %s", error)


def _check_exit(code: int) -> None:
    root = next(iter(_scheduled.values()), None)
    if root is not None and not progress.is_stopping() and not root.complete():
        sys.stdout.flush()
        os._exit(code)


@luigi.Task.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)
def _note(task: luigi.Task, dependency: luigi.Task) -> None:
    if SHARING in os.environ:
        _scheduled.update({task.task_id: task, dependency.task_id: dependency})


@luigi.Task.event_handler(luigi.Event.FAILURE)
@luigi.Task.event_handler(luigi.Event.PROCESS_FAILURE)
@luigi.Task.event_handler(luigi.Event.BROKEN_TASK)
@luigi.Task.event_handler(luigi.Event.DEPENDENCY_MISSING)
def _leave(task: luigi.Task, *cause: object) -> None:
    """A worker that is kept alive would wait for ever for a task that cannot succeed."""
    if SHARING in os.environ:
        progress.stop_run()
