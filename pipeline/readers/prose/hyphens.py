"""Mend the words that were broken at a line's end: "treat-ment" loses its hyphen, and "long-term" keeps it."""

import re
from collections import Counter

from nlp.english.lexicon import lexicon

_BREAK = re.compile(r"-(?<=[^\W\d_]-)\n[ ]*([^\W\d_]{1,40})")
_LAST_WORD = re.compile(r"[^\W\d_]+$")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SOFT_BREAK = re.compile("\u00ad\n *")
_SUSPENDING = ("and", "or", "to")
"""As in "pre- and post-war"."""
A_WORD = 2
"""Uses in a million words. A rarer entry of the lexicon may itself be the end of a broken word."""
COMMON = 300
"""Uses in a million words. Beyond this, a commoner word is no likelier to stand in a compound."""
COMPOUNDING = 1e-5
"""How often two words are hyphenated, in a million words, for each unit of the product of their frequencies."""

Pair = tuple[str, str]


def mended(text: str) -> str:
    """Join each line that ends in a letter and a hyphen to the next, unless a capital starts a new word there."""
    text = _SOFT_BREAK.sub("", text) if "\u00ad\n" in text else text
    breaks = {found.start(): pair for found in _BREAK.finditer(text) if (pair := _pair(found))}
    if not breaks:
        return text
    joints = _joints(set(breaks.values()), text)
    return _BREAK.sub(
        lambda found: joints[breaks[at]] + found[1] if (at := found.start()) in breaks else found[0], text
    )


def _pair(found: re.Match[str]) -> Pair | None:
    head, tail = _LAST_WORD.findall(found.string, max(found.start() - 40, 0), found.start())[0], found[1]
    return (head.lower(), tail.lower()) if tail[0].islower() or (head + tail).isupper() else None


def _joints(pairs: set[Pair], text: str) -> dict[Pair, str]:
    """What goes between the two halves. The document's own spelling decides, then the lexicon, then its habit."""
    spelled = _spellings(_BREAK.sub(" ", text).lower())
    words = sorted({word for head, tail in pairs for word in (head, tail, head + tail)})
    frequency = dict(zip(words, lexicon().frequencies(words).tolist(), strict=True))
    joints = {}
    for head, tail in pairs:
        closed, hyphenated = spelled[head + tail], spelled[f"{head}-{tail}"]
        as_compound = COMPOUNDING * min(frequency[head], COMMON) * min(frequency[tail], COMMON)
        if closed != hyphenated:
            joints[head, tail] = "" if closed > hyphenated else "-"
        elif frequency[head + tail] > as_compound:
            joints[head, tail] = ""
        elif tail in _SUSPENDING:
            joints[head, tail] = "- "
        elif frequency[head] and len(tail) > 2 and (frequency[tail] >= A_WORD or spelled[tail]):
            joints[head, tail] = "-"
    # Word processors and mailers break a line only at a hyphen that was there already.
    habit = Counter(joints.values())
    return dict.fromkeys(pairs, "-" if habit["-"] >= max(3, 4 * habit[""]) else "") | joints


def _spellings(text: str) -> Counter[str]:
    """Count each word, and each two that a hyphen joins."""
    counts: Counter[str] = Counter()
    for token, count in Counter(text.split()).items():
        for compound in _WORD.findall(token):
            parts = compound.split("-")
            for spelling in (*parts, *map("{}-{}".format, parts, parts[1:])):
                counts[spelling] += count
    return counts
