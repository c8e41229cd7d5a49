"""Make the tasks known to Luigi, as it imports this package."""

import os
import sys
from itertools import pairwise

from pipeline.jobs import JOBS


def register_tasks() -> None:
    """Luigi builds a parser of every known task's flags, nine times over, so the command gets just the one it names."""
    is_command = "luigi" in sys.argv[0].removesuffix(".exe").split(os.sep)[-2:]
    named = [name for name in JOBS if is_command and name in sys.argv]
    is_ours = is_command and (("--module", "pipeline") in pairwise(sys.argv) or "--module=pipeline" in sys.argv)
    if is_ours:
        _tune_libraries()
        if "--repeat" in sys.argv:
            from pipeline.cli.startup import repeat_if_asked

            repeat_if_asked()

    from pipeline.cli import usage
    from pipeline.cli.job_tasks import task_class

    tasks = {name: task_class(name).job_class for name in named or JOBS}
    if is_ours:
        usage.check_arguments(sys.argv[1:], tasks)


def _tune_libraries() -> None:
    """These are read as NumPy and Arrow are imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would only spin.
    if sys.platform == "linux":  # Arrow then reuses what NumPy has freed, where its own allocator would take new pages.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
