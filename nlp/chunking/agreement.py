"""A plural cannot head the phrase of "a" or "each". In "a slow disk causes errors", the first plural is a verb."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

COUNTS = traits.QUANTIFIER | traits.QUANTITY | traits.FOREIGN_PARTICLE
"""With one of these, the article is not the noun's own: "a few snack items", "a la carte dishes"."""


def part(tagged: Tagged, tags: NDArray[np.uint8]) -> None:
    """Take that word out of `tags`."""
    _part(tagged.traits, tagged.tags, tagged.openings, tags)


@kernel
def _part(
    token_traits: NDArray[np.int64], given: NDArray[np.uint8], openings: NDArray[np.uint8], tags: NDArray[np.uint8]
) -> None:
    for article in range(len(tags)):
        if not token_traits[article] & traits.ONE_OF or given[article] != penn.DT:
            continue
        end, plural, seen = article + 1, 0, 0
        while end < len(tags) and given[end] <= penn.JJS and not openings[end]:
            seen |= token_traits[end]
            if not plural and given[end] == penn.NNS and given[end - 1] in (penn.NN, penn.NNP):
                plural = end
            end += 1
        # A last plural may be none, as in "a bird species".
        if 0 < plural < end - 1 and given[end - 1] == penn.NNS and not seen & COUNTS:
            tags[plural] = penn.XX
