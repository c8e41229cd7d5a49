"""A text file as a page, with the lines that an editor or a mailer wrapped put back together."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import IO

from pipeline.readers.charsets import utf8
from pipeline.readers.content import Content
from pipeline.readers.reading import PAGE_BYTES, Document, Reading

WIDTHS = range(30, 133)
"""The margins that text is wrapped at."""
FULL = 0.85
"""A line is full if the next word would take it past this share of the margin, as people wrap unevenly."""
MID_SENTENCE = 0.4
"""In wrapped text, at least this share of the breaks after full lines fall between two words of a sentence."""
PROSE = 0.15
"""The lines before those breaks make at least this share of the text, where in a page of menus they are a fluke."""

_ITEM = re.compile(r"\s*([-*+•>|#]+\s|\d{1,2}[.)]\s|[-=_*~`]{3})")
_HEADING = ("#", "|", "```")
_SENTENCE_GOES_ON = re.compile(
    r"[^\W\d_][;-]?\n\s*[a-z]|(,| (an?|and|at|by|for|from|in|of|on|the|to|with))\n|\w\n\w+[,.] "
)


def read(content: Content, reading: Reading) -> Iterator[Document]:
    with content.text() as text:
        yield from _parts(text, reading)


def _parts(text: IO[str], reading: Reading) -> Iterator[Document]:
    """Give a file as one page, or as several if it is larger than a page may be."""
    reading.unit, reading.number = "part", 1
    rest = b""
    while more := text.read(PAGE_BYTES // 4):  # A character takes up to four bytes.
        rest += utf8(more)
        while len(rest) > PAGE_BYTES:
            end = _end_of_part(rest)
            yield Document(None, _unwrapped(rest[:end]))
            rest = rest[end:]
            reading.number += 1
            reading.tally.totals["long_text_splits"] += 1
    yield Document(None, _unwrapped(rest))


def _end_of_part(text: bytes) -> int:
    """Cut at the last paragraph, line, word or character that fits."""
    for boundary in b"\n\n", b"\n", b" ":
        if (end := text.rfind(boundary, PAGE_BYTES // 2, PAGE_BYTES)) >= 0:
            return end + len(boundary)
    return len(text[:PAGE_BYTES].decode(errors="ignore").encode())


def _unwrapped(text: bytes) -> bytes:
    decoded = text.decode()
    joined = unwrap(decoded)
    return text if joined is decoded else utf8(joined)


def unwrap(text: str) -> str:
    """Join the lines that were broken only because they reached a margin. Other text is returned as it is."""
    lines = list(map(str.rstrip, text.split("\n")))
    margin = _margin(lines)
    if margin not in WIDTHS:
        return text
    wrapped = [len(line) > margin // 2 and _is_wrap(line, after, margin) for line, after in pairwise(lines)]
    breaks = (
        f"{line[-5:]}\n{after[:24]}" for (line, after), wrap in zip(pairwise(lines), wrapped, strict=True) if wrap
    )
    mid_sentence = sum(bool(_SENTENCE_GOES_ON.search(pair)) for pair in breaks)
    if mid_sentence <= MID_SENTENCE * sum(wrapped) or mid_sentence * margin < PROSE * len(text):
        return text
    parts = [lines[0]]
    for (line, after), wrap in zip(pairwise(lines), wrapped, strict=True):
        inside_word = line.endswith("-") and line[-2:-1].isalpha()
        parts += ("" if inside_word else " ", after.lstrip()) if wrap else ("\n", after)
    return "".join(parts)


def _margin(lines: list[str]) -> int:
    """The width that holds three quarters of the text, so that a few long addresses or tables do not count."""
    widths = sorted(map(len, lines))
    beyond = sum(widths) // 4
    while len(widths) > 1 and widths[-1] <= beyond:
        beyond -= widths.pop()
    return widths[-1]


def _is_wrap(line: str, after: str, margin: int) -> bool:
    if not after or line.startswith(_HEADING) or _ITEM.match(after):
        return False
    return len(line) <= WIDTHS[-1] and len(line) + 1 + len(after.split(maxsplit=1)[0]) > FULL * margin
