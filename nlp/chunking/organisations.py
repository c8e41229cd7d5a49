"""Keep "and" and "for" inside the names of organisations. Elsewhere they part two names."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel
from nlp.english import traits
from nlp.names import capitals
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

PLAIN_CAPITAL = traits.CAPITALISED | traits.USUALLY_LOWER
"""An everyday word with a capital: "Food" and "Drug", but not "France"."""


def join(tagged: Tagged, places: NDArray[np.uint8], tags: NDArray[np.uint8], barriers: NDArray[np.uint8]) -> None:
    """Tag those words as adjectives in `tags`, and lift the barrier after them."""
    _join(tagged.traits, tagged.openings, places, tags, barriers)


@helper
def _is_plain(token_traits: NDArray[np.int64], tags: NDArray[np.uint8], token: int) -> bool:
    return token_traits[token] & (PLAIN_CAPITAL | traits.ALL_CAPITALS) == PLAIN_CAPITAL and tags[token] <= penn.JJS


@helper
def _body_follows(
    token_traits: NDArray[np.int64], openings: NDArray[np.uint8], tags: NDArray[np.uint8], at: int
) -> bool:
    """Say whether the name that starts at a token ends as "Drug Administration" does."""
    end = at + 1
    while end < len(tags) and not openings[end] and _is_plain(token_traits, tags, end):
        end += 1
    return end > at + 1 and token_traits[end - 1] & traits.BODY != 0


@helper
def _body_leads(token_traits: NDArray[np.int64], openings: NDArray[np.uint8], tags: NDArray[np.uint8], at: int) -> bool:
    """Say whether the name that ends at a token starts as "Department of Health" does."""
    while not openings[at] and _is_plain(token_traits, tags, at):
        at -= 1
    linked = token_traits[at] & (traits.OF | traits.FOR) != 0 and tags[at] == penn.JJ
    return linked and token_traits[at - 1] & traits.BODY != 0


@kernel
def _join(
    token_traits: NDArray[np.int64],
    openings: NDArray[np.uint8],
    places: NDArray[np.uint8],
    tags: NDArray[np.uint8],
    barriers: NDArray[np.uint8],
) -> None:
    for token in range(1, len(tags) - 1):
        own, before = token_traits[token], token_traits[token - 1]
        if not own & (traits.AND | traits.FOR) or openings[token] or openings[token + 1]:
            continue
        if places[token] == capitals.HEADING or not (
            _is_plain(token_traits, tags, token - 1) and _is_plain(token_traits, tags, token + 1)
        ):
            continue
        if own & traits.FOR:  # "Centers for Disease Control"
            joins = before & traits.BODY != 0
        elif _body_leads(token_traits, openings, tags, token - 1):  # Unless another body comes after it.
            joins = not (
                token_traits[token + 1] & traits.BODY or _body_follows(token_traits, openings, tags, token + 1)
            )
        else:
            joins = not before & (traits.BODY | traits.INSTITUTION) and _body_follows(
                token_traits, openings, tags, token + 1
            )
        if joins:
            tags[token], barriers[token + 1] = penn.JJ, False
