"""From HTML to lines, by the rules that Common Crawl makes its WET files with, but with a tab between cells."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape

from pipeline.readers.charsets import html_as_utf8
from pipeline.readers.content import Content
from pipeline.readers.prose import html_tags, superscripts
from pipeline.readers.reading import OVERSIZE, PAGE_BYTES, Document, Reading
from pipeline.readers.unpacking.streams import BUFFER_BYTES

_ENTITY = re.compile(rb"&#?\w{1,32};?")


def read(content: Content, reading: Reading) -> Iterator[Document]:
    stream = content.stream()
    html = stream.read(PAGE_BYTES + 1)
    if len(html) <= PAGE_BYTES:
        yield Document(None, html_as_utf8(html), is_html=True, crawled=True)
    else:
        while stream.read(BUFFER_BYTES):  # A bomb or a cut is still to be refused.
            pass
        reading.drop_page(OVERSIZE)


def to_text(html: bytes) -> bytes:
    """The lines of a page that is in UTF-8."""
    text, has_raised = html_tags.stripped(html)
    text = _ENTITY.sub(lambda entity: _character(entity[0]), text)
    if has_raised:
        text = superscripts.resolved(text.decode()).encode()
    return html_tags.tidied(text)


@lru_cache(maxsize=4096)
def _character(entity: bytes) -> bytes:
    character = unescape(entity.decode())
    return b" " if character.isspace() else character.encode()
