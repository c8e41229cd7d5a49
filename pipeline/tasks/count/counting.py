"""Count a segment's occurrences by form and by source.

A form is a spelling as a name, or the same spelling as a common phrase. The two stay apart, since only the merge knows
whether they are one row. A source is a site or, where there are too few sites for the merge to go by them, a page.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed, vectors
from nlp.arrays.grouping import firsts_of, numbered, paired
from nlp.arrays.spans import hash_texts
from nlp.names import use_bits
from pipeline.plan.stages import StageContext
from pipeline.slices.filters import PageSlice
from pipeline.store import parallel
from pipeline.store.columns import as_batch, as_numbers, as_texts, taken, values_at
from pipeline.tally import ENOUGH_SITES, Tally
from pipeline.tasks.chunk.occurrences import COUNTED
from pipeline.tasks.chunk.spellings import SPELLINGS
from pipeline.tasks.count import counts
from pipeline.tasks.count.kept_pages import KeptBlock, decide, kept_blocks
from pipeline.tasks.schemas import BUCKETS, TIE_BITS

GROUP_ROWS, MOST_GROUPS = 20_000, 16
"""A block's counts are stored as up to so many ranges of buckets, each with at least about so many sources."""
STUFFED_USES, STUFFED_SHARE = 30, 8
"""A page is stuffed with a key that it uses this often, if that is also one in so many of its phrases."""
SPAM_USES, ALWAYS_SPAM = 1000, 5000
"""A page that is stuffed with this many uses of one key is spam. The second number is enough on a page of any size."""

FIRST, END, PAGE, SITE, COPY, HASH = range(6)
"""The columns of the sentences: their occurrences, page and source, a number that copies on the page share, a hash."""
COUNT, SURE, KEY_PAGES, PAGES, TENTATIVE, INTRODUCED, VOTES, LAST_ROW, KEY = 0, 1, 2, 3, 4, 5, 6, 10, 11
"""The columns for each form: those of `counts.SUMS`, its latest row among the sources plus 1, and its key's number."""
FORM, SOURCE, USES, SENTENCES = range(4)
LEAST_HASH, EXAMPLE = 2, 3
"""A row of the sources is those four 32-bit numbers and then these two of 64 bits, so that one read fetches it all."""
SEEN_ON, LAST_COPY = 0, 1
"""With USES and SENTENCES, the columns for a key as a name or as a common phrase, on the latest page that has it."""
TYPES, AHEAD = 4, 8
ROW_MASK = (1 << 32) - 1

Numbers = NDArray[np.int32]


def count_segment(
    context: StageContext, pages: PageSlice, by_page: bool, lost: NDArray[np.int64] | None = None
) -> None:
    """Count the items that a finder found on the pages of a slice, less any that are `lost` to another segment."""
    kept = decide(context.tables, pages, context.tally, lost)
    kept.store(context.path)
    counted = count(kept_blocks(context.tables, kept, COUNTED), context.tally, by_page, context.threads)
    context.store(counts.STORED, counts.store(counted, context.path), hold=counts.HASHED.names)


def count(
    blocks: Iterable[KeptBlock], tally: Tally, by_page: bool = False, threads: int = 1
) -> Iterator[pa.RecordBatch]:
    """Yield nested counts, each batch for one range of buckets. With `by_page`, no pages are added up."""
    tally.totals["occurrences"] += 0
    for rows, edges in parallel.mapped(lambda block: _counts_of(block, by_page), blocks, min(threads, 2)):
        tally.totals["occurrences"] += int(as_numbers(rows["count"]).sum() - as_numbers(rows["tentative"]).sum())
        yield from (rows[start:end] for start, end in pairwise(edges))


