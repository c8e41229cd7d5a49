"""Choose the lines to mine. A crawled page loses its boilerplate, and any other text only its markup.

`models/boilerplate.md` says how the two are told apart.
"""

import re

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.lines import Lines
from nlp.boilerplate.line_features import Cue, read_words, score_words
from nlp.boilerplate.line_model import is_main_text, shipped_model

FEWEST_LINES = 3
"""A row with fewer lines, such as a subject and a body, is never taken for a crawled page."""
PLAIN_BOILERPLATE = 4.5
"""The log odds of "Skip to content" or a copyright notice. "Cancel my subscription" stays below it."""
LIKELY_BOILERPLATE = 1.0
MENU_LINES, MENU_SHARE = 8, 0.15
"""So many lines of likely boilerplate are a menu, even if none of them is plainly so."""
PARAGRAPH_BYTES, DOCUMENT_SHARE, DOCUMENT_PLAIN_LINES = 150, 0.1, 3
"""A document needs this share both of likely boilerplate and of paragraphs, or a list of labels would qualify."""
FRONT_MATTER = r"""\A\s*+(?: --- [ \t]*\n (?:\#[^\n]*\n|\n)*+ ["']?[\w -]+["']?: .*? \n (?:---|\.\.\.)  # YAML
                           | \+\+\+ [ \t]*\n .*? \+\+\+  # TOML
                         ) [ \t]*$"""
LINK_DEFINITION = r"""^[ ]*\[[^\]\n^]{1,200}\]:[ ]+[^\s/.\#]*+[/.\#]\S++(?:[ ]+["'(][^\n]*)?[ ]*$"""
_FENCED = r"^[ \t]*```[\w+\#-]*[ ]*\n(?:[^`]++|`(?!``))*+```[ ]*$"
FLAGS = re.DOTALL | re.MULTILINE | re.VERBOSE
_MARKUP = re.compile(f"{FRONT_MATTER}|{LINK_DEFINITION}|{_FENCED}".encode(), FLAGS)
_OPENINGS = np.frombuffer(b"`-+", np.uint8)


def looks_crawled(
    lines: Lines, has_address: NDArray[np.bool_], is_row: NDArray[np.bool_], is_document: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """Say which of the rows and documents among some pages show a site's boilerplate, each by its own lines alone."""
    sizes = np.diff(lines.firsts)
    is_row, is_document = is_row & (sizes >= FEWEST_LINES), is_document & (sizes > MENU_LINES)
    if not (asked := is_row | is_document).any():
        return asked
    own = _of_pages(lines, asked)
    odds, lengths = score_words(read_words(own), shipped_model().word_weights)[Cue.BOILERPLATE], own.ends - own.starts
    measures = odds > PLAIN_BOILERPLATE, odds > LIKELY_BOILERPLATE, lengths, lengths * (lengths > PARAGRAPH_BYTES)
    plain, likely, text, prose = (np.diff(np.r_[0, np.cumsum(values)][own.firsts]) for values in measures)
    has_menu = likely >= np.maximum(MENU_LINES, np.where(is_row, MENU_SHARE, DOCUMENT_SHARE) * sizes)
    is_saved_page = has_menu & (plain >= DOCUMENT_PLAIN_LINES) & (prose >= DOCUMENT_SHARE * text)
    return (is_row & (has_menu | (plain + has_address >= 2))) | (is_document & is_saved_page)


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


def is_markup(lines: Lines, asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say which lines of the `asked` pages are Markdown's front matter, link definitions or fenced code."""
    found = np.zeros(lines.size, np.bool_)
    if not asked.any():
        return found
    first, third = lines.data[lines.starts], lines.data.take(lines.starts + 2, mode="clip")
    suspects = np.flatnonzero((first == ord("[")) | ((first == third) & np.isin(first, _OPENINGS)))
    pages = np.unique(lines.firsts.searchsorted(suspects, "right") - 1)
    for page in pages[asked[pages]].tolist():
        own = slice(lines.firsts[page], lines.firsts[page + 1])
        starts, ends = lines.starts[own], lines.ends[own]
        text = lines.data[starts[0] : ends[-1]].tobytes()
        if not (b"]: " in text or b"```" in text or text.startswith((b"---", b"+++"))):  # The pattern is slow to fail.
            continue
        for match in _MARKUP.finditer(text):
            low, high = starts.searchsorted(starts[0] + match.span())
            found[own][low:high] = True
    return found
