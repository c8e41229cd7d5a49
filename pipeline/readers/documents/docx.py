"""A Word file as one page: its body, tables, text boxes and notes, as they read with all changes accepted."""

import re
import zipfile
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute
from pipeline.readers.prose.transcripts import spoken

_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
"""Headers, footers and comments are parts of their own."""
_STYLES = "word/styles.xml"
_UNSEEN = ("del", "moveFrom", "Fallback", "oMath", "rt")
"""Text that was deleted or moved, second copies for old programs, formulas and ruby."""
_ENDINGS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        parts = sorted(set(filter(_PARTS.fullmatch, archive.namelist())))
        styles = _hidden_styles(archive) if _STYLES in content.members else set()
        texts = [_text(xml_parts.parsed(archive, name), styles, context) for name in parts]
    yield Document(None, spoken("\n".join(filter(None, texts)), context.tally).encode())


def _text(root: Element, hidden_styles: set[str], context: ReadContext) -> str:
    xml_parts.remove(root, *_UNSEEN)
    xml_parts.keep_text_of(root, "t")
    xml_parts.clear_hidden(_hidden(root, hidden_styles), context)
    xml_parts.remove(root, "pPr")
    root.extend(list(root.iter("{*}txbxContent")))  # A text box may be anchored in the middle of a sentence.
    xml_parts.mark_raised(_runs_of(m for m in root.iter("{*}vertAlign") if attribute(m, "val") == "superscript"))
    return xml_parts.text_of(root, _ENDINGS)


def _runs_of(properties: Iterator[Element]) -> list[Element]:
    return [run for mark in properties for run in mark.iterfind("../..") if run.tag.endswith("}r")]


def _hidden(root: Element, styles: set[str]) -> Iterator[Element]:
    """The runs that vanish, by their own setting or else by a style, and the hidden text boxes."""
    runs = _runs_of(root.iter("{*}vanish"))
    for style in root.iter("{*}rStyle", "{*}pStyle") if styles else ():
        if attribute(style, "val") in styles:
            runs += (run for styled in style.iterfind("../..") for run in styled.iter("{*}r"))
    yield from (run for run in dict.fromkeys(runs) if all(map(_is_on, run.iterfind("{*}rPr/{*}vanish"))))
    yield from (shape.getparent() for shape in root.iter("{*}docPr") if shape.get("hidden") in ("1", "true"))


def _hidden_styles(archive: zipfile.ZipFile) -> set[str]:
    if b"vanish" not in zips.part(archive, _STYLES):  # The part is often larger than the text.
        return set()
    styles = {attribute(style, "styleId"): style for style in xml_parts.parsed(archive, _STYLES).iter("{*}style")}
    own = {name: _is_on(mark) for name, style in styles.items() for mark in style.iterfind("{*}rPr/{*}vanish")}
    parents = {name: attribute(base, "val") for name, style in styles.items() for base in style.iter("{*}basedOn")}
    return xml_parts.inherited(own, parents)


def _is_on(mark: Element) -> bool:
    return attribute(mark, "val") not in ("0", "false", "off")
