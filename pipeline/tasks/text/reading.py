"""Store every page whole, in any language: as text, or as HTML."""

from collections.abc import Iterator

from pipeline import pages
from pipeline.errors import without_html
from pipeline.plan.stages import Batches, StageContext
from pipeline.readers.segments import as_batches, as_page, one_by_one, safe_batches
from pipeline.tasks.text.page_tables import store_pages

NOT_HTML = "not HTML"


def read_text(context: StageContext) -> Batches:
    return store_pages(context, as_batches(context.contents(), context.tally, context.segment.include_hidden))


def read_html(context: StageContext) -> Batches:
    """The source is searched whole, with its scripts and its hidden elements."""
    batches = pages.batches(_html_pages(context))
    return store_pages(context, batches if context.segment.include_hidden else safe_batches(batches, context.tally))


def _html_pages(context: StageContext) -> Iterator[pages.Page]:
    tally = context.tally
    tally.totals["pages_html"] += 0
    for document in one_by_one(context.contents()):
        if document.is_html:
            tally.totals["pages_html"] += 1
            yield as_page(document, document.content)
        else:
            tally.drop("pages", NOT_HTML)
    if tally.totals["pages_read"] and not tally.totals["pages_html"] and not context.segment.loose:
        raise without_html(context.segment.name)
