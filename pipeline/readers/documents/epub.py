"""An EPUB book: a page for each file of its reading order, which is most often a chapter."""

import re
import zipfile
from collections.abc import Iterator
from functools import partial

from pipeline.readers import zips
from pipeline.readers.content import Content, html_as_utf8
from pipeline.readers.context import Damage, Document, ReadContext, locked
from pipeline.readers.documents import xml_parts
from pipeline.readers.prose.html import hiding

_ENCRYPTION = "META-INF/encryption.xml"
_TITLE = re.compile(rb"<title>[^<]*</title>")
"""A chapter's title element is not its text. It repeats the heading, or the book's title."""
_RAISES = re.compile(rb"vertical-align:\s*super|(?<![\w-])top:\s*-0?\.\d+em")
_CLASS = re.compile(rb"\.([\w-]++)(?=\s*+(?:,|$))")
_HIDES = re.compile(rb"display\s*:\s*none|visibility\s*:\s*hidden")
_SHOWS = re.compile(rb"display\s*:\s*+(?!none)|visibility\s*:\s*visible")
_WHOLE = re.compile(rb"(?:^|[,;])\s*+\w*+[.#]([\w-]++)(?=\s*+(?:,|$))")
"""A class or an id that is all of a selector, so that its rule holds wherever it stands."""
_COMMENT = re.compile(rb"/\*.*?(\*/|\Z)", re.DOTALL)
_SPAN = re.compile(rb'<(?:span|a) [^<>]{0,200}?class="([^"<>]{1,200})"[^<>]{0,200}>([^<]{1,20})</(?:span|a)>')


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        chapters = _chapters(archive)
        if _ENCRYPTION in content.members:  # A book without DRM lists its fonts there.
            listed = xml_parts.parsed(archive, _ENCRYPTION).iter("{*}CipherReference")
            if any(xml_parts.linked("", part.get("URI", "")) in chapters for part in listed):
                raise locked()
        rules = _rules(archive)
        raised = {name for selector, style in rules if _RAISES.search(style) for name in _CLASS.findall(selector)}
        hidden = {name for selector, style in rules if _HIDES.search(style) for name in _WHOLE.findall(selector)}
        hidden -= {name for selector, style in rules if _SHOWS.search(style) for name in _CLASS.findall(selector)}
        for name, number in chapters.items():
            html = _TITLE.sub(b"", html_as_utf8(zips.part(archive, name)), count=1)
            html = _SPAN.sub(partial(_as_raised, raised), html) if raised else html
            yield Document(None, hiding(html, hidden), is_html=True, place=f", section {number}")


def _rules(archive: zipfile.ZipFile) -> list[tuple[bytes, bytes]]:
    """The selector and the style of each rule. Books more often raise or hide text by a style than by a tag."""
    sheets = (zips.part(archive, name) for name in archive.namelist() if name.lower().endswith(".css"))
    rules = (rule for sheet in sheets for rule in _COMMENT.sub(b"", sheet).split(b"}"))
    return [rule.rpartition(b"{")[::2] for rule in rules]


def _as_raised(classes: set[bytes], span: re.Match[bytes]) -> bytes:
    return span[0] if classes.isdisjoint(span[1].split()) else b"<sup>%b</sup>" % span[2]


def _chapters(archive: zipfile.ZipFile) -> dict[str, int]:
    """The names of the parts to read, less the table of contents, each with its number."""
    root_file = xml_parts.parsed(archive, "META-INF/container.xml").find(".//{*}rootfile[@full-path]")
    if root_file is None:
        raise Damage("is an EPUB file that names no book")
    name = root_file.get("full-path")
    package = xml_parts.parsed(archive, name)
    parts = {
        item.get("id"): xml_parts.linked(name, item.get("href", ""))
        for item in package.iter("{*}item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    spine = (item.get("idref") for item in package.iter("{*}itemref"))
    return {part: number for number, part in enumerate(dict.fromkeys(parts[id] for id in spine if id in parts), 1)}
