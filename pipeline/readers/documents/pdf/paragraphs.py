"""Join the lines that were broken only by a margin, by the foot of a column or by the end of a page."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pipeline.readers.documents.pdf.blocks import Block
from pipeline.readers.documents.pdf.lines import MARKER, Line
from pipeline.readers.prose import superscripts
from pipeline.readers.prose.wrapping import goes_on, joint

NARROWEST = 24
"""In characters. A shorter line is more likely a cell or a label than part of a column of prose."""
RAGGED = 0.75
"""A line whose sentence plainly goes on need only reach this share of the margin."""
LOOK_BACK = 6
"""How many paragraphs, such as footnotes and captions, may lie between the two halves of another."""
_SENTENCE_END = re.compile(r"[.?!] (?=[A-Z])")


@dataclass
class _Paragraph:
    text: str
    first: Line
    last: Line
    page: int
    unfinished: bool
    """Whether it ends with a full line at the foot of its block."""


def texts(pages: list[list[Block]]) -> list[str]:
    """The text of each page. A sentence belongs to the page that it starts on."""
    paragraphs: list[_Paragraph] = []
    for number, blocks in enumerate(pages):
        margins = [line.right for block in blocks for line in block if len(line.text) >= NARROWEST]
        for block in blocks:
            for paragraph in _paragraphs(block, margins, number):
                if paragraph.first is block[0]:
                    _give_back(paragraph, paragraphs[-LOOK_BACK:])
                if paragraph.text:
                    paragraphs.append(paragraph)
    by_page: list[list[str]] = [[] for _ in pages]
    for paragraph in paragraphs:
        by_page[paragraph.page].append(superscripts.resolved(paragraph.text).strip())
    return ["\n".join(filter(None, page)) for page in by_page]


def _paragraphs(block: Block, margins: list[float], page: int) -> Iterator[_Paragraph]:
    margin = max(line.right for line in block)
    is_margin = sum(abs(right - margin) < 2 * block[0].height for right in margins) > 2
    first, parts = block[0], [block[0].text]
    for line, after in pairwise(block):
        if _wraps(line, after, margin, is_margin):
            parts += (joint(line.text, after.text), after.text)
        else:
            yield _Paragraph("".join(parts), first, line, page, unfinished=False)
            first, parts = after, [after.text]
    last = block[-1]
    full = len(last.text) >= NARROWEST and last.right - last.left > RAGGED * (margin - last.left)
    yield _Paragraph("".join(parts), first, last, page, full and (is_margin or len(block) > 1))


def _wraps(line: Line, after: Line, margin: float, is_margin: bool) -> bool:
    """`is_margin` is false where the block merely ends there, as a list or a column of a table does."""
    if MARKER.match(after.text):
        return False
    next_word = (after.right - after.left) * (len(after.text.partition(" ")[0]) + 1) / max(len(after.text), 1)
    reach = (line.right + next_word - line.left) / max(margin - line.left, 1)
    if len(line.text) < NARROWEST and not is_margin:
        return reach > 1 and goes_on(line.text, "")
    return reach > RAGGED if goes_on(line.text, after.text) else is_margin and reach > 0.97


def _give_back(paragraph: _Paragraph, before: list[_Paragraph]) -> None:
    """Move the end of a sentence to the unfinished paragraph that holds its start."""
    start = next((earlier for earlier in reversed(before) if _same_type(earlier.last, paragraph.first)), None)
    if not start or not start.unfinished or MARKER.match(paragraph.text):
        return
    both_prose = start.first is not start.last and paragraph.first is not paragraph.last
    if not goes_on(start.text, paragraph.text) and not (both_prose and start.text[-1].isalpha()):
        return
    if start.page == paragraph.page and start.last.bottom < paragraph.first.bottom:
        return  # It is below, in the same column, so the space between them is meant.
    end = _SENTENCE_END.search(paragraph.text) if start.page != paragraph.page else None
    cut = end.end() if end else len(paragraph.text)
    start.text += joint(start.text, paragraph.text) + paragraph.text[:cut].rstrip()
    paragraph.text = paragraph.text[cut:]
    start.last, start.unfinished = paragraph.last, paragraph.unfinished and not paragraph.text


def _same_type(line: Line, other: Line) -> bool:
    return abs(line.height - other.height) < 0.08 * line.height
