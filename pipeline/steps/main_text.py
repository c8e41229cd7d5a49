"""Find each page's main text. Only the places of its lines are stored, and `page_text` joins them when it is read."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from nlp.arrays.lines import split
from pipeline.readers.fields import text_fields
from pipeline.steps.chrome import main_lines
from pipeline.steps.page_text import BOILERPLATE, LINES
from pipeline.steps.stage_run import StageRun
from pipeline.store import parallel
from pipeline.store.arrays import as_array, as_batch, as_lists, as_numbers, as_texts
from pipeline.tally import Tally

GREETING_BYTES = 24


def strip_boilerplate(run: StageRun, keep_boilerplate: bool, strip_boilerplate: bool) -> None:
    pages = run.read(["page", "url", "text", "crawled"])
    if keep_boilerplate:
        run.store(LINES, keep_all_lines(pages, run.tally))
    else:
        fields = len(text_fields(run.segment.text_field))
        run.store(LINES, keep_main_text(pages, run.tally, run.threads, strip_boilerplate, fields))


def keep_main_text(
    batches: Iterable[pa.RecordBatch], tally: Tally, threads: int = 1, all_crawled: bool = False, fields: int = 1
) -> Iterator[pa.RecordBatch]:
    """Yield the LINES of each batch of pages. A page is judged by itself, so repeated lines are only marked."""
    tally.totals.update(lines_read=0, lines_kept=0, pages_crawled=0)
    for rows, example in parallel.mapped(lambda batch: _judged(batch, all_crawled, fields), batches, threads):
        tally.drop("lines", BOILERPLATE, _count_lines(rows, tally), example)
        tally.totals["pages_crawled"] += rows["crawled"].true_count
        yield rows


def keep_all_lines(batches: Iterable[pa.RecordBatch], tally: Tally) -> Iterator[pa.RecordBatch]:
    """Yield LINES that give each page as it is, in one piece."""
    tally.totals.update(lines_read=0, lines_kept=0)
    for batch in batches:
        texts, each = as_texts(batch["text"]), np.arange(len(batch) + 1)
        counts, zeros = np.diff(split(texts).firsts), np.zeros(len(batch), np.int64)
        spans = (as_array(numbers, pa.int32()) for numbers in (zeros, np.diff(texts.offsets)))
        lists = (as_lists(each, values) for values in (*spans, as_array(zeros)))
        rows = as_batch(LINES, batch["page"], zeros != 0, counts, counts, *lists)
        _count_lines(rows, tally)
        yield rows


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
    # What is all that a page or one of its fields says is no template. Of several fields, the first is a subject.
    hashes = np.where(np.repeat(read > np.where(crawled, 1, fields), sizes), lines.hashes[kept].view(np.int64), 0)
    if not crawled.all():  # Nor is what a row says between a greeting and a name.
        is_long = lines.ends[kept] - starts > GREETING_BYTES
        is_alone = is_long & np.repeat(~crawled & (np.diff(np.r_[0, is_long.cumsum()][firsts]) == 1), sizes)
        is_alone[firsts[1:][sizes > 0] - 1] = False  # A last line may be a signature.
        hashes[is_alone] = 0
    hashes[firsts[:-1][(sizes > 0) & ~crawled & (fields > 1)]] = 0
    spans = starts - np.repeat(texts.offsets[:-1], sizes), lines.ends[kept] - starts
    lists = (as_lists(firsts, values) for values in (*(as_array(span, pa.int32()) for span in spans), as_array(hashes)))
    example = "" if is_kept.all() else lines.string(int(is_kept.argmin()))
    return as_batch(LINES, batch["page"], crawled, read, sizes, *lists), example
