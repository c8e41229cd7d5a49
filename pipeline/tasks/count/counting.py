"""Count a segment's occurrences, by spelling, reading and source.

Readings stay apart, since only the merge knows which readings of a key are one row. A site's pages are added up where
there are enough sites for the merge to take sites as its sources.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise, repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, prefetch, signed
from nlp.arrays.grouping import firsts_of, numbered, order_of, paired
from nlp.arrays.spans import hash_texts
from nlp.names import use_bits
from pipeline.plan.stages import SegmentTables, StageContext
from pipeline.slices.filters import PageSlice
from pipeline.store import parallel, tables
from pipeline.store.columns import as_array, as_batch, as_numbers, as_texts, taken, values_at
from pipeline.tally import ENOUGH_SITES, Tally
from pipeline.tasks.chunk import occurrences
from pipeline.tasks.count import counts
from pipeline.tasks.count.kept_pages import KeptPages, decide
from pipeline.tasks.schemas import BUCKETS

GROUP_ROWS, MOST_GROUPS = 20_000, 16
FIRST, END, PAGE, SITE, COPY, HASH = range(6)
"""The columns of the sentences: their occurrences, page and source, a number that copies on the page share, a hash."""
COUNT, SURE, KEY_PAGES, PAGES, TENTATIVE, INTRODUCED, VOTES, LAST_ROW, KEY = 0, 1, 2, 3, 4, 5, 6, 10, 11
"""The columns for each form: those of `counts.SUMS`, its latest row among the sources plus 1, and its key's number."""
FORM, SOURCE, USES, SENTENCES = range(4)
"""The columns of the sources."""
SEEN_ON, LAST_COPY = 0, 1
"""With USES and SENTENCES, the columns for each reading of a key, on the latest page that has it."""
TYPES, AHEAD = 4, 8
STUFFED_USES, STUFFED_SHARE = 30, 8
SPAM_USES, ALWAYS_SPAM = 1000, 5000
TIE_BITS = 18
"""The low bits of a sentence's hash do not choose the example. The earlier occurrence does."""
ROW_MASK = (1 << 32) - 1


def count_segment(
    context: StageContext, pages: PageSlice, by_page: bool, lost: NDArray[np.int64] | None = None
) -> None:
    """Count the items that a finder found on the pages of a slice, less any that are `lost` to another segment."""
    kept = decide(context.tables, pages, context.tally, lost)
    kept.store(context.path)
    counted = count(kept_blocks(context.tables, kept), context.tally, by_page, context.threads)
    context.store(counts.STORED, counts.store(counted, context.path), hold=True)


class KeptBlock(NamedTuple):
    """A block of occurrences, and which of them count."""

    block: occurrences.Block
    counts: NDArray[np.bool_]
    """For each sentence, whether its occurrences count."""
    page: NDArray[np.int64]
    """For each sentence."""
    sites: pa.LargeStringArray
    """For each distinct page among those."""


def kept_blocks(own: SegmentTables, kept: KeptPages) -> Iterator[KeptBlock]:
    """Yield all of a segment's occurrences."""
    batches, held = _page_batches(own, kept), None
    for block in occurrences.blocks(own.occurrences):
        page = as_numbers(block.occurrences["page"]).take(as_numbers(block.sentences["first"]))
        is_kept, sites, done = np.empty(len(page), np.bool_), [pa.nulls(0, pa.large_string())], 0
        while done < len(page):
            while held is None or held[0]["page"][-1].as_py() < page[done]:
                held = next(batches)
            pages, lines, (chosen, dropped_lines) = held
            numbers = as_numbers(pages["page"])
            span = slice(done, done := int(page.searchsorted(numbers[-1], "right")))
            rows = numbers.searchsorted(page[span])
            is_kept[span] = chosen.take(rows)
            if lines:
                is_kept[span] &= ~dropped_lines.take(_lines_at(lines, rows, as_numbers(block.sentences["start"])[span]))
            sites.append(pages["site"].take(as_array(rows[np.diff(rows, prepend=-1) != 0])))
        yield KeptBlock(block, is_kept, page, pa.concat_arrays(sites))


