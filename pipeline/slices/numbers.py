"""Numbers as people write them: 1,234.5 and 1.234,5, $12, 12%, (12) and 1.2E+3."""

import re

Number = int | float

_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR)"
_WRITTEN = re.compile(
    rf"(?P<bracket>\()?(?P<sign>[-+−]?){_CURRENCY}?\s?(?P<late_sign>[-−]?)(?P<digits>[0-9.,](?:[0-9.,'’\s]{{0,40}}[0-9])?)"
    rf"(?P<exponent>[eE][-+]?[0-9]{{1,2}})?\s?(?:%|{_CURRENCY})?(?P<last_sign>-?)(?(bracket)\))"
)
_FORMS = [
    re.compile(
        rf"(?P<whole>0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?P<gap>[{gap}'’\s])(?:[0-9]{{2,3}}(?P=gap))*[0-9]{{3}})?"
        rf"(?:[{point}](?P<fraction>[0-9]+))?"
    )
    for gap, point in (",.", ".,")
]
"""A leading zero makes a code, such as a postcode, and no number."""
_NOT_DIGITS = re.compile(r"[^0-9]")
_LARGEST = 1 << 63


def readings(text: str) -> tuple[Number | None, Number | None]:
    """Return a number as read with a decimal point, and with a decimal comma. Either is None if it cannot be."""
    if not (written := _WRITTEN.fullmatch(text)):
        return None, None
    negative = bool(written["bracket"] or written["sign"].strip("+") or written["late_sign"] or written["last_sign"])
    with_point, with_comma = (
        _value(form.fullmatch(written["digits"]), written["exponent"], negative) for form in _FORMS
    )
    return with_point, with_comma


def _value(digits: re.Match[str] | None, exponent: str | None, negative: bool) -> Number | None:
    if digits is None:
        return None
    whole = "-" * negative + _NOT_DIGITS.sub("", digits["whole"] or "0")
    if digits["fraction"] or exponent:
        return float(f"{whole}.{digits['fraction'] or 0}{exponent or ''}")
    return int(whole) if abs(int(whole)) < _LARGEST else None
