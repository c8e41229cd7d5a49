"""An EPUB book: a page for each file of its reading order, which is most often a chapter."""

import re
import zipfile
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content, html_as_utf8
from pipeline.readers.context import Damage, Document, ReadContext, locked
from pipeline.readers.documents import xml_parts
from pipeline.readers.prose import html_styles

_ENCRYPTION = "META-INF/encryption.xml"
_TITLE = re.compile(rb"<title(?: [^<>/]*)?>[^<]*</title>")
"""A chapter's title element is not its text. It repeats the heading, or the book's title."""
_CDATA = re.compile(rb"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)
"""Text in XHTML, though HTML takes it for a comment."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        chapters = _chapters(archive)
        if _ENCRYPTION in content.members:  # A book without DRM lists its fonts there.
            listed = xml_parts.parsed(archive, _ENCRYPTION).iter("{*}CipherReference")
            if any(xml_parts.linked("", part.get("URI", "")) in chapters for part in listed):
                raise locked()
        sheets = (zips.part(archive, name) for name in archive.namelist() if name.lower().endswith(".css"))
        styles = html_styles.styles_of(sheets)
        for name, number in chapters.items():
            html = _TITLE.sub(b"", html_as_utf8(zips.part(archive, name)), count=1)
            html = _CDATA.sub(lambda text: text[1].replace(b"&", b"&amp;").replace(b"<", b"&lt;"), html)
            yield Document(None, html_styles.applied(html, styles), is_html=True, place=f", section {number}")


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
