"""The forms of words, and the traits that their spelling shows. Each function takes many words in one string."""

import re
import unicodedata

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.arrays.texts import Texts
from nlp.english import characters, traits

LONGEST_WORD = 48
"""In bytes. A longer token is cut to this length where it is stored, and is in no phrase."""
STORED_BYTES = LONGEST_WORD + 4

_INVISIBLE = re.compile(f"[{characters.INVISIBLE}]")
_PLAIN = {"'": characters.APOSTROPHES[1:] + "‘", '"': "“”„", "-": characters.HYPHENS[1:], "--": "—", "®": "™℠"}
"""NFKC would make letters of a trade mark sign."""
_MISDECODED = re.compile(
    f"[{characters.DAMAGE}ÃÂâ](?:(?<![ÃÂâ])|(?<=[ÃÂ])(?=[\n\x80-\xbf])|(?<=[a-z][ÃÂ])|(?<=â)(?=[€\n]))"
)
"""A sign of damage, or the first byte of a UTF-8 sequence that was read as Latin-1."""
DOT, HYPHEN, AT, SLASH, COLON, UNDERSCORE, HASH = b".-@/:_#"


def shown(words: str) -> str:
    """Return words as a table shows them: in NFC, with no invisible characters."""
    return words if words.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", words))


def plain(words: str) -> str:
    """Return shown words with plain quotes, dashes, ligatures and widths, and a NUL for each sign of damage."""
    words = _MISDECODED.sub("\0", words)
    if not words.isascii():
        for simple, fancy in _PLAIN.items():
            for character in fancy:
                words = words.replace(character, simple)
    return unicodedata.normalize("NFKC", words)


def lines(*words: str) -> Texts:
    """Return words that each end in a line feed as texts, line feed included."""
    data = np.frombuffer(b"".join(map(str.encode, words)), np.uint8)
    return Texts.view(data, np.concatenate(([0], np.flatnonzero(data == 10) + 1)))


def spelling_traits(words: Texts) -> NDArray[np.int64]:
    """Return the traits of plain words."""
    found = np.empty(words.size, np.int64)
    _find_traits(words.data, words.offsets, characters.sorts(), found)
    return found


@helper
def _number_traits(data: NDArray[np.uint8], start: int, end: int) -> int:
    """Return the traits of a token with digits and no letter."""
    dots = colons = 0
    for at in range(start, end):
        colons += data[at] == COLON
        dots += 1 if data[at] == DOT else 0 if 0x30 <= data[at] <= 0x39 else 9
    short = end - start <= 3 if dots == 0 else dots == 1 and end - start <= 5
    return traits.DIGIT | (traits.SHORT_NUMBER if short else traits.CLOCK if colons else 0)


@helper
def _word_traits(data: NDArray[np.uint8], start: int, end: int, sorts: NDArray[np.uint8]) -> int:
    """Return the traits of one token."""
    lowers = uppers = digits = dots = part = longest_part = foreign = 0
    found = 0
    for at in range(start, end):
        byte = signed(data[at])
        # Two bytes hold every Latin and Greek letter. Vietnamese aside, three are for other scripts and for symbols.
        code = byte if byte < 0x80 else (byte & 0x1F) << 6 | data[at + 1] & 0x3F if 0xC0 <= byte < 0xE0 else 0
        kind = characters.LOWER if byte == 0xE1 else sorts[code]
        foreign += code >= 0x370 or byte > 0xE2
        if kind == characters.UPPER and lowers >= 3 and uppers == 0 and part == at - start:
            found |= traits.NOT_A_WORD if at + 1 < end and 0x61 <= data[at + 1] <= 0x7A else 0  # "getElement"
        if kind == characters.UPPER and (at == start or (part == at - start and part <= 3)):
            found |= traits.CAPITALISED
        in_address = byte == SLASH and (dots > 0 or max(data[at - 1], data[at + 1]) <= 0x39)  # Unlike that of "I/O".
        if byte in (AT, COLON, UNDERSCORE) or in_address or (byte == HASH and at == start):
            found |= traits.NOT_A_WORD
        found |= traits.DAMAGED if byte == 0 else traits.HYPHENATED if byte == HYPHEN else 0
        lowers += kind == characters.LOWER or (byte > 0xE2 and byte < 0xEF)
        uppers += kind == characters.UPPER
        digits += kind == characters.DIGIT
        dots += byte == DOT and at > start and not 0x30 <= data[at + 1] <= 0x39
        part = 0 if byte in (DOT, HYPHEN) else part + 1
        longest_part = max(longest_part, part)
    if lowers + uppers == 0:
        return _number_traits(data, start, end) if digits else found & traits.DAMAGED
    script = end - start > 3 and data[end - 3] == DOT and data[end - 2] == 0x6A and data[end - 1] == 0x73  # "Node.js"
    if dots and longest_part <= 2 and not digits:
        found |= traits.DOTTED
    elif dots and not (dots == 1 and (lowers == 0 or (script and uppers > 0))):
        found |= traits.NOT_A_WORD
    coded = digits == 1 and lowers == 0 and 0x30 <= data[start] <= 0x39 and end - start <= 3
    if coded and (uppers == 1 or (data[end - 1] != 0x42 and data[end - 1] != 0x4D)):  # Not "8GB" or "5PM".
        return found | traits.LETTER | traits.DIGIT | traits.ALL_CAPITALS | traits.DIGIT_AND_CAPITALS
    with_unit = 0x30 <= data[start] <= 0x39 and longest_part == end - start and (lowers > 0 or uppers > 1)
    found |= traits.CLOCK if with_unit and data[end - 1] | 0x20 == 0x6D and data[end - 2] | 0x20 in (0x61, 0x70) else 0
    in_formula = foreign == 1 and uppers < 2 and not found & traits.HYPHENATED  # "λr", but not "TNFα" or "β-cell"
    if with_unit or in_formula or foreign > 1 or (digits > 4 and longest_part > 6):
        found |= traits.NOT_A_WORD
    found |= traits.ALL_CAPITALS | traits.CAPITALISED if lowers == 0 else 0
    found |= traits.SINGLE_LETTER if lowers + uppers == 1 and end - start == 1 + (data[start] >= 0x80) else 0
    return found | traits.LETTER | (traits.DIGIT if digits else 0)


@kernel
def _find_traits(
    data: NDArray[np.uint8], offsets: NDArray[np.int64], sorts: NDArray[np.uint8], found: NDArray[np.int64]
) -> None:
    for word in range(len(found)):
        start, end = offsets[word], offsets[word + 1] - 1
        found[word] = _word_traits(data, start, end, sorts) if end > start else traits.BLANK
        if end - start > LONGEST_WORD:
            found[word] |= traits.OVERSIZE | traits.NOT_A_WORD
