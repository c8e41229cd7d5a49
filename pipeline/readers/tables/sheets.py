"""The sheets of an XLSX file, row by row, with each cell as it is shown.

calamine gives no number formats and no hidden rows, and openpyxl gives the latter only for a workbook held in memory.
"""

import posixpath
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601
from openpyxl.utils.escape import unescape

from pipeline.readers import zips
from pipeline.readers.content import Content
from pipeline.readers.context import Damage
from pipeline.readers.tables.number_formats import as_shown, typed

LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 10
"""Excel's own limit on rows, and ours on columns."""
_TRUE = ("1", "true")

Element = Any


class Sheet(NamedTuple):
    title: str
    is_hidden: bool
    part: str


class Row(NamedTuple):
    cells: Sequence[str]
    is_hidden: bool
    hidden_columns: set[int]
    """Those of its sheet, counted from 1."""


@contextmanager
def opened(content: Content) -> Iterator["Workbook"]:
    with zips.opened(content) as archive:
        try:
            yield Workbook(archive, content)
        except (ValueError, LookupError, OverflowError, etree.XMLSyntaxError) as error:
            raise Damage(f"is no sound workbook ({str(error)[:100]})", "Open it and save it again") from None


class Workbook:
    def __init__(self, archive: zipfile.ZipFile, content: Content) -> None:
        self._archive, self._allowance = archive, content.allowance
        parts: dict[str, str] = {}
        self._part_of_kind: dict[str, str] = {}
        for link in self._elements("xl/_rels/workbook.xml.rels", "{*}Relationship"):
            part = posixpath.normpath(posixpath.join("xl", link.attrib["Target"])).lstrip("/")
            parts[link.get("Id")] = self._part_of_kind[posixpath.basename(link.attrib["Type"])] = part
        self._epoch = WINDOWS_EPOCH
        self.sheets: list[Sheet] = []
        for element in self._elements("xl/workbook.xml", "{*}workbookPr", "{*}sheet"):
            if element.get("date1904") in _TRUE:
                self._epoch = MAC_EPOCH
            if link := next((value for name, value in element.items() if name.endswith("}id")), None):
                is_hidden = element.get("state", "visible") != "visible"
                if "chartsheets/" not in parts[link]:
                    self.sheets.append(Sheet(element.get("name", ""), is_hidden, parts[link]))

    @cached_property
    def _strings(self) -> list[str]:
        return [_text(string) for string in self._elements(self._part_of_kind["sharedStrings"], "{*}si")]

    @cached_property
    def _formats(self) -> dict[str, str]:
        """The number format of each style. Some programs write no styles."""
        if self._part_of_kind.get("styles") not in self._archive.namelist():
            return {}
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        styles = []
        for element in self._elements(self._part_of_kind["styles"], "{*}numFmt", "{*}xf"):
            if element.getparent().tag.endswith("numFmts"):
                codes[element.get("numFmtId")] = element.get("formatCode", "")
            elif element.getparent().tag.endswith("cellXfs"):
                styles.append(element.get("numFmtId"))
        return {str(style): codes.get(number, "") for style, number in enumerate(styles)}

    def _elements(self, part: str, *tags: str) -> Iterator[Element]:
        """Each is freed once it has been used."""
        with zips.member(self._archive, self._archive.getinfo(part)) as stream:
            parser = etree.iterparse(stream, tag=tags, resolve_entities=False, remove_comments=True, remove_pis=True)
            for _, element in parser:
                yield element
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]

    def rows(self, sheet: Sheet, first: int, end: int, width: int) -> Iterator[Row]:
        """Give the rows after `first` and up to `end`, hidden or not, all of one width."""
        columns: set[int] = set()
        number, last = 0, first
        for element in self._elements(sheet.part, "{*}col", "{*}row"):
            if element.tag.endswith("col"):
                if _is_hidden(element, "width"):
                    columns.update(range(LAST_COLUMN + 1)[int(element.attrib["min"]) : int(element.attrib["max"]) + 1])
                continue
            number = int(float(element.get("r", number + 1)))
            if number > end:
                return
            if number > last:
                cells = self._cells(element.iterchildren("{*}c"), width)
                # A shared string is stored once, so each use of it counts toward the limit on bombs.
                self._allowance.spend(sum(map(len, cells)) + width * (number - last))
                yield from [Row([""] * width, False, columns)] * (number - last - 1)
                yield Row(cells, _is_hidden(element, "ht"), columns)
                last = number

    def _cells(self, cells: Iterable[Element], width: int) -> list[str]:
        texts, column = [""] * width, 0
        for cell in cells:
            place = cell.get("r")
            column = column_index_from_string(place.rstrip("0123456789")) if place else column + 1
            if column <= width and len(cell):
                texts[column - 1] = self._shown(cell)
        return texts

    def _shown(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            return "".join(map(_text, cell.iterchildren("{*}is")))
        stored = next((value.text for value in cell.iterchildren("{*}v")), None)
        if not stored:
            return ""
        if kind == "s":
            return self._strings[int(stored)]
        if kind == "b":
            return str(stored in _TRUE).upper()
        if kind not in ("n", "d"):
            return unescape(stored)
        number_format = self._formats.get(cell.get("s", "0"), "")
        value = from_ISO8601(stored) if kind == "d" else typed(stored, number_format, self._epoch)
        return as_shown(value, number_format)


def _text(string: Element) -> str:
    """The runs of a string, less any guide to its pronunciation."""
    text = "".join([run.text or "" for run in string.iter("{*}t") if not run.getparent().tag.endswith("rPh")])
    return unescape(text) if "_x" in text else text


def _is_hidden(element: Element, size: str) -> bool:
    return element.get("hidden") in _TRUE or float(element.get(size, 1)) == 0
