"""Batches that may not fit in memory: bundled by size, or shared out among scratch files."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.store.arrays import as_array


def gathered(batches: Iterable[pa.RecordBatch], most_bytes: int) -> Iterator[pa.RecordBatch]:
    """Join batches until each has at least this many bytes, or they run out."""
    waiting, size = [], 0
    for batch in filter(len, batches):
        waiting.append(batch)
        size += batch.nbytes
        if size >= most_bytes:
            yield drained(waiting)
            size = 0
    if waiting:
        yield drained(waiting)


def held_within(batches: Iterator[pa.RecordBatch], most_bytes: int) -> tuple[list[pa.RecordBatch], bool]:
    """Take batches until they pass this many bytes, and say whether they ran out first."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) > most_bytes:
            return held, False
    return held, True


def let_go(batches: list[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield some batches, and empty their list on the way."""
    return (batches.pop() for _ in range(len(batches)))


def drained(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    """Join some batches, and empty their list, so that they are not held twice."""
    batch = pa.concat_batches(batches) if batches[1:] else batches[0]
    batches.clear()
    return batch


class Spill(tempfile.TemporaryDirectory[str]):
    """Numbered shares of some rows, on disk until it is cleaned up."""

    def __init__(self) -> None:
        super().__init__(prefix="phrasemill-")

    def add(self, batch: pa.RecordBatch, shares: NDArray[Any]) -> None:
        """Put each row in its share, which is below 65,536."""
        sizes = np.bincount(shares)
        order = np.argsort(shares.astype(np.uint16), kind="stable")
        for share, end in zip(np.flatnonzero(sizes).tolist(), sizes[sizes > 0].cumsum().tolist(), strict=True):
            rows = batch if sizes[share] == len(batch) else batch.take(as_array(order[end - sizes[share] : end]))
            with pa.OSFile(f"{self.name}/{share}", "ab") as file, pa.ipc.new_stream(file, rows.schema) as stream:
                stream.write_batch(rows)

    def read(self, share: int) -> Iterator[pa.RecordBatch]:
        if (path := Path(self.name, str(share))).exists():
            with pa.OSFile(str(path)) as file:
                while file.tell() < file.size():
                    yield from pa.ipc.open_stream(file, options=pa.ipc.IpcReadOptions(use_threads=False))


class Passes:
    """Rows, shared out by a hash among the passes that will read them. One pass holds its rows, and more spill."""

    def __init__(self, passes: int, stack: ExitStack) -> None:
        self.passes, self._held = passes, list[pa.RecordBatch]()
        self._spill = Spill()
        stack.enter_context(self._spill)

    def add(self, rows: pa.RecordBatch, hashes: Callable[[pa.RecordBatch], NDArray[np.uint64]]) -> None:
        if self.passes > 1:
            self._spill.add(rows, (hashes(rows) % np.uint64(self.passes)).view(np.int64))
        else:
            self._held.append(rows)

    def read(self, number: int) -> Iterable[pa.RecordBatch]:
        return self._spill.read(number) if self.passes > 1 else self._held
