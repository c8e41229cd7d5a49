"""A cell's value as a spreadsheet shows it, given its number format."""

import re
from contextlib import suppress
from datetime import datetime, time
from decimal import MAX_PREC, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.utils.datetime import from_excel

_LITERAL = r'"[^"]*"|\[[^\]]*\]|[\\_*].'
"""Quoted text, a colour or a currency, an escaped character, or padding."""
_SECTION = re.compile(rf"((?:{_LITERAL}|[^;])*+);")
_TOKEN = re.compile(rf"{_LITERAL}|[0#?,]*\.[0#?]+,*|[0#?][0#?,]*|.")
_PLACES = re.compile(r"[0#?,.]*[0#?][0#?,.]*")
_OTHER_KIND = re.compile(r"[Ee/@]|\[[<>=].*")
"""A token of "General", an exponent, a fraction, text or a condition."""
_EXACT = Context(MAX_PREC, ROUND_HALF_UP)
LONGEST_FORMAT = 255


def typed(stored: str, number_format: str, epoch: datetime) -> object:
    """Only its format tells a date or a duration from a number."""
    number = int(stored) if stored.isdecimal() else float(stored)
    is_date, is_duration = _kind(number_format[:LONGEST_FORMAT])
    if is_date:
        with suppress(OverflowError, ValueError):
            return from_excel(number, epoch, is_duration)
    return number


@lru_cache(maxsize=256)
def _kind(number_format: str) -> tuple[bool, bool]:
    return is_date_format(number_format), is_timedelta_format(number_format)


def as_shown(value: object, number_format: str) -> str:
    """Give "25%", "0042" or "$1,200.50". A date is written as in ISO 8601, whatever its format."""
    if isinstance(value, int | float):
        sections = _sections(number_format)
        return (sections and _number(Decimal(f"{value:.15g}"), sections)) or _general(value)
    if isinstance(value, datetime) and value.time() == time() and "h" not in number_format.lower():
        return str(value.date())
    return "" if value is None else str(value)


def _general(value: float) -> str:
    return str(int(value)) if value % 1 == 0 else f"{value:.15g}"


@lru_cache(maxsize=256)
def _sections(number_format: str) -> list[list[str]]:
    """The tokens for a positive number, a negative one and zero. There are none for a kind that is not followed."""
    sections = [_TOKEN.findall(section) for section in _SECTION.findall(f"{number_format[:LONGEST_FORMAT]};")[:3]]
    return [] if any(_OTHER_KIND.fullmatch(token) for tokens in sections for token in tokens) else sections


def _number(value: Decimal, sections: list[list[str]]) -> str:
    """It is empty if the format shows no digit, as accountants' formats do for zero."""
    if not value.is_finite():
        return ""
    section = 1 if value < 0 and sections[1:] else 2 if value == 0 and sections[2:] else 0
    tokens = sections[section]
    places = [number for number, token in enumerate(tokens) if _PLACES.fullmatch(token)]
    digits = _digits(abs(value) * 100 ** tokens.count("%"), "".join(tokens[place] for place in places))
    if not places or not digits:
        return ""
    pieces = list(map(_literal, tokens))
    for place in reversed(places):  # "000-0000" is filled from the right, and its first group takes what is left.
        start = 0 if place == places[0] else -len(tokens[place])
        digits, pieces[place] = digits[:start], digits[start:]
    shown = "".join(pieces).strip()
    # Some formats mark a negative number only by its colour, which text cannot keep.
    return f"-{shown}" if value < 0 and not (section and {"-", "("} & set(shown)) else shown


def _digits(value: Decimal, pattern: str) -> str:
    scaled = pattern.rstrip(",")  # Each comma at the end divides by a thousand.
    whole, _, fraction = scaled.partition(".")
    rounded = _EXACT.quantize(value.scaleb(3 * (len(scaled) - len(pattern))), Decimal(1).scaleb(-len(fraction)))
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    before, after = before.lstrip("0").zfill(whole.count("0")), after.rstrip("0").ljust(fraction.count("0"), "0")
    return f"{before}.{after}".rstrip(".")


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency and its locale: [$€-407].
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token.removeprefix("\\").strip('"')
