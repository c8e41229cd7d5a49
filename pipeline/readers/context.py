"""What every reader takes, gives and raises, and the limits that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.pages import Page
from pipeline.tally import Tally

PAGE_BYTES = 16 << 20
"""The largest page. Common Crawl cuts pages at 5 MiB of HTML, which can triple on its way to UTF-8."""
RECORD_BYTES = 4 * PAGE_BYTES
"""The largest line of JSON, row of CSV or compressed block: a page with its escapes and its neighbours."""
OVERSIZE = f"over {PAGE_BYTES >> 20} MiB"

NOT_TEXT = "not text"
CODE = "code in a document"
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


class Rows(NamedTuple):
    """Documents that are rows of one file, held by column, since a row may be too short to be worth an object."""

    urls: list[str]
    contents: list[bytes]
    is_html: list[bool]
    ids: list[str]
    dates: list[str]
    first: int
    """The number of the first of them in its file, counted from 1."""
    own_fields: Mapping[str, Sequence[str]]
    """Those of `ReadContext.own_fields` that they have."""
    decimal_commas: bool = False
    place: str = ""
    file: int = 0
    number: int = 0

    def places(self) -> list[str]:
        return [f"{self.place}, row {row}" for row in range(self.first, self.first + len(self.contents))]

    def documents(self) -> Iterator[Document]:
        columns = zip(self.urls, self.contents, self.is_html, self.ids, self.places(), self.dates, strict=True)
        for number, (url, content, is_html, name, place, date) in enumerate(columns, self.number):
            yield Document(url or None, content, is_html, name, place, date, None, self.file, number)


class Damage(Exception):
    """A fault in the file being read. `cause` is worded to follow its name, and `{place}` there is filled in."""

    has_prose = False
    """Whether it is a table with prose in it, which may well be what the user meant to read."""

    def __init__(self, cause: str, cure: str = FETCH_AGAIN) -> None:
        super().__init__(cause, cure)
        self.cause, self.cure = cause, cure


class NotPages(Damage):
    """A sound file of some other kind. One that merely turned up in a folder is passed over."""

    reason = NOT_TEXT


class Unreadable(NotPages):
    """A sound document whose text is out of reach. In a folder it is counted under `reason`."""

    def __init__(self, cause: str, cure: str, reason: str) -> None:
        super().__init__(cause, cure)
        self.reason, self.args = reason, (cause, cure, reason)


def locked() -> Unreadable:
    return Unreadable("is locked with a password or DRM", "Save a copy without it", "locked with a password or DRM")


@dataclass
class ReadContext:
    """The state of reading one file: the options, the counts, and the place that has been reached."""

    tally: Tally
    english_only: bool = False
    text_field: str = ""
    url_field: str = ""
    id_field: str = ""
    date_field: str = ""
    own_fields: Sequence[str] = ()
    """The other fields of rows that are wanted."""
    known_fields: dict[str, None] = field(default_factory=dict)
    """Takes the names of the fields that rows have, if any others are wanted."""
    threads: int = 1
    unit: str = ""
    """What the format is made of: records, lines, rows or blocks."""
    number: int = 0

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number:,}" if self.number else "its first bytes"

    def drop_page(self, reason: str, example: str = "") -> None:
        """Count a page that was read but goes no further."""
        self.tally.totals["pages_read"] += 1
        self.tally.drop("pages", reason, example=example)


def names_another_language(label: str) -> bool:
    """Whether Common Crawl's label of a page, such as `deu,eng`, puts another language first. Old crawls have none."""
    return label.partition(",")[0].strip() not in ("", "eng")
