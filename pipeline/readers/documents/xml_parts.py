"""The XML inside a zipped document."""

import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from lxml import etree

from pipeline.readers import zips
from pipeline.readers.context import HIDDEN_TEXT, Damage, ReadContext
from pipeline.readers.prose import FORMULA, superscripts

MOST_TAGS = 3_000_000
"""The most tags in one part, whose tree is held in memory. A Word file has about a thousand to a page."""

Element = Any


def parsed(archive: zipfile.ZipFile, name: str) -> Element:
    """No entity is expanded, so none can fetch a file or multiply."""
    data = zips.part(archive, name)
    if data.count(b"<") + data.count(b"=") // 4 > MOST_TAGS:
        raise Damage(f"has over {MOST_TAGS:,} tags in its part {name!r}", "Split the document")
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise Damage(f"has faulty XML in its part {name!r} ({error.msg})") from None
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return root


def attribute(element: Element, name: str) -> str:
    """Namespaces are ignored throughout, since each format has had several."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")


def linked(origin: str, link: str) -> str:
    """The name of the part that a link in another part leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), unquote(link))).lstrip("/")


def links(archive: zipfile.ZipFile, origin: str, kind: str, required: bool = False) -> dict[str, str]:
    """The parts of one kind that a part links to, by the links' ids."""
    name = "{}/_rels/{}.rels".format(*posixpath.split(origin))
    if not required and name not in archive.NameToInfo:
        return {}
    return {
        link.get("Id"): linked(origin, link.get("Target", ""))
        for link in parsed(archive, name)
        if link.get("Type", "").endswith(kind) and link.get("TargetMode") != "External"
    }


def diagrams(archive: zipfile.ZipFile, origin: str, root: Element) -> list[str]:
    """The parts that hold the text of the SmartArt in a tree."""
    shown = {link for diagram in root.iter("{*}relIds") for link in diagram.values()}
    return [name for link, name in links(archive, origin, "/diagramData").items() if link in shown] if shown else []


def owners(properties: Iterable[Element]) -> dict[Element, Element]:
    """The runs, paragraphs or shapes that some properties belong to, each with the last of its own."""
    return {owner: found for found in properties for owner in found.iterfind("../..")}


def replace(elements: Iterable[Element], text: str) -> None:
    for element in list(elements):
        element.clear(keep_tail=True)
        element.text = text


def remove(root: Element, *names: str) -> None:
    etree.strip_elements(root, *(f"{{*}}{name}" for name in names), with_tail=False)


def clear_hidden(elements: Iterable[Element], context: ReadContext) -> None:
    """Empty some elements and count those with text, unless hidden text is asked for."""
    for element in [] if context.include_hidden else list(elements):
        context.tally.drop("blocks", HIDDEN_TEXT, any(map(str.strip, element.itertext())))
        for inner in list(element.iter()):  # One of these may be listed too, and must not count again.
            inner.clear(keep_tail=inner is element)


def inherited(own: Mapping[str, bool], parents: Mapping[str, str]) -> set[str]:
    """Return the styles that have a property, given the value of those that set it and the parent of each."""
    children = defaultdict(list)
    for style, parent in parents.items():
        if style not in own:
            children[parent].append(style)
    found = [style for style, value in own.items() if value]
    for style in found:
        found += children.pop(style, ())
    return set(found)


def mark_raised(elements: Iterable[Element]) -> None:
    for element in elements:
        element.text = superscripts.OPEN + (element.text or "")
        element.tail = superscripts.CLOSE + (element.tail or "")


def text_of(root: Element, endings: Mapping[str, str]) -> str:
    """All the text in a tree. `endings` has what follows the elements of some names: a line feed for a paragraph."""
    for name, ending in endings.items():
        for element in root.iter(f"{{*}}{name}"):
            element.tail = ending + (element.tail or "")
    lines = superscripts.resolved(etree.tostring(root, method="text", encoding=str, with_tail=False)).split("\n")
    return "\n".join(line for line in map(str.strip, lines) if line not in ("", FORMULA))


def keep_text_of(root: Element, name: str) -> None:
    """Blank all other text: the codes of fields, the measures of drawings, and any indentation of the XML."""
    kept = [(element, element.text) for element in root.iter(f"{{*}}{name}")]
    for element in root.iter():
        element.text = element.tail = None
    for element, text in kept:
        element.text = text and text.replace("\n", " ")
