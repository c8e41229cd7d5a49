"""The stages that keep every page whole, in any language: as text, or as HTML."""

from collections.abc import Iterator

from pipeline.errors import UserError
from pipeline.pages import Page
from pipeline.readers import Document
from pipeline.sources import Segment
from pipeline.tally import Tally
from pipeline.tasks.inputs import ReadingStage

NOT_HTML = "not HTML"


class ReadText(ReadingStage):
    """Keep the full text of every page."""

    folder = "text"


class ReadHtml(ReadingStage):
    """Keep the source of every page that is stored as HTML."""

    folder = "html"

    def pages_of(self, documents: Iterator[Document], segment: Segment, tally: Tally) -> Iterator[Page]:
        tally.totals["pages_html"] += 0
        for url, content, is_html, *_ in documents:
            if is_html:
                tally.totals["pages_html"] += 1
                yield Page(url, content)
            else:
                tally.drop("pages", NOT_HTML)
        if tally.totals["pages_read"] and not tally.totals["pages_html"] and not segment.loose:
            raise without_html(segment.name)


def without_html(name: str) -> UserError:
    return UserError(
        f"{name} holds no HTML. WET files, like the bundled sample, keep only the text of pages. "
        "Give WARC or HTML files to --source, or use --crawl. To search the text, leave out --html."
    )
