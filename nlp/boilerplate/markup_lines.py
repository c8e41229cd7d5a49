"""The lines of a text in Markdown that are not prose: front matter, blocks of code and link definitions."""

import re

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.lines import Lines

FRONT_MATTER = r"""\A\s*+(?: --- [ \t]*\n (?:\#[^\n]*\n|\n)*+ ["']?[\w -]+["']?: .*? \n (?:---|\.\.\.)  # YAML
                           | \+\+\+ [ \t]*\n .*? \+\+\+  # TOML
                         ) [ \t]*$"""
LINK_DEFINITION = r"""^[ ]*\[[^\]\n^]{1,200}\]:[ ]+[^\s/.\#]*+[/.\#]\S++(?:[ ]+["'(][^\n]*)?[ ]*$"""
_FENCED = r"^[ \t]*```[\w+\#-]*[ ]*\n(?:[^`]++|`(?!``))*+```[ ]*$"
FLAGS = re.DOTALL | re.MULTILINE | re.VERBOSE
_MARKUP = re.compile(f"{FRONT_MATTER}|{LINK_DEFINITION}|{_FENCED}".encode(), FLAGS)
_OPENINGS = np.frombuffer(b"`-+", np.uint8)


def is_markup(lines: Lines, asked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say which lines are such, in the pages that are `asked` about."""
    found = np.zeros(lines.size, np.bool_)
    first, third = lines.data[lines.starts], lines.data.take(lines.starts + 2, mode="clip")
    suspects = np.flatnonzero((first == ord("[")) | ((first == third) & np.isin(first, _OPENINGS)))
    pages = np.unique(lines.firsts.searchsorted(suspects, "right") - 1)
    for page in pages[asked[pages]].tolist():
        own = slice(lines.firsts[page], lines.firsts[page + 1])
        starts, ends = lines.starts[own], lines.ends[own]
        for match in _MARKUP.finditer(lines.data[starts[0] : ends[-1]].tobytes()):
            low, high = starts.searchsorted(starts[0] + match.span())
            found[own][low:high] = True
    return found
