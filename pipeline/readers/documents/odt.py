"""An OpenDocument text or presentation as one page, as it reads with all changes accepted."""

import re
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext, locked
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute
from pipeline.readers.prose import FORMULA
from pipeline.readers.prose.symbol_fonts import as_drawn

_MANIFEST = "META-INF/manifest.xml"
_UNSEEN = ("tracked-changes", "annotation", "note-citation", "binary-data", "scripts", "forms", "title", "desc")
_NO_PROSE = ("ruby-text", "number", "script", "table-of-content", "automatic-styles")
_RUNNING = ("header-decl", "footer-decl", "date-time-decl", "page-number")
_ENDINGS = {"p": "\n", "h": "\n", "line-break": "\n", "tab": "\t", "s": " "}
_RAISED = re.compile(r"super|[1-9]")
_HIDDEN = re.compile(r"none|hidden")
_SYMBOL_FONTS = {"Symbol": re.compile(r"Symbol\d*$"), "Wingdings": re.compile(r"'?(Wing|Web)dings")}
_WHITE_SPACE = re.compile(r"[\n\t]\s*")


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        if _MANIFEST in content.members and b"encryption-data" in zips.part(archive, _MANIFEST):
            raise locked()
        root = xml_parts.parsed(archive, "content.xml")
        shared = [xml_parts.parsed(archive, "styles.xml")] if "styles.xml" in content.members else []
    styles = {attribute(style, "name"): style for part in (*shared, root) for style in part.iter("{*}style")}
    xml_parts.remove(root, *_UNSEEN, *_NO_PROSE, *_RUNNING)
    hidden = _styles_with(styles, _HIDDEN, "display", "visibility")
    xml_parts.clear_hidden(_hidden(root, hidden), context)
    for element in root.iter():  # As in HTML, a line feed in the source is a space.
        element.text = element.text and _WHITE_SPACE.sub(" ", element.text)
        element.tail = element.tail and _WHITE_SPACE.sub(" ", element.tail)
    xml_parts.replace(root.iter("{*}placeholder"), "\t")
    xml_parts.replace(root.iter("{*}object", "{*}object-ole"), FORMULA)
    for inner in list(root.iter("{*}p", "{*}h")):  # A note or a shape may lie in the middle of a sentence.
        if next(inner.iterancestors("{*}p", "{*}h"), None) is not None:
            inner.tail = None
            root.append(inner)
    for font, pattern in _SYMBOL_FONTS.items():
        for span in _styled(root, _styles_with(styles, pattern, "font-name", "font-family"), "{*}span"):
            span.text = as_drawn(span.text or "", font)
    xml_parts.mark_raised(_styled(root, _styles_with(styles, _RAISED, "text-position"), "{*}span"))
    yield Document(None, xml_parts.text_of(root, _ENDINGS).encode())


def _styles_with(styles: dict[str, Element], wanted: re.Pattern[str], *names: str) -> set[str]:
    """The styles in which a property, under one of some names, has a wanted value."""
    own = {
        style_name: bool(wanted.match(value))
        for style_name, style in styles.items()
        for properties in style.iterchildren("{*}text-properties", "{*}drawing-page-properties")
        for name in names
        if (value := attribute(properties, name))
    }
    if not any(own.values()):
        return set()
    return xml_parts.inherited(own, {name: attribute(style, "parent-style-name") for name, style in styles.items()})


def _styled(root: Element, styles: set[str], *tags: str) -> list[Element]:
    return [element for element in root.iter(*tags) if attribute(element, "style-name") in styles] if styles else []


def _hidden(root: Element, styles: set[str]) -> Iterator[Element]:
    """Speaker's notes, and the text, sections, shapes and slides that are hidden."""
    yield from root.iter("{*}notes", "{*}covered-table-cell")
    for element in root.iter("{*}section", "{*}frame", "{*}custom-shape", "{*}g"):
        if attribute(element, "display") == "none" or attribute(element, "is-hidden") == "true":
            yield element
    yield from (field for field in root.iter("{*}hidden-text") if attribute(field, "is-hidden") != "false")
    yield from (
        field.getparent() for field in root.iter("{*}hidden-paragraph") if attribute(field, "is-hidden") == "true"
    )
    yield from _styled(root, styles, "{*}span", "{*}p", "{*}h", "{*}page")
