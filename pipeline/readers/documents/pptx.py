"""A PowerPoint file: a page for each slide, with its tables, diagrams and speaker's notes."""

import posixpath
import zipfile
from collections.abc import Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute

_PRESENTATION = "ppt/presentation.xml"
_RUNNING = ("hdr", "ftr", "dt", "sldNum")
"""The placeholders that every slide repeats."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        slides = _links(archive, _PRESENTATION, "/slide")
        listed = xml_parts.parsed(archive, _PRESENTATION).iterfind("{*}sldIdLst/{*}sldId")
        in_order = dict.fromkeys(slides[link] for slide in listed for link in slide.values() if link in slides)
        seen: set[str] = set()  # Or a small file could have one large part read for each of many slides.
        for number, slide in enumerate(in_order, 1):
            linked = dict.fromkeys([slide, *_links(archive, slide, "/diagramData", "/notesSlide").values()])
            texts = [_text(xml_parts.parsed(archive, name)) for name in linked if name not in seen]
            seen.update(linked)
            yield Document(None, "\n".join(filter(None, texts)).encode(), place=f", slide {number}")


def _links(archive: zipfile.ZipFile, origin: str, *kinds: str) -> dict[str, str]:
    """The parts of some kinds that a part links to, by the links' ids."""
    name = "{}/_rels/{}.rels".format(*posixpath.split(origin))
    if origin != _PRESENTATION and name not in archive.NameToInfo:
        return {}
    return {
        link.get("Id"): xml_parts.linked(origin, link.get("Target", ""))
        for link in xml_parts.parsed(archive, name)
        if link.get("Type", "").endswith(kinds) and link.get("TargetMode") != "External"
    }


def _text(root: Element) -> str:
    xml_parts.remove(root, "Fallback", "fld", "pPr", "lstStyle", "oMath")
    for shape in list(root.iter("{*}sp")):
        if any(placeholder.get("type") in _RUNNING for placeholder in shape.iter("{*}ph")):
            shape.clear()
    xml_parts.keep_text_of(root, "t")
    raised = (style for style in root.iterfind(".//{*}r/{*}rPr") if attribute(style, "baseline")[:1] > "0")
    xml_parts.mark_raised([style.getparent() for style in raised])
    return xml_parts.text_of(root, {"p": "\n", "br": "\n"})
