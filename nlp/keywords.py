"""Find many keywords at once, as whole words.

Texts and keywords are rewritten alike: case is folded, invisible characters go, and spaces, apostrophes, hyphens and
ligatures are made plain. A byte that UTF-8 never uses marks both edges of each word. So the matcher reports no "Java"
in "JavaScript" for us to throw away.
"""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import chain

import numpy as np
from ahocorasick_rs import BytesAhoCorasick
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, signed
from nlp.arrays.texts import Texts
from nlp.english import spelling
from nlp.english.characters import BREAKS, TABLE_SIZE

EDGE, TEXT_END, SPACE, NO_BREAK_SPACE = 0xFF, 0xFE, 0x20, 0xA0
NOWHERE = bytes([TEXT_END, EDGE, TEXT_END])
"""Stands for a keyword of only invisible characters."""
LAST_IDEOGRAPH = 0x3FFFF
GROWTH = 4
"""The most bytes that one byte can become."""
UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
"""How the names start of the characters that are written with no spaces between words."""


def keys(keywords: Sequence[str], match_case: bool) -> list[str]:
    """Return each keyword in the form that all its ways of being written share."""
    rewritten = _rewrite_each([unicodedata.normalize("NFC", keyword) for keyword in keywords], match_case)
    return [form.replace(bytes([EDGE]), b"").decode() for form in rewritten]


class Matcher:
    """Finds keywords that have different keys."""

    def __init__(self, keywords: Sequence[str], match_case: bool) -> None:
        self._match_case = match_case
        spelled = [(number, text) for number, keyword in enumerate(keywords) for text in _encodings(keyword)]
        patterns = _rewrite_each([text for _, text in spelled], match_case)
        self._numbers = np.array([number for number, _ in spelled])
        self._unspaced = np.array([(_is_unspaced(text[0]), _is_unspaced(text[-1])) for _, text in spelled])
        for number in np.flatnonzero(self._unspaced.any(axis=1)).tolist():
            at_start, at_end = self._unspaced[number].tolist()
            patterns[number] = patterns[number].removeprefix(bytes([EDGE]) * at_start)
            patterns[number] = patterns[number].removesuffix(bytes([EDGE]) * at_end)
        self._automaton = BytesAhoCorasick([pattern or NOWHERE for pattern in patterns])

    def find(self, texts: Texts) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
        """Return each match's keyword, start and end, in the order of `texts.data`.

        Each keyword is found as if it were the only one: "New York" holds "York" too.
        """
        written, origins = _rewrite(texts, self._match_case)
        found = self._automaton.find_matches_as_indexes(written.tobytes(), overlapping=True)
        patterns, starts, ends = np.fromiter(chain.from_iterable(found), np.int64, 3 * len(found)).reshape(-1, 3).T
        # A keyword such as "C++" has no edge of its own there, so an edge beside it is that of another word.
        apart = (written[starts - 1] != EDGE) | self._unspaced[patterns, 0]
        apart &= (written[ends] != EDGE) | self._unspaced[patterns, 1]
        numbers = self._numbers[patterns[apart]]
        starts, ends = (origins[places[apart]].astype(np.int64) for places in (starts, ends))
        order = np.lexsort((numbers, starts))
        numbers, starts, ends = numbers[order], starts[order], ends[order]
        kept = np.empty(len(order), np.bool_)
        _mark_first_of_overlaps(numbers, starts, ends, np.zeros(self._numbers[-1] + 1, np.int64), kept)
        return numbers[kept], starts[kept], ends[kept]


def _encodings(keyword: str) -> list[str]:
    """Return a keyword with its accents joined to their letters, and apart from them."""
    return sorted({unicodedata.normalize("NFC", keyword), unicodedata.normalize("NFD", keyword)})


def _is_unspaced(character: str) -> bool:
    return unicodedata.name(character, "").startswith(UNSPACED)


