"""Where a capital letter says something: in prose, but not in a heading or on a sentence's first word."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.english import traits
from nlp.tagging.engines import Tagged

PROSE, FIRST_WORD, HEADING = range(3)
"""Where a token stands. Only in PROSE does a capital mark a name."""


def places(tagged: Tagged) -> NDArray[np.uint8]:
    """Return where each token stands."""
    found = np.empty(len(tagged.tags), np.uint8)
    _find_places(tagged.traits, tagged.openings, found)
    return found


@kernel
def _find_places(token_traits: NDArray[np.int64], openings: NDArray[np.uint8], found: NDArray[np.uint8]) -> None:
    """Judge each sentence, and each label before a colon or a dash, by its words' capitals."""
    first = words = lower = raised = 0
    for token in range(len(found)):
        own = token_traits[token]
        found[token] = PROSE if words else FIRST_WORD
        content = own & (traits.LETTER | traits.FUNCTION_WORD) == traits.LETTER
        lower += content & (own & traits.CAPITALISED == 0)
        raised += (words > 0) & (own & traits.CAPITALISED != 0) & (own & traits.USUALLY_LOWER != 0)
        words += own & traits.LETTER != 0
        if own & traits.DIVIDER or token + 1 == len(found) or openings[token + 1]:
            if (lower == 0 and not own & traits.FULL_STOP) or raised >= 3 + 2 * lower:
                for member in range(first, token + 1):
                    found[member] = HEADING
            first, words, lower, raised = token + 1, 0, 0, 0
