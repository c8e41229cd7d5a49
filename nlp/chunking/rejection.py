"""Why a match of the project's own grammar is still no phrase."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed
from nlp.chunking import code
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

MOST_WORDS = 8
REASONS = ("kept", "code or damaged text", "single letter", "bare title", "quantity", "too many words")
KEPT, NOT_PROSE, ONE_LETTER, BARE_TITLE, QUANTITY, TOO_LONG = range(len(REASONS))


def reasons_for(tagged: Tagged, code_marks: NDArray[np.uint8], chunks: NDArray[np.int32]) -> NDArray[np.uint8]:
    """Return, for each chunk, KEPT or the reason why it is no phrase."""
    found = np.empty(len(chunks), np.uint8)
    _object(tagged.starts, tagged.ends, tagged.openings, tagged.traits, tagged.tags, code_marks, chunks, found)
    return found


@helper
def _is_bare(title_traits: int, before_tag: int) -> bool:
    """Say whether a title only lacks its name, as "Dr." and "Sir" do. In "the President" and "CEO" it is a noun."""
    raised = title_traits & (traits.CAPITALISED | traits.ALL_CAPITALS) == traits.CAPITALISED
    undetermined = raised and before_tag not in (penn.DT, penn.POSSESSIVE)
    return undetermined or title_traits & (traits.LEADS_ON | traits.ABBREVIATION) != 0


@kernel
def _object(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: NDArray[np.uint8],
    token_traits: NDArray[np.int64],
    tags: NDArray[np.uint8],
    code_marks: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    found: NDArray[np.uint8],
) -> None:
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        shared = -1
        for token in range(first, end):
            shared &= token_traits[token] if token_traits[token] & traits.LETTER else -1
        following = token_traits[end] if end < len(tags) and not openings[end] else 0
        called = following & traits.CALL_SYMBOL != 0 and starts[end] == ends[end - 1] and code_marks[end] != code.TAG
        counted = token_traits[end - 1] & traits.QUANTITY != 0 and following & traits.OF != 0
        # "&nbsp;" and "&apos;", where a page's HTML was escaped twice.
        escaped = first > 0 and token_traits[first - 1] & traits.AMPERSAND != 0 and ends[first - 1] == starts[first]
        if called or code_marks[first] or (escaped and not token_traits[first] & traits.CAPITALISED):
            found[chunk] = NOT_PROSE
        elif shared & traits.SINGLE_LETTER:
            found[chunk] = ONE_LETTER
        elif shared & traits.TITLE and _is_bare(shared, tags[first - 1] if not openings[first] else penn.XX):
            found[chunk] = BARE_TITLE
        elif counted and (end - first == 1 or tags[end - 2] > penn.NNPS):
            found[chunk] = QUANTITY
        else:
            found[chunk] = TOO_LONG if end - first > MOST_WORDS else KEPT
