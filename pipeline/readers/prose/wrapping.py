"""Put back together the lines that an editor or a mailer wrapped."""

import re
from itertools import pairwise

WIDTHS = range(30, 133)
"""The margins that text is wrapped at."""
FULL = 0.85
"""A line is full if the next word would take it past this share of the margin, as people wrap unevenly."""
MID_SENTENCE = 0.4
"""In wrapped text, at least this share of the breaks after full lines fall between two words of a sentence."""
PROSE = 0.15
"""The lines before those breaks make at least this share of the text, where in a page of menus they are a fluke."""

ITEM = re.compile(r"\s*([-*+•>|#]+\s|\d{1,2}[.)]\s|[-=_*~`]{3}|\[[^\]]{1,200}\]:\s)")
_HEADING = ("#", "|", "```")
_SENTENCE_GOES_ON = re.compile(
    r"[^\W\d_][;-]?\n\s*[a-z]|(,| (an?|and|at|by|for|from|in|of|on|the|to|with))\n|\w\n\w+[,.] |\w[-\u00ad]\n"
)
_CELL_GAP = re.compile(r"   (?<=\S   ) *")
_STRETCHED = re.compile(r"[a-z]  [a-z]")


def goes_on(line: str, after: str) -> bool:
    """Whether the break between two lines looks as if it falls inside a sentence."""
    return bool(_SENTENCE_GOES_ON.search(f"{line[-6:]}\n{after[:24]}"))


def joint(line: str, after: str) -> str:
    """What joins a wrapped line to the next. After a hyphen that may have broken a word, `mend` is left to decide."""
    if line.endswith("\u00ad"):
        return "\n"
    if not (line.endswith("-") and line[-2:-1].isalnum()):
        return " "
    one_case = after[:1].islower() or (line[-3:].isupper() and after[:2].isupper())
    return "\n" if line[-2].isalpha() and after[:2].isalpha() and one_case else ""


def mend(text: str) -> str:
    """Mend broken words. Few texts have any, and the others need no lexicon."""
    if "-\n" not in text and "\u00ad\n" not in text:
        return text

    from pipeline.readers.prose import hyphens

    return hyphens.mended(text)


def with_tabs(text: str) -> str:
    """Put a tab for the spaces that align the cells of a table. A justified line has gaps of two spaces as well."""
    if not _CELL_GAP.search(text):
        return text
    return "\n".join(line if _STRETCHED.search(line) else _CELL_GAP.sub("\t", line) for line in text.split("\n"))


def unwrap(text: str) -> str:
    """Join the lines that were broken only because they reached a margin. Other text is returned as it is."""
    lines = list(map(str.rstrip, text.split("\n")))
    margin = _margin(lines)
    if margin not in WIDTHS:
        return mend(text)
    wrapped = [len(line) > margin // 2 and _is_wrap(line, after, margin) for line, after in pairwise(lines)]
    mid_sentence = sum(goes_on(*pair) for pair, wrap in zip(pairwise(lines), wrapped, strict=True) if wrap)
    if mid_sentence <= MID_SENTENCE * sum(wrapped) or mid_sentence * margin < PROSE * len(text):
        return mend(text)
    parts = [lines[0]]
    for (line, after), wrap in zip(pairwise(lines), wrapped, strict=True):
        parts += (joint(line, after.lstrip()), after.lstrip()) if wrap else ("\n", after)
    return mend("".join(parts))


def _margin(lines: list[str]) -> int:
    """The width that holds three quarters of the text, so that a few long addresses or tables do not count."""
    widths = sorted(map(len, lines))
    beyond = sum(widths) // 4
    while len(widths) > 1 and widths[-1] <= beyond:
        beyond -= widths.pop()
    return widths[-1]


def _is_wrap(line: str, after: str, margin: int) -> bool:
    if not after or line.startswith(_HEADING) or ITEM.match(after) or "\t" in line.lstrip():
        return False
    return len(line) <= WIDTHS[-1] and len(line) + 1 + len(after.split(maxsplit=1)[0]) > FULL * margin
