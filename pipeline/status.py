"""How a running step says how far it has come. Whoever runs it may listen."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Listener = Callable[[str, float], None]
PAUSE_SECONDS = 0.25
"""Between reports, each of which takes requests to the scheduler."""

_listeners: list[Listener | None] = [None]
_reported = 0.0
_share_read: Callable[[], float] = float


def report(message: str, fraction: float = 0) -> None:
    """With no `fraction`, that of the input which has been read is shown."""
    global _reported
    if (listener := _listeners[-1]) and time.monotonic() > _reported + PAUSE_SECONDS:
        _reported = time.monotonic()
        with suppress(OSError, ValueError):  # The file has been closed.
            fraction = fraction or min(_share_read(), 1)
        listener(message, fraction)


def measure_reading(share_read: Callable[[], float]) -> None:
    global _share_read
    _share_read = share_read


@contextmanager
def sent_to(listener: Listener | None) -> Iterator[None]:
    _listeners.append(listener)
    measure_reading(float)
    try:
        yield
    finally:
        _listeners.pop()
        measure_reading(float)
