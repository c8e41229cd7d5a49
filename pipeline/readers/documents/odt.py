"""An OpenDocument text or presentation as one page, as it reads with all changes accepted."""

import re
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext, locked
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import attribute

_MANIFEST = "META-INF/manifest.xml"
_UNSEEN = ("tracked-changes", "annotation", "note-citation", "binary-data", "scripts", "forms", "title", "desc")
_RUNNING = ("header-decl", "footer-decl", "date-time-decl", "page-number")
_ENDINGS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " "}
_RAISED = re.compile(r"super|[1-9]")
_WHITE_SPACE = re.compile(r"[\n\t]\s*")


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        if _MANIFEST in content.members and b"encryption-data" in zips.part(archive, _MANIFEST):
            raise locked()
        root = xml_parts.parsed(archive, "content.xml")
    xml_parts.remove(root, *_UNSEEN, *_RUNNING)
    for element in root.iter():  # As in HTML, a line feed in the source is a space.
        element.text = element.text and _WHITE_SPACE.sub(" ", element.text)
        element.tail = element.tail and _WHITE_SPACE.sub(" ", element.tail)
    for aside in list(root.iter("{*}note-body", "{*}text-box")):  # These may lie in the middle of a sentence.
        aside.tail = None
        root.append(aside)
    raised = {
        attribute(style.getparent(), "name")
        for style in root.iterfind(".//{*}text-properties")
        if _RAISED.match(attribute(style, "text-position"))
    }
    xml_parts.mark_raised(span for span in root.iter("{*}span") if attribute(span, "style-name") in raised)
    yield Document(None, xml_parts.text_of(root, _ENDINGS).encode())
