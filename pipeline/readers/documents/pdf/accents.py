"""Put an accent that is drawn apart, as TeX draws it, on its letter."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_SPACING = "`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛"
_COMBINING = "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENT = re.compile(f"[{_SPACING}]")
_STEPS = sorted(range(-40, 41), key=abs)[1:]
"""How far its letter may be. PDFium can put an accent after all the text that was drawn with its letter."""


def composed(text: str, measure: Callable[[int], Sequence[float]]) -> tuple[str, Sequence[int]]:
    """Return the text, and the place that each of its characters had. `measure` gives the box at a place."""
    changes: dict[int, str] = {}
    for found in _ACCENT.finditer(text):
        at = found.start()
        for place in (at + step for step in _STEPS if 0 <= at + step < len(text)):
            letter = unicodedata.normalize("NFC", text[place].replace("ı", "i") + _COMBINING[_SPACING.index(found[0])])
            if letter.isalpha() and _overlap(measure(at), measure(place)):
                if abs(at - place) == 2 and text[(at + place) // 2] == " ":
                    changes[(at + place) // 2] = ""
                changes |= {at: "", place: letter}
                break
    if not changes:
        return text, range(len(text))
    places = [place for place in range(len(text)) if changes.get(place) != ""]
    return "".join(changes.get(place, text[place]) for place in places), places


def _overlap(accent: Sequence[float], letter: Sequence[float]) -> bool:
    """Whether the middle of the accent's box is in the letter's."""
    left, top, right, bottom = letter
    return left < (accent[0] + accent[2]) / 2 < right and top < (accent[1] + accent[3]) / 2 < bottom
