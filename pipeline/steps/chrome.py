"""Which pages the line model reads. Crawled pages lose their chrome, and text that a person chose keeps its prose."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.lines import Lines
from nlp.boilerplate.crawled_pages import lines_to_keep, looks_crawled
from nlp.boilerplate.markup_lines import is_markup
from pipeline.store.arrays import as_flags, as_texts


def main_lines(
    batch: pa.RecordBatch, lines: Lines, all_crawled: bool = False
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return which of a batch's lines to keep, and which of its pages are crawled ones."""
    known, said = as_flags(batch["crawled"])
    crawled = said | all_crawled
    crawled |= looks_crawled(lines, np.diff(as_texts(batch["url"]).offsets) > 0, ~known & ~crawled, known & ~crawled)
    return lines_to_keep(lines, crawled) & ~is_markup(lines, ~crawled), crawled