@cache
def _characters(match_case: bool) -> tuple[NDArray[np.bool_], NDArray[np.uint8], NDArray[np.int64]]:
    """Return whether each code point is part of a word, and the bytes and offsets of what each is rewritten as."""
    codes = np.arange(TABLE_SIZE, dtype=np.uint32)
    codes[0], codes[0xD800:0xE000] = 1, 0xFFFD  # NUL parts the forms below, and UTF-8 holds no surrogates.
    characters = codes.view("U1")
    in_word = np.strings.isalnum(characters) | (characters == "_")
    others = np.flatnonzero(~in_word)
    in_word[others] = [unicodedata.category(other) in ("Mn", "Mc") for other in characters[others].tolist()]
    characters[np.strings.isspace(characters) & ~np.isin(characters, list(BREAKS[1:]))] = " "
    forms = "\0".join(_plain(codes.tobytes().decode("utf-32-le"))) + "\0"
    data = np.frombuffer((forms if match_case else forms.replace("İ", "i").casefold()).encode(), np.uint8)
    return in_word, data[data != 0], np.append(0, np.flatnonzero(data == 0) - np.arange(TABLE_SIZE))


def _plain(characters: str) -> list[str]:
    """Return each character as a phrase's key has it, where that is nothing, or ASCII of the same sort."""
    forms = list(characters)
    others = spelling.plain(spelling.shown("\n".join(characters[NO_BREAK_SPACE:]))).split("\n")
    for code, form in enumerate(others, NO_BREAK_SPACE):
        if form.isascii() and len(form) <= 3 and form.isprintable():
            forms[code] = form if all(part.isalnum() == characters[code].isalnum() for part in form) else forms[code]
    return forms


def _rewrite(texts: Texts, match_case: bool) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    """Return the texts rewritten, each with TEXT_END after it, and the place in `texts.data` that each byte is from."""
    room = GROWTH * int(texts.offsets[-1] - texts.offsets[0]) + 2 * texts.size
    written, origins = np.empty(room, np.uint8), np.empty(room, np.int32)
    return written[: _write(texts.data, texts.offsets, *_characters(match_case), written, origins)], origins


def _rewrite_each(strings: list[str], match_case: bool) -> list[bytes]:
    return _rewrite(Texts.of(strings), match_case)[0].tobytes().split(bytes([TEXT_END]))[:-1]


@kernel
def _write(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    in_word: NDArray[np.bool_],
    forms: NDArray[np.uint8],
    form_offsets: NDArray[np.int64],
    written: NDArray[np.uint8],
    origins: NDArray[np.int32],
) -> int:
    """Fill the last two arrays, and return how far."""
    size = 0
    for text in range(len(offsets) - 1):
        at, end, inside, previous = offsets[text], offsets[text + 1], False, 0
        while at < end:
            code, width = signed(data[np.uint64(at)]), 1
            if code >= 0x80:
                width = min(2 if code < 0xE0 else 3 if code < 0xF0 else 4, end - at)
                code &= 0x7F >> width
                for following in range(at + 1, at + width):
                    code = code << 6 | data[following] & 0x3F
                if code < TABLE_SIZE and form_offsets[code] == form_offsets[code + 1]:
                    at += width
                    continue
            word = in_word[np.uint64(code)] if code < TABLE_SIZE else code <= LAST_IDEOGRAPH
            written[np.uint64(size)], origins[np.uint64(size)] = EDGE, at  # Written over, if there is no edge here.
            size += word != inside
            if code < 0x80:
                byte = signed(forms[np.uint64(code)])
                written[np.uint64(size)], origins[np.uint64(size)] = byte, at
                size += (byte != SPACE) | (previous != SPACE)
            else:
                first, last = (form_offsets[code], form_offsets[code + 1]) if code < TABLE_SIZE else (at, at + width)
                for place in range(first, last):
                    byte = signed(forms[place] if code < TABLE_SIZE else data[place])
                    written[size], origins[size] = byte, at
                    size += byte != SPACE or previous != SPACE
            at, inside, previous = at + width, word, byte
        written[size], origins[size] = EDGE, end
        size += inside
        written[size], origins[size] = TEXT_END, end
        size += 1
    return size


@kernel
def _mark_first_of_overlaps(
    numbers: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    reached: NDArray[np.int64],
    kept: NDArray[np.bool_],
) -> None:
    """Keep the matches that start after the last kept one of their keyword: "ha ha ha" holds one "ha ha"."""
    for match in range(len(numbers)):
        kept[match] = starts[match] >= reached[numbers[match]]
        if kept[match]:
            reached[numbers[match]] = ends[match]
