"""An OpenDocument text or presentation as one page, as it reads with all changes accepted."""

import re
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext, locked
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute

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
        shared = [xml_parts.parsed(archive, "styles.xml")] if "styles.xml" in content.members else []
    xml_parts.remove(root, *_UNSEEN, *_RUNNING)
    xml_parts.clear_hidden(_hidden(root, _hidden_styles([*shared, root])), context)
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


def _hidden_styles(roots: list[Element]) -> set[str]:
    """Those of hidden text and of hidden slides."""
    styles = {attribute(style, "name"): style for root in roots for style in root.iter("{*}style")}
    own = {
        name: value in ("none", "hidden")
        for name, style in styles.items()
        for properties in style.iter("{*}text-properties", "{*}drawing-page-properties")
        if (value := attribute(properties, "display") or attribute(properties, "visibility"))
    }
    return xml_parts.inherited(own, {name: attribute(style, "parent-style-name") for name, style in styles.items()})


def _hidden(root: Element, styles: set[str]) -> Iterator[Element]:
    """Speaker's notes, and the text, sections, shapes and slides that are hidden."""
    yield from root.iter("{*}notes")
    for element in root.iter("{*}section", "{*}frame", "{*}custom-shape", "{*}g"):
        if attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true":
            yield element
    yield from (field for field in root.iter("{*}hidden-text") if attribute(field, "is-hidden") != "false")
    yield from (
        field.getparent() for field in root.iter("{*}hidden-paragraph") if attribute(field, "is-hidden") == "true"
    )
    if styles:
        styled = root.iter("{*}span", "{*}p", "{*}h", "{*}page")
        yield from (element for element in styled if attribute(element, "style-name") in styles)
