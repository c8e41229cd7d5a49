"""Find each page's main text. Only the places of its lines are stored."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.lines import Lines, split
from nlp.boilerplate.main_text import is_markup, lines_to_keep, looks_crawled
from pipeline.plan.stages import Batches, StageContext
from pipeline.store import parallel
from pipeline.store.columns import as_array, as_batch, as_flags, as_lists, as_numbers, as_texts
from pipeline.tally import Tally
from pipeline.tasks.text.page_tables import BOILERPLATE, LINES, incoming_pages, with_lines

GREETING_BYTES = 24


def strip_boilerplate(context: StageContext, keep_boilerplate: bool, strip_boilerplate: bool) -> Batches:
    """Store which lines are kept, and pass the pages on with only those."""
    pages, tally, fields = incoming_pages(context), context.tally, 1
    if context.segment.text_field:
        from pipeline.readers.fields import text_fields

        fields = len(text_fields(context.segment.text_field))
    judged = (
        keep_all_lines(pages, tally)
        if keep_boilerplate
        else keep_main_text(pages, tally, context.threads, strip_boilerplate, fields)
    )
    with context.writing(LINES, hold=LINES.names) as store:
        for batch, lines in judged:
            store(lines)
            yield with_lines(batch, lines)


def keep_main_text(
    batches: Iterable[pa.RecordBatch], tally: Tally, threads: int = 1, all_crawled: bool = False, fields: int = 1
) -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
    """Yield each batch of pages with its LINES. A page is judged by itself, so repeated lines are only marked."""
    tally.totals.update(lines_read=0, lines_kept=0, pages_crawled=0)
    for batch, rows, example in parallel.mapped(
        lambda batch: (batch, *_judged(batch, all_crawled, fields)), batches, threads
    ):
        tally.drop("lines", BOILERPLATE, _count_lines(rows, tally), example)
        tally.totals["pages_crawled"] += rows["crawled"].true_count
        yield batch, rows


def keep_all_lines(batches: Iterable[pa.RecordBatch], tally: Tally) -> Iterator[tuple[pa.RecordBatch, pa.RecordBatch]]:
    """Yield each batch of pages with LINES that give each page as it is, in one piece."""
    tally.totals.update(lines_read=0, lines_kept=0)
    for batch in batches:
        texts, each = as_texts(batch["text"]), np.arange(len(batch) + 1)
        counts, zeros = np.diff(split(texts).firsts), np.zeros(len(batch), np.int64)
        spans = (as_array(numbers, pa.int32()) for numbers in (zeros, np.diff(texts.offsets)))
        lists = (as_lists(each, values) for values in (*spans, as_array(zeros)))
        rows = as_batch(LINES, batch["page"], zeros != 0, counts, counts, *lists)
        _count_lines(rows, tally)
        yield batch, rows


def _count_lines(rows: pa.RecordBatch, tally: Tally) -> int:
    """Add some pages' lines to the funnel, and return how many were dropped."""
    read, kept = (int(as_numbers(rows[name]).sum()) for name in ("read", "kept"))
    tally.totals.update(lines_read=read, lines_kept=kept)
    return read - kept


def _judged(batch: pa.RecordBatch, all_crawled: bool, fields: int) -> tuple[pa.RecordBatch, str]:
    """Return a batch's LINES, and the first line that was dropped."""
    texts = as_texts(batch["text"])
    lines = split(texts)
    is_kept, crawled = main_lines(batch, lines, all_crawled)
    kept, read = np.flatnonzero(is_kept), np.diff(lines.firsts)
    firsts = kept.searchsorted(lines.firsts)
    sizes, starts = np.diff(firsts), lines.starts[kept]
    # A hash of 0 keeps a line from being dropped as a repeated one. That goes for a page's only line, and for a row
    # with no more lines than it has fields of text.
    hashes = np.where(np.repeat(read > np.where(crawled, 1, fields), sizes), lines.hashes[kept].view(np.int64), 0)
    if not crawled.all():  # A row's only long line is its message, between a greeting and a name.
        is_long = lines.ends[kept] - starts > GREETING_BYTES
        is_alone = is_long & np.repeat(~crawled & (np.diff(np.r_[0, is_long.cumsum()][firsts]) == 1), sizes)
        is_alone[firsts[1:][sizes > 0] - 1] = False  # A last line may be a signature.
        hashes[is_alone] = 0
    hashes[firsts[:-1][(sizes > 0) & ~crawled & (fields > 1)]] = 0  # Of several fields, the first is a subject line.
    spans = starts - np.repeat(texts.offsets[:-1], sizes), lines.ends[kept] - starts
    lists = (as_lists(firsts, values) for values in (*(as_array(span, pa.int32()) for span in spans), as_array(hashes)))
    example = "" if is_kept.all() else lines.string(int(is_kept.argmin()))
    return as_batch(LINES, batch["page"], crawled, read, sizes, *lists), example


def main_lines(
    batch: pa.RecordBatch, lines: Lines, all_crawled: bool = False
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return which of a batch's lines to keep, and which of its pages are crawled ones."""
    known, said = as_flags(batch["crawled"])
    crawled = said | all_crawled
    crawled |= looks_crawled(lines, np.diff(as_texts(batch["url"]).offsets) > 0, ~known & ~crawled, known & ~crawled)
    return lines_to_keep(lines, crawled) & ~is_markup(lines, ~crawled), crawled
