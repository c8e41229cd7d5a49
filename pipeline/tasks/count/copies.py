"""Decide which copies of a line or a page count. However many there are, they need not fit in memory.

The owner with the most copies keeps them, so no subset of the rows keeps more than all of them do. A tie goes to the
lowest owner.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, signed
from nlp.arrays.grouping import Lookup
from pipeline.store import tables
from pipeline.store.columns import as_batch, as_mask, as_numbers
from pipeline.store.spill import Grouping, Passes

COPIES = tables.required(("hash", pa.uint64()), ("owner", pa.uint64()), ("page", pa.int64()), ("number", pa.int64()))
"""Rows with one `hash` are copies. `number` is what the caller knows a row by. It and `page` only rise."""
OWNED = tables.required(("item", pa.int32()), ("group", pa.uint64()), ("count", pa.int64()))
COPIES_PER_PASS, MOST_BYTES = 500_000, 16 << 20
SLOTS_FOR_EACH, FEWEST_SLOTS, MOST_SLOTS = 16, 1 << 16, 1 << 26


class DuplicateGroups:
    """For each repeated line or page, which of the owners that have it keeps it."""

    def __init__(self, read: Callable[[], Iterable[pa.RecordBatch]]) -> None:
        self._read, self._lookup, owned = read, Lookup(0), Grouping({"count": np.add}, MOST_BYTES)
        for batch in read():
            self._lookup.reserve(len(batch))
            numbers, _ = self._lookup.number(as_numbers(batch["hash"]))
            owned.add(as_batch(OWNED, numbers, batch["owner"], np.ones(len(batch), np.int64)))
        self._keepers, (most, self._owners) = np.zeros(self.size, np.uint64), np.zeros((2, self.size), np.int64)
        for batch in owned:
            numbers, owners, counts = map(as_numbers, batch.columns)
            _choose_keepers(numbers, owners, counts, self._keepers, most, self._owners)

    @property
    def size(self) -> int:
        return self._lookup.size

    def copies(self) -> Iterator[tuple[pa.RecordBatch, NDArray[np.int32]]]:
        """Yield, in order, the copies of the hashes that have several owners, and the numbers of those hashes."""
        for batch in self._read():
            numbers = self._lookup.find(as_numbers(batch["hash"])) - 1
            if (is_shared := self._owners.take(numbers) > 1).any():
                yield batch.filter(as_mask(is_shared)), numbers[is_shared]

    def dropped(self) -> Iterator[NDArray[np.int64]]:
        """Yield, in order, the `number` of each copy that its owner loses."""
        for batch, numbers in self.copies():
            if (lost := as_numbers(batch["owner"]) != self._keepers.take(numbers)).any():
                yield as_numbers(batch["number"])[lost]

    def commonest(self, most: int) -> list[tuple[int, int, int]]:
        """Return the pages, hash and first `number` of the repeated hashes that are on the most pages."""
        hashes, (pages, firsts, latest) = np.zeros(self.size, np.uint64), np.zeros((3, self.size), np.int64)
        for batch, numbers in self.copies():
            hashes[numbers] = as_numbers(batch["hash"])
            _count_pages(numbers, as_numbers(batch["page"]), as_numbers(batch["number"]), pages, firsts, latest)
        leaders = np.lexsort([hashes, -pages])[: min(most, np.count_nonzero(pages))]
        return list(zip(*(column[leaders].tolist() for column in (pages, hashes, firsts)), strict=True))


def duplicate_groups(read: Callable[[], Iterator[pa.RecordBatch]], most: int) -> Iterator[DuplicateGroups]:
    """Yield the outcome for one part of the hashes at a time. `read` yields at most so many COPIES."""
    seen = np.zeros(np.clip(SLOTS_FOR_EACH << most.bit_length(), FEWEST_SLOTS, MOST_SLOTS), np.uint8)
    repeats = sum(_note(as_numbers(batch["hash"]), seen, np.empty(len(batch), np.bool_), True) for batch in read())
    if not repeats:
        return
    with ExitStack() as stack:
        candidates = Passes(1 + repeats // COPIES_PER_PASS, stack)
        for batch in read():
            if _note(as_numbers(batch["hash"]), seen, repeated := np.empty(len(batch), np.bool_), False):
                candidates.add(batch.filter(as_mask(repeated)), lambda rows: as_numbers(rows["hash"]))
        yield from (DuplicateGroups(partial(candidates.read, part)) for part in range(candidates.passes))


def dropped_numbers(read: Callable[[], Iterator[pa.RecordBatch]], most: int) -> Iterator[NDArray[np.int64]]:
    """Yield the numbers of the copies that their owners lose, some at a time. Each array is in order."""
    for groups in duplicate_groups(read, most):
        yield from groups.dropped()


@kernel
def _note(hashes: NDArray[np.uint64], seen: NDArray[np.uint8], repeated: NDArray[np.bool_], add: bool) -> int:
    """Say which hashes may have been added twice, and return how many. Each is counted, up to 2, in two slots."""
    mask, count = len(seen) - 1, 0
    for row in range(len(hashes)):
        low, high = signed(hashes[row]) & mask, signed(hashes[row] >> np.uint64(32)) & mask
        if add:
            seen[low], seen[high] = min(seen[low] + 1, 2), min(seen[high] + 1, 2)
        repeated[row] = (seen[low] == 2) & (seen[high] == 2)
        count += repeated[row]
    return count


@kernel
def _choose_keepers(
    numbers: NDArray[np.int32],
    owners: NDArray[np.uint64],
    counts: NDArray[np.int64],
    keepers: NDArray[np.uint64],
    most: NDArray[np.int64],
    owner_counts: NDArray[np.int64],
) -> None:
    """Take a row for each hash and owner. Fill in each hash's best owner, its copies, and how many owners it has."""
    for row in range(len(numbers)):
        own = numbers[row]
        owner_counts[own] += 1
        if counts[row] > most[own] or (counts[row] == most[own] and owners[row] < keepers[own]):
            keepers[own], most[own] = owners[row], counts[row]


@kernel
def _count_pages(
    numbers: NDArray[np.int32],
    on_page: NDArray[np.int64],
    names: NDArray[np.int64],
    pages: NDArray[np.int64],
    firsts: NDArray[np.int64],
    latest: NDArray[np.int64],
) -> None:
    """Take some copies. The last three arrays have each hash's pages, its first copy's name and its latest page."""
    for row in range(len(numbers)):
        own = numbers[row]
        if not pages[own]:
            firsts[own] = names[row]
        pages[own] += not pages[own] or latest[own] != on_page[row]
        latest[own] = on_page[row]
