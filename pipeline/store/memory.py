"""What is kept in memory to save time: the tables that were just written, and memory that was freed.

Both help on files of the usual size. On a far larger one they would only add to the peak, so both are given up.
"""

import ctypes
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa

HELD_BYTES = 128 << 20
TOO_LARGE = 2.5
"""Once a segment's tables are this many times HELD_BYTES, too little of them could be held to save any time."""
TRIM_THRESHOLD, MMAP_THRESHOLD = -1, -3
"""Options of glibc's `mallopt`."""


class Held:
    """The row groups that stay in memory after they are written. Beyond HELD_BYTES, the oldest make way."""

    def __init__(self) -> None:
        self._batches: dict[tuple[str, int], tuple[pa.RecordBatch, int]] = {}
        self._bytes, self._lock = 0, threading.RLock()
        self._of_segment, self._in_segment = 0, False
        """The bytes of the latest segment's tables, and whether those are still being written."""

    @contextmanager
    def new_segment(self) -> Iterator[None]:
        self._shrink(HELD_BYTES // 3)  # What earlier segments left would only add to this one's peak.
        self._of_segment, self._in_segment = 0, True
        try:
            yield
        finally:
            self._in_segment = False

    def add(self, path: str, group: int, batch: pa.RecordBatch) -> None:
        with self._lock:
            self._batches[path, group] = batch, (size := batch.nbytes)
            self._bytes += size
            self._of_segment += size * self._in_segment
            if self._of_segment <= TOO_LARGE * HELD_BYTES:
                self._shrink(HELD_BYTES)
            else:
                self._shrink(0)
                return_freed_memory()

    def get(self, path: str, group: int, last_use: bool) -> pa.RecordBatch | None:
        with self._lock:
            batch, size = self._batches.get((path, group), (None, 0))
            if last_use and batch is not None:
                self._bytes -= size
                del self._batches[path, group]
            return batch

    def has(self, path: str) -> bool:
        return (path, 0) in self._batches

    def release(self, path: str | None = None) -> None:
        """Free one table, or all. They are read from their files from then on."""
        with self._lock:
            for key in [key for key in self._batches if path in (None, key[0])]:
                self.get(*key, last_use=True)

    def _shrink(self, most_bytes: int) -> None:
        with self._lock:
            while self._bytes > most_bytes:
                self.get(*next(iter(self._batches)), last_use=True)


held = Held()


def keep_freed_memory() -> None:
    """Have glibc reuse a batch's memory for the next. It would hand it back, and each new page costs a fault."""
    _call_glibc("mallopt", TRIM_THRESHOLD, 128 << 20)
    _call_glibc("mallopt", MMAP_THRESHOLD, 32 << 20)


def return_freed_memory() -> None:
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
