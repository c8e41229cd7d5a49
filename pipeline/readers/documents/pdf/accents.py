"""Put an accent that is drawn apart, as TeX draws it, on its letter."""

import re
import unicodedata
from collections.abc import Callable, Sequence

_COMBINING = dict(
    zip("`´ˆ^˜~¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_COMBINING)}]")


def composed(text: str, measure: Callable[[int], Sequence[float]]) -> tuple[str, Sequence[int]]:
    """Return the text, and the place that each of its characters had. `measure` gives the box at a place."""
    changes: dict[int, str] = {}
    for found in _ACCENT.finditer(text):
        at = found.start()
        near = [place for place in (at + 1, at - 1, at + 2, at - 2) if 0 <= place < len(text)]
        for place in near:
            letter = unicodedata.normalize("NFC", text[place].replace("ı", "i") + _COMBINING[found[0]])
            if letter.isalpha() and _overlap(measure(at), measure(place)):
                between = (at + place) // 2
                changes |= {between: ""} if text[between] == " " else {}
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
