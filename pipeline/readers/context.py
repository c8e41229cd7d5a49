"""What every reader takes, gives and raises, and the limits that they share."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from pipeline.tally import Tally

PAGE_BYTES = 16 << 20
"""The largest page. Common Crawl cuts pages at 5 MiB of HTML, which can triple on its way to UTF-8."""
RECORD_BYTES = 4 * PAGE_BYTES
"""The largest line of JSON, row of CSV or compressed block: a page with its escapes and its neighbours."""
OVERSIZE = f"over {PAGE_BYTES >> 20} MiB"

NOT_TEXT = "not text"
CODE = "code in a document"
HIDDEN_TEXT = "hidden text"
OTHER_MEDIA = "neither HTML nor plain text"
FETCH_AGAIN = "Download or copy it again"
NAME_IT = "Name the right one with"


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
    """`file` and `number` are set by `read_segment`, and not by a format's reader."""


class Rows(NamedTuple):
    """Many documents of one file, held by column: the rows of a table, or the records of a WET file."""

    urls: Texts
    contents: Texts
    is_html: NDArray[np.bool_]
    ids: Texts
    dates: Texts
    numbers: NDArray[np.int64]
    """A reader counts from 0, with a gap for each page that it drops. The segment's earlier pages are added later."""
    table_rows: Sequence[int] = ()
    """The row of each in its table, counted from 1 with the empty ones. Records have none."""
    own_fields: Mapping[str, Sequence[str]] = {}
    """Those of `ReadContext.own_fields` that they have."""
    decimal_commas: bool = False
    crawled: bool | None = None
    place: str = ""
    file: int = 0

    def places(self) -> Texts:
        """The `Document.place` of each."""
        size = len(self.numbers)
        prefix = self.place.encode(errors="replace") + b", row " * bool(self.table_rows)
        if not self.table_rows:
            return Texts.view(prefix * size, np.arange(size + 1) * len(prefix))
        digits = np.searchsorted(10 ** np.arange(18), np.fromiter(self.table_rows, np.int64, size), "right")
        written = (prefix.replace(b"%", b"%%") + b"%d") * size % tuple(self.table_rows)
        return Texts.view(written, np.append(0, np.cumsum(digits + len(prefix))))

    def documents(self) -> Iterator[Document]:
        data, offsets = self.contents.data.data, self.contents.offsets.tolist()
        urls, ids, places, dates = (column.strings() for column in (self.urls, self.ids, self.places(), self.dates))
        for row, (is_html, number) in enumerate(zip(self.is_html.tolist(), self.numbers.tolist(), strict=True)):
            url, content = urls[row] or None, bytes(data[offsets[row] : offsets[row + 1]])
            yield Document(url, content, is_html, ids[row], places[row], dates[row], self.crawled, self.file, number)


class Damage(Exception):
    """A fault in the file being read. `cause` is worded to follow its name, and `{place}` there is filled in."""

    has_prose = False
    """Whether it is a table with prose in it, which may well be what the user meant to read."""

    def __init__(self, cause: str, cure: str = FETCH_AGAIN) -> None:
        super().__init__(cause, cure)
        self.cause, self.cure = cause, cure


class NotPages(Damage):
    """An undamaged file that holds no pages. If it was found in a folder, and not named, it is skipped."""

    reason = NOT_TEXT


class Unreadable(NotPages):
    """An undamaged document whose text cannot be extracted. In a folder it is skipped, and counted under `reason`."""

    def __init__(self, cause: str, cure: str, reason: str) -> None:
        super().__init__(cause, cure)
        self.reason, self.args = reason, (cause, cure, reason)


class NoText(NotPages):
    """Data of another kind, such as package.json or a list of parts."""

    reason = "no field of text (see --text-field)"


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
    include_hidden: bool = False
    own_fields: Sequence[str] = ()
    """The fields to read from rows, beyond the text, the address, the id and the date."""
    known_fields: dict[str, None] = field(default_factory=dict)
    """Collects the names of the rows' fields, for error messages. It is filled only if `own_fields` are wanted."""
    threads: int = 1
    unit: str = ""
    """What the format is made of: records, lines, rows or blocks."""
    number: int = 0

    @property
    def place(self) -> str:
        return f"{self.unit} {self.number:,}" if self.number else "its first bytes"

    def drop_page(self, reason: str, example: str = "", count: int = 1) -> None:
        """Count a page that was read but goes no further."""
        self.tally.totals["pages_read"] += count
        self.tally.drop("pages", reason, count, example)


def names_another_language(label: str) -> bool:
    """Whether Common Crawl's label of a page, such as `deu,eng`, puts another language first. Old crawls have none."""
    return label.partition(",")[0].strip() not in ("", "eng")
