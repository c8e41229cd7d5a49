"""Leave out the licence and the credits that Project Gutenberg puts around a book."""

import re

from pipeline.tally import Tally

_MARK = re.compile(
    r"^ ?(?:\*{3} ?(?P<start>START)|\*{3} ?END) OF (?:THE|THIS) PROJECT GUTENBERG[^*]{0,400}\*{3}"
    r"|^(?P<old_start>\*END\* ?THE SMALL PRINT).*|^End of (?:the |this )?Project Gutenberg.*",
    re.MULTILINE | re.IGNORECASE,
)
_CREDITS = re.compile(r"\s*+(?:Produced|E-?text prepared|This e-?(?:text|book) was \w+) by(?:.+\n){1,6}(?=\r?\n)", re.I)


def book(text: str, tally: Tally) -> str:
    """Keep what follows a mark of the start, or else precedes the first mark of the end. A file may hold many books."""
    if "PROJECT GUTENBERG" not in text or not (marks := list(_MARK.finditer(text))):
        return text
    opens = [bool(mark["start"] or mark["old_start"]) for mark in marks]
    kept = [] if opens[0] else [text[: marks[0].start()]]
    for mark, is_start, end in zip(marks, opens, [*(mark.start() for mark in marks[1:]), len(text)], strict=True):
        if is_start:
            kept.append(text[(_CREDITS.match(text, mark.end(), end) or mark).end() : end])
    tally.drop("blocks", "Project Gutenberg's licence")
    return "\n\n".join(map(str.strip, kept))
