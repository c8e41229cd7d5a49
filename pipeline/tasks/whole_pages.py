"""The stages that keep every page whole, in any language: as text, or as HTML."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from pipeline import pages
from pipeline.errors import without_html
from pipeline.plan.stages import Stage, StageContext
from pipeline.readers.context import Document, Rows
from pipeline.readers.segments import as_batches, one_by_one, read_segment
from pipeline.store import parallel

ReadText = Stage("ReadText", "text", "pipeline.tasks.whole_pages:read_text")
ReadHtml = Stage("ReadHtml", "html", "pipeline.tasks.whole_pages:read_html")
NOT_HTML = "not HTML"


def contents(run: StageContext, english_only: bool = False, **options: Any) -> Iterator[Document | Rows]:
    """Yield what a segment holds. Of loose files only a damaged one is left out, and of any other segment, all."""
    if run.damage and not run.segment.loose:
        run.tally.skipped.append(run.damage)
        return iter(())
    options |= {"skip_damaged": bool(run.damage), "threads": run.threads}
    return read_segment(run.segment, run.download, run.tally, english_only, **options)


def documents(run: StageContext, english_only: bool = False) -> Iterator[Document]:
    return one_by_one(contents(run, english_only))


def text_batches(run: StageContext, english_only: bool = False) -> Iterator[pa.RecordBatch]:
    return parallel.ahead(as_batches(contents(run, english_only), run.tally), run.threads)


def in_batches(run: StageContext, found: Iterable[pages.Page]) -> Iterator[pa.RecordBatch]:
    return parallel.ahead(pages.batches(found), run.threads)


def read_text(run: StageContext) -> None:
    """Keep the full text of every page."""
    run.store(pages.PAGES, text_batches(run))


def read_html(run: StageContext) -> None:
    """Keep the source of every page that is stored as HTML."""
    run.store(pages.PAGES, in_batches(run, _html_pages(run)))


def _html_pages(run: StageContext) -> Iterator[pages.Page]:
    tally = run.tally
    tally.totals["pages_html"] += 0
    for document in documents(run):
        if document.is_html:
            tally.totals["pages_html"] += 1
            yield document.as_page(document.content)
        else:
            tally.drop("pages", NOT_HTML)
    if tally.totals["pages_read"] and not tally.totals["pages_html"] and not run.segment.loose:
        raise without_html(run.segment.name)
