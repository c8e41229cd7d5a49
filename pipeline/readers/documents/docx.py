"""A Word file as one page: its body, tables, text boxes and notes, as they read with all changes accepted."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.readers import formats, zips
from pipeline.readers.content import Content
from pipeline.readers.context import Document, ReadContext
from pipeline.readers.documents import xml_parts
from pipeline.readers.documents.xml_parts import Element, attribute, owners
from pipeline.readers.prose import FORMULA
from pipeline.readers.prose.symbol_fonts import SYMBOL_FONT, as_drawn
from pipeline.readers.prose.transcripts import spoken

_PARTS = re.compile(r"word/(document\d*|footnotes|endnotes)\.xml")
"""Headers, footers and comments are parts of their own."""
_STYLES = "word/styles.xml"
_UNSEEN = ("del", "moveFrom", "rt")
"""Text that was deleted or moved, and ruby."""
_ENDINGS = dict.fromkeys(["p", "br", "cr", "tc"], "\n") | dict.fromkeys(["tab", "ptab", "inline"], "\t")
_OFF = ("0", "false", "off", "baseline", "subscript")
_CONTENTS_STYLE = re.compile(r"(TOC|Contents)\d")
_INSERTED = ("HTML", "text", "e-mail", "DOCX")
"""The formats of the files that Word shows as part of the body. MHTML is read as e-mail is."""
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
"""What XML cannot hold."""


class Styles(NamedTuple):
    hidden: set[str]
    raised: set[str]


def read(content: Content, context: ReadContext) -> Iterator[Document]:
    texts = []
    seen: set[str] = set()  # Or a small file could have one large part read many times.
    with zips.opened(content) as archive:
        styles = _styles(archive)
        for name in sorted(set(filter(_PARTS.fullmatch, archive.namelist()))):
            root = _shown(xml_parts.parsed(archive, name), styles, context)
            for place, inserted in _inserted(archive, name, root):
                if inserted not in seen:
                    seen.add(inserted)
                    inner = Content(io.BytesIO(zips.part(archive, inserted)), inserted, archive=content)
                    place.text = "".join(_lines_of(inner, context))
            for diagram in xml_parts.diagrams(archive, name, root):
                if diagram not in seen:
                    seen.add(diagram)
                    root.append(_shown(xml_parts.parsed(archive, diagram), styles, context))
            texts.append(xml_parts.text_of(root, _ENDINGS | {"noBreakHyphen": "-"}))
    yield Document(None, spoken("\n".join(filter(None, texts)), context.tally).encode())


def _shown(root: Element, styles: Styles, context: ReadContext) -> Element:
    """Leave in a tree only the text that is shown."""
    xml_parts.remove(root, "Fallback", "pPrChange")  # A second copy for old programs, and a former layout.
    for paragraph in list(_running_on(root)):
        paragraph.tag = "continued"
    xml_parts.remove(root, *_UNSEEN)
    xml_parts.keep_text_of(root, "t")
    xml_parts.replace(_in_field_codes(root), "")
    xml_parts.replace(_unwritten(root), "\t")
    xml_parts.replace(root.iter("{*}oMath"), FORMULA)
    _draw_symbols(root)
    boxes = [shape.getparent() for shape in root.iter("{*}docPr") if shape.get("hidden") in ("1", "true")]
    xml_parts.clear_hidden(_runs_with(root, "vanish", styles.hidden) + boxes, context)
    raised = _runs_with(root, "vertAlign", styles.raised)
    xml_parts.remove(root, "pPr")
    root.extend(list(root.iter("{*}txbxContent")))  # A text box may be anchored in the middle of a sentence.
    for embedded in root.iter("{*}object"):  # Most often from the old equation editor.
        embedded.text = FORMULA
    xml_parts.mark_raised(raised)
    return root


def _running_on(root: Element) -> Iterator[Element]:
    """The paragraphs whose end was deleted, and those that hold only a drop cap."""
    for mark in root.iter("{*}del", "{*}moveFrom", "{*}framePr"):
        if not mark.tag.endswith("framePr") or attribute(mark, "dropCap") in ("drop", "margin"):
            yield from (layout.getparent() for layout in mark.iterancestors("{*}pPr") if layout is not root)


def _in_field_codes(root: Element) -> list[Element]:
    """A field's code may hold other fields, whose results are not shown."""
    unshown: list[Element] = []
    codes: list[list[Element]] = []
    is_code: list[bool] = []
    for element in root.iter("{*}fldChar", "{*}t") if root.find(".//{*}fldChar") is not None else ():
        if (kind := attribute(element, "fldCharType")) == "begin":
            codes.append([])
            is_code.append(True)
        elif kind and is_code:
            unshown += codes.pop() if is_code.pop() else []
            is_code += [False] * (kind == "separate")
        elif codes:
            codes[-1].append(element)
    return unshown


