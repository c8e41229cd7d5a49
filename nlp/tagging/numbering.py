"""Give each distinct word a number, so that all later work on a word is done once."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.copying import gather
from nlp.arrays.hashing import hash_spans
from nlp.arrays.lookup import Lookup
from nlp.english import spelling


def number_words(
    known: Lookup, data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]
) -> tuple[NDArray[np.int32], str]:
    """Return each token's number, and the new words, each with a line feed. Words are told apart by a 64-bit hash."""
    numbers, new = known.number(hash_spans(data, starts, ends))
    if not len(new):
        return numbers, ""
    starts = starts[new]
    words = gather(data, starts, np.minimum(ends[new], starts + spelling.STORED_BYTES), line_feeds=True)
    return numbers, str(words.data.data, "utf-8", "replace")
