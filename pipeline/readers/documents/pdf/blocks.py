"""Stack a page's lines in blocks, and put those in reading order, whatever order they were drawn in."""

from collections import Counter
from collections.abc import Callable

from pipeline.readers.documents.pdf.lines import Line

WIDEST_LEADING = 2.6
"""From one line to the next, in heights of a line. Double spacing is within it."""
DEEPEST = 4
"""How often columns are looked for inside columns."""

Block = list[Line]


def in_reading_order(lines: list[Line]) -> list[Block]:
    return _ordered(_stacked(lines), DEEPEST)


def _alike(line: Line, other: Line) -> bool:
    """Whether two lines are of about one size. Code and italics inside a paragraph differ a little."""
    return min(line.height, other.height) > 0.8 * max(line.height, other.height)


def _stacked(lines: list[Line]) -> list[Block]:
    """Put each line below the one above it, unless more than the page's usual leading lies between them."""
    lines = sorted(lines, key=lambda line: (line.bottom, line.left))
    above: dict[Line, Line] = {}
    within_reach: list[Line] = []
    for line in lines:
        within_reach = [other for other in within_reach if line.bottom - other.bottom < WIDEST_LEADING * other.height]
        over = [other for other in within_reach if other.left < line.right and line.left < other.right]
        over = [other for other in over if line.bottom - other.bottom > line.height / 2]
        if over:
            above[line] = over[-1]
            within_reach = [other for other in within_reach if other not in over]
        within_reach.append(line)
    # A sentence that goes on shows the leading inside paragraphs, even where most of them are of one line.
    leadings = Counter(round(line.bottom - other.bottom) for line, other in above.items() if line.text[:1].islower())
    usual = max(leadings, key=leadings.__getitem__, default=0)
    blocks: list[Block] = []
    block_of: dict[Line, Block] = {}
    for line in lines:
        other = above.get(line)
        if other and _alike(line, other) and line.bottom - other.bottom <= max(1.15 * usual + 0.5, 1.3 * line.height):
            block_of[line] = block_of[other]
        else:
            blocks.append(block_of.setdefault(line, []))
        block_of[line].append(line)
    return blocks


def _ordered(blocks: list[Block], depth: int) -> list[Block]:
    """Read bands from the top down, and the columns of a band from the left. Bands that share a gutter are one."""
    if len(blocks) < 2 or not depth:
        return sorted(blocks, key=lambda block: block[0].top)
    bands: list[list[Block]] = []
    for band in _apart(blocks, lambda block: (block[0].top, block[-1].bottom - block[-1].height / 4)):
        if bands and len(_apart(bands[-1] + band, _sides)) > 1 and len(_apart(bands[-1], _sides)) > 1:
            bands[-1] += band
        else:
            bands.append(band)
    return [block for band in bands for column in _apart(band, _sides) for block in _ordered(column, depth - 1)]


def _sides(block: Block) -> tuple[float, float]:
    return min(line.left for line in block), max(line.right for line in block)


def _apart(blocks: list[Block], extent: Callable[[Block], tuple[float, float]]) -> list[list[Block]]:
    """Split blocks wherever a clear strip lies between their extents."""
    groups: list[list[Block]] = []
    reached = float("-inf")
    for (start, end), block in sorted(((extent(block), block) for block in blocks), key=lambda pair: pair[0]):
        if start >= reached:
            groups.append([])
        groups[-1].append(block)
        reached = max(reached, end)
    return groups