def _unwritten(root: Element) -> Iterator[Element]:
    """The prompts of a form that nobody filled in, and the table of contents."""
    for field in owners(filter(_is_on, root.iter("{*}showingPlcHdr"))):
        yield from field.iterchildren("{*}sdtContent")
    yield from owners(style for style in root.iter("{*}pStyle") if _CONTENTS_STYLE.fullmatch(attribute(style, "val")))


def _draw_symbols(root: Element) -> None:
    fonts = (font for font in root.iter("{*}rFonts") if SYMBOL_FONT.fullmatch(attribute(font, "ascii")))
    for run, font in owners(fonts).items():
        for text in run.iterchildren("{*}t"):
            text.text = as_drawn(text.text or "", attribute(font, "ascii"))
    for symbol in root.iter("{*}sym"):
        if re.fullmatch(r"[\dA-CEFa-cef][\dA-Fa-f]{3}", code := attribute(symbol, "char")):
            shown = as_drawn(chr(int(code, 16)), attribute(symbol, "font"))
            symbol.text = shown if shown.isprintable() else "•"


def _runs_with(root: Element, name: str, styles: set[str]) -> list[Element]:
    """The runs that have a property, by their own setting or else by a style."""
    runs = [run for run in owners(root.iter(f"{{*}}{name}")) if run.tag.endswith("}r")]
    named = root.iter("{*}rStyle", "{*}pStyle") if styles else ()
    for styled in owners(style for style in named if attribute(style, "val") in styles):
        runs += styled.iter("{*}r")
    return [run for run in dict.fromkeys(runs) if all(map(_is_on, run.iterfind(f"{{*}}rPr/{{*}}{name}")))]


def _styles(archive: zipfile.ZipFile) -> Styles:
    source = zips.part(archive, _STYLES).replace(b"\0", b"") if _STYLES in archive.NameToInfo else b""  # Or UTF-16.
    if b"vanish" not in source and b"superscript" not in source:
        return Styles(set(), set())  # The part is often larger than the text.
    styles = {attribute(style, "styleId"): style for style in xml_parts.parsed(archive, _STYLES).iter("{*}style")}
    parents = {name: attribute(base, "val") for name, style in styles.items() for base in style.iter("{*}basedOn")}

    def having(path: str) -> set[str]:
        own = {name: _is_on(mark) for name, style in styles.items() for mark in style.iterfind(path)}
        return xml_parts.inherited(own, parents)

    return Styles(having("{*}rPr/{*}vanish"), having("{*}rPr/{*}vertAlign"))


def _is_on(mark: Element) -> bool:
    return attribute(mark, "val") not in _OFF


def _inserted(archive: zipfile.ZipFile, origin: str, root: Element) -> list[tuple[Element, str]]:
    """Programs that write Word files often put in a file of HTML, and leave it to Word to convert."""
    places = list(root.iter("{*}altChunk"))
    links = xml_parts.links(archive, origin, "/aFChunk") if places else {}
    return [(place, links[link]) for place in places if (link := attribute(place, "id")) in links]


def _lines_of(inserted: Content, context: ReadContext) -> Iterator[str]:
    from pipeline.readers.archives import DEEPEST
    from pipeline.readers.prose import html

    if inserted.depth > DEEPEST or formats.identify(inserted).name not in _INSERTED:
        context.tally.drop("blocks", "a file inside a Word file")
        return
    for page in formats.read_content(inserted, context):
        assert isinstance(page, Document)
        text = html.shown_text(page.content, context) if page.is_html else page.content
        yield _CONTROL.sub(" ", text.decode()) + "\n"
