"""Count a segment's occurrences: one row for each spelling and reading of an item on a page.

Nothing is added up across pages, since only the merge knows which readings of a key are one row. Each row group holds
one range of the keys' hashes, so that the merge can read a range and pass over the rest.
"""

from collections.abc import Iterable, Iterator
from itertools import compress, pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.hashing import MIXER, hash_texts
from nlp.names import use_bits
from pipeline.items import BUCKETS, COUNTS, pages_beside
from pipeline.steps.partitions import edges
from pipeline.steps.slices import PageSlice
from pipeline.steps.stage_run import StageRun
from pipeline.store import parallel, tables
from pipeline.store.arrays import as_array, as_numbers, as_texts
from pipeline.store.tables import bundled, gathered
from pipeline.tally import Tally

COUNT, SURE, FIRST_OF_KEY, FIRST_OF_READING, SENTENCES, USES, SOURCE = range(7)
TALLIED = "count", "sure", "first_of_key", "first_of_reading", "sentences"
NEEDED = ["page", "sentence", "reading", "key", "spelling"]
"""The columns of the occurrences that are read."""
COUNTED_AT_ONCE = 50_000
"""The fewest occurrences that are counted together. Many more would not stay in the processor's cache."""
SPREAD_AT_ONCE, GROUP_ROWS = 400_000, 40_000
STUFFED_USES, STUFFED_SHARE = 30, 1 / 8
SPAM_USES, ALWAYS_SPAM = 1000, 5000
OTHER_MIXER = np.uint64(0xC2B2AE3D27D4EB4F)


def count_segment(run: StageRun, pages: PageSlice) -> None:
    """Count the items that a finder found on the pages of a slice."""
    *_, text, occurrences = run.before
    listed = pages_beside(occurrences)
    chosen = np.concatenate([np.empty(0, np.bool_), *map(pages.holds, tables.read(text if pages.words else listed))])
    addresses = tables.read_whole(listed)
    run.tally.listed_domains = pages.domains_among(addresses)
    run.store(COUNTS, count(run.read(NEEDED), addresses, chosen, run.tally, run.threads))


def count(
    batches: Iterable[pa.RecordBatch], sites: pa.Table, chosen: NDArray[np.bool_], tally: Tally, threads: int = 1
) -> Iterator[pa.RecordBatch]:
    """Yield the counts of some occurrences. `sites` is their table of pages, of which only the `chosen` count."""
    tally.totals["occurrences"] += 0
    pages = as_numbers(sites["page"].combine_chunks())
    names = sites["site"].combine_chunks()
    counted = parallel.mapped(lambda numbered: _count(*numbered, pages, chosen, names), _numbered(batches), threads)
    for bundle in parallel.ahead(bundled(counted, SPREAD_AT_ONCE), threads):
        tally.totals["occurrences"] += sum(int(as_numbers(rows["count"]).sum()) for rows in bundle)
        yield from _by_range(bundle)
    tally.drop("pages", "outside the slice", len(chosen) - chosen.sum())
    tally.note_sources(int(chosen.sum()), compress(names.to_pylist(), chosen))


def _numbered(batches: Iterable[pa.RecordBatch]) -> Iterator[tuple[pa.RecordBatch, int]]:
    """Yield as many occurrences as are counted at once, with the number of the first."""
    first = 0
    for batch in gathered(batches, COUNTED_AT_ONCE):
        yield batch, first
        first += len(batch)


