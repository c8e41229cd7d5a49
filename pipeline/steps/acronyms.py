"""The acronyms that pages spell out. They are noted while the text is in memory for its phrases."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from nlp.acronyms.finding import pairs
from nlp.arrays.texts import Texts
from pipeline.store import tables
from pipeline.store.arrays import as_batch, as_texts

PAIRS = tables.required(("row", pa.int64()), ("short", pa.large_string()), ("long", pa.large_string()))
"""Each pair once for each page. `row` is of the segment's table of pages."""


def path_of(occurrences: str) -> str:
    return tables.beside(occurrences, "acronyms")


def noted(batches: Iterable[pa.RecordBatch], occurrences: str) -> Iterator[pa.RecordBatch]:
    """Pass on batches of pages, and store their PAIRS beside a table of occurrences."""
    with tables.writing(path_of(occurrences), PAIRS) as store:
        first = 0
        for batch in batches:
            if found := dict.fromkeys(pairs(as_texts(batch["text"]))):
                rows, shorts, longs = zip(*found, strict=True)
                store(as_batch(PAIRS, first + np.array(rows), Texts.of(shorts), Texts.of(longs)))
            first += len(batch)
            yield batch
