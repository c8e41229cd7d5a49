"""Bring a remote file that `--skip-damaged` passed over back into the results, once it is repaired.

Repairing a local file changes its cache key. A remote file's key may stay the same, so each run tries it again. Its old
partial table is kept, as the mark that it was once skipped. That mark goes into the keys of later steps, so they do not
reuse results that lacked the file.
"""

from collections.abc import Sequence

from pipeline.plan.stages import ConfiguredStage
from pipeline.plan.steps import PARTIAL, Step, run_missing, run_step
from pipeline.readers.inputs import Segment
from pipeline.store import storage


def retry_skipped(last: ConfiguredStage, segments: Sequence[Segment], choosing: Step | None = None) -> list[str]:
    """Read again the remote segments that an earlier run skipped. Return the keys of all that are now whole.

    `choosing` is the step that evaluates --where, if there is one.
    """
    if not (last.skip_damaged and any(segment.remote for segment in segments)):
        return []
    names = (name for each in last.lineage() for name, _ in storage.walk(f"{last.cache}/{each.folder}"))
    once_skipped = {name.removesuffix(PARTIAL) for name in names if name.endswith(PARTIAL)}
    repaired = []
    for segment in (each for each in segments if each.remote and each.key in once_skipped):
        fetch, read, *later = last.steps(segment)
        if not (storage.exists(last.table(segment).whole) or storage.exists(read.outputs[0].whole)):
            run_step(fetch)
            run_step(read)
        if storage.exists(read.outputs[0].whole):
            if choosing:
                run_missing(choosing)
            for step in later:
                if not storage.exists(step.outputs[0].whole):
                    run_step(step)
        if storage.exists(last.table(segment).whole):
            repaired.append(segment.key)
    return repaired
