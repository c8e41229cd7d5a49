"""The first stage of every chain: from a segment's files to a table of pages."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from pipeline import pages
from pipeline.errors import without_html
from pipeline.readers import Document, as_pages, read_documents
from pipeline.steps.stage_run import StageRun
from pipeline.store import parallel

NOT_HTML = "not HTML"


def documents(run: StageRun, english_only: bool = False) -> Iterator[Document]:
    """Yield a segment's documents. Of loose files only a damaged one is left out, and of any other segment, all."""
    if run.damage and not run.segment.loose:
        run.tally.skipped.append(run.damage)
        return iter(())
    return read_documents(
        run.segment, run.download, run.tally, english_only, skip_damaged=bool(run.damage), threads=run.threads
    )


def in_batches(run: StageRun, found: Iterable[pages.Page]) -> Iterator[pa.RecordBatch]:
    return parallel.ahead(pages.batches(found), run.threads)


def read_text(run: StageRun) -> None:
    """Keep the full text of every page."""
    run.store(pages.PAGES, in_batches(run, as_pages(documents(run), run.tally)))


def read_html(run: StageRun) -> None:
    """Keep the source of every page that is stored as HTML."""
    run.store(pages.PAGES, in_batches(run, _html_pages(run)))


def _html_pages(run: StageRun) -> Iterator[pages.Page]:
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
