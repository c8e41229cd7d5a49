"""Find each page's main text, store the places of its lines, and join those lines again for whoever reads it."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.lines import Lines, split
from nlp.boilerplate.main_text import is_markup, lines_to_keep, looks_crawled
from pipeline.plan.stages import StageContext
from pipeline.readers.fields import text_fields
from pipeline.store import parallel, tables
from pipeline.store.columns import as_array, as_batch, as_column, as_flags, as_lists, as_numbers, as_texts
from pipeline.tally import Tally

GREETING_BYTES = 24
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


def strip_boilerplate(run: StageContext, keep_boilerplate: bool, strip_boilerplate: bool) -> None:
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


def main_lines(
    batch: pa.RecordBatch, lines: Lines, all_crawled: bool = False
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Return which of a batch's lines to keep, and which of its pages are crawled ones."""
    known, said = as_flags(batch["crawled"])
    crawled = said | all_crawled
    crawled |= looks_crawled(lines, np.diff(as_texts(batch["url"]).offsets) > 0, ~known & ~crawled, known & ~crawled)
    return lines_to_keep(lines, crawled) & ~is_markup(lines, ~crawled), crawled


def read_text(text: str, lines: str = "", columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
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
