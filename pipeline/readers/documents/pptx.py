"""A PowerPoint file: a page for each slide, with its tables and diagrams. Its speaker's notes are another."""

import zipfile
from collections.abc import Iterable, Iterator

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute
from pipeline.readers.prose import FORMULA
from pipeline.readers.prose.symbol_fonts import SYMBOL_FONT, as_drawn

_PRESENTATION = "ppt/presentation.xml"
_RUNNING = ("hdr", "ftr", "dt", "sldNum")
"""The placeholders that every slide repeats."""


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    with zips.opened(content) as archive:
        slides = xml_parts.links(archive, _PRESENTATION, "/slide", required=True)
        listed = xml_parts.parsed(archive, _PRESENTATION).iterfind("{*}sldIdLst/{*}sldId")
        in_order = dict.fromkeys(slides[link] for slide in listed for link in slide.values() if link in slides)
        seen: set[str] = set()  # Or a small file could have one large part read for each of many slides.
        for number, slide in enumerate(in_order, 1):
            root, place = xml_parts.parsed(archive, slide), f", slide {number}"
            if root.get("show") in ("0", "false") and not context.include_hidden:
                context.drop_page("a hidden slide")
                continue
            xml_parts.remove(root, "Fallback")
            xml_parts.clear_hidden(_hidden_shapes(root), context)
            diagrams = xml_parts.diagrams(archive, slide, root)
            text = "\n".join(filter(None, [_text(root), *_texts(archive, diagrams, seen)]))
            yield Document(None, text.encode(), place=place)
            for notes in _texts(archive, xml_parts.links(archive, slide, "/notesSlide").values(), seen):
                if context.include_hidden:
                    yield Document(None, notes.encode(), place=f"{place}, speaker's notes")
                else:
                    context.tally.drop("blocks", "speaker's notes")


def _hidden_shapes(root: Element) -> Iterator[Element]:
    marks = (mark for mark in root.iter("{*}cNvPr") if mark.get("hidden") in ("1", "true"))
    return iter(xml_parts.owners(marks))


def _texts(archive: zipfile.ZipFile, names: Iterable[str], seen: set[str]) -> Iterator[str]:
    for name in names:
        if name not in seen:
            seen.add(name)
            yield from filter(None, [_text(xml_parts.parsed(archive, name))])


def _text(root: Element) -> str:
    xml_parts.remove(root, "Fallback", "fld", "pPr", "lstStyle")
    for shape in list(root.iter("{*}sp")):
        if any(placeholder.get("type") in _RUNNING for placeholder in shape.iter("{*}ph")):
            shape.clear()
    xml_parts.keep_text_of(root, "t")
    xml_parts.replace(root.iter("{*}oMath"), FORMULA)
    fonts = (font for font in root.iter("{*}latin", "{*}sym") if SYMBOL_FONT.fullmatch(font.get("typeface", "")))
    for run, font in xml_parts.owners(fonts).items():
        # `sym` names the font of only the private characters, unless it is the `latin` one too.
        only_private = not any(SYMBOL_FONT.fullmatch(own.get("typeface", "")) for own in run.iterfind("*/{*}latin"))
        for text in run.iterchildren("{*}t"):
            text.text = as_drawn(text.text or "", font.get("typeface"), only_private)
    raised = (style for style in root.iterfind(".//{*}r/{*}rPr") if attribute(style, "baseline")[:1] > "0")
    xml_parts.mark_raised([style.getparent() for style in raised])
    return xml_parts.text_of(root, {"p": "\n", "br": "\n"})
