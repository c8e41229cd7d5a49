"""The lines of a page, cut wherever a gap shows another column or another cell."""

import ctypes
import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from pipeline.readers.documents.pdf import accents
from pipeline.readers.prose.superscripts import CLOSE, OPEN

WIDE_GAP, WIDE_SPACE, WIDEST_SPACE = 0.75, 1.75, 3.5
"""Gaps, in line heights. A justified line's spaces can exceed the first, and after a full stop the second."""
SLANT = 0.3
"""In quarters of a turn. PDFium counts the lean of italics as an angle too."""

_WORD = re.compile("[^\\s\ufffe\x02]+[\ufffe\x02]?")
"""Those two are PDFium's marks for a hyphen at a line's end. No line break follows them."""
_INNER_MARK = re.compile(r"[^\d.][.,]?[\d*†‡]+\D|\d(st|nd|rd|th)\W")
"""What may be raised in the middle of a word. The letters of other words need not be measured one by one."""
_PLAIN = {0xFFFE: "-", 2: "-", 0x2010: "-"} | dict(enumerate(["ff", "fi", "fl", "ffi", "ffl", "st", "st"], 0xFB00))
MARKER = re.compile(r"([•◦▪▫■□●○‣⁃∙·*–—\ue000-\uf8ff-]|\(?(\d{1,2}|[a-z])[.)])(?=\s|$)")
"""Opens an item of a list. Word's bullets are private characters of a symbol font."""

Box = tuple[float, float, float, float]


class Line(NamedTuple):
    """A line or a word. Measures are in points, with the text upright and `top` less than `bottom`."""

    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Page(NamedTuple):
    lines: list[Line]
    """In the order that they are drawn."""
    top: float
    bottom: float
    sideways: list[list[Line]]
    """The lines that run another way than most do, for each of those ways."""


def of(page: Any) -> Page:
    letters = page.get_textpage()
    count = letters.count_chars()
    text = letters.get_text_range()
    if len(text) != count:  # It left some out, or joined surrogates, so places in it are not PDFium's.
        text = "".join(chr(min(raw.FPDFText_GetUnicode(letters, at), 0x10FFFF) or 32) for at in range(count))
    text, places = accents.composed(text, _measurer(letters, range(count), 0))
    by_turns: dict[int, list[re.Match[str]]] = {}
    for word in _WORD.finditer(text):
        if (turns := _turns(letters.raw, places[word.start()])) is not None:
            by_turns.setdefault(turns, []).append(word)
    main, *others = sorted(by_turns, key=lambda turns: -len(by_turns[turns])) or [0]
    lines = [_lines(_words(by_turns.get(turns, []), _measurer(letters, places, turns))) for turns in (main, *others)]
    left, bottom, right, top = page.get_bbox()
    _, top, _, bottom = _upright(left, bottom, right, top, main)
    return Page(lines[0], top, bottom, lines[1:])


def _turns(letters: Any, at: int) -> int | None:
    """By how many quarters a letter is turned, or None if it lies aslant, as a watermark does."""
    quarters = raw.FPDFText_GetCharAngle(letters, at) / (math.pi / 2)
    return round(quarters) % 4 if math.isfinite(quarters) and abs(quarters - round(quarters)) < SLANT else None


def _lines(words: Iterator[Line]) -> list[Line]:
    rows = list(_rows(words))
    return [line for at, row in enumerate(rows) for line in _cut_at_gaps(row, rows[max(at - 1, 0) : at + 2])]


def _upright(left: float, bottom: float, right: float, top: float, turns: int) -> Box:
    """Turn a box of the page by quarters, and measure downwards."""
    for _ in range(turns):
        left, bottom, right, top = -top, left, -bottom, right
    return left, -top, right, -bottom


