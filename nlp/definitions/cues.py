"""Describe a framed mention, for the model that says how likely its sentence is to define the term."""

from typing import NamedTuple

from nlp.definitions.frames import Frame
from nlp.definitions.symbols import FIRST, NAMES, SYMBOLS

_SPELLED = {FIRST + number: f"{name} " for number, name in enumerate(NAMES)}
_NOUNS = [SYMBOLS[name] for name in ("NN", "NNS")]
_VOICES = {
    "own": ["I"],
    "past": ["was", "VBD"],
    "people": ["he", "said"],
    "judging": ["very", "good"],
    "explaining": ["called", "known", "defined", "term", "refers", "means", "example", "consists", "occurs"],
}
"""Who speaks, and how. Reviews and stories define little."""


class Setting(NamedTuple):
    """How a mention stands on its page."""

    earlier: int
    """The sentences before this one that mention the term, headings aside."""
    on_page: int
    headed: bool
    """Whether the term is in a heading just above."""
    opens_line: bool
    around: str
    """The symbols of the sentences nearby."""
    commonness: int
    """Of the term's rarest word, as the number of binary digits in its uses in a million words."""


def features(frame: Frame, sentence: str, first: int, end: int, setting: Setting) -> list[str]:
    """Return the features of the mention at some tokens of a sentence of symbols."""
    left, right = sentence[:first], sentence[end:]
    order, words = min(setting.earlier, 3), min(end - first, 3)
    named = {
        "frame": frame.name,
        "strength": frame.strength,
        "strength, earlier": f"{frame.strength}|{setting.earlier.bit_length()}",
        "strength, commonness": f"{frame.strength}|{words > 1}|{setting.commonness // 3}",
        **{f"left {size}": left[-size:] for size in (1, 2, 3)},
        **{f"right {size}": right[:size] for size in (1, 2, 3)},
        "frame, left": f"{frame.name}|{left[-1:]}|{first < 2}",
        "frame, right": f"{frame.name}|{right[:2]}",
        "frame, order": f"{frame.name}|{order > 0}",
        "frame, words": f"{frame.name}|{words > 1}",
        "last word": sentence[end - 1],
        "commonness": f"{words}|{setting.commonness // 2}",
        "earlier": setting.earlier.bit_length(),
        "on page": min(setting.on_page.bit_length(), 6),
        "headed": f"{setting.headed}|{order}",
        "line": f"{setting.opens_line}|{first < 2}",
        "length": min(len(sentence) // 5, 9),
        "before": min(first.bit_length(), 5),
        "after": min(len(right).bit_length(), 5),
        "opens": left[:1],
        "closes": right[-1:],
        "nouns": min(sum(map(sentence.count, _NOUNS)) // 2, 7),
    }
    for voice, names in _VOICES.items():
        uses = sum(setting.around.count(SYMBOLS[name]) for name in names)
        named[voice] = min((300 * uses // len(setting.around)).bit_length(), 5)
    found = [f"{name}={value}" for name, value in named.items()]
    found += [f"has={symbol}" for symbol in sorted(set(left + right))]
    return "\n".join(found).translate(_SPELLED).split("\n")
