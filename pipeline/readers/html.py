"""From HTML to lines, by the rules that Common Crawl makes its WET files with."""

import re
from collections.abc import Iterator

from lxml import etree

from pipeline.readers.charsets import html_as_utf8
from pipeline.readers.content import Content
from pipeline.readers.reading import OVERSIZE, PAGE_BYTES, Document, Reading
from pipeline.readers.streams import BUFFER_BYTES

_BREAKING = """
    address article aside blockquote body br button canvas caption center col colgroup dd div dl dt embed fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr li map noframes noscript object ol output p pre
    progress section table tbody textarea tfoot th thead title tr ul video
"""
_SPACING = "cite details datalist iframe img input label legend optgroup q select summary td time"
_BREAK = "\0"
"""Stands for a line break while the source's own are still in the text. The parser lets no NUL through."""
MARKS = dict.fromkeys(_BREAKING.split(), _BREAK) | dict.fromkeys(_SPACING.split(), " ")
UNSEEN = {"script", "style", "iframe", "noframes", "noembed"}
"""The parser gives what these hold as raw source, tags and all."""
DEEPEST = 2000
"""Each stray end tag makes the parser search all open elements, so unbounded nesting would stall it."""
FEED_BYTES = 1 << 16

_SPACES = bytes.maketrans(bytes([*range(1, 32), 127]), b" " * 32)
_RUNS = re.compile(rb"  +")


def read(content: Content, reading: Reading) -> Iterator[Document]:
    stream = content.stream()
    html = stream.read(PAGE_BYTES + 1)
    if len(html) <= PAGE_BYTES:
        yield Document(None, html_as_utf8(html), is_html=True, crawled=True)
    else:
        while stream.read(BUFFER_BYTES):  # A bomb or a cut is still to be refused.
            pass
        reading.drop_page(OVERSIZE)


def to_text(html: bytes) -> bytes | None:
    """The lines of a page that is in UTF-8, or None if its elements are nested too deeply."""
    collector = _Collector()
    parser = etree.HTMLParser(target=collector, encoding="utf-8", huge_tree=True, no_network=True)
    html = html.replace(b"\0", b"")
    for start in range(0, len(html), FEED_BYTES):
        parser.feed(html[start : start + FEED_BYTES])
        if collector.depth > DEEPEST:
            return None
    text = parser.close().replace("\xa0", " ").encode().translate(_SPACES) if html else b""
    return b"\n".join(filter(None, map(bytes.strip, _RUNS.sub(b" ", text).split(_BREAK.encode()))))


class _Collector:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self) -> None:
        self.depth = 0
        self._parts: list[str] = []
        self._unseen = False
        self._preformatted = 0

    def start(self, tag: str, attributes: object) -> None:
        self.depth += 1
        self._unseen = tag in UNSEEN
        if tag in MARKS:
            self._parts.append(MARKS[tag])
            self._preformatted += tag == "pre"

    def end(self, tag: str) -> None:
        self.depth -= 1
        self._unseen = False
        if tag in MARKS:
            self._parts.append(MARKS[tag])
            self._preformatted -= tag == "pre"

    def data(self, text: str) -> None:
        if not self._unseen:
            self._parts.append(text.replace("\n", _BREAK) if self._preformatted else text)

    def close(self) -> str:
        return "".join(self._parts)
