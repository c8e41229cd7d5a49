"""The glossary as TBX-Basic, in the form of ISO 30042:2008, which translation tools import."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from lxml import etree

from pipeline.jobs.glossary.columns import ACCEPTED, Row, own_cells, parts
from pipeline.store import storage

DOCTYPE = '<!DOCTYPE martif SYSTEM "TBXBasiccoreStructV02.dtd">'
LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_TRANSLATION = re.compile(r"term \(([a-z]{2,3}(?:-[a-z0-9]{2,8})*)\)", re.IGNORECASE)
"""A reviewer's column such as `term (de)`."""
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write_tbx(path: str, rows: Iterable[tuple[Row, str]]) -> None:
    """Write rows, each with the page of its example, if that is known."""
    root = etree.Element("martif", {"type": "TBX-Basic", LANGUAGE: "en"})
    header = _add(root, "martifHeader")
    described = _add(header, "fileDesc")
    _add(_add(described, "titleStmt"), "title", "Glossary")
    _add(_add(described, "sourceDesc"), "p", "Terms found by phrasemill")
    _add(_add(header, "encodingDesc"), "p", "TBXBasicXCSV02.xcs", "XCSURI")
    body = _add(_add(root, "text"), "body")
    for number, (row, example_page) in enumerate((each for each in rows if each[0]["term"]), 1):
        _entry(etree.SubElement(body, "termEntry", id=f"c{number}"), row, example_page)
    with storage.writing(path) as draft:
        draft.write_bytes(
            etree.tostring(root, encoding="UTF-8", xml_declaration=True, doctype=DOCTYPE, pretty_print=True)
        )


def _entry(entry: Any, row: Row, example_page: str) -> None:
    own, acronyms = own_cells(row), parts(row["acronym"])
    _described(entry, "definition", row["definition"], row["page"])
    notes = {"status": row["status"]} | {name: cell for name, cell in own.items() if not _TRANSLATION.fullmatch(name)}
    _add(entry, "note", "\n".join(f"{name}: {cell}" for name, cell in notes.items()))
    speech, accepted = "properNoun" if row["kind"] == "name" else "noun", row["status"] == ACCEPTED
    english = etree.SubElement(entry, "langSet", {LANGUAGE: "en"})
    main = _term(english, row["term"], speech, "fullForm" * bool(acronyms), "preferredTerm-admn-sts" * accepted)
    _described(main, "context", row["example"], example_page)
    # A termbase holds no plurals: the tools find them.
    variants = [each for each in parts(row["variants"]) if not _is_plural(each, [row["term"], *acronyms])]
    for kind, terms in ("acronym", acronyms), ("variant", variants):
        for term in terms:
            _term(english, term, speech, kind, "admittedTerm-admn-sts" * accepted)
    for name, cell in own.items():
        if language := _TRANSLATION.fullmatch(name):
            translations = etree.SubElement(entry, "langSet", {LANGUAGE: language[1]})
            for term in parts(cell) or [cell]:
                _term(translations, term, speech, "", "")


def _is_plural(variant: str, terms: Sequence[str]) -> bool:
    return any(variant.lower() in (f"{term}s", f"{term}es", f"{term[:-1]}ies") for term in map(str.lower, terms))


def _term(language: Any, term: str, speech: str, kind: str, status: str) -> Any:
    group = _add(language, "tig")
    _add(group, "term", term)
    for name, value in {"partOfSpeech": speech, "termType": kind, "administrativeStatus": status}.items():
        if value:
            _add(group, "termNote", value, name)
    return group


def _described(parent: Any, kind: str, text: str, source: str) -> None:
    if text:
        group = _add(parent, "descripGrp") if source else parent
        _add(group, "descrip", text, kind)
        if source:
            _add(group, "admin", source, "source")


def _add(parent: Any, tag: str, text: str = "", kind: str = "") -> Any:
    element = etree.SubElement(parent, tag, {"type": kind} if kind else {})
    element.text = _NOT_XML.sub(" ", text) or None
    return element
