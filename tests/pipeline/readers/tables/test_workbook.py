"""Excel's workbooks as rows."""

import datetime
import io
import zipfile

import openpyxl
import pytest

from pipeline.errors import DamagedFile
from pipeline.tally import Tally
from tests.pipeline.readers.builders import PAGES, read, saved
from tests.pipeline.readers.test_page_names import listed


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(stored := io.BytesIO())
    return stored.getvalue()


def edited(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stored := io.BytesIO(), "w", 8) as copy:
        for name in source.namelist():
            copy.writestr(name, source.read(name).replace(old, new))
    return stored.getvalue()


def test_a_sheet_with_a_title_and_gaps_gives_the_pages_of_a_clean_table(tmp_path):
    rows = [["Survey"], [], [None, "URL", "Text"], *([None, *page] for page in PAGES[:2]), [], [None, *PAGES[2]]]
    assert read(saved(tmp_path, "survey", workbook(Answers=rows))) == PAGES


def test_every_visible_sheet_with_the_column_is_read_and_names_its_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    may = [["text", "date", "id"], ["One_x000D_\ntwo", datetime.date(2020, 5, 4)], [1984, None, 7.0]]
    saved(tmp_path, "a.xlsx", workbook(["Old"], Sums=[["n"], [2]], May=may, Old=may, June=[["text"], ["Three"]]))
    assert [(row["name"], row["text"], row["date"]) for row in listed("a.xlsx")] == [
        ("a.xlsx, May, row 1", "One\ntwo", "2020-05-04 00:00:00"),
        ("7", "1984", ""),
        ("a.xlsx, June, row 1", "Three", ""),
    ]
    read("a.xlsx", tally := Tally())
    assert tally.drops["sheets"] == {"hidden": 1, "no field of text (see --text-field)": 1}


def test_a_wrong_column_is_named_and_a_sheet_of_figures_in_a_folder_is_passed_over(tmp_path):
    budget = saved(tmp_path, "budget.xlsx", workbook(Costs=[["item", "cost"], ["beam", 40]]))
    with pytest.raises(DamagedFile, match=r"only 'item', 'cost'\. Name the right one with --text-field\.$"):
        read(budget)
    saved(tmp_path, "notes.txt", "Words.")
    assert read(tmp_path) == [(None, "Words.")]


def test_broken_parts_are_damage(tmp_path):
    content = workbook(One=[["text"], ["Words."]])
    for broken in content[:-40], edited(content, b"</sheetData>", b""), edited(content, b'r="A2"', b'r="2"'):
        with pytest.raises(DamagedFile):
            read(saved(tmp_path, "a.xlsx", broken))


def test_a_long_string_that_every_row_shares_is_refused(tmp_path):
    content = workbook(One=[["text"], *[["word " * 6000]] * 2500])
    with pytest.raises(DamagedFile, match="decompression bomb"):
        read(saved(tmp_path, "a.xlsx", content))
