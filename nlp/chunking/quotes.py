"""Keep a quoted word with its noun. Where HTML has a code font, plain text has `the "changes" file`."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

Bytes = NDArray[np.uint8]


def join(tagged: Tagged, tags: Bytes, barriers: Bytes) -> None:
    """Tag the word and its quotes as adjectives in `tags`. Keys and spellings leave the quotes out."""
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
    for opener in range(1, len(tags) - 3):
        if not token_traits[opener] & traits.QUOTE or openings[opener] or ends[opener - 1] == starts[opener]:
            continue
        word, closer, noun = opener + 1, opener + 2, opener + 3
        is_quoted = (
            token_traits[closer] & traits.QUOTE and ends[opener] == starts[word] and ends[word] == starts[closer]
        )
        if not is_quoted or token_traits[word] & (traits.LETTER | traits.NOT_A_WORD | traits.DAMAGED) != traits.LETTER:
            continue
        # Only these show that a noun phrase has begun. In `call "exit" moments later`, none has.
        if (
            tags[opener - 1] in (penn.DT, penn.POSSESSIVE, penn.POS, penn.JJ)
            and tags[noun] <= penn.NNS
            and not openings[noun]
        ):
            tags[opener] = tags[word] = tags[closer] = penn.JJ
            barriers[word] = barriers[closer] = barriers[noun] = False
            barriers[opener] = True
