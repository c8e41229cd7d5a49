"""Share a run with other hosts through luigid: wait for their tasks, and take over those of a host that is lost."""

import atexit
import json
import multiprocessing
import os
import re
import signal
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import luigi
from luigi.retcodes import retcode
from luigi.rpc import RemoteScheduler, RPCError

from pipeline.addresses import shown
from pipeline.cli import progress
from pipeline.cli.luigi_internals import fork_lock
from pipeline.errors import DamagedFile

POLL_SECONDS, PATIENCE_SECONDS, QUIET_SECONDS = 1.0, 15.0, 5.0
"""How often luigid is polled, how long it may go without answering, and how long a host waits before saying so."""
SHARING = "PHRASEMILL_SHARING"
"""Set in the environment of a command that uses luigid, so that spawned tasks know it too."""
SETTINGS: dict[str, dict[str, object]] = {
    "worker": {"keep_alive": True, "wait_interval": 0.5, "wait_jitter": 0.5},
    "core": {"rpc-retry-attempts": 60, "rpc-retry-wait": 1, "rpc-log-retries": False},
}
"""Without `keep_alive`, a host exits once other hosts have all the remaining tasks. `_watch` handles a lost luigid."""

_scheduled: dict[str, luigi.Task] = {}
_WORKER = re.compile(r"host=([^,)]*).*pid=(\d+)")


def is_supported() -> bool:
    """Say whether hosts can share a run. A worker that is kept alive is stopped by a signal that Windows lacks."""
    return hasattr(signal, "SIGUSR1")


def check_answers(address: str, seconds: float) -> None:
    """Raise `OSError` or `ValueError` if nothing listens at a scheduler's address."""
    if (parts := urlsplit(address)).scheme in ("http", "https"):
        socket.create_connection(
            (parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)), seconds
        ).close()


def join(scheduler: str) -> None:
    """Start a thread that watches luigid and the other hosts' tasks, until the command ends."""
    os.environ[SHARING] = "1"
    # Luigi counts a task that another host ran as not run. So turn its exit code off, and let `_check_exit` decide.
    unfinished_code, retcode().not_run = retcode().not_run, 0
    luigi.Task.event_handler(luigi.Event.DEPENDENCY_DISCOVERED)(_note)
    atexit.register(_check_exit, unfinished_code)
    threading.Thread(target=_watch, args=(scheduler, unfinished_code), daemon=True).start()


def set_status(address: str, task_id: str, message: str) -> None:
    """Give a status to a task that was complete, and so never ran."""
    with suppress(OSError, ValueError, RPCError):
        check_answers(address, POLL_SECONDS)
        _scheduler(address).set_task_status_message(task_id, message)


def leave_unless_damaged(task: luigi.Task, *cause: object) -> None:
    """Stop after a failure, or the worker would wait for ever. After a damaged file, go on to find any others."""
    if SHARING in os.environ:
        if cause and isinstance(cause[0], DamagedFile):
            progress.send(task.task_id, failed=True)
        else:
            progress.stop_run()


def _scheduler(address: str) -> Any:
    with fork_lock:
        return RemoteScheduler(address)


def _watch(address: str, exit_code: int) -> None:
    answered = busy = time.monotonic()
    while not progress.is_stopping():
        time.sleep(POLL_SECONDS * (1 + len(_scheduled) // 1000))
        try:
            check_answers(address, POLL_SECONDS)
            others = _retry_lost_tasks(_scheduler(address))
        except (OSError, ValueError, RPCError):
            if time.monotonic() > answered + PATIENCE_SECONDS:
                _abandon(address, exit_code)
            progress.send("", waiting=f"The luigid at {shown(address)} does not answer. Waiting for it.")
            continue
        answered = time.monotonic()
        if not others:
            busy = answered
        elif answered > busy + QUIET_SECONDS:
            progress.send("", waiting=f"Waiting for tasks that other commands are running. See {shown(address)}")


def _retry_lost_tasks(scheduler: Any) -> bool:
    """Offer lost and failed tasks again, and say whether all the running tasks belong to other commands."""
    running = {task: details["worker_running"] or "" for task, details in _ours(scheduler, "RUNNING")}
    for task, worker in running.items():
        if _has_ended(worker):  # luigid would take a minute to notice.
            scheduler.add_task(worker=worker, task_id=task, status="FAILED", expl=json.dumps("Its command has ended."))
    failed_here = progress.failed_tasks()
    revived = [task for task, _ in _ours(scheduler, "FAILED") if task not in failed_here]
    for task in revived:  # luigid would wait 15 minutes. One that fails everywhere then stops this host too.
        scheduler.add_task(worker="phrasemill", task_id=task, status="PENDING", runnable=False, resources=None)
    if failed_here and not running and not revived:
        pending = dict(_ours(scheduler, "PENDING"))
        blocked = dict(_ours(scheduler, "PENDING", "UPSTREAM_FAILED")) | dict(
            _ours(scheduler, "PENDING", "UPSTREAM_DISABLED")
        )
        if pending.keys() <= blocked.keys() | failed_here and not dict(_ours(scheduler, "RUNNING")):
            progress.stop_run()
    return bool(running) and all(_process_here(worker) != os.getpid() for worker in running.values())


def _ours(scheduler: Any, status: str, upstream: str = "") -> Iterator[tuple[str, Any]]:
    listed = scheduler.task_list(status, upstream, limit=False)
    return ((task, details) for task, details in listed.items() if task in _scheduled)


def _process_here(worker: str) -> int | None:
    found = _WORKER.search(worker)
    return int(found[2]) if found and found[1] == socket.gethostname() else None


def _has_ended(worker: str) -> bool:
    try:
        os.kill(_process_here(worker) or os.getpid(), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False


def _abandon(address: str, exit_code: int) -> None:
    for task in multiprocessing.active_children():
        task.terminate()
    print(
        f"\nError: the luigid at {shown(address)} stopped answering. Start it again, or pass --local-scheduler. "
        "Finished work is kept, and the same command goes on.",
        file=sys.stderr,
        flush=True,
    )
    os._exit(exit_code or 1)


def _check_exit(code: int) -> None:
    root = next(iter(_scheduled.values()), None)
    if root is not None and not progress.is_stopping() and not root.complete():
        sys.stdout.flush()
        os._exit(code)


def _note(task: luigi.Task, dependency: luigi.Task) -> None:
    _scheduled.update({task.task_id: task, dependency.task_id: dependency})
