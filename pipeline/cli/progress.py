"""The progress bar, and the errors of failed tasks.

Tasks may run in other processes, forked or spawned. They append lines to a file, which a thread of the command reads.
"""

import json
import os
import signal
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from pipeline.cli.luigi_internals import fork_lock

CHANNEL = "PHRASEMILL_PROGRESS"
"""The environment variable that holds the command's process id and the file's path."""
BAR = "{desc:16} {percentage:3.0f}%|{bar:30}| {elapsed}<{remaining}"

_failed: list[str] = []


def send(task_id: str, **news: Any) -> None:
    """Tell the command a task's `fraction` or `error`, that it `failed` or `finished`, or why it is `waiting`."""
    if CHANNEL in os.environ:
        with open(os.environ[CHANNEL].partition(":")[2], "a", encoding="ascii") as file:
            file.write(json.dumps({"task": task_id, **news}) + "\n")


def stop_run() -> None:
    """Have the command start no more tasks. That is what SIGUSR1 means to Luigi's worker."""
    if CHANNEL in os.environ and hasattr(signal, "SIGUSR1"):
        process, _, path = os.environ[CHANNEL].partition(":")
        Path(path).with_name("stopping").touch()
        os.kill(int(process), signal.SIGUSR1)


def is_stopping() -> bool:
    return CHANNEL in os.environ and Path(os.environ[CHANNEL].partition(":")[2]).with_name("stopping").exists()


def failed_tasks() -> set[str]:
    """Return the tasks that the command has been told have `failed`."""
    return set(_failed)


class Watcher:
    """Shows how far the tasks that it expects have come."""

    def __init__(self) -> None:
        self.errors: dict[str, None] = {}
        self.finished = False
        self._fractions: dict[str, float] = {}
        self._weights: dict[str, int] = {}
        self._said: set[str] = set()
        self._bar: Any = None
        self._unread = ""
        self._folder = tempfile.TemporaryDirectory(prefix="phrasemill-")
        self._file = open(os.path.join(self._folder.name, "progress"), "w+", encoding="ascii")  # noqa: SIM115
        os.environ[CHANNEL] = f"{os.getpid()}:{self._file.name}"
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def expect(self, task_id: str, weight: int = 1) -> bool:
        """Note that a task will run, and say whether it was unknown until now."""
        with fork_lock:
            is_new = task_id not in self._fractions
            self._fractions.setdefault(task_id, 0.0)
            self._weights[task_id] = weight
        return is_new

    def close(self, succeeded: bool) -> None:
        self._closing.set()
        self._thread.join()
        self._read()
        if self._bar is not None:
            if succeeded:
                self._bar.n, self._bar.desc = self._bar.total, "Done"
            self._bar.close()
        self._file.close()  # The folder goes when the process ends.

    def _watch(self) -> None:
        while not self._closing.wait(0.15):
            with fork_lock:  # A task forked while this thread writes would inherit a locked stream.
                self._read()

    def _read(self) -> None:
        *lines, self._unread = (self._unread + self._file.read()).split("\n")
        stage = ""
        for news in map(json.loads, lines):
            self.finished |= "finished" in news
            if "failed" in news:
                _failed.append(news["task"])
            elif "waiting" in news and news["waiting"] not in self._said:
                self._said.add(news["waiting"])
                print("\n" * (self._bar is not None) + news["waiting"], file=sys.stderr)
            elif "error" in news:
                self.errors[news["error"]] = None
            elif "fraction" in news:
                self._fractions[news["task"]], stage = news["fraction"], news["task"].partition("_")[0]
        if stage:
            self._draw(stage)

    def _draw(self, stage: str) -> None:
        if self._bar is None:
            from tqdm import tqdm

            tqdm.monitor_interval = 0
            tqdm.set_lock(threading.RLock())  # Its own lock would start a process, where tasks are spawned.
            interval = 0.1 if sys.stderr.isatty() else 30  # A log gets a line now and then.
            self._bar = tqdm(desc=stage, total=1, bar_format=BAR, mininterval=interval, miniters=0, smoothing=0)
        self._bar.desc = stage
        weights = {task: self._weights.get(task, 1) for task in self._fractions}
        done = sum(weight * self._fractions[task] for task, weight in weights.items())
        self._bar.update(done / sum(weights.values()) - self._bar.n)
