import pytest

from pipeline.jobs.glossary.spreadsheet_forms import is_form_of

FORMS = {
    "SEPT2": ["02-Sep", "2-Sep", "Sep-02", "02. Sep", "09/02/27", "2027-09-02"],
    "MARCH1": ["01-Mar"],
    "March 2024": ["Mar-24", "03/01/2024"],
    "2020-03-04": ["04/03/2020", "3/4/20", "04.03.2020", "2020-03-04 00:00:00"],
    "2020-03-04T14:05:00": ["04/03/2020 14:05", "3/4/2020 2:05 PM"],
    "3/4/2020": ["03/04/20"],
    "1-2": ["02-Jan"],
    "12:30": ["12:30:00 PM"],
    "007": ["7"],
    "3.10": ["3.1", "3,1"],
    "1E5": ["1.00E+05", "100000", "1,00E+05"],
    "2310009E13": ["2.31E+19"],
    "1234567890123456789": ["1.23457E+18", "1234567890123450000"],
    "0.123456789012": ["0.123456789"],
    "+44": ["44"],
    "(5)": ["-5"],
    "5%": ["5.00%"],
    "$5": ["$5.00"],
    "1,000": ["1000"],
    "true": ["TRUE"],
    "α ≥ é 😀": ["? ? é ?", "? ? ? ??"],
    "café": ["cafÃ©", "cafe\u0301"],
    "1234.5": ["1\xa0234,5"],
    " a\r\nb ": ["a\nb"],
}
EDITS = {
    "SEPT2": ["SEPT9", "03-Sep", "septin 2", ""],
    "2020-03-04": ["2020-04-03", "05/03/2020"],
    "May 5": ["May 5 2024", "May 6"],
    "42": ["0042", "43", "42.0", "-42", "42%", "+42"],
    "1.5": ["15", "2", "1.55", "5.1"],
    "1234567890123": ["1234567890124"],
    "1.2.3": ["1.3.2"],
    "TRUE": ["FALSE", "true"],
    "café": ["cafè", "cafe", "ca?é"],
    "泵": ["阀"],
    "heat pump": ["Heat pump", "heat-pump"],
    "": ["0", "?"],
}


@pytest.mark.parametrize("written", FORMS)
def test_what_a_spreadsheet_makes_of_a_cell_is_no_edit(written):
    assert [cell for cell in FORMS[written] if not is_form_of(cell, written)] == []


@pytest.mark.parametrize("written", EDITS)
def test_any_other_change_is_an_edit(written):
    assert [cell for cell in EDITS[written] if is_form_of(cell, written)] == []