def _page_batches(own: SegmentTables, kept: KeptPages) -> Iterator[tuple[pa.RecordBatch, Any, KeptPages]]:
    """Yield each batch of the table of pages, with its lines if any line is dropped, and its part of `kept`."""
    chosen, dropped = kept
    all_lines = tables.read(own.lines, ["sizes"]) if dropped.any() else repeat(None)
    for pages, lines in zip(tables.read(own.pages, ["page", "site"]), all_lines, strict=False):
        line_count = len(lines["sizes"].values) if lines else 0
        yield pages, lines, KeptPages(chosen[: len(pages)], dropped[:line_count])
        chosen, dropped = chosen[len(pages) :], dropped[line_count:]


def _lines_at(lines: pa.RecordBatch, rows: NDArray[Any], at: NDArray[Any]) -> NDArray[np.int64]:
    """Return the line of each place, which is a row of `lines` and a byte of that page's main text."""
    starts = firsts_of(as_numbers(lines["sizes"].values) + 1)
    return starts.searchsorted(starts[as_numbers(lines["sizes"].offsets)[rows]] + at, "right") - 1


def count(
    blocks: Iterable[KeptBlock], tally: Tally, by_page: bool = False, threads: int = 1
) -> Iterator[pa.RecordBatch]:
    """Yield nested counts, each batch for one range of buckets. With `by_page`, no pages are added up."""
    tally.totals["occurrences"] += 0
    for rows in parallel.mapped(lambda block: _count(block, by_page), blocks, min(threads, 2)):
        tally.totals["occurrences"] += int(as_numbers(rows["count"]).sum() - as_numbers(rows["tentative"]).sum())
        groups = min(1 << (len(rows["sources"].values) // GROUP_ROWS).bit_length(), MOST_GROUPS)
        cuts = as_numbers(rows["bucket"]).searchsorted(np.arange(groups + 1) * BUCKETS // groups)
        yield from (rows[start:end] for start, end in pairwise(cuts.tolist()))


def _sources(counted: KeptBlock, page: NDArray[Any], by_page: bool) -> tuple[NDArray[np.int32], NDArray[np.bool_]]:
    """Return, for each of a block's pages, the first page of its source, and whether that is a whole site."""
    sites, own = as_texts(counted.sites), np.arange(len(counted.sites), dtype=np.int32)
    site, firsts = numbered(hash_texts(sites))
    has_site = np.diff(sites.offsets) > 0
    source = np.where(has_site, firsts.take(site), own)
    if by_page or np.count_nonzero(np.bincount(source.take(page[counted.counts]))) < ENOUGH_SITES:
        return own, np.zeros(len(own), np.bool_)
    return source, has_site


def _count(counted: KeptBlock, by_page: bool) -> pa.RecordBatch:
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

    key_hashes = as_numbers(block.spellings["key_hash"])
    spellings, readings = (as_numbers(block.occurrences[name]) for name in ("spelling", "flags"))
    sums, sources, examples = count_block(sentences, spellings, readings, numbered(key_hashes)[0])

    forms = np.flatnonzero(sums[:, COUNT])
    forms = forms.take(order_of(key_hashes.take(forms >> 1) >> 32))
    place = np.empty(len(sums), np.int32)
    place[forms] = np.arange(len(forms))
    owners = place.take(sources[:, FORM])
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
    first_page = np.ascontiguousarray(sources[:, SOURCE])
    used = as_batch(
        counts.SOURCES,
        values_at(counted.sites, first_page),
        np.where(is_site, 0, counted.page[opens] + 1).take(first_page),
        sources[:, USES],
        sources[:, SENTENCES],
        examples[:, 0],
        (examples[:, 1] & ROW_MASK) + block.first,
    )
    return counts.nested(rows, used)


def count_block(
    sentences: NDArray[np.int64], spellings: NDArray[np.int64], readings: NDArray[np.uint8], keys: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Return the sums of each form, a row for each source of each, and those rows' least sentence and best example.

    The sentences of a source lie together. `keys` numbers the key of each spelling.
    """
    forms = 2 * spellings.astype(np.int32) + (readings & use_bits.NAME)
    sums, on_page = np.zeros((2 * len(keys), KEY + 1), np.int32), np.zeros((2 * len(keys), 4), np.int32)
    sums[:, KEY] = np.repeat(2 * keys, 2)
    sources, examples = np.empty((len(forms), 4), np.int32), np.empty((len(forms), 2), np.int64)
    size = _count_block(sentences, forms, readings, on_page, sums, sources, examples)
    return sums, sources[:size], examples[:size]


@helper
def _read_page(
    page: NDArray[np.int64],
    forms: NDArray[np.int32],
    readings: NDArray[np.uint8],
    on_page: NDArray[np.int32],
    sums: NDArray[np.int32],
) -> int:
    """Add a page's occurrences to the sums and to `on_page`. Return how many uses of a key mean that it is stuffed."""
    stamp, size, most = page[0, PAGE] + 1, 0, 0
    for sentence in range(len(page)):
        copy = page[sentence, COPY] + 1
        for at in range(page[sentence, FIRST], page[sentence, END]):
            prefetch(sums, forms[min(at + 2 * AHEAD, len(forms) - 1)] * sums.strides[0] + 4 * KEY)
            prefetch(on_page, sums[forms[min(at + AHEAD, len(forms) - 1)], KEY] * on_page.strides[0])
            own, reading = sums[np.uint64(forms[at])], signed(readings[at])
            as_read = own[KEY] + (reading & use_bits.NAME)
            seen = on_page[np.uint64(as_read)]
            if seen[SEEN_ON] != stamp:
                seen[SEEN_ON], seen[USES], seen[SENTENCES] = stamp, 0, 0
                own[PAGES] += 1
                own[KEY_PAGES] += on_page[np.uint64(as_read ^ 1), SEEN_ON] != stamp
            seen[USES] += 1
            seen[SENTENCES] += seen[LAST_COPY] != copy
            seen[LAST_COPY] = copy
            own[COUNT] += 1
            own[SURE] += reading & use_bits.SURE != 0
            own[TENTATIVE] += reading & use_bits.TENTATIVE != 0
            own[INTRODUCED] += reading & use_bits.INTRODUCED != 0
            vote = (reading & use_bits.TYPE_BITS) >> use_bits.TYPE_SHIFT
            if 0 < vote <= TYPES:
                own[VOTES + vote - 1] += 1
            size, most = size + 1, max(most, seen[USES])
    stuffed = min(max(-(-size // STUFFED_SHARE), STUFFED_USES), ALWAYS_SPAM)
    return 0 if most >= max(stuffed, SPAM_USES) else stuffed


@kernel
def _count_block(
    sentences: NDArray[np.int64],
    forms: NDArray[np.int32],
    readings: NDArray[np.uint8],
    on_page: NDArray[np.int32],
    sums: NDArray[np.int32],
    sources: NDArray[np.int32],
    examples: NDArray[np.int64],
) -> int:
    """Fill the last three arrays, and return how many rows the last two have.

    It is no sign that a page dwells on a key if it is stuffed with that key, or with any to the brim.
    """
    size = first = source_start = 0
    while first < len(sentences):
        end = first + 1
        while end < len(sentences) and sentences[end, PAGE] == sentences[first, PAGE]:
            end += 1
        if first and sentences[first, SITE] != sentences[first - 1, SITE]:
            source_start = size
        stuffed = _read_page(sentences[first:end], forms, readings, on_page, sums)
        for sentence in range(first, end):
            hashed = sentences[sentence, HASH]
            for at in range(sentences[sentence, FIRST], sentences[sentence, END]):
                form, example = forms[at], hashed >> TIE_BITS << 32 | at
                own = sums[np.uint64(form)]
                if own[LAST_ROW] <= source_start:
                    sources[size, FORM], sources[size, SOURCE] = form, sentences[first, SITE]
                    sources[size, USES], sources[size, SENTENCES] = 0, 0
                    examples[size, 0], examples[size, 1] = hashed, example
                    size += 1
                    own[LAST_ROW] = size
                row, seen = np.uint64(own[LAST_ROW] - 1), on_page[np.uint64(own[KEY] + (form & 1))]
                sources[row, USES] += 1
                sources[row, SENTENCES] = max(sources[row, SENTENCES], seen[SENTENCES] if seen[USES] < stuffed else 1)
                examples[row, 0], examples[row, 1] = min(examples[row, 0], hashed), min(examples[row, 1], example)
        first = end
    return size
