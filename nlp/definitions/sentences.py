"""Find where each mention of a term stands: in its sentence, and on its page."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.definitions.mentions import Mentions
from nlp.definitions.symbols import Tokens
from nlp.tagging import penn

HEADING_TOKENS, FEWEST_OTHER_TOKENS, MOST_TOKENS = 12, 4, 150
FAR = 1000
"""The distance, in tokens or sentences, to what is not on the page."""
LINE_FEED = 10

Numbers = NDArray[np.int64]


class Places(NamedTuple):
    """A row for each mention. Positions are numbers of tokens."""

    term: Numbers
    text: Numbers
    first: Numbers
    end: Numbers
    sentence: Numbers
    opening: Numbers
    closing: Numbers
    floor: Numbers
    """Where the page starts."""
    ceiling: Numbers
    in_line: Numbers
    """How many sentences of its line stand before this one."""
    line_after: Numbers
    under_heading: Numbers
    """The sentences since any heading."""
    earlier: Numbers
    """The sentences before this one that mention the term on its page, headings aside."""
    on_page: Numbers
    since_heading: Numbers
    """The tokens since a heading that mentions the term."""
    since_last: Numbers
    """The sentences since the term's last mention."""
    until_next: Numbers
    until_third: Numbers

    def take(self, rows: Numbers) -> "Places":
        return Places(*(column[rows] for column in self))


def places_of(texts: Texts, tokens: Tokens, mentions: Mentions) -> Places:
    """Return the mentions that are whole words in a sentence which could define them, by term."""
    order = np.lexsort((mentions.start, mentions.term))
    term, text, start, stop = (column[order] for column in mentions)
    first, end = tokens.starts.searchsorted(start), tokens.starts.searchsorted(stop)
    sentence = tokens.bounds.searchsorted(np.minimum(first, len(tokens.starts) - 1), "right") - 1
    opening, closing = tokens.bounds[sentence], tokens.bounds[sentence + 1]
    edges = tokens.starts.searchsorted(texts.offsets)
    layout = [column[sentence] for column in _layout(texts, tokens, edges)]
    in_heading = layout[-1] == 0
    history = _history(term * len(texts.offsets) + text, sentence, in_heading, first)
    found = Places(term, text, first, end, sentence, opening, closing, edges[text], edges[text + 1], *layout, *history)
    whole = (tokens.starts.take(first, mode="clip") == start) & (tokens.ends[end - 1] == stop)
    whole &= (
        (tokens.tags[end - 1] <= penn.VBZ) | (end - first > 1) | (first == opening) | (tokens.tags[end - 1] == penn.JJ)
    )
    sized = (closing - opening <= MOST_TOKENS) & (closing - opening - end + first >= FEWEST_OTHER_TOKENS)
    sized |= tokens.are("COLON", closing - 1)  # A list goes on with it.
    return found.take(np.flatnonzero(whole & sized & (end <= closing) & (first < end) & ~in_heading))


def _layout(texts: Texts, tokens: Tokens, edges: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """Return `in_line`, `line_after` and `under_heading` for each sentence."""
    firsts, numbers = tokens.bounds[:-1], np.arange(len(tokens.bounds) - 1)
    opens_page, line = (
        np.isin(firsts, edges),
        np.flatnonzero(texts.data == LINE_FEED).searchsorted(tokens.starts[firsts]),
    )
    opens_line = opens_page | (np.diff(line, prepend=-1) > 0)
    in_line = numbers - _latest(opens_line)
    line_after = (numbers - _latest(np.append(opens_line[1:], True)[::-1]))[::-1]
    is_heading = (in_line + line_after == 0) & (np.diff(tokens.bounds) <= HEADING_TOKENS)
    heading = _latest(is_heading & ~tokens.are("STOP COLON SEMICOLON", tokens.bounds[1:] - 1))
    return in_line, line_after, np.where(heading >= _latest(opens_page), numbers - heading, FAR)


def _history(groups: Numbers, sentence: Numbers, in_heading: NDArray[np.bool_], first: Numbers) -> list[Numbers]:
    """Return the columns from `earlier` on. A group is one term's mentions on one page."""
    opens = np.diff(groups, prepend=-1) != 0
    opening, group, is_new = _latest(opens), opens.cumsum() - 1, opens | (np.diff(sentence, prepend=-1) != 0)
    counted = is_new & ~in_heading
    passed, heading = counted.cumsum(), _latest(in_heading)
    earlier = np.maximum(passed - (passed - counted)[opening] - 1, 0)
    found = [earlier, np.bincount(group)[group], np.where(heading >= opening, first - first[heading], FAR)]
    starts = np.flatnonzero(is_new)
    for step in -1, 1, 3:
        wanted = is_new.cumsum() - 1 + step
        other = starts.take(wanted, mode="clip")
        exists = (wanted >= 0) & (wanted < len(starts)) & (group[other] == group)
        found.append(np.where(exists, abs(sentence[other] - sentence), FAR))
    return found


def _latest(marked: NDArray[np.bool_]) -> Numbers:
    """Return the last marked place up to each place, or -1."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), -1))
