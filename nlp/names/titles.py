"""Separate a person's name from the titles before it, so that "President Obama" counts for Obama."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged
from nlp.tagging.name_model import model, pair_hashes, windows
from nlp.tagging.vocabulary import Vocabulary

JOINED, TITLE, BEFORE_PERSON = range(3)
"""How a capitalised word relates to those after it. "Democrat" in "Democrat Ann Lee" ends a name of its own."""


def leave_out(tagged: Tagged, known: Vocabulary, tags: NDArray[np.uint8], barriers: NDArray[np.uint8]) -> None:
    """Tag titles XX in `tags`, and put a barrier before a person's name that follows another name."""
    spans = candidates(tagged)
    roles = model().titles.choose(known.name_vectors, windows(tagged.words, tagged.openings, spans))
    titles = spans[roles == TITLE, 0]
    pairs = pair_hashes(known.stems.take(tagged.words.take(titles)), known.stems.take(tagged.words.take(titles + 1)))
    tags[titles[model().titled_names.find(pairs) == 0]] = penn.XX
    barriers[spans[roles == BEFORE_PERSON, 0] + 1] = True


def candidates(tagged: Tagged) -> NDArray[np.int32]:
    """Return the span from each capitalised word to the end of its run of them, if that holds a later proper noun."""
    spans = np.empty((len(tagged.tags), 2), np.int32)
    return spans[: _find_candidates(tagged.traits, tagged.tags, tagged.openings, spans)]


@helper
def _is_capitalised(word_traits: int, tag: int) -> bool:
    return word_traits & (traits.CAPITALISED | traits.NOT_A_WORD) == traits.CAPITALISED and tag <= penn.JJS


@kernel
def _find_candidates(
    token_traits: NDArray[np.int64], tags: NDArray[np.uint8], openings: NDArray[np.uint8], spans: NDArray[np.int32]
) -> int:
    count = end = 0
    for token in range(len(tags) - 1, -1, -1):
        if not _is_capitalised(token_traits[token], tags[token]):
            end = 0
            continue
        if end:
            spans[count, 0], spans[count, 1] = token, end
            count += 1
        elif penn.NNP <= tags[token] <= penn.NNPS:
            end = token + 1
        if openings[token]:
            end = 0
    return count