def _by_range(bundle: list[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield a batch for each range of buckets, given batches that are each in the order of their buckets."""
    ranges = edges(0, BUCKETS, 1 << (sum(map(len, bundle)) // GROUP_ROWS).bit_length())
    cuts = [pairwise(as_numbers(rows["bucket"]).searchsorted(ranges).tolist()) for rows in bundle]
    for spans in zip(*cuts, strict=True):
        yield pa.concat_batches([rows[start:end] for rows, (start, end) in zip(bundle, spans, strict=True)])


def _count(
    batch: pa.RecordBatch, first: int, pages: NDArray[np.int64], chosen: NDArray[np.bool_], sites: pa.StringArray
) -> pa.RecordBatch:
    page, reading, sentence = (as_numbers(batch[name]) for name in ("page", "reading", "sentence"))
    key_hashes, spelling_hashes = (hash_texts(as_texts(batch[name])) for name in ("key", "spelling"))
    page_sizes = np.diff(page.searchsorted(pages), append=len(page))
    slots = np.zeros((8 << int(page_sizes.max()).bit_length(), 2), np.int64)
    rows = np.zeros((len(batch), 7), np.int32)
    rows = rows[: _count_rows(page, key_hashes, spelling_hashes, reading, sentence, slots, rows)]
    buckets = (key_hashes.take(rows[:, SOURCE]) >> 48).astype(np.uint16)
    order = np.argsort(buckets, kind="stable")
    if not chosen.all():
        order = order[np.repeat(chosen, page_sizes)[rows[order, SOURCE]]]
    rows = rows.take(order, axis=0)
    source = np.ascontiguousarray(rows[:, SOURCE])
    page_row = np.repeat(np.arange(len(pages), dtype=np.int32), page_sizes).take(source)
    rows[_is_stuffing(rows[:, USES], page_row, page_sizes), SENTENCES] = 1
    columns = [
        as_array(buckets.take(order), pa.int32()),
        *(batch[name].take(as_array(source)) for name in ("key", "spelling")),
        sites.take(as_array(page_row)),
        as_array(page.take(source)),
        as_array(reading.take(source) & use_bits.NAME),
        *(as_array(rows[:, column], COUNTS.field(name).type) for column, name in enumerate(TALLIED)),
        as_array(sentence.take(source)),
        as_array(source + first),
    ]
    return pa.record_batch(columns, schema=COUNTS)


def _is_stuffing(
    uses: NDArray[np.int32], page_row: NDArray[np.int32], page_sizes: NDArray[np.int64]
) -> NDArray[np.bool_]:
    """Say which rows are no sign that a page dwells on a key: it is stuffed with that key, or with any to the brim."""
    stuffed = uses >= (page_sizes * STUFFED_SHARE).clip(STUFFED_USES, ALWAYS_SPAM).take(page_row)
    is_spam = np.zeros(len(page_sizes), np.bool_)
    is_spam[page_row[stuffed & (uses >= SPAM_USES)]] = True
    return stuffed | is_spam.take(page_row)


@helper
def _claim(slots: NDArray[np.int64], hashed: np.uint64, page_start: int, row: int) -> tuple[int, bool]:
    """Return the row that first claimed this hash on this page, and whether that is this call.

    A slot holds a hash and a row plus one. One from an earlier page counts as empty, so the table is never cleared.
    """
    mask = len(slots) - 1
    slot = signed(hashed * MIXER >> np.uint64(32)) & mask
    while slots[slot, 1] > page_start:
        if slots[slot, 0] == signed(hashed):
            return slots[slot, 1] - 1, False
        slot = (slot + 1) & mask
    slots[slot, 0], slots[slot, 1] = signed(hashed), row + 1
    return row, True


@kernel
def _count_rows(
    pages: NDArray[np.int64],
    keys: NDArray[np.uint64],
    spellings: NDArray[np.uint64],
    reading: NDArray[np.uint8],
    sentences: NDArray[np.int64],
    slots: NDArray[np.int64],
    rows: NDArray[np.int32],
) -> int:
    """Fill `rows`, and return how many. A row's SOURCE is its occurrence with the smallest sentence hash."""
    size = page_start = 0
    for at in range(len(pages)):
        if at and pages[at] != pages[at - 1]:
            page_start = size
        as_read = keys[at] + np.uint64(1 + (reading[at] & use_bits.NAME))
        row, new = _claim(slots, as_read * OTHER_MIXER ^ spellings[at], page_start, size)
        first_row, first = _claim(slots, as_read, page_start, row)
        if new:
            size += 1
            rows[row, FIRST_OF_KEY], rows[row, FIRST_OF_READING] = _claim(slots, keys[at], page_start, row)[1], first
        if new or sentences[at] < sentences[rows[row, SOURCE]]:
            rows[row, SOURCE] = at
        rows[row, COUNT] += 1
        rows[first_row, USES] += 1
        rows[row, SURE] += reading[at] & use_bits.SURE != 0
        rows[first_row, SENTENCES] += _claim(slots, as_read * MIXER ^ np.uint64(sentences[at]), page_start, row)[1]
    return size
