"""A Word file as one page: its body, tables, text boxes and notes, as they read with all changes accepted."""

import re
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute

_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
"""Headers, footers and comments are parts of their own."""
_UNSEEN = ("pPr", "del", "moveFrom", "Fallback", "oMath", "rt")
"""A paragraph's settings, text that was deleted or moved, second copies for old programs, formulas and ruby."""
_ENDINGS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "ptab": "\t", "noBreakHyphen": "-"}


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        parts = sorted(set(filter(_PARTS.fullmatch, archive.namelist())))
        texts = [_text(xml_parts.parsed(archive, name)) for name in parts]
    yield Document(None, "\n".join(filter(None, texts)).encode())


def _text(root: Element) -> str:
    xml_parts.remove(root, *_UNSEEN)
    xml_parts.keep_text_of(root, "t")
    root.extend(list(root.iter("{*}txbxContent")))  # A text box may be anchored in the middle of a sentence.
    hidden = (mark for mark in root.iter("{*}vanish") if attribute(mark, "val") not in ("0", "false", "off"))
    for run in _runs_of(hidden):
        run.clear()
    xml_parts.mark_raised(_runs_of(m for m in root.iter("{*}vertAlign") if attribute(m, "val") == "superscript"))
    return xml_parts.text_of(root, _ENDINGS)


def _runs_of(properties: Iterator[Element]) -> list[Element]:
    return [run for mark in properties for run in mark.iterfind("../..") if run.tag.endswith("}r")]
