"""Decide which copies of a line or a page count. However many there are, they need not fit in memory."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, signed
from pipeline.store import database, tables
from pipeline.store.arrays import as_mask, as_numbers

COPIES = tables.required(("hash", pa.uint64()), ("owner", pa.uint64()), ("page", pa.int64()), ("number", pa.int64()))
"""Rows with one `hash` are copies. `number` is what the caller knows a row by."""
ROWS_AT_ONCE, MEMORY = 1 << 17, 500
SLOTS_FOR_EACH, FEWEST_SLOTS, MOST_SLOTS = 16, 1 << 16, 1 << 26
SPARE = """
-- The owner with the most copies keeps them, so no subset of the rows keeps more than all of them do.
CREATE TABLE keepers AS
SELECT hash, arg_max(owner, copies::HUGEINT << 64 | ~owner) AS keeper
FROM (SELECT hash, owner, count(*) AS copies FROM copies GROUP BY ALL) GROUP BY hash HAVING count(*) > 1;
CREATE VIEW spare AS SELECT * FROM copies JOIN keepers USING (hash) WHERE owner != keeper
"""


@contextmanager
def spare_copies(read: Callable[[], Iterator[pa.RecordBatch]], most: int) -> Iterator[Any]:
    """Give a database in which the view `spare` has the copies that their owners lose, or None if there can be none.

    `read` yields at most so many COPIES. A tie goes to the lowest owner.
    """
    seen = np.zeros(np.clip(SLOTS_FOR_EACH << most.bit_length(), FEWEST_SLOTS, MOST_SLOTS), np.uint8)
    if not sum(_note(as_numbers(batch["hash"]), seen, np.empty(len(batch), np.bool_), True) for batch in read()):
        yield None
        return

    def candidates() -> Iterator[pa.RecordBatch]:
        for batch in read():
            _note(as_numbers(batch["hash"]), seen, repeated := np.empty(len(batch), np.bool_), False)
            yield batch.filter(as_mask(repeated))

    with database.connect(MEMORY) as connection:
        database.register(connection, "candidates", lambda: pa.RecordBatchReader.from_batches(COPIES, candidates()))
        connection.execute(f"CREATE TABLE copies AS FROM candidates; {SPARE}")
        yield connection


def spare_numbers(connection: Any) -> Iterator[NDArray[np.int64]]:
    """Yield the numbers of the spare copies in order, some at a time."""
    for batch in connection.sql("SELECT number FROM spare ORDER BY number").to_arrow_reader(ROWS_AT_ONCE):
        yield as_numbers(batch["number"])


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
