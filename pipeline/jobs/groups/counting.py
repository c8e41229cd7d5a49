"""Count uses by the labels of their pages. The labels' counts add up to those of the whole run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import numbered, paired
from nlp.arrays.spans import hash_texts
from pipeline.readers.inputs import Segment, short_key
from pipeline.run import Run
from pipeline.slices import choose_pages
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_texts, numbers_of, strings, whole
from pipeline.uses import KeyFinder, Keys, Uses

LABELS = pa.schema([*choose_pages.CHOSEN, pa.field("label", pa.large_string(), nullable=False)])
"""Each page's label, which is empty if it has no value."""
COUNTS = tables.required(
    ("key", pa.large_string()),
    ("name", pa.uint8()),
    *((name, pa.int64()) for name in ("cell", "count", "pages", "key_pages", "sentence", "example")),
)
"""The uses of a key, as a name or not, on the pages with one label. `cell` is the hash of that label.

If the key has two ranked rows, as Apple and apple do, `pages` adds up to each row's pages. If it has one, `key_pages`
does, since it counts a page with both kinds of use once. `example` is a use in the sentence with the lowest hash, which
is `sentence`.
"""
SIZES = tables.required(("cell", pa.int64()), ("label", pa.large_string()), ("pages", pa.int64()))
"""A side table: how many of the pages that count have each label."""


def count_groups(run: Run, numbers: range, labels: str, crawls: Sequence[str], inside_longer: bool, path: str) -> None:
    """Write the COUNTS and SIZES of the segments with some numbers.

    Without a table of `labels`, all of a segment's pages have its label in `crawls`.
    """
    finder = _finder(run, inside_longer)
    with tables.writing(path, COUNTS) as store, tables.writing(tables.side_table(path, "sizes"), SIZES) as store_sizes:
        for place, number in enumerate(numbers):
            segment = run.segments[number]
            pages = numbers_of(tables.read_whole(run.tables(segment).pages, ["page"])["page"])
            kept = run.pages(segment).pages
            own = _labels(labels, segment, pages) if labels else strings([crawls[place]]).take(as_array(0 * pages))
            cells = (hash_texts(as_texts(own)) >> 2).astype(np.int64)
            distinct, firsts, sizes = np.unique(cells[kept], return_index=True, return_counts=True)
            store_sizes(as_batch(SIZES, distinct, own.take(as_array(np.flatnonzero(kept)[firsts])), sizes))
            for keys, uses in finder.uses(run.occurrences(segment), number):
                store(count_by_cell(keys, uses, cells.take(pages.searchsorted(uses.page))))


def _labels(path: str, segment: Segment, pages: NDArray[np.int64]) -> pa.LargeStringArray:
    groups = tables.groups_holding(path, "segment", np.array([short_key(segment.key)]))
    rows = pa.Table.from_batches(tables.read_groups(path, groups), LABELS)
    # The fields of a damaged file may end before its text does.
    return pc.fill_null(whole(rows["label"]).take(pc.index_in(as_array(pages), whole(rows["page"]))), strings([""])[0])


def _finder(run: Run, inside_longer: bool) -> KeyFinder:
    if not inside_longer:
        return KeyFinder()
    with run.ranked() as connection:
        return KeyFinder(connection)


def count_by_cell(keys: Keys, uses: Uses, cells: NDArray[np.int64]) -> pa.RecordBatch:
    """Return the COUNTS of a block's uses, given the cell of each. They are added up later."""
    listed, name, page, sentence = uses.row >> 1, uses.row & 1, uses.page, uses.sentence
    key = keys.hashes.take(listed)
    row, firsts = numbered(paired(2 * cells + name, key))
    on_pages = (row.take(numbered(paired(each, key))[1]) for each in (2 * page + name, page))
    sums = (np.bincount(each, minlength=len(firsts)) for each in (row, *on_pages))
    best = _least(row, sentence, len(firsts))
    is_best = sentence == best.take(row)
    example = _least(row[is_best], uses.place[is_best], len(firsts))
    texts = keys.texts.take(as_array(listed.take(firsts)))
    return as_batch(COUNTS, texts, name.take(firsts), cells.take(firsts), *sums, best, example)


def _least(groups: NDArray[Any], values: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    least = np.full(size, np.iinfo(np.int64).max)
    np.minimum.at(least, groups, values)
    return least
