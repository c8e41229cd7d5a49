"""Excel's workbooks as rows."""

import datetime
import io
import zipfile

import openpyxl
import phrasemill
import pytest

from pipeline.errors import DamagedFile
from pipeline.readers.tables.number_formats import as_shown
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
        ("a.xlsx, May, row 1", "One\ntwo", "2020-05-04"),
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


def test_a_strict_workbook_gives_the_same_cells(tmp_path):
    content = workbook(One=[["text"], ["Words."], [True], [datetime.date(2020, 5, 4)], [0.5]])
    for kind in b"spreadsheetml", b"officeDocument":
        content = edited(content, b"schemas.openxmlformats.org/%s/2006" % kind, b"purl.oclc.org/ooxml/" + kind)
    content = edited(content, b't="n"><v>0.5', b't="d"><v>2021-06-07T08:09:00')
    texts = [text for _, text in read(saved(tmp_path, "a.xlsx", content))]
    assert texts == ["Words.", "TRUE", "2020-05-04", "2021-06-07 08:09:00"]


def test_broken_parts_are_damage(tmp_path):
    content = workbook(One=[["text"], ["Words."]])
    for broken in content[:-40], edited(content, b"</sheetData>", b""), edited(content, b'r="A2"', b'r="2"'):
        with pytest.raises(DamagedFile):
            read(saved(tmp_path, "a.xlsx", broken))


def test_a_long_string_that_every_row_shares_is_refused(tmp_path):
    content = workbook(One=[["text"], *[["word " * 6000]] * 2500])
    with pytest.raises(DamagedFile, match="decompression bomb"):
        read(saved(tmp_path, "a.xlsx", content))


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (0.25, "0%", "25%"),
        (0.07, "0.0%", "7.0%"),
        (-0.125, "0%", "-13%"),
        (42, "0000", "0042"),
        (5550100, r"000\-0000", "555-0100"),
        (42, '"ID-"0000', "ID-0042"),
        (3.1, "0.00", "3.10"),
        (2.5, "0.0#", "2.5"),
        (1200.5, '"$"#,##0.00', "$1,200.50"),
        (1200.5, r"#,##0.00\ [$€-407]", "1,200.50 €"),
        (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
        (-5, "0;[Red]0", "-5"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)', "0"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (0.1 + 0.2, "General", "0.3"),
        (7.0, "0.00E+00", "7"),
        (datetime.datetime(2024, 3, 4), "d-mmm", "2024-03-04"),
        (datetime.datetime(2024, 3, 4, 9, 30), "m/d/yy h:mm", "2024-03-04 09:30:00"),
    ],
)
def test_a_cell_reads_as_it_is_shown(value, number_format, shown):
    assert as_shown(value, number_format) == shown


@pytest.fixture
def cases(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.append(["text", "discount", "id", "date"])
    sheet.append(["The heat pump is loud.", 0.05, "salary 91000", "2020-01-01"])
    sheet.append(["The fraud case is open.", 0.5, "salary 92000"])
    sheet.append([])
    sheet.append(["The touch screen is bright.", 0.25, "salary 93000"])
    for cell in sheet["B"]:
        cell.number_format = "0%"
    sheet.row_dimensions[3].hidden = True
    sheet.column_dimensions.group("C", "D", hidden=True)
    book.save("a.xlsx")
    return book


def test_hidden_rows_and_columns_are_counted_and_read_only_on_request(cases):
    assert [(row["name"], row["date"]) for row in listed("a.xlsx")] == [("a.xlsx, row 1", ""), ("a.xlsx, row 4", "")]
    read("a.xlsx", tally := Tally())
    assert (tally.drops["pages"], tally.drops["blocks"]) == ({"a hidden row": 1}, {"a hidden column": 2})
    assert not tally.examples
    assert [row["name"] for row in listed("a.xlsx", id_field="ID")] == ["salary 91000", "salary 93000"]
    assert [row["name"] for row in listed("a.xlsx", include_hidden=True)] == [f"salary 9{n}000" for n in (1, 2, 3)]


def test_a_hidden_column_of_text_is_not_guessed(cases):
    cases.active.column_dimensions["A"].hidden = True
    cases.save("a.xlsx")
    with pytest.raises(DamagedFile, match="hides its column of text"):
        read("a.xlsx")
    assert len(read("a.xlsx", text_field="text")) == 2


@pytest.mark.parametrize("where", ["discount > 10", "id = 'salary 93000'"])
def test_a_condition_sees_the_cells_as_shown_and_the_hidden_column_that_it_names(cases, where):
    found = phrasemill.keyphrases("a.xlsx", where=where).table("keyphrases")
    assert found.select(["page", "phrase"]).to_pylist() == [{"page": "a.xlsx, row 4", "phrase": "touch screen"}]
