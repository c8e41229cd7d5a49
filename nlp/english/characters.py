"""What sort of character each code point is, as far as the tokenizer cares."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

# The sorts up to MARK make up words.
LOWER, UPPER, DIGIT, MARK, HYPHEN, APOSTROPHE, SYMBOL, SPACE, BREAK = range(9)
TABLE_SIZE = 0x20000
"""Code points past the table, such as rare ideographs, count as symbols."""

INVISIBLE = "\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
"""The body of a regular expression's character class."""
ACCENTS = "\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"
DAMAGE = "\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\ufffd"
"""Left by a wrong decoding. It stays inside its word, so that the whole word is known to be broken."""
HYPHENS = "-\u2010\u2011\u2013"
APOSTROPHES = "'\u2019\u02bc\u00b4"
BREAKS = "\t\n\v\f\r\x1c\x1d\x1e\x85\u2028\u2029"


@cache
def sorts() -> NDArray[np.uint8]:
    """Return the sort of each code point."""
    characters = np.arange(TABLE_SIZE, dtype=np.uint32).view("U1")
    table = np.full(TABLE_SIZE, SYMBOL, np.uint8)
    table[np.strings.isalpha(characters)] = LOWER
    table[np.strings.isupper(characters) & (table == LOWER)] = UPPER
    table[np.strings.isdecimal(characters)] = DIGIT
    table[np.strings.isspace(characters)] = SPACE
    for listed, sort in (INVISIBLE + ACCENTS + DAMAGE + "\u2080-\u2089", MARK), (BREAKS, BREAK):
        for at, character in enumerate(listed):
            first, last = (listed[at - 1], listed[at + 1]) if character == "-" else (character, character)
            table[ord(first) : ord(last) + 1] = sort
    table[list(map(ord, HYPHENS))] = HYPHEN
    table[list(map(ord, APOSTROPHES))] = APOSTROPHE
    return table
