"""Luigi tasks that turn page text into ranked tables: `luigi --module pipeline PhraseRanking`."""

import sys
from importlib import import_module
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


# Luigi finds a task by its name only once the class has been made. The Python interface does without Luigi.
if "luigi" in sys.modules or "phrasemill" not in sys.modules:
    import_module("pipeline.cli.loading").register_tasks()
