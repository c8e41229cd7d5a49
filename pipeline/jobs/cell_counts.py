"""Count the uses of every key in each cell: a set of pages, such as those of one site on one day."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import numbered, paired
from nlp.arrays.spans import hash_texts
from pipeline.plan.stages import SegmentTables
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_texts, numbers_of, whole
from pipeline.uses import Keys, Uses

COUNTS = tables.required(
    ("key", pa.large_string()),
    ("name", pa.uint8()),
    *((name, pa.int64()) for name in ("cell", "count", "pages", "key_pages", "pages_alone", "pages_in_run")),
    *((name, pa.int64()) for name in ("sentence", "example")),
)
"""The uses of a key, as a name or not, in one cell.

If the key has two ranked rows, as Apple and apple do, `pages` adds up to each row's pages. If it has one, `key_pages`
does, since it counts a page with both kinds of use once. `pages_alone` leaves out uses inside longer phrases, and
`pages_in_run` the copies of a line that the whole run counts on another page.

`example` is the use with the lowest `sentence`: its sentence's hash, with a high bit if it is inside a longer phrase.
"""
EXAMPLE = "(min(sentence::HUGEINT << 64 | example) & ((1::HUGEINT << 63) - 1))::BIGINT"
"""The SQL that chooses the example of several such rows."""
NO_SITE = 0


def pages_and_sites(own: SegmentTables) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the number of each of a segment's pages, and the hash of its site or NO_SITE."""
    pages = tables.read_whole(own.pages, ["page", "site"])
    sites = whole(pages["site"])
    return numbers_of(pages["page"]), np.where(np.diff(as_texts(sites).offsets) > 0, hashed(sites), NO_SITE)


def hashed(texts: pa.LargeStringArray) -> NDArray[np.int64]:
    """Return a number for each text that can be a cell."""
    return (hash_texts(as_texts(texts)) >> 2).astype(np.int64)


def count_by_cell(
    keys: Keys, uses: Uses, cells: NDArray[np.int64], is_copy: NDArray[np.bool_] | None = None
) -> pa.RecordBatch:
    """Return the COUNTS of a block's uses, given the cell of each. They are added up later."""
    listed, name, page = uses.row >> 1, uses.row & 1, uses.page
    sentence = uses.sentence >> 1 | ~uses.alone * (1 << 62)
    key = keys.hashes.take(listed)
    row, firsts = numbered(paired(2 * cells + name, key))

    def distinct(places: NDArray[np.int64], chosen: Any = slice(None)) -> NDArray[np.int64]:
        first_there = numbered(paired(places[chosen], key[chosen]))[1]
        return np.bincount(row[chosen].take(first_there), minlength=len(firsts))

    pages = distinct(2 * page + name)
    in_run = pages if is_copy is None else distinct(2 * page + name, ~is_copy)
    best = _least(row, sentence, len(firsts))
    is_best = sentence == best.take(row)
    example = _least(row[is_best], uses.place[is_best], len(firsts))
    texts = keys.texts.take(as_array(listed.take(firsts)))
    sums = np.bincount(row, minlength=len(firsts)), pages, distinct(page), distinct(page, uses.alone), in_run
    return as_batch(COUNTS, texts, name.take(firsts), cells.take(firsts), *sums, best, example)


def _least(groups: NDArray[Any], values: NDArray[np.int64], size: int) -> NDArray[np.int64]:
    least = np.full(size, np.iinfo(np.int64).max)
    np.minimum.at(least, groups, values)
    return least
