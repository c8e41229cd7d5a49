"""Find the acronyms that texts spell out, by aligning the letters of each candidate with the words beside it."""

import re
import zlib
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.acronyms.candidates import CLOSERS, LONGEST_SHORT, OPENERS, STRICT, WHOLE, Bytes, Rows, Span, candidates
from nlp.arrays.compiled import helper, kernel
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.english.wordlists import TRAITS

_NOT_SHORT = re.compile(r"\w\W+|(?:[a-z]\.)+|\d{2,}[A-Za-z]+|\d[kKMGT]i?B|I{2,3}")
"""An initial, "i.e.", an amount or a numeral."""
_CODE = re.compile(r"[_*|=<>{}]|\.\.|\(\w+ | '\d| [A-Z]{6,}$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_POSSESSIVE = re.compile(r"(?<=[A-Z]{2})['’]s$")
_EDGES = re.compile(r"^[“‘']+|^the |['’]s$|(?<=[a-z]{5})\.$|,$| \([a-z-]+\)$")
_PARTY = re.compile(r"[DRI] ?[-–/,] ?(?:[A-Z]{2}\d*|[A-Z][a-z.].*|\d.*)")
"""A politician's party and state, such as "R-MN" or "D-Kan"."""
_PARTS = re.compile(r"[^\W_]+")
AROUND = 80
"""The bytes on each side of a short form that tell one passage from another."""
# An alignment has a cost, and the cheapest wins. A letter that starts a word costs nothing.
INNER, FOLLOWING = 10, 5
"""The cost of a letter from inside a word, and the lower cost if the short form's next letter follows it there."""
HEADLESS, INNER_START, SMALL_START = 12, 36, 20
"""The cost of a word that gives letters but not its first, of a first word that does so, and of starting at "the"."""
WORD, LAST_WORD, PART, SMALL_WORD, PAUSE = 16, 24, 6, 2, 6
"""The cost of skipping: a word, the last word, a number or a hyphenated word's part, a word such as "of", a comma."""
LETTER, DIGIT = 36, 14
"""The cost of a letter, or a digit, that the short form has and the long form lacks."""
LIMITS = 16, 14, 24, 44, 56
"""A match must cost less than this, by the number of the short form's capitals."""
PER_OTHER, STRICTLY = 7, 14
"""What each other character of a short form with capitals adds to its limit, and the limit for a STRICT candidate."""
NEVER = 1 << 20
LINE_FEED, SPACE, COMMA, DOT, HYPHEN, SLASH, QUOTE, SMALL_C, SMALL_R, SMALL_S, SMALL_X = b'\n ,.-/"crsx'
EN_DASH, EM_DASH, APOSTROPHE, ELLIPSIS = 0x93, 0x94, 0x99, 0xA6
"""The last of their three bytes, which follows 0x80 as in all typographic punctuation."""
STOPS = tuple(b".;:!?|=\t")
_SMALL_WORDS = "a an and as at by de for from in is of on or the to with s"
SKIPPED = frozenset(_SMALL_WORDS.split())
_SMALL = np.array([int.from_bytes(word.encode(), "little") for word in _SMALL_WORDS.split()])


class Pair(NamedTuple):
    text: int
    """The number of the text that gives it."""
    short: str
    long: str
    passage: int
    """A hash of the words around it on its line, which the copies of a text share."""


def pairs(texts: Texts) -> list[Pair]:
    """Return an acronym and its long form, as written, for each time that a text gives one."""
    rows, data, edges, found = aligned(texts), texts.data.data, texts.offsets, []
    owners = np.searchsorted(texts.offsets, rows[:, 0], "right") - 1
    for text, (start, end, first, last, cost) in zip(owners.tolist(), rows.tolist(), strict=True):
        short, long = str(data[start:end], "utf-8", "ignore"), str(data[first:last], "utf-8", "ignore")
        short = _POSSESSIVE.sub("", short).removeprefix("the ")
        if _shortens(short, long, by_initials=cost < INNER):
            before = bytes(data[max(edges[text], start - AROUND) : start]).rpartition(b"\n")[2]
            after = bytes(data[start : min(edges[text + 1], end + AROUND)]).partition(b"\n")[0]
            short = short if "." in short[:-1] else short.removesuffix(".")
            found.append(Pair(text, short, _EDGES.sub("", long), zlib.crc32(before + after)))
    return found


def _shortens(short: str, long: str, by_initials: bool) -> bool:
    """Say whether a match is a real abbreviation. In manuals, keywords and their arguments often match by chance."""
    if len(long) <= len(short) + 1 or _NOT_SHORT.fullmatch(short) or _CODE.search(long):
        return False
    if len(short) == 1:  # A symbol, as in "price (P)". After a name it is more often a party.
        return long.isalpha() and long.islower() and len(long) > 4
    if _PARTY.fullmatch(short) and " " in long and long.rpartition(" ")[2][:1].isupper():
        return False
    if " " in long and (by_initials or _has_other_words(short, long)):
        return by_initials and short not in long
    folded = short.lower()
    if long.isupper() or TRAITS.get(folded, 0) & traits.FUNCTION_WORD:
        return False
    return folded not in long.lower() or not (short in long[1:] or folded in map(str.lower, _WORD.findall(long)))


def _has_other_words(short: str, long: str) -> bool:
    """Say whether a loose match of several words is only what happens to stand before the short form."""
    words = _PARTS.findall(long) or [long]
    if words[0].islower() and words[-1].istitle() and words[-1][1:].isalpha() and long.startswith(f"{words[0]} "):
        return len(words[0]) > 2  # "jihadists in Syria (ISIS)" runs from a clause into a name. "al Qaeda" is one.
    initials = "".join(word[0] for word in words if word not in SKIPPED).upper()
    # As in "grade point means (GPA)": a word for each letter, but the last word is another one.
    is_swapped = len(short) > 2 and short.isalpha() and initials[:-1] == short[:-1] and initials != short
    return is_swapped and initials[-1].isalpha() and short[-1].lower() not in words[-2][1:5]


def aligned(texts: Texts) -> Rows:
    """Return rows of a short form's start and end, its long form's start and end, and the cost of the match."""
    found = candidates(texts)
    _align(texts.data, found, _SMALL, np.empty((4, LONGEST_SHORT + 1), np.int64))
    return found[found[:, 2] >= 0]


@helper
def _is_digit(byte: int) -> bool:
    return 0x30 <= byte <= 0x39


@helper
def _is_capital(byte: int) -> bool:
    return 0x41 <= byte <= 0x5A


@helper
def _in_word(data: Bytes, at: int) -> bool:
    """Say whether a byte is of a digit, or of a Latin or Greek letter."""
    byte = data[at - 1] if data[at] & 0xC0 == 0x80 else data[at]
    return 0x61 <= byte | 0x20 <= 0x7A or _is_digit(byte) or 0xC3 <= byte <= 0xCF


@helper
def _is_small(data: Bytes, start: int, end: int, small: NDArray[np.int64]) -> bool:
    packed, found = 0, False
    for at in range(start, min(end, start + 5)):
        packed |= (data[at] | 0x20) << 8 * (at - start)
    for word in small:
        found |= word == packed
    return found


@helper
def _parts_clauses(data: Bytes, floor: int, at: int) -> bool:
    """Say whether a long dash, or a full stop with no space after it, ends just before `at`."""
    if at - floor < 3:
        return False
    byte, before = data[at - 1], data[at - 2]
    ends_word = _in_word(data, at - 3) and not _is_capital(before) and not _is_capital(data[at - 3])
    is_stop = byte in STOPS and ends_word and _is_capital(data[at]) and not _is_digit(data[at + 1])
    return is_stop or (byte == EM_DASH and before == 0x80) or (byte == HYPHEN and before == HYPHEN)


@helper
def _is_inside_word(data: Bytes, floor: int, at: int) -> bool:
    """Say whether `at` is inside a word such as "non-profit", "2,3-diol" or "U.S."."""
    byte, has_two = data[at - 1], at - floor > 1
    if byte <= QUOTE or byte in OPENERS or byte == SLASH or _parts_clauses(data, floor, at):
        return False
    if byte == COMMA or byte in STOPS:
        after_letter = has_two and _in_word(data, at - 2) and not (at - floor > 2 and _in_word(data, at - 3))
        return after_letter or _is_digit(data[at])
    is_typographic = at - floor > 2 and data[at - 3] == 0xE2 and data[at - 2] == 0x80
    return not (is_typographic and EN_DASH <= byte <= ELLIPSIS and byte != APOSTROPHE)


@helper
def _take_word(data: Bytes, start: int, end: int, skip: int, size: int, scratch: Rows) -> int:
    """Take one more word to the left, and return the cost of a long form that starts with it.

    The first row of `scratch` is the short form. The others hold, at `i`, the least cost of matching all but its first
    `i` letters: with none of them in this word, with some, and with one at the byte just seen.
    """
    letters, before, within, here = scratch[0], scratch[1], scratch[2], scratch[3]
    for left in range(size - 1, 0, -1):
        before[left] = min(before[left], before[left + 1] + (DIGIT if _is_digit(letters[left]) else LETTER))
    for left in range(size + 1):
        within[left] = here[left] = NEVER
    for at in range(end - 1, start - 1, -1):
        byte = data[at]
        inner = not (at == start or _is_capital(byte) or _is_digit(byte) or _is_digit(data[at - 1]))
        is_cross = at == start and end - start > 4 and byte | 0x20 == SMALL_C and data[at + 1] == SMALL_R
        for left in range(size):
            within[left], here[left] = min(within[left], here[left]), NEVER
            if letters[left] == byte | 0x20 or (letters[left] == SMALL_X and is_cross):
                apart = min(before[left + 1], within[left + 1]) + INNER * inner
                here[left] = min(apart, here[left + 1] + FOLLOWING * inner)
    for left in range(size + 1):
        before[left] = min(before[left] + skip, within[left] + HEADLESS, here[left])
    return min(here[0], within[0] + INNER_START)


@helper
def _best_start(data: Bytes, floor: int, end: int, size: int, limit: int, small: Rows, scratch: Rows) -> Span:
    """Return the start and cost of the cheapest long form that ends at `end`. It is -1 if none is under `limit`."""
    before, best, at, depth, least, last = scratch[1], -1, end, 0, 0, True
    for left in range(size + 1):
        before[left] = NEVER * (left < size)
    while at > floor and least < limit:
        start, byte, pauses = at, data[at - 1], at < end and data[at] == SPACE
        while start > floor and _in_word(data, start - 1):
            start -= 1
        if start == at:
            depth += (byte in CLOSERS) - (byte in OPENERS)
            after_initial = byte == DOT and at - floor > 2 and data[at - 3] <= DOT and data[at - 2] != SPACE
            is_stop = pauses and byte in STOPS and not after_initial
            if depth < 0 or byte == LINE_FEED or is_stop or (at < end and _parts_clauses(data, floor, at)):
                break
            for left in range(size + 1):
                before[left] += PAUSE * (pauses and byte == COMMA)
            at -= 1
            continue
        joined = (start > floor and data[start - 1] > SPACE) or (at < end and data[at] > SPACE and data[at] != COMMA)
        is_small = _is_small(data, start, at, small)
        skip = SMALL_WORD if is_small else PART if joined or _is_digit(data[start]) else WORD
        cost = _take_word(data, start, at, LAST_WORD if last and not joined else skip, size, scratch)
        cost += SMALL_START * (is_small and not joined)
        if cost < limit and depth == 0:
            best, limit = start, cost
        at, last, least = start, False, NEVER
        for left in range(1, size + 1):
            least = min(least, before[left])
    return best, limit


@kernel
def _align(data: Bytes, found: Rows, small: Rows, scratch: Rows) -> None:
    """Move the start of each candidate's stretch to that of its long form, or to -1. Its flags become the cost."""
    for row in range(len(found)):
        size, capitals, floor, flags = 0, 0, found[row, 2], found[row, 4]
        for at in range(found[row, 0], found[row, 1]):
            byte = data[at]
            plural = byte == SMALL_S and at == found[row, 1] - 1 and size > 1 and _is_capital(data[at - 1])
            if byte < 0x80 and _in_word(data, at) and not plural:
                scratch[0, size], size = byte | 0x20, size + 1
                capitals += _is_capital(byte)
        limit = LIMITS[min(capitals, len(LIMITS) - 1)] + PER_OTHER * (size - capitals) * (capitals > 0)
        limit = STRICTLY if flags & STRICT else limit
        start, found[row, 4] = _best_start(data, floor, found[row, 3], size, limit, small, scratch)
        while start > floor and _is_inside_word(data, floor, start):
            start -= 1
        whole = start == floor or (start > floor and _is_small(data, floor, start - 1, small))
        found[row, 2] = start if whole or not flags & WHOLE else -1
