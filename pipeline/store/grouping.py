"""Group rows by an item and a hash, in bounded memory."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from nlp.arrays.lookup import numbered, paired
from pipeline.store.arrays import as_array, as_numbers
from pipeline.store.spill import Spill, drained

SHARE_BITS = 4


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
        if self._size >= self._most_bytes and self._depth < 64 // SHARE_BITS:
            self._to_disk()
        if len(batch):
            self._waiting.append(batch)
            self._size += batch.nbytes

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        """Yield the grouped rows, once."""
        if self._spill is None:
            yield from [self._grouped()] if self._waiting else ()
            return
        with self._spill:
            if self._waiting:
                self._to_disk()
            for share in range(1 << SHARE_BITS):
                inner = Grouping(self._rules, self._most_bytes, self._depth + 1)
                for batch in self._spill.read(share):
                    inner.add(batch)
                yield from inner

    def _to_disk(self) -> None:
        """Grouping first keeps a large group, which no hash can split, from filling a share."""
        batch, self._size, self._spill = self._grouped(), 0, self._spill or Spill()
        hashes = paired(as_numbers(batch["item"]), as_numbers(batch["group"]))
        self._spill.add(batch, (hashes << SHARE_BITS * self._depth >> 64 - SHARE_BITS).astype(np.int64))

    def _grouped(self) -> pa.RecordBatch:
        batch = drained(self._waiting)
        numbers, firsts = numbered(paired(as_numbers(batch["item"]), as_numbers(batch["group"])))
        if len(firsts) == len(batch):
            return batch
        is_later = np.ones(len(batch), np.bool_)
        is_later[firsts] = False
        later = np.flatnonzero(is_later)
        owners, columns = numbers.take(later), {}
        for name in batch.column_names:
            if name in self._rules:
                values = as_numbers(batch[name])
                self._rules[name].at(combined := values.take(firsts), owners, values.take(later))
                columns[name] = as_array(combined)
            else:
                columns[name] = batch[name].take(as_array(firsts))
        return pa.record_batch(columns, schema=batch.schema)
