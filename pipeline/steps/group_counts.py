"""Count a segment's occurrences by groups of pages. The groups' counts add up to those of the whole."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.hashing import hash_texts
from nlp.arrays.lookup import numbered, paired
from nlp.names import use_bits
from pipeline.steps.counted import Decided, counted_blocks
from pipeline.store import tables
from pipeline.store.arrays import as_array, as_batch, as_numbers, as_texts

GROUP_COUNTS = tables.required(
    ("key", pa.large_string()),
    ("name", pa.uint8()),
    *((name, pa.int64()) for name in ("group", "count", "pages", "key_pages")),
)
"""`pages` adds up to the pages of a reading, and `key_pages` to those of a key whose readings are one row."""


def count_by_group(decided: Decided, group_of: Callable[[NDArray[np.int64]], NDArray[Any]]) -> Iterator[pa.RecordBatch]:
    """Yield GROUP_COUNTS for each block, to be added up. `group_of` turns page numbers into those of groups."""
    for block, counts, *_ in counted_blocks(decided):
        sizes = np.diff(as_numbers(block.sentences["first"]), append=len(block.occurrences))
        rows = np.flatnonzero(np.repeat(counts, sizes))
        page, spelling, reading = (as_numbers(column).take(rows) for column in block.occurrences.columns)
        key, name, group = hash_texts(as_texts(block.keys)).take(spelling), reading & use_bits.NAME, group_of(page)
        row, firsts = numbered(paired(2 * group.astype(np.int64) + name, key))
        on_pages = (row.take(numbered(paired(each, key))[1]) for each in (2 * page + name, page))
        sums = (np.bincount(each, minlength=len(firsts)) for each in (row, *on_pages))
        keys = block.keys.take(as_array(spelling.take(firsts)))
        yield as_batch(GROUP_COUNTS, keys, name.take(firsts), group.take(firsts), *sums)
