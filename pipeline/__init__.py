"""Luigi tasks that turn page text into ranked tables: `luigi --module pipeline PhraseRanking`."""

import gc
import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import Any

from pipeline.jobs import JOBS

_FOR_FINDERS = ("FindSpans", "Layout", "MatchJob", "results_in")
__all__ = [*JOBS, *_FOR_FINDERS]


def __getattr__(name: str) -> Any:
    if name in JOBS:
        return import_module("pipeline.cli.job_tasks").task_class(name)
    if name in _FOR_FINDERS:
        return getattr(import_module("pipeline.cli.finders"), name)
    raise AttributeError(f"module 'pipeline' has no attribute {name!r}")


def _register_tasks() -> None:
    """Make the tasks known to Luigi. The command gets just the one that it names, since each takes time to import."""
    is_command = "luigi" in sys.argv[0].removesuffix(".exe").split(os.sep)[-2:]
    named = [name for name in JOBS if is_command and name in sys.argv]
    is_ours = is_command and (("--module", "pipeline") in pairwise(sys.argv) or "--module=pipeline" in sys.argv)
    if is_ours:
        _tune_imports()
        if "--repeat" in sys.argv:
            import_module("pipeline.cli.startup").repeat_if_asked()

    from pipeline.cli import usage
    from pipeline.cli.job_tasks import task_class

    tasks = {name: task_class(name).job_class for name in named or JOBS}
    if is_ours:
        usage.check_arguments(sys.argv[1:], tasks)


def _tune_imports() -> None:
    """Change the settings that must be in place before NumPy and Arrow are imported."""
    gc.set_threshold(300_000)  # Imports make many objects, and next to no garbage.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would only spin.
    os.environ.setdefault("NUMPY_MADVISE_HUGEPAGE", "0")  # A virtual machine is slow to provide huge pages.
    if sys.platform == "linux":  # Arrow then reuses what NumPy has freed, where its own allocator would take new pages.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


# Luigi finds a task by its name only once the class has been made. The Python interface does without Luigi.
if "luigi" in sys.modules or "phrasemill" not in sys.modules:
    _register_tasks()
