"""Which pages the line model reads. Crawled pages lose their chrome, and text that a person chose keeps its lines."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.lines import Lines
from nlp.boilerplate.crawled_pages import lines_to_keep, looks_crawled
from pipeline.store.arrays import as_texts


def main_lines(
    batch: pa.RecordBatch, lines: Lines, all_crawled: bool = False
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return which of a batch's lines to keep, and which of its pages are crawled ones."""
    known, said = (_bits(bits, batch["crawled"].offset, len(batch)) for bits in batch["crawled"].buffers())
    crawled = (known & said) | all_crawled
    crawled |= looks_crawled(lines, np.diff(as_texts(batch["url"]).offsets) > 0, ~known & ~crawled)
    return lines_to_keep(lines, crawled), crawled


def _bits(buffer: pa.Buffer | None, first: int, count: int) -> NDArray[np.bool_]:
    """Unpack one of Arrow's bitmaps. A column with no nulls may have none for them."""
    if buffer is None:
        return np.ones(count, np.bool_)
    return np.unpackbits(np.frombuffer(buffer, np.uint8), count=first + count, bitorder="little")[first:].view(np.bool_)
