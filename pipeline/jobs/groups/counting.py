"""Count occurrences by the labels of their pages. The labels' counts add up to those of the whole."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import numbered, paired
from nlp.arrays.spans import hash_texts
from nlp.names import use_bits
from pipeline.readers.inputs import Segment, short_key
from pipeline.run import Run
from pipeline.slices import choose_pages
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_numbers, as_texts, numbers_of, strings, whole
from pipeline.tasks.count.kept_pages import KeptBlock
from pipeline.tasks.schemas import ROW_BITS

LABELS = pa.schema([*choose_pages.CHOSEN, pa.field("label", pa.large_string(), nullable=False)])
"""Each page's label, which is empty if it has no value."""
COUNTS = tables.required(
    ("key", pa.large_string()),
    ("name", pa.uint8()),
    *((name, pa.int64()) for name in ("cell", "count", "pages", "key_pages", "sentence", "example")),
)
"""`cell` is a hash of a label. `pages` adds up to the pages of a reading, and `key_pages` to those of a key whose
readings are one row. `example` is an occurrence in the sentence with the lowest hash, which is `sentence`."""
SIZES = tables.required(("cell", pa.int64()), ("label", pa.large_string()), ("pages", pa.int64()))
"""The table beside, of the pages that count."""


def count_groups(run: Run, numbers: range, labels: str, crawls: Sequence[str], path: str) -> None:
    """Write the COUNTS and SIZES of the segments with some numbers.

    Without a table of `labels`, all of a segment's pages have its label in `crawls`.
    """
    with tables.writing(path, COUNTS) as store, tables.writing(tables.side_table(path, "sizes"), SIZES) as store_sizes:
        for place, number in enumerate(numbers):
            segment = run.segments[number]
            pages, kept = (
                numbers_of(tables.read_whole(run.tables(segment).pages, ["page"])["page"]),
                run.pages(segment).pages,
            )
            own = _labels(labels, segment, pages) if labels else strings([crawls[place]]).take(as_array(0 * pages))
            cells = (hash_texts(as_texts(own)) >> 2).astype(np.int64)
            distinct, firsts, sizes = np.unique(cells[kept], return_index=True, return_counts=True)
            store_sizes(as_batch(SIZES, distinct, own.take(as_array(np.flatnonzero(kept)[firsts])), sizes))
            for counts in count_by_cell(run.occurrences(segment), _looking_up(pages, cells), number):
                store(counts)


def _labels(path: str, segment: Segment, pages: NDArray[np.int64]) -> pa.LargeStringArray:
    groups = tables.groups_holding(path, "segment", np.array([short_key(segment.key)]))
    rows = pa.Table.from_batches(tables.read_groups(path, groups), LABELS)
    # The fields of a damaged file may end before its text does.
    return pc.fill_null(whole(rows["label"]).take(pc.index_in(as_array(pages), whole(rows["page"]))), strings([""])[0])


def _looking_up(pages: NDArray[np.int64], cells: NDArray[np.int64]) -> Callable[[NDArray[np.int64]], NDArray[Any]]:
    return lambda page: cells.take(pages.searchsorted(page))


def count_by_cell(
    blocks: Iterable[KeptBlock], cell_of: Callable[[NDArray[np.int64]], NDArray[Any]], segment: int
) -> Iterator[pa.RecordBatch]:
    """Yield COUNTS for each block, to be added up. `cell_of` turns page numbers into those of cells."""
    for block, counts, sentence_page, _ in blocks:
        sizes = np.diff(as_numbers(block.sentences["first"]), append=len(block.occurrences))
        rows = np.flatnonzero(np.repeat(counts, sizes))
        page, spelling, reading = (as_numbers(column).take(rows) for column in block.occurrences.columns)
        cell, sentence = (
            np.repeat(each, sizes).take(rows) for each in (cell_of(sentence_page), as_numbers(block.sentences["hash"]))
        )
        key, name = as_numbers(block.spellings["key_hash"]).take(spelling), reading & use_bits.NAME
        row, firsts = numbered(paired(2 * cell.astype(np.int64) + name, key))
        on_pages = (row.take(numbered(paired(each, key))[1]) for each in (2 * page + name, page))
        sums = (np.bincount(each, minlength=len(firsts)) for each in (row, *on_pages))
        best = _least(row, sentence, len(firsts))
        is_best = sentence == best.take(row)
        example = _least(row[is_best], rows[is_best], len(firsts)) + block.first + (segment << ROW_BITS)
        keys = block.keys.take(as_array(spelling.take(firsts)))
        yield as_batch(COUNTS, keys, name.take(firsts), cell.take(firsts), *sums, best, example)


def _least(groups: NDArray[Any], values: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    least = np.full(size, np.iinfo(np.int64).max)
    np.minimum.at(least, groups, values)
    return least