def _measurer(letters: Any, places: Sequence[int], turns: int) -> Callable[[int], Box]:
    """A letter's loose box is as high as its font, whatever its shape."""
    box = raw.FS_RECTF()
    handle, pointer, fill = letters.raw, ctypes.pointer(box), raw.FPDFText_GetLooseCharBox

    def measure(at: int) -> Box:
        fill(handle, places[at], pointer)
        if turns:
            return _upright(box.left, box.bottom, box.right, box.top, turns)
        return box.left, -box.top, box.right, -box.bottom

    return measure


def _words(words: list[re.Match[str]], measure: Callable[[int], Box]) -> Iterator[Line]:
    for found in words:
        start, end = found.span()
        left, top, right, bottom = measure(start)
        _, last_top, right, last_bottom = measure(end - 1) if end - start > 1 else (left, top, right, bottom)
        if top == last_top and bottom == last_bottom and not _INNER_MARK.search(found[0]):
            yield Line(found[0], left, top, right, bottom)
        else:
            boxes = [measure(at) for at in range(start, end)]
            _, top, _, bottom = max(boxes, key=lambda box: box[3])
            marked = (
                f"{OPEN}{letter}{CLOSE}" if _is_raised(box[1], box[3], top, bottom) else letter
                for letter, box in zip(found[0], boxes, strict=True)
            )
            yield Line("".join(marked), left, top, right, bottom)


def _is_raised(own_top: float, own_bottom: float, top: float, bottom: float) -> bool:
    height = bottom - top
    return own_bottom < bottom - 0.25 * height and own_bottom - own_top < 0.9 * height


def _rows(words: Iterator[Line]) -> Iterator[list[Line]]:
    """Group the words that follow one another from left to right."""
    row: list[Line] = []
    for word in words:
        if row:
            last, slack = row[-1], 0.3 * word.height
            if word.left < last.left or word.top + slack >= last.bottom or last.top >= word.bottom - slack:
                yield row
                row = []
        row.append(word)
    if row:
        yield row


def _cut_at_gaps(row: list[Line], nearby: list[list[Line]]) -> Iterator[Line]:
    gaps = [after.left - word.right for word, after in pairwise(row)]
    height = _typical(row).height
    usual = sorted(gaps)[len(gaps) // 3] if len(gaps) > 3 else 0
    widest = min(max(WIDE_GAP * height, 2 * usual), WIDE_SPACE * height)
    start = 0
    for end, gap in enumerate(gaps, 1):
        if gap <= widest or (end - start == 1 and MARKER.fullmatch(row[start].text)):
            continue
        if gap > WIDEST_SPACE * height or not _bridged(row[end - 1], row[end], [r for r in nearby if r is not row]):
            yield _joined(row[start:end])
            start = end
    yield _joined(row[start:])


def _bridged(word: Line, after: Line, rows: list[list[Line]]) -> bool:
    """Whether the rows just above and below run on across the gap between two words, as they do across no gutter."""
    near = [row for row in rows if abs(row[0].bottom - word.bottom) < 1.6 * word.height]
    across = [row for row in near if row[0].left < word.right and after.left < row[-1].right]
    clear = (min(b.left, after.left) - max(a.right, word.right) for row in across for a, b in pairwise(row))
    return bool(across) and max(clear, default=0) < WIDE_GAP * word.height


def _typical(words: list[Line]) -> Line:
    return max(words, key=lambda word: len(word.text))


def _joined(words: list[Line]) -> Line:
    _, _, top, _, bottom = _typical(words)
    parts: list[str] = []
    right = words[0].left
    for word in words:
        raised = word.bottom < bottom and _is_raised(word.top, word.bottom, top, bottom)
        touches = word.left - right < 0.1 * (bottom - top) and (raised or "".join(parts[-1:]).endswith(CLOSE))
        parts += (" " * (not touches), OPEN, word.text, CLOSE) if raised else (" " * (not touches), word.text)
        right = word.right
    text = "".join(parts).lstrip()
    return Line(
        text if text.isascii() and "\x02" not in text else text.translate(_PLAIN), words[0].left, top, right, bottom
    )
