"""Tell a web page as it was fetched from text that a person wrote or chose. See `models/boilerplate.md`."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.lines import Lines
from nlp.boilerplate.line_features import Cue, read_words, score_words
from nlp.boilerplate.line_model import is_main_text, shipped_model

FEWEST_LINES = 3
"""A subject and a body are no web page, whatever they say."""
PLAIN_CHROME = 4.5
"""The log odds of "Skip to content" or a copyright notice. "Cancel my subscription" stays below it."""
LIKELY_CHROME = 1.0
MENU_LINES, MENU_SHARE = 8, 0.15
"""So many lines of likely chrome are a menu, even if none of them is plainly so."""


def looks_crawled(lines: Lines, has_address: NDArray[np.bool_], asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say which of the `asked` pages show a site's chrome, each by its own lines alone."""
    sizes = np.diff(lines.firsts)
    asked = asked & (sizes >= FEWEST_LINES)
    if not asked.any():
        return asked
    own = _of_pages(lines, asked)
    odds = score_words(read_words(own), shipped_model().word_weights)[Cue.CHROME]
    plain, likely = (np.diff(np.r_[0, np.cumsum(odds > least)][own.firsts]) for least in (PLAIN_CHROME, LIKELY_CHROME))
    return asked & ((plain + has_address >= 2) | (likely >= np.maximum(MENU_LINES, MENU_SHARE * sizes)))


def lines_to_keep(lines: Lines, crawled: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Pick the main text of the crawled pages, and every line of the others."""
    if crawled.all():
        return is_main_text(lines)
    kept = np.repeat(~crawled, np.diff(lines.firsts))
    if crawled.any():
        kept[~kept] = is_main_text(_of_pages(lines, crawled))
    return kept


def _of_pages(lines: Lines, chosen: NDArray[np.bool_]) -> Lines:
    """Return the same pages, with lines only in the chosen ones."""
    sizes = np.diff(lines.firsts)
    own = np.repeat(chosen, sizes)
    firsts = np.r_[0, np.cumsum(sizes * chosen)]
    return Lines(lines.data, lines.starts[own], lines.ends[own], lines.hashes[own], firsts)
