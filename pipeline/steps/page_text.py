"""Read the text that a finder sees: whole pages, or the lines of them that were kept."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from pipeline.store import tables
from pipeline.store.arrays import as_column, as_numbers, as_texts

LINES = tables.required(
    ("page", pa.int64()),
    ("crawled", pa.bool_()),
    ("read", pa.int32()),  # How many lines the page has.
    ("kept", pa.int32()),
    ("starts", pa.large_list(pa.int32())),  # Of the kept lines, in bytes from the start of the page.
    ("sizes", pa.large_list(pa.int32())),
    ("hashes", pa.large_list(pa.int64())),  # 0 for a line that counts however many pages have it.
)
"""One row for each row of the table of text, in the same row groups."""
BOILERPLATE = "boilerplate"
SPANS = ["starts", "sizes"]


def read(text: str, lines: str = "", columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    """Yield the batches of a table of text. With a table of `lines`, each page has only those."""
    batches = tables.read(text, columns)
    if not lines or (columns is not None and "text" not in columns):
        return batches
    return (with_lines(*pair) for pair in zip(batches, tables.read(lines, SPANS), strict=True))


def read_pages(text: str, lines: str, pages: NDArray[Any]) -> Iterator[pa.RecordBatch]:
    """As `read`, but only the batches that hold any of some pages, which are in order."""
    groups = tables.groups_holding(text, "page", pages)
    batches = tables.read_groups(text, groups)
    if not lines:
        return batches
    return (with_lines(*pair) for pair in zip(batches, tables.read_groups(lines, groups, SPANS), strict=True))


def with_lines(batch: pa.RecordBatch, lines: pa.RecordBatch) -> pa.RecordBatch:
    """Return some pages with only their kept lines, and a line feed between those."""
    from nlp.arrays.lines import join_spans

    texts, firsts = as_texts(batch["text"]), as_numbers(lines["starts"].offsets)
    starts = as_numbers(lines["starts"].values) + np.repeat(texts.offsets[:-1], np.diff(firsts))
    joined = join_spans(texts.data, starts, starts + as_numbers(lines["sizes"].values), firsts)
    return batch.set_column(batch.schema.get_field_index("text"), "text", as_column(joined))
