"""How a running step says how far it has come. Whoever runs it may listen."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Listener = Callable[[str, float], None]
PAUSE_SECONDS = 0.25
"""Between reports, each of which takes requests to the scheduler."""

_listeners: list[Listener | None] = [None]
_reported = 0.0


def report(message: str, fraction: float) -> None:
    global _reported
    if (listener := _listeners[-1]) and time.monotonic() > _reported + PAUSE_SECONDS:
        _reported = time.monotonic()
        listener(message, fraction)


@contextmanager
def sent_to(listener: Listener | None) -> Iterator[None]:
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.pop()
