"""Load models and machine code in the main process, so that forked tasks find them loaded."""

import json
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from pipeline.errors import UserError
from pipeline.plan.stages import ConfiguredStage
from pipeline.plan.steps import Step, load_work, run_missing
from pipeline.readers.inputs import File, Segment
from pipeline.store.memory import held

EXAMPLE = "Home\nThe old mill by the river grinds fresh flour for the bakers of Paris."
_warmed_up: set[str] = set()


def prepare(step: Step) -> None:
    """Get ready for a step that will run."""
    if (last := _last_stage_of(step)) is None:
        load_work(step.work)
    elif step.arguments.get("first") is last or last.before is None:  # Counting again needs no model.
        load_work(last.stage.work)
    elif last.before.key not in _warmed_up:
        _warmed_up.add(last.before.key)
        _warm_up(last)


def _last_stage_of(step: Step) -> ConfiguredStage | None:
    """Return the last stage that a step, or the batches that it needs, will run on this machine."""
    if step.needs and (batch := step.needs[0].arguments.get("batch")):
        return None if step.needs[0].arguments["lithops"] else batch.last
    return step.arguments.get("last")


def _warm_up(last: ConfiguredStage) -> None:
    """Run the stages on a few words, in a folder of their own."""
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder, suppress(UserError):
        file, moved = Path(folder, "example.jsonl"), None
        file.write_text(json.dumps({"url": "https://mill.example/", "text": EXAMPLE}))
        for each in takewhile(lambda each: not each.stage.runs_alone, last.lineage()):
            moved = replace(each, before=moved, cache=folder)
        assert moved is not None
        run_missing(moved.steps(Segment("", (File(str(file), 1),)))[-1])
        held.release()
