"""Keep a slash inside a phrase when the words on both sides of it modify one noun: "client/server model"."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

Bytes = NDArray[np.uint8]


def join(tagged: Tagged, tags: Bytes, barriers: Bytes) -> None:
    """Tag such a slash and its two words as adjectives in `tags`."""
    _join(tagged.starts, tagged.ends, tagged.traits, tagged.openings, tags, barriers)


@kernel
def _join(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    token_traits: NDArray[np.int64],
    openings: Bytes,
    tags: Bytes,
    barriers: Bytes,
) -> None:
    """Work backwards, so that in "red/green/blue lights" the last slash decides for all."""
    for slash in range(len(tags) - 3, 0, -1):
        if (
            not token_traits[slash] & traits.SLASH
            or ends[slash - 1] != starts[slash]
            or ends[slash] != starts[slash + 1]
        ):
            continue
        left, right = slash - 1, slash + 1
        if tags[slash + 2] > penn.JJS or openings[slash] or openings[right] or openings[slash + 2]:
            continue
        if not token_traits[left] & token_traits[right] & traits.LETTER:
            continue
        if (token_traits[left] | token_traits[right]) & (traits.NOT_A_WORD | traits.AND) or tags[
            right
        ] == penn.POSSESSIVE:
            continue
        before_tag, before = (penn.XX, 0) if openings[left] else (tags[left - 1], token_traits[left - 1])
        if before & traits.SLASH and (openings[left - 1] or ends[left - 2] != starts[left - 1]):  # "/usr/local files"
            continue
        if before_tag <= penn.NNPS or tags[left] == penn.XX or tags[right] == penn.XX:  # "battery life/screen size"
            continue
        alike = max(tags[left], tags[right]) <= penn.JJS and (tags[left] <= penn.NNPS) == (tags[right] <= penn.NNPS)
        chained = token_traits[slash + 2] & traits.SLASH != 0
        if alike or chained or before_tag in (penn.DT, penn.POSSESSIVE, penn.JJ):  # "a read/write lock"
            tags[left] = tags[slash] = tags[right] = penn.JJ
            barriers[slash] = barriers[right] = barriers[slash + 2] = False
