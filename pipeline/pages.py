"""Pages, one at a time as readers give them, and in the Arrow batches that stages pass on."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from pipeline.store.arrays import as_array, as_column

BATCH_BYTES = 4 << 20
BATCH_PAGES = 10_000
PAGES = pa.schema([("page", pa.int64()), ("url", pa.large_string()), ("text", pa.large_string())])
"""`page` numbers a segment's pages from 0, in reading order. `url` is empty for a page with no address."""


class Page(NamedTuple):
    """One page as a reader gives it."""

    url: str | None
    text: bytes
    """Valid UTF-8, with lines that end in a bare line feed."""


def batches(pages: Iterable[Page]) -> Iterator[pa.RecordBatch]:
    """Number the pages and gather them into batches of bounded size."""
    gathered: list[Page] = []
    first = size = 0
    for page in pages:
        gathered.append(page)
        size += len(page.text)
        if size >= BATCH_BYTES or len(gathered) == BATCH_PAGES:
            yield _batch(gathered, first)
            gathered, first, size = [], first + len(gathered), 0
    if gathered:
        yield _batch(gathered, first)


def _batch(pages: list[Page], first: int) -> pa.RecordBatch:
    numbers = as_array(np.arange(first, first + len(pages)))
    urls = as_column(Texts.of(page.url or "" for page in pages))
    texts = as_column(Texts.of_bytes([page.text for page in pages]))
    return pa.record_batch([numbers, urls, texts], schema=PAGES)
