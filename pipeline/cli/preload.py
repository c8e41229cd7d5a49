"""Load models and machine code in the main process, so that forked tasks find them loaded."""

import json
import sys
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from pipeline.errors import UserError
from pipeline.plan import steps
from pipeline.plan.stages import Chain
from pipeline.plan.steps import Step
from pipeline.readers.inputs import File, Segment

EXAMPLE = "Home\nThe old mill by the river grinds fresh flour for the bakers of Paris."
_warmed_up: set[str] = set()


def prepare(step: Step, forks: bool) -> None:
    """Get ready for a step that will run."""
    if (chain := _chain_run_by(step)) is not None:
        _announce_compiling()
    if not forks:
        return
    if chain is None:
        steps.load_work(step.work)
    elif step.arguments.get("number") == len(chain.recipes) - 1:  # A new slice needs no model.
        steps.load_work(chain.recipes[-1].stage.work)
    elif chain.recipes[-2].key not in _warmed_up:
        _warmed_up.add(chain.recipes[-2].key)
        _warm_up(chain)


def _chain_run_by(step: Step) -> Chain | None:
    """Return the stages that a step, or the batches that it gathers, will run on this machine."""
    if step.needs and (batch := step.needs[0].arguments.get("batch")):
        return None if step.needs[0].arguments["lithops"] else batch.chain
    return step.arguments.get("chain")


def _warm_up(chain: Chain) -> None:
    """Run the stages on a few words, in a folder of their own."""
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder, suppress(UserError):
        file = Path(folder, "example.jsonl")
        file.write_text(json.dumps({"url": "https://mill.example/", "text": EXAMPLE}))
        ours = tuple(takewhile(lambda recipe: not recipe.stage.is_users, chain.recipes))
        alone = replace(chain, cache=folder, recipes=ours)
        if "duplicates" in ours[-1].settings:
            alone = alone.with_settings(duplicates="")
        for step in alone.steps(Segment("", (File(str(file), 1),)))[1:]:
            steps.load_work(step.work)(**step.arguments)


@cache
def _announce_compiling() -> None:
    from numba.core import event

    class Announcer(event.Listener):
        said = False

        def on_start(self, happening: Any) -> None:
            if not self.said:
                self.said = True
                print("Compiling for this machine. It takes a few seconds, and happens only once.", file=sys.stderr)

        def on_end(self, happening: Any) -> None:
            pass

    event.register("numba:compile", Announcer())
