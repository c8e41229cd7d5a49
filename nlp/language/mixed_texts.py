"""Take the English out of a document that is in several languages, as many manuals and contracts are."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays import lines as line_arrays
from nlp.arrays.lines import Lines
from nlp.arrays.texts import Texts
from nlp.language.detection import Verdict, weigh

PLAINLY_ENGLISH = 0.88
"""A text with this share of English words is not looked into."""
PARAGRAPH_BYTES = 60
SAMPLED, FEWEST = 12, 2
"""A text is mixed if, of so many paragraphs spread over it, so many are English and so many are not."""
MOST_SIGNS = 0.03
"""A line with more digits and signs is code or a row of a table, and shows no language."""
_SIGNS = re.compile(r"[\d\t!-&(-+/:<=>@\[-`{-~-]")

Judge = Callable[[Texts], NDArray[np.uint8]]


class Unmixed(NamedTuple):
    texts: Texts
    was_mixed: NDArray[np.bool_]
    foreign_lines: int


def unmixed(texts: Texts, asked: NDArray[np.bool_], judge: Judge) -> Unmixed | None:
    """Leave only the English lines in those of the `asked` texts that are mixed. Return None if none is."""
    evidence = weigh(texts)
    english_letters = evidence.known * evidence.letters
    if not (asked := asked & (english_letters < PLAINLY_ENGLISH * (evidence.letters + evidence.other_script))).any():
        return None
    lines = line_arrays.split(texts)
    owners = np.repeat(np.arange(texts.size), np.diff(lines.firsts))
    is_paragraph = asked[owners] & (lines.ends - lines.starts >= PARAGRAPH_BYTES)
    sample = _sample(np.flatnonzero(is_paragraph), owners, texts.size)
    verdicts = _judged(lines, sample, judge)
    for row in np.flatnonzero(verdicts == Verdict.OTHER).tolist():
        if len(_SIGNS.findall(line := lines.string(sample[row]))) > MOST_SIGNS * len(line):
            verdicts[row] = Verdict.UNDETERMINED
    counts = (np.bincount(owners[sample], verdicts == each, texts.size) for each in (Verdict.ENGLISH, Verdict.OTHER))
    if not (is_mixed := np.minimum(*counts) >= FEWEST).any():
        return None
    own, foreign = np.flatnonzero(is_mixed[owners]), np.zeros(lines.size, np.bool_)
    foreign[own] = _judged(lines, own, judge) == Verdict.OTHER
    # A heading is too short to show its language, and has that of the paragraph below.
    paragraphs = own[is_paragraph[own]]
    below = paragraphs.take(paragraphs.searchsorted(own), mode="clip")
    foreign[own] |= foreign[below] & (below > own) & (owners[below] == owners[own])
    english, whole = line_arrays.join(lines, ~foreign).strings(), texts.strings()
    kept = Texts.of(english[text] if mixed else whole[text] for text, mixed in enumerate(is_mixed.tolist()))
    return Unmixed(kept, is_mixed, int(foreign.sum()))


def _sample(paragraphs: NDArray[np.int64], owners: NDArray[np.int64], texts: int) -> NDArray[np.int64]:
    """Choose runs of FEWEST, so that a text whose languages take turns is seen to."""
    sizes = np.bincount(owners[paragraphs], minlength=texts)
    places, size = np.arange(len(paragraphs)) - np.repeat(sizes.cumsum() - sizes, sizes), np.repeat(sizes, sizes)
    step = np.maximum(size * FEWEST // SAMPLED, 1)
    return paragraphs[(size >= 2 * FEWEST) & (places % step < FEWEST)]


def _judged(lines: Lines, chosen: NDArray[np.int64], judge: Judge) -> NDArray[np.uint8]:
    spans = line_arrays.join_spans(lines.data, lines.starts[chosen], lines.ends[chosen], np.arange(len(chosen) + 1))
    return judge(spans)
