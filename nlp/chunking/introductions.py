"""Find the uses that introduce a phrase, as a writer does a term: "is called osmosis", "An isotope is"."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, signed
from nlp.english import traits
from nlp.names.use_bits import INTRODUCED
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

Bytes = NDArray[np.uint8]


def mark(tagged: Tagged, chunks: NDArray[np.int32], readings: Bytes) -> None:
    """Set INTRODUCED in the readings of such chunks."""
    _mark(tagged.traits, tagged.tags, tagged.openings, chunks, readings)


@kernel
def _mark(
    token_traits: NDArray[np.int64], tags: Bytes, openings: Bytes, chunks: NDArray[np.int32], readings: Bytes
) -> None:
    for chunk in range(len(chunks)):
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        first -= (openings[first] == 0) & (token_traits[first - 1] & traits.ARTICLE != 0)
        if openings[first]:
            found = end < len(tags) and not openings[end] and token_traits[end] & traits.EXPLAINS != 0
        elif token_traits[first - 1] & traits.AS:  # "known as", "referred to as"
            found = not openings[first - 1] and tags[first - 2] in (penn.VBN, penn.TO)
        else:
            found = token_traits[first - 1] & traits.NAMING != 0
        readings[chunk] |= INTRODUCED * found
