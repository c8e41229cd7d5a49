"""Count a segment's occurrences, by spelling, reading and source.

Readings stay apart, since only the merge knows which readings of a key are one row. A site's pages are added up where
there are enough sites for the merge to take sites as its sources.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.hashing import hash_texts
from nlp.arrays.lookup import numbered, paired
from nlp.arrays.sorting import order_of
from pipeline.items import BUCKETS, Mined
from pipeline.steps import counting_loop as loop
from pipeline.steps import counts
from pipeline.steps.counted import Counted, counted_blocks, decide
from pipeline.steps.slices import PageSlice
from pipeline.steps.stage_run import StageRun
from pipeline.store import parallel
from pipeline.store.arrays import as_batch, as_numbers, as_texts
from pipeline.store.rows import taken, values_at
from pipeline.tally import ENOUGH_SITES, Tally

GROUP_ROWS, MOST_GROUPS = 20_000, 16


def count_segment(run: StageRun, pages: PageSlice, by_page: bool, duplicates: str = "") -> None:
    """Count the items that a finder found on the pages of a slice. `duplicates` is the run's table of those."""

    def batches() -> Iterator[pa.RecordBatch]:
        decided = decide(Mined.of(run.before), pages, run.tally, duplicates)
        yield from count(counted_blocks(decided), run.tally, by_page, run.threads)

    run.store(counts.STORED, counts.store(batches(), run.path))


def count(blocks: Iterable[Counted], tally: Tally, by_page: bool = False, threads: int = 1) -> Iterator[pa.RecordBatch]:
    """Yield nested counts, each batch for one range of buckets. With `by_page`, no pages are added up."""
    tally.totals["occurrences"] += 0
    for rows in parallel.mapped(lambda block: _count(block, by_page), blocks, min(threads, 2)):
        tally.totals["occurrences"] += int(as_numbers(rows["count"]).sum() - as_numbers(rows["tentative"]).sum())
        groups = min(1 << (len(rows["sources"].values) // GROUP_ROWS).bit_length(), MOST_GROUPS)
        cuts = as_numbers(rows["bucket"]).searchsorted(np.arange(groups + 1) * BUCKETS // groups)
        yield from (rows[start:end] for start, end in pairwise(cuts.tolist()))


def _sources(counted: Counted, page: NDArray[Any], by_page: bool) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Return, for each of a block's pages, the first page of its source, and whether that is a whole site."""
    sites, own = as_texts(counted.sites), np.arange(len(counted.sites), dtype=np.int32)
    site, firsts = numbered(hash_texts(sites))
    has_site = np.diff(sites.offsets) > 0
    source = np.where(has_site, firsts.take(site), own)
    if by_page or np.count_nonzero(np.bincount(source.take(page[counted.counts]))) < ENOUGH_SITES:
        return own, np.zeros(len(own), np.bool_)
    return source, has_site


def _count(counted: Counted, by_page: bool) -> pa.RecordBatch:
    block, opens = counted.block, np.diff(counted.page, prepend=-1) != 0
    page, hashes = opens.cumsum(dtype=np.int32) - 1, as_numbers(block.sentences["hash"])
    source, is_site = _sources(counted, page, by_page)
    # A source's pages are read together, and so are the copies of a sentence on a page.
    copy, kept = numbered(paired(page, hashes))[0], np.flatnonzero(counted.counts)
    kept = kept.take(order_of(copy.take(kept)))
    kept = kept.take(order_of(source.take(page.take(kept))))
    firsts = np.append(as_numbers(block.sentences["first"]), len(block.occurrences))
    columns = firsts[:-1], firsts[1:], page, source.take(page), copy, hashes
    sentences = np.stack([column.take(kept) for column in columns], axis=1)

    key_hashes = hash_texts(as_texts(block.keys))
    spellings, readings = (as_numbers(block.occurrences[name]) for name in ("spelling", "reading"))
    sums, sources, examples = loop.count(sentences, spellings, readings, numbered(key_hashes)[0])

    forms = np.flatnonzero(sums[:, loop.COUNT])
    forms = forms.take(order_of(key_hashes.take(forms >> 1) >> 32))
    place = np.empty(len(sums), np.int32)
    place[forms] = np.arange(len(forms))
    owners = place.take(sources[:, loop.FORM])
    order = order_of(owners)
    sources, examples, sums = sources.take(order, axis=0), examples.take(order, axis=0), sums.take(forms, axis=0)
    rows = as_batch(
        counts.STORED,
        counts.bucket_of(key_hashes.take(forms >> 1)),
        *taken(block.spellings, forms >> 1).columns,
        forms & 1,
        *sums.T[: len(counts.SUMS)],
        np.bincount(owners, minlength=len(forms)),
    )
    first_page = np.ascontiguousarray(sources[:, loop.SOURCE])
    used = as_batch(
        counts.SOURCES,
        values_at(counted.sites, first_page),
        np.where(is_site, 0, counted.page[opens] + 1).take(first_page),
        sources[:, loop.USES],
        sources[:, loop.SENTENCES],
        examples[:, 0],
        (examples[:, 1] & loop.ROW_MASK) + block.first,
    )
    return counts.nested(rows, used)
