"""The acronyms that texts give, each with its long form."""

import re
from typing import NamedTuple

import numpy as np

from nlp.acronyms.alignment import INNER, aligned
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.english.wordlists import TRAITS

_NOT_SHORT = re.compile(r"\w\W+|(?:[a-z]\.)+|\d{2,}[A-Za-z]+|\d[kKMGT]i?B|I{2,3}")
"""An initial, "i.e.", an amount or a numeral."""
_CODE = re.compile(r"[_*|=<>{}]|\.\.|\(\w+ | '\d| [A-Z]{6,}$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_POSSESSIVE = re.compile(r"(?<=[A-Z]{2})['’]s$")
_EDGES = re.compile(r"^[“‘']+|['’]s$|(?<=[a-z]{5})\.$| \([a-z-]+\)$")


class Pair(NamedTuple):
    text: int
    """The number of the text that gives it."""
    short: str
    long: str


def pairs(texts: Texts) -> list[Pair]:
    """Return an acronym and its long form, as written, for each time that a text gives one."""
    rows, data, found = aligned(texts), texts.data.data, []
    owners = np.searchsorted(texts.offsets, rows[:, 0], "right") - 1
    for text, (start, end, first, last, cost) in zip(owners.tolist(), rows.tolist(), strict=True):
        short, long = str(data[start:end], "utf-8", "ignore"), str(data[first:last], "utf-8", "ignore")
        short = _POSSESSIVE.sub("", short)
        if _shortens(short, long, by_initials=cost < INNER):
            found.append(Pair(text, short if "." in short[:-1] else short.removesuffix("."), _EDGES.sub("", long)))
    return found


def _shortens(short: str, long: str, by_initials: bool) -> bool:
    """Say whether letters that match are meant to. In manuals, keywords and their arguments often match by chance."""
    if len(long) <= len(short) + 1 or _NOT_SHORT.fullmatch(short) or _CODE.search(long):
        return False
    if len(short) == 1:  # A symbol, as in "price (P)". After a name it is more often a party.
        return long.isalpha() and long.islower() and len(long) > 4
    if by_initials and " " in long:
        return short not in long
    folded = short.lower()
    if long.isupper() or TRAITS.get(folded, 0) & traits.FUNCTION_WORD:
        return False
    return folded not in long.lower() or not (short in long[1:] or folded in map(str.lower, _WORD.findall(long)))
