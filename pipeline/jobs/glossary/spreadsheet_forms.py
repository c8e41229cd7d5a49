"""Tell a reviewer's edit from what a spreadsheet does to a cell by itself, such as SEPT2 to 02-Sep, or 007 to 7."""

import re
import unicodedata
from decimal import Decimal

from dateutil.parser import parserinfo

from pipeline.store.csv_files import CONTROL

KEPT_DIGITS, SHOWN_DECIMALS = 15, 8
"""A spreadsheet drops the digits of a number after so many, and shows at least so many decimals before it rounds."""
_NUMBER = re.compile(r"([-+(]?)[$€£]? ?(\d[\d.,]*|[.,]\d+)(e[-+]?\d{1,3})? ?([%$€£]?)\)?", re.IGNORECASE)
_DATE_PART = re.compile(r"\d+|[^\W\d]+")
_CLOCK = re.compile(r"(\d\d?)((?::\d\d)*) ?([AP])M$", re.IGNORECASE)
_LONGEST_VALUE = 40
_NAMES = parserinfo()


def is_form_of(cell: str, written: str) -> bool:
    """Say whether a cell is what was written, or what a trip through a spreadsheet makes of that."""
    if cell == written or (cell := _tidied(cell)) == (written := _tidied(written)):
        return True
    if not written.isascii() and _is_misencoded(cell, written):
        return True
    if max(len(cell), len(written)) > _LONGEST_VALUE:
        return False
    if cell in ("TRUE", "FALSE"):
        return cell == written.upper()
    if (number := _NUMBER.fullmatch(cell)) and (original := _NUMBER.fullmatch(written)) and _values(original):
        return _is_same_number(number, original)
    return _is_same_date(cell, written)


def _tidied(cell: str) -> str:
    cell = re.sub(r"(?<=\d)[\xa0\u202f](?=\d{3})", "", unicodedata.normalize("NFC", cell))  # It groups thousands.
    # Our CSV files spell control characters out, and our workbooks hold them.
    cell = re.sub(rf"{CONTROL}|\\x[0189][0-9a-f]|\\x7f", "", cell)
    return re.sub(r"\r\n?", "\n", cell).replace("\xa0", " ").strip()


def _is_misencoded(cell: str, written: str) -> bool:
    """An encoding writes ? for a character that it lacks, and UTF-8 may have been opened as Windows-1252."""
    narrow = re.sub("[\U00010000-\U0010ffff]", "\ufffd\ufffd", written)  # Windows counts these as two characters.
    return cell == _tidied(written.encode().decode("cp1252", "ignore")) or any(
        len(cell) == len(text)
        and all(got == meant or (got == "?" and not meant.isascii()) for got, meant in zip(cell, text, strict=True))
        for text in (written, narrow)
    )


def _values(number: re.Match[str]) -> list[Decimal]:
    """Return what a number means with a decimal point, and with a decimal comma."""
    sign, digits, exponent = "-" * (number[1] in ("-", "(")), number[2], number[3] or ""
    return [
        Decimal(sign + digits.replace(group, "").replace(point, ".") + exponent)
        for point, group in (".,", ",.")
        if re.fullmatch(rf"(\d*|[1-9]\d{{0,2}}([{group}]\d{{3}})+)([{point}]\d*)?", digits)
    ]


def _is_same_number(number: re.Match[str], original: re.Match[str]) -> bool:
    is_padded = re.match(r"0\d", number[2]) or (re.search(r"[.,]\d*0$", number[2]) and not (number[3] or number[4]))
    if number[4] != original[4] or (is_padded and not re.search("[.,$€£]", original[0])) or number[1] == "+":
        return False
    for value in _values(number):
        last_place = int(value.as_tuple().exponent)
        is_rounded = number[3] or last_place <= -SHOWN_DECIMALS
        margin = Decimal(10) ** (last_place if is_rounded else value.adjusted() - KEPT_DIGITS + 1)
        if any(abs(value - meant) < margin for meant in _values(original)):
            return True
    return False


def _is_same_date(cell: str, written: str) -> bool:
    """The order of a date's parts depends on the country, so it counts only between two dates of one pattern."""
    got, meant = _date_parts(cell), _date_parts(written)
    if not (got and meant):
        return False
    if re.sub(r"\d+", "0", cell) == re.sub(r"\d+", "0", written):
        return got == meant
    if written[0].isalpha() and not re.search(r"[^\W\d]", cell) and (len(got), len(meant)) == (3, 2):
        return all(got.count(part) >= meant.count(part) for part in meant)  # It has added a year or a day.
    return sorted(got) == sorted(meant)


def _date_parts(text: str) -> list[int]:
    """Return the numbers in a date or a time, without zeros and centuries, or none if the text is something else."""
    parts, text = [], _CLOCK.sub(lambda time: f"{int(time[1]) % 12 + 12 * (time[3] in 'Pp')}{time[2] or ':0'}", text)
    for part in (found := _DATE_PART.findall(text)):
        if month := _NAMES.month(part):
            parts.append(month)
        elif part.isdecimal() and len(part) in (1, 2, 4):
            parts.append(int(part) % 100)
        elif part != "T":
            return []
    is_date = found[1:] and re.fullmatch(r"[\w ,./:-]+", text)
    return [part for part in parts if part] if is_date else []
