"""Regroup batches that may not fit in memory, by spilling them to scratch files."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, signed
from nlp.arrays.grouping import MIXER, firsts_of, paired
from pipeline.store.columns import as_array, as_numbers, values_at

PARTITION_BITS = 4


def rebatch(batches: Iterable[pa.RecordBatch], most_bytes: int) -> Iterator[pa.RecordBatch]:
    """Join batches until each has at least this many bytes, or they run out."""
    waiting, size = [], 0
    for batch in filter(len, batches):
        waiting.append(batch)
        size += batch.nbytes
        if size >= most_bytes:
            yield concat_and_clear(waiting)
            size = 0
    if waiting:
        yield concat_and_clear(waiting)


def held_within(batches: Iterator[pa.RecordBatch], most_bytes: int) -> tuple[list[pa.RecordBatch], bool]:
    """Take batches until they pass this many bytes, and say whether they ran out first."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) > most_bytes:
            return held, False
    return held, True


def pop_each(batches: list[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield some batches, and empty their list on the way."""
    return (batches.pop() for _ in range(len(batches)))


def concat_and_clear(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    """Join some batches, and empty their list, so that they are not held twice."""
    batch = pa.concat_batches(batches) if batches[1:] else batches[0]
    batches.clear()
    return batch


class Spill(tempfile.TemporaryDirectory[str]):
    """Numbered partitions of some rows, on disk until it is cleaned up."""

    def __init__(self) -> None:
        super().__init__(prefix="phrasemill-")

    def add(self, batch: pa.RecordBatch, partitions: NDArray[Any]) -> None:
        """Put each row in its partition, which is below 65,536."""
        sizes = np.bincount(partitions)
        order = np.argsort(partitions.astype(np.uint16), kind="stable")
        for partition, end in zip(np.flatnonzero(sizes).tolist(), sizes[sizes > 0].cumsum().tolist(), strict=True):
            rows = (
                batch if sizes[partition] == len(batch) else batch.take(as_array(order[end - sizes[partition] : end]))
            )
            with pa.OSFile(f"{self.name}/{partition}", "ab") as file, pa.ipc.new_stream(file, rows.schema) as stream:
                stream.write_batch(rows)

    def read(self, partition: int) -> Iterator[pa.RecordBatch]:
        if (path := Path(self.name, str(partition))).exists():
            with pa.OSFile(str(path)) as file:
                while file.tell() < file.size():
                    yield from pa.ipc.open_stream(file, options=pa.ipc.IpcReadOptions(use_threads=False))


class Passes:
    """Rows, split by a hash among the passes that will read them. One pass holds its rows, and more spill."""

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


class Grouping:
    """Makes one row of those that share the columns `item` and `group`.

    `rules` gives the ufunc that combines each column of numbers. Any other column is taken from the first row.
    """

    def __init__(self, rules: Mapping[str, np.ufunc], most_bytes: int, depth: int = 0) -> None:
        self._rules, self._most_bytes, self._depth = rules, most_bytes, depth
        self._waiting: list[pa.RecordBatch] = []
        self._size = 0
        self._spill: Spill | None = None

    def add(self, batch: pa.RecordBatch) -> None:
        """Take some rows. Any whose `item` is -1 are left out."""
        if self._size >= self._most_bytes and self._depth < 64 // PARTITION_BITS:
            self._to_disk()
        if len(batch):
            self._waiting.append(batch)
            self._size += batch.nbytes

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Yield the grouped rows, once."""
        if self._spill is None:
            yield from filter(len, [self._grouped()] if self._waiting else ())
            return
        with self._spill:
            if self._waiting:
                self._to_disk()
            for partition in range(1 << PARTITION_BITS):
                inner = Grouping(self._rules, self._most_bytes, self._depth + 1)
                for batch in self._spill.read(partition):
                    inner.add(batch)
                yield from inner

    def _to_disk(self) -> None:
        """Grouping first keeps a large group, which no hash can split, from filling a partition."""
        batch, self._size, self._spill = self._grouped(), 0, self._spill or Spill()
        hashes = paired(as_numbers(batch["item"]), as_numbers(batch["group"]))
        self._spill.add(batch, (hashes << PARTITION_BITS * self._depth >> 64 - PARTITION_BITS).astype(np.int64))

    def _grouped(self) -> pa.RecordBatch:
        batch = concat_and_clear(self._waiting)
        item, group = as_numbers(batch["item"]), as_numbers(batch["group"]).view(np.uint64)
        starts = firsts_of(2 * np.bincount(item + 1)[1:])
        firsts, later, owners = np.empty((3, len(batch)), np.int32)
        size, repeats = _find_repeats(item, group, starts, np.zeros(starts[-1], np.int32), firsts, later, owners)
        if size == len(batch):
            return batch
        firsts, later, owners, columns = firsts[:size], later[:repeats], owners[:repeats], {}
        for name in batch.column_names:
            if name in self._rules:
                values = as_numbers(batch[name])
                self._rules[name].at(combined := values.take(firsts), owners, values.take(later))
                columns[name] = as_array(combined)
            else:
                columns[name] = values_at(batch[name], firsts)
        return pa.record_batch(columns, schema=batch.schema)


@kernel
def _find_repeats(
    item: NDArray[np.int32],
    group: NDArray[np.uint64],
    starts: NDArray[np.int64],
    slots: NDArray[np.int32],
    firsts: NDArray[np.int32],
    later: NDArray[np.int32],
    owners: NDArray[np.int32],
) -> tuple[int, int]:
    """List the first row of each item and group, and each later row with the number of its first. Count both.

    Each item has a hash table of its own in `slots`, from its place in `starts`. An item's rows mostly lie together,
    so its table is at hand, and one with a single row is done at once.
    """
    size = repeats = 0
    for row in range(len(item)):
        if item[row] < 0:
            continue
        start, end = starts[np.uint32(item[row])], starts[np.uint32(item[row] + 1)]
        slot = start + signed((group[row] * MIXER >> np.uint64(32)) * np.uint64(end - start) >> np.uint64(32))
        held = slots[np.uint64(slot)]
        while held and group[np.uint32(firsts[np.uint32(held - 1)])] != group[row]:
            slot = slot + 1 if slot + 1 < end else start
            held = slots[np.uint64(slot)]
        if held:
            later[np.uint64(repeats)], owners[np.uint64(repeats)] = row, held - 1
            repeats += 1
        else:
            firsts[np.uint64(size)] = row
            size += 1
            slots[np.uint64(slot)] = size
    return size, repeats
