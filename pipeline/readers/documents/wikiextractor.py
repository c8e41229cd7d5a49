"""Wikipedia's articles, as wikiextractor writes them unless it is asked for JSON."""

import html
import re
from collections.abc import Iterator
from functools import partial

from pipeline.readers.content import Content, utf8
from pipeline.readers.context import PAGE_BYTES, Damage, Document, ReadContext
from pipeline.readers.streams import cut_short

_OPENING = re.compile(r'\ufeff?<doc id="([^"]*)"(?: revid="[^"]*")?(?: url="([^"]*)")?')
_TAG = re.compile(r"</?(?:a|br|ref|nowiki|templatestyles|onlyinclude|includeonly)\b[^<>]*>|__[A-Z]+__")
"""Its links, and the wiki's own marks that it lets through."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    context.unit, context.number = "article", 1
    opening, article = None, bytearray()
    with content.text() as text:
        for line in iter(partial(text.readline, PAGE_BYTES), ""):
            if opening is None:
                if not (opening := _OPENING.match(line)) and line.strip():
                    raise Damage("has no <doc> where {place} should start")
            elif line.rstrip() == "</doc>":
                prose = _TAG.sub("", html.unescape(article.decode())).strip()
                yield Document(opening[2] and html.unescape(opening[2]), utf8(prose), id=opening[1])
                opening, article = None, bytearray()
                context.number += 1
            elif len(article) <= 2 * PAGE_BYTES:  # Enough to be dropped as too large.
                article += utf8(line)
    if opening:
        raise cut_short()