def _counts_of(kept: KeptBlock, by_page: bool) -> tuple[pa.RecordBatch, list[int]]:
    """Return a block's counts, and the edges of the ranges of buckets among them."""
    block, opens = kept.block, np.diff(kept.page, prepend=-1) != 0
    page, key_hashes = opens.cumsum(dtype=np.int32) - 1, as_numbers(block.spellings["key_hash"])
    source, is_site = _sources(kept, page, by_page)
    spellings, flags = (as_numbers(block.occurrences[name]) for name in ("spelling", "flags"))
    sums, sources = _count(_sentences(kept, page, source), spellings, flags, numbered(key_hashes)[0])

    # Within a range, forms keep the order in which they were met. Copying them then reads memory in order.
    forms = np.flatnonzero(sums[:, COUNT]).astype(np.int32)
    buckets = counts.bucket_of(key_hashes).take(forms >> 1)
    groups = min(1 << (len(sources) // GROUP_ROWS).bit_length(), MOST_GROUPS)
    order, edges = _grouped(buckets // (BUCKETS // groups), groups)
    forms, place = forms.take(order), np.empty(len(sums), np.int32)
    place[forms] = np.arange(len(forms), dtype=np.int32)
    by_form, firsts = _grouped(place.take(sources.view(np.int32)[:, FORM]), len(forms))
    rows = as_batch(
        counts.HASHED,
        buckets.take(order),
        *taken(block.spellings.select(SPELLINGS.names), forms >> 1).columns,
        forms & 1,
        *_columns(sums, forms, 0, len(counts.SUMS)),
        np.diff(firsts),
        key_hashes.take(forms >> 1),
    )
    del sums, place
    first_page, uses, sentences = _columns(sources.view(np.int32), by_form, SOURCE, SENTENCES + 1)
    least_hash, example = _columns(sources, by_form, LEAST_HASH, EXAMPLE + 1)
    del sources, by_form
    example &= ROW_MASK
    example += block.first
    pages = np.where(is_site, 0, kept.page[opens] + 1).take(first_page)
    used = as_batch(counts.SOURCES, values_at(kept.sites, first_page), pages, uses, sentences, least_hash, example)
    return counts.nested(rows, used), edges.tolist()


def _sources(kept: KeptBlock, page: Numbers, by_page: bool) -> tuple[Numbers, NDArray[np.bool_]]:
    """Return, for each of a block's pages, the first page of its source, and whether that is a whole site."""
    sites, own = as_texts(kept.sites), np.arange(len(kept.sites), dtype=np.int32)
    site, firsts = numbered(hash_texts(sites))
    has_site = np.diff(sites.offsets) > 0
    source = np.where(has_site, firsts.take(site), own)
    if by_page or np.count_nonzero(np.bincount(source.take(page[kept.counts]))) < ENOUGH_SITES:
        return own, np.zeros(len(own), np.bool_)
    return source, has_site


def _sentences(kept: KeptBlock, page: Numbers, source: Numbers) -> NDArray[np.int64]:
    """Return a row for each sentence that counts. A source's pages lie together, as do copies on a page."""
    hashes, firsts = as_numbers(kept.block.sentences["hash"]), as_numbers(kept.block.sentences["first"])
    copy, order, site = numbered(paired(page, hashes))[0], np.flatnonzero(kept.counts), source.take(page)
    order = order.take(_grouped(copy.take(order), len(copy))[0])
    order = order.take(_grouped(site.take(order), len(source))[0])
    columns = firsts, np.append(firsts[1:], len(kept.block.occurrences)), page, site, copy, hashes
    return np.stack([column.take(order) for column in columns], axis=1)


def _count(
    sentences: NDArray[np.int64], spellings: NDArray[Any], flags: NDArray[np.uint8], keys: Numbers
) -> tuple[Numbers, NDArray[np.int64]]:
    """Return the sums of each form, and a row for each source of each. `keys` numbers the key of each spelling.

    A form's number is twice that of its spelling, plus 1 for a name.
    """
    forms = spellings.astype(np.int32)
    forms <<= 1
    forms |= flags & use_bits.NAME
    sums, on_page = np.zeros((2 * len(keys), KEY + 1), np.int32), np.zeros((2 * len(keys), 4), np.int32)
    sums[:, KEY] = np.repeat(2 * keys, 2)
    sources = np.empty((len(forms), 4), np.int64)
    return sums, sources[: _count_pages(sentences, forms, flags, on_page, sums, sources.view(np.int32), sources)]


def _grouped(groups: Numbers, size: int) -> tuple[Numbers, NDArray[np.int64]]:
    """Return the stable order of some numbers below `size`, and where each number's rows start in it."""
    firsts, order = firsts_of(np.bincount(groups, minlength=size)), np.empty(len(groups), np.int32)
    _place_in_groups(groups, firsts.astype(np.int32), order)
    return order, firsts


def _columns(table: NDArray[Any], rows: Numbers, first: int, end: int) -> NDArray[Any]:
    """Return `table[rows, first:end]` as one array for each column."""
    columns = np.empty((end - first, len(rows)), table.dtype)
    _copy_columns(table, rows, first, columns)
    return columns


@kernel
def _place_in_groups(groups: Numbers, places: Numbers, order: Numbers) -> None:
    """Fill `order`. `places` has the next free place of each group."""
    for row in range(len(groups)):
        group = np.uint32(groups[row])
        order[np.uint32(places[group])] = row
        places[group] += 1


@kernel
def _copy_columns(table: NDArray[Any], rows: Numbers, first: int, columns: NDArray[Any]) -> None:
    for place in range(len(rows)):
        vectors.prefetch(table, rows[min(place + 2 * AHEAD, len(rows) - 1)] * table.strides[0] + first * table.itemsize)
        row = table[np.uint32(rows[place])]
        for column in range(len(columns)):
            columns[column, place] = row[np.uint64(first + column)]


@helper
def _sum_page(
    page: NDArray[np.int64], forms: Numbers, flags: NDArray[np.uint8], on_page: Numbers, sums: Numbers
) -> int:
    """Add a page's occurrences to the sums and to `on_page`. Return how many uses of a key mean that it is stuffed."""
    stamp, size, most, last = page[0, PAGE] + 1, 0, 0, len(forms) - 1
    for sentence in range(len(page)):
        copy = page[sentence, COPY] + 1
        for at in range(page[sentence, FIRST], page[sentence, END]):
            coming = forms[np.uint64(min(at + 2 * AHEAD, last))] * sums.strides[0]
            vectors.prefetch(sums, coming)
            vectors.prefetch(sums, coming + 4 * KEY)
            vectors.prefetch(
                on_page, sums[np.uint32(forms[np.uint64(min(at + AHEAD, last))]), KEY] * on_page.strides[0]
            )
            own, bits = sums[np.uint32(forms[np.uint64(at)])], signed(flags[np.uint64(at)])
            key = own[KEY] + (bits & use_bits.NAME)
            seen = on_page[np.uint64(key)]
            is_new = seen[SEEN_ON] != stamp  # Half of all uses are, so a branch would be guessed wrong too often.
            own[PAGES] += is_new
            own[KEY_PAGES] += is_new & (on_page[np.uint64(key ^ 1), SEEN_ON] != stamp)
            seen[SEEN_ON], seen[USES] = stamp, seen[USES] * (not is_new) + 1
            seen[SENTENCES] = seen[SENTENCES] * (not is_new) + (seen[LAST_COPY] != copy)
            seen[LAST_COPY] = copy
            own[COUNT] += 1
            own[SURE] += bits & use_bits.SURE != 0
            own[TENTATIVE] += bits & use_bits.TENTATIVE != 0
            own[INTRODUCED] += bits & use_bits.INTRODUCED != 0
            vote = (bits & use_bits.TYPE_BITS) >> use_bits.TYPE_SHIFT
            own[np.uint64(VOTES + (vote - 1) % TYPES)] += (vote > 0) & (vote <= TYPES)
            size, most = size + 1, max(most, seen[USES])
    stuffed = min(max(-(-size // STUFFED_SHARE), STUFFED_USES), ALWAYS_SPAM)
    return 0 if most >= max(stuffed, SPAM_USES) else stuffed


@kernel
def _count_pages(
    sentences: NDArray[np.int64],
    forms: Numbers,
    flags: NDArray[np.uint8],
    on_page: Numbers,
    sums: Numbers,
    sources: Numbers,
    examples: NDArray[np.int64],
) -> int:
    """Fill `sums` and the sources, which the last two arrays both view. Return how many sources there are.

    A source's SENTENCES say how far a page of it dwells on a key. They stay 1 on a page that is stuffed with that key,
    or that is spam.
    """
    size = first = source_start = 0
    while first < len(sentences):
        end, site = first + 1, sentences[first, SITE]
        while end < len(sentences) and sentences[end, PAGE] == sentences[first, PAGE]:
            end += 1
        if first and site != sentences[first - 1, SITE]:
            source_start = size
        stuffed = _sum_page(sentences[first:end], forms, flags, on_page, sums)
        for sentence in range(first, end):
            hashed = sentences[sentence, HASH]
            for at in range(sentences[sentence, FIRST], sentences[sentence, END]):
                coming = sums[np.uint32(forms[np.uint64(min(at + AHEAD, len(forms) - 1))]), LAST_ROW]
                vectors.prefetch(sources, (coming - 1) * sources.strides[0])
                form, example = forms[np.uint64(at)], hashed >> TIE_BITS << 32 | at
                own = sums[np.uint32(form)]
                if own[LAST_ROW] <= source_start:
                    row = np.uint64(size)
                    sources[row, FORM], sources[row, SOURCE], sources[row, USES], sources[row, SENTENCES] = (
                        form,
                        site,
                        0,
                        0,
                    )
                    examples[row, LEAST_HASH], examples[row, EXAMPLE] = hashed, example
                    size += 1
                    own[LAST_ROW] = size
                row, seen = np.uint64(own[LAST_ROW] - 1), on_page[np.uint32(own[KEY] + (form & 1))]
                sources[row, USES] += 1
                sources[row, SENTENCES] = max(sources[row, SENTENCES], seen[SENTENCES] if seen[USES] < stuffed else 1)
                examples[row, LEAST_HASH] = min(examples[row, LEAST_HASH], hashed)
                examples[row, EXAMPLE] = min(examples[row, EXAMPLE], example)
        first = end
    return size
