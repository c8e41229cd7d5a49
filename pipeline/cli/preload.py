"""Load models and machine code in the main process, so that forked tasks find them loaded."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import pyarrow as pa

from pipeline import pages

EXAMPLE = b"Home\nThe old mill by the river grinds fresh flour for the bakers of Paris."
_rehearsed: set[str] = set()


def example_pages() -> Iterator[pa.RecordBatch]:
    return pages.batches([pages.Page("https://mill.example/", EXAMPLE)] * 3)


def warm_up(recipe: str, rehearse: Callable[[], None]) -> None:
    """Run a stage on a few words, once for each recipe."""
    if recipe not in _rehearsed:
        _rehearsed.add(recipe)
        _announce_compiling()
        rehearse()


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
