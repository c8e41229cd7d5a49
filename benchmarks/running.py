"""Run commands for the benchmarks, and measure them."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    cpu: float
    """Seconds, of the command and every process that it started."""
    wall: float
    megabytes: float
    """The peak memory of its largest process."""


def measure(command: list[str], folder: Path) -> Cost:
    """Run a command in a folder. It must succeed."""
    started = time.perf_counter()
    with (folder / "log").open("w+") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(command)[:300]} failed:\n{log.read()}")
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - started, peak)


def luigi(folder: Path, *flags: object, task: str = "PhraseRanking", workers: int = 1) -> Cost:
    """Run one of our tasks in a folder, which gets its `cache` and `results`."""
    command = [str(Path(sys.executable).with_name("luigi")), "--module", "pipeline", task, *map(str, flags)]
    return measure([*command, "--workers", str(workers), "--local-scheduler"], folder)
