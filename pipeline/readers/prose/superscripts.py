"""Raised text. A footnote's mark must not stick to its word, but "m²", "10th" and "Ca2+" must stay whole."""

import re

OPEN, CLOSE = "\ufdd0", "\ufdd1"
"""What a reader puts around raised text. Unicode keeps these two for a program's own use."""

_RAISED = re.compile(f"{OPEN}([^{OPEN}{CLOSE}]{{0,200}}){CLOSE}")
_EXPONENT = re.compile(r"[-−–]?\d{1,3}")
_TAKES_ANY_POWER = re.compile(r"\b(10|\d)$")
_UNIT_OR_VARIABLE = re.compile(r"(?<![^\W\d])(?<!['’])([^\W\d]|[cdkmnµμ][glmsLM]|ft|yd|mi|ha|hr|mc|min|mol|sec)$")
_CHARGE = re.compile(r"\d?[-−+]")
_ELEMENT = re.compile(r"[B-HJ-Z]\b")
_WORD = re.compile(r"[^\W\d]{4}")
_AS_POWER = str.maketrans("0123456789-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻")


def resolved(text: str) -> str:
    """Return text with each raised stretch joined to its word, set apart or left out."""
    if OPEN not in text and CLOSE not in text:
        return text
    text = text.replace(CLOSE + OPEN, "").replace(OPEN * 2, OPEN)
    return _RAISED.sub(_lowered, text).replace(OPEN, "").replace(CLOSE, "")


def _lowered(found: re.Match[str]) -> str:
    raised = found[1].strip()
    before = found.string[max(found.start() - 5, 0) : found.start()]
    after = found.string[found.end() : found.end() + 2]
    space = " " * (after[:1].isalnum() or (found[1][-1:].isspace() and after[:1] != " "))
    if raised.lower() in ("st", "nd", "rd", "th") and before[-1:].isalnum():
        return raised + space
    if _CHARGE.fullmatch(raised) and before[-1:].isalnum():
        return raised + space
    if _EXPONENT.fullmatch(raised):
        small = raised in ("2", "3") or not raised.isdecimal()
        if _TAKES_ANY_POWER.search(before) or (small and _UNIT_OR_VARIABLE.search(before)):
            return raised.translate(_AS_POWER) + space
        if not before[-1:].strip() and _ELEMENT.match(after):
            return raised  # An isotope.
    if _WORD.search(raised) and not raised.startswith("["):
        return f"\t{raised}\t"  # Small print.
    return space if before[-1:].strip() else ""
