"""Bring a remote file that `--skip-damaged` passed over back into the results, once it is repaired.

A local file's key changes with its repair. A remote one's may not, so each run reads it again. Its partial table stays
beside the whole one, which gives the later steps other keys than they had in the runs that lacked the file.
"""

from collections.abc import Sequence

from pipeline.plan.stages import ConfiguredStage
from pipeline.plan.steps import PARTIAL, Step, run_missing, run_step
from pipeline.readers.inputs import Segment
from pipeline.store import storage


def retry_skipped(last: ConfiguredStage, segments: Sequence[Segment], choosing: Step | None = None) -> list[str]:
    """Read again the remote segments that an earlier run skipped. Return the keys of all that are now whole.

    `choosing` works out --where, if the last stage reads that.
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
