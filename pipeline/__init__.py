"""Luigi tasks that turn page text into ranked tables: `luigi --module pipeline PhraseRanking`."""

import os
import sys
from importlib import import_module
from itertools import pairwise
from typing import Any

# Nothing here multiplies matrices, and OpenBLAS's idle threads would only spin. This must precede NumPy's import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
if sys.platform == "linux":  # Arrow then reuses what NumPy has freed, where its own allocator would take new pages.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

_TASKS = {
    "PhraseRanking": "phrases",
    "ExplainPhrase": "explaining",
    "ComparePhrases": "comparing",
    "KeywordSearch": "keywords",
    "PatternCount": "patterns",
    "RelatedPhrases": "related",
    "Forecast": "forecasting",
    "CacheSize": "housekeeping",
    "CleanCache": "housekeeping",
}
_FOR_FINDERS = {"FindSpans": "spans", "Layout": "exporting", "MatchJob": "match_job", "results_in": "parameters"}
__all__ = [*_TASKS, *_FOR_FINDERS]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'pipeline' has no attribute {name!r}")
    return getattr(import_module(f"pipeline.tasks.{(_TASKS | _FOR_FINDERS)[name]}"), name)


# Luigi knows a task once it is imported. It then builds a parser of every known task's flags, nine times over, so the
# command imports only the task that it names.
_is_command = "luigi" in sys.argv[0].removesuffix(".exe").split(os.sep)[-2:]
_named = [name for name in _TASKS if _is_command and name in sys.argv]
_imported = {name: __getattr__(name) for name in _named or _TASKS}
if _is_command and (("--module", "pipeline") in pairwise(sys.argv) or "--module=pipeline" in sys.argv):
    import_module("pipeline.cli.usage").look_over(sys.argv[1:], _imported)
