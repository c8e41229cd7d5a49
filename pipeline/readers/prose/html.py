"""From HTML to lines, by the rules that Common Crawl makes its WET files with, but with a tab between cells."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from itertools import islice

from pipeline.readers.content import Content, html_as_utf8
from pipeline.readers.context import HIDDEN_TEXT, OVERSIZE, PAGE_BYTES, Document, ReadContext
from pipeline.readers.prose import html_styles, html_tags, superscripts
from pipeline.readers.streams import BUFFER_BYTES
from pipeline.tally import Tally

_ENTITY = re.compile(rb"&#?\w{1,32};?")
_BOILERPLATE = re.compile(rb"<(?:nav|header|footer|aside|script|form)[\s>]", re.IGNORECASE)
_LINK = re.compile(rb"<a\s[^<>]{0,200}href=(?![\"']?#)", re.IGNORECASE)
_FORMULA_AS_DRAWN = re.compile(rb'class="(?:katex-html|mjx-math)"|aria-hidden(?<=<nobr aria-hidden)="true"')
"""KaTeX and MathJax write each formula twice: as MathML, and as it is drawn."""
_AROUND_FORMULA = re.compile(rb"<span [^<>]{0,200}>(?=\s*<math)")
"""Wikipedia hides the MathML, and shows a picture."""
MENU_LINKS = 2


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    stream = content.stream()
    html = stream.read(PAGE_BYTES + 1)
    if len(html) <= PAGE_BYTES:
        html = html_as_utf8(html)
        yield Document(None, html, is_html=True, crawled=_shows_site(html) or None)
    else:
        while stream.read(BUFFER_BYTES):  # A bomb or a cut is still to be refused.
            pass
        context.drop_page(OVERSIZE)


def _shows_site(html: bytes) -> bool:
    """Whether a page has the tags of a site's boilerplate. One that a word processor saved has none."""
    return len(list(islice(_LINK.finditer(html), MENU_LINKS))) == MENU_LINKS or bool(_BOILERPLATE.search(html))


def visible(html: bytes, tally: Tally) -> bytes:
    """Return a page without its hidden elements."""
    if b"<script" not in html and (b"</head>" in html or b"<style" in html):  # A script may undo any style.
        styles = html_styles.styles_of(html_styles.sheets_in(html))
        if any(styles) or b"pagenum" in html or not _shows_site(html):  # This is slow, and few sites need it.
            html = html_styles.applied(html, styles)
    if b"</math>" in html:
        html = _AROUND_FORMULA.sub(b"<span>", _FORMULA_AS_DRAWN.sub(b"hidden", html))
    shown, count = html_tags.without_hidden(html)
    tally.drop("blocks", HIDDEN_TEXT, count)
    return shown


def shown_text(html: bytes, context: ReadContext) -> bytes:
    return to_text(html if context.include_hidden else visible(html, context.tally))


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
