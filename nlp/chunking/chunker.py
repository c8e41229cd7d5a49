"""Find the runs of tags that match a grammar."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.chunking import grammar


def chunk(tags: NDArray[np.uint8], barriers: NDArray[np.uint8], automaton: grammar.Automaton) -> NDArray[np.int32]:
    """Return the longest matches, from the left, as rows of first token and the token after the last.

    Matches never overlap, and a token with a barrier can only be the first of one.
    """
    chunks = np.empty((len(tags), 2), np.int32)
    return chunks[: _chunk(tags, barriers, automaton.moves, automaton.accepts, chunks)]


@kernel
def _chunk(
    tags: NDArray[np.uint8],
    barriers: NDArray[np.uint8],
    moves: NDArray[np.int16],
    accepts: NDArray[np.bool_],
    chunks: NDArray[np.int32],
) -> int:
    count = first = 0
    while first < len(tags):
        state, token, end = moves[grammar.START, tags[first]], first + 1, first
        while state != grammar.DEAD:
            if accepts[state]:
                end = token
            if token == len(tags) or barriers[token]:
                break
            state = moves[state, tags[token]]
            token += 1
        if end > first:
            chunks[count, 0], chunks[count, 1] = first, end
            count += 1
        first = max(end, first + 1)
    return count
