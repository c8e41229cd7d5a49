"""What every reader takes, gives and raises, and the limits that they share."""

from dataclasses import dataclass
from typing import NamedTuple

from pipeline.pages import Page
from pipeline.tally import Tally

PAGE_BYTES = 16 << 20
"""The largest page. Common Crawl cuts pages at 5 MiB of HTML, which can triple on its way to UTF-8."""
RECORD_BYTES = 4 * PAGE_BYTES
"""The largest line of JSON, row of CSV or compressed block: a page with its escapes and its neighbours."""
OVERSIZE = f"over {PAGE_BYTES >> 20} MiB"

NOT_TEXT = "not text"
FETCH_AGAIN = "Download or copy it again"


class Document(NamedTuple):
    """A page as its file holds it."""

    url: str | None
    content: bytes
    """Valid UTF-8."""
    is_html: bool = False
    id: str = ""
    place: str = ""
    """Where in its file it lies, as that follows the file's path in a page's name: ", row 12" or "/a.pdf, page 3"."""
    date: str = ""
    """As the file gives it."""
    crawled: bool | None = False
    """Whether it is a web page as it was fetched, with its menus and footers. None if only its text can tell."""
    file: int = 0
    number: int | None = None
    """A reader leaves these two alone. They are set as the segment is read."""

    def as_page(self, text: bytes) -> Page:
        return Page(self.url, text, self.id, self.file, self.place, self.date, self.crawled, self.number)


class Damage(Exception):
    """A fault in the file being read. `cause` is worded to follow its name, and `{place}` there is filled in."""

    def __init__(self, cause: str, cure: str = FETCH_AGAIN) -> None:
        super().__init__(cause, cure)
        self.cause, self.cure = cause, cure


class NotPages(Damage):
    """A sound file of some other kind. One that merely turned up in a folder is passed over."""

    reason = NOT_TEXT


@dataclass
class Reading:
    """The reading of one file: the options, the counts, and how far it has come."""

    tally: Tally
    english_only: bool = False
    text_field: str = ""
    url_field: str = ""
    id_field: str = ""
    date_field: str = ""
    threads: int = 1
    unit: str = ""
    """What the format is made of: records, lines, rows or blocks."""
    number: int = 0

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number:,}" if self.number else "its first bytes"

    def drop_page(self, reason: str) -> None:
        """Count a page that was read but goes no further."""
        self.tally.totals["pages_read"] += 1
        self.tally.drop("pages", reason)
