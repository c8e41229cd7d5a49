"""An EPUB book: a page for each file of its reading order, which is most often a chapter."""

import re
import zipfile
from collections.abc import Iterator

from pipeline.readers.charsets import html_as_utf8
from pipeline.readers.content import Content
from pipeline.readers.documents import xml_parts
from pipeline.readers.reading import Damage, Document, Reading, locked
from pipeline.readers.unpacking import zips

_ENCRYPTION = "META-INF/encryption.xml"
_TITLE = re.compile(rb"<title>[^<]*</title>")
"""No part of a chapter's text. It repeats the heading, or the book's title."""


def read(content: Content, reading: Reading) -> Iterator[Document]:
    with zips.opened(content) as archive:
        chapters = _chapters(archive)
        if _ENCRYPTION in content.members:  # A book without DRM lists its fonts there.
            listed = xml_parts.parsed(archive, _ENCRYPTION).iter("{*}CipherReference")
            if any(xml_parts.linked("", part.get("URI", "")) in chapters for part in listed):
                raise locked()
        for name, number in chapters.items():
            html = _TITLE.sub(b"", html_as_utf8(zips.part(archive, name)), count=1)
            yield Document(None, html, is_html=True, place=f", section {number}")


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
