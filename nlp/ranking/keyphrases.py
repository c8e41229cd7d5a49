"""Choose each page's keyphrases, by that page alone. docs/reference/keyphrases.md has the score."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.grouping import members, numbered, paired
from nlp.arrays.spans import hash_texts, picked
from nlp.arrays.texts import Texts
from nlp.names import use_bits
from nlp.ranking.subphrases import HAS_LOWER, Phrases
from nlp.ranking.termhood import termhood
from nlp.ranking.words import TRAIT_UNITS, words

WEIGHTS = {
    "repeats": 0.6,
    "repeats_on_a_long_page": 0.3,
    "once": -0.7,
    "tentative": -2.0,
    "lateness": -0.2,
    "termhood": 0.7,
    "rarity": 1.8,
    "shared_words": 0.2,
    "name": -0.6,
    "person": -0.9,
    "uses_of_the_surname": 0.9,
    "name_of_several_words": 0.4,
    "name_on_a_long_page": -0.3,
    "words_beyond_four": -0.6,
    "one_word": -0.6,
    "repeats_of_one_word": -0.3,
    "one_word_on_a_long_page": 0.8,
    "long_on_a_long_page": -0.3,
}
BIAS = -1.0
PERSON = 1 + use_bits.TYPES.index("person") << use_bits.TYPE_SHIFT
USUAL_PAGE, LONG_PAGE = 40, 200
"""In phrases. An abstract has about USUAL_PAGE, and a page longer than LONG_PAGE counts as that long."""
COMMON, RARE = 1.3, 0.3
"""The range of a word's commonness that matters: from 8,000 uses in a million words to 8."""


class Candidates(NamedTuple):
    """One row for each key on each page, in the order of their first uses."""

    page: NDArray[Any]
    spelling: NDArray[Any]
    """The commonest on the page."""
    is_name: NDArray[np.bool_]
    uses: NDArray[np.int64]
    features: dict[str, NDArray[Any]]

    def scores(self) -> NDArray[np.float64]:
        """Return a score from 0 to 1 for each."""
        log_odds = sum((weight * self.features[name] for name, weight in WEIGHTS.items()), np.float64(BIAS))
        return np.round(1 / (1 + np.exp(-log_odds)), 4)


def candidates(
    page: NDArray[Any], spelling: NDArray[Any], flags: NDArray[np.uint8], keys: Texts, spellings: Texts
) -> Candidates:
    """Describe some whole pages' occurrences, which are in order. `spelling` numbers the `keys` and `spellings`."""
    row, firsts = numbered(paired(page, hash_texts(keys).take(spelling)))
    uses, names = np.bincount(row), np.bincount(row, flags & use_bits.NAME)
    firm = np.bincount(row, flags & use_bits.TENTATIVE == 0)
    is_name, shown = 2 * names > uses, _commonest(row, spelling)
    opens = np.flatnonzero(np.diff(page, prepend=-1))
    own_page = opens.searchsorted(firsts, "right") - 1
    length = np.log(np.diff(opens, append=len(page)).clip(max=LONG_PAGE) / USUAL_PAGE).take(own_page)

    phrase, distinct = numbered(paired(2 * shown.astype(np.int64) + is_name, np.zeros(len(shown), np.uint64)))
    own = Phrases(picked(keys, shown.take(distinct)), picked(spellings, shown.take(distinct)))
    parts, sizes = own.words, own.sizes
    commonness = words().traits[own.word_rows, 0] / TRAIT_UNITS
    rarity = np.add.reduceat(COMMON - commonness.clip(RARE, COMMON), parts.firsts[:-1]) / sizes
    is_acronym, size = (own.byte_classes & HAS_LOWER == 0).take(phrase), sizes.take(phrase)
    is_person = is_name & (2 * np.bincount(row, flags & use_bits.TYPE_BITS == PERSON) > uses)
    last_word = numbered(paired(own_page, parts.hashes.take(parts.firsts.take(phrase + 1) - 1)))[0]
    by_surname = np.bincount(last_word, uses * (is_name & (size == 1))).take(last_word)
    features = {
        "repeats": np.log(uses),
        "repeats_on_a_long_page": np.log(uses) * length.clip(0),
        "lateness": np.log1p(firsts - opens.take(own_page)),
        "termhood": np.log(termhood(own, is_name.take(distinct))).take(phrase),
        "rarity": rarity.take(phrase),
        "shared_words": np.log(_word_uses(parts.hashes, parts.firsts, phrase, own_page, uses)),
        "name": is_name & ~is_acronym,
        "one_word": size == 1,
        "one_word_on_a_long_page": (size == 1) * length,
        "long_on_a_long_page": (size > 2) * length,
        "name_on_a_long_page": is_name * length,
        "name_of_several_words": is_name & (size > 1),
        "repeats_of_one_word": (size == 1) * np.log(uses),
        "once": uses == 1,
        "words_beyond_four": (size - 4).clip(0),
        "person": is_person,
        "uses_of_the_surname": np.log1p(by_surname * (is_person & (size > 1))),
        "tentative": firm == 0,
    }
    return Candidates(page.take(firsts), shown, is_name, uses, features)


def best(page: NDArray[Any], scores: NDArray[np.float64], most: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return the rows of each page's best candidates, in order, and their ranks. A tie goes to the earlier."""
    order = np.argsort(page.astype(np.int64) * 10_001 - np.round(scores * 10_000).astype(np.int64), kind="stable")
    ranks = np.arange(len(page)) - page.searchsorted(page) + 1
    return order[ranks <= most], ranks[ranks <= most]


def _commonest(row: NDArray[np.int32], spelling: NDArray[Any]) -> NDArray[Any]:
    """Return each row's commonest spelling, or the first of those."""
    pair, firsts = numbered(paired(row, spelling.astype(np.uint64)))
    top = np.zeros(row.max() + 1, np.int64)
    np.maximum.at(top, row.take(firsts), np.bincount(pair) * len(row) + (len(row) - 1 - firsts))
    return spelling.take(len(row) - 1 - top % len(row))


def _word_uses(
    hashes: NDArray[np.uint64], firsts: NDArray[Any], phrase: NDArray[Any], page: NDArray[Any], uses: NDArray[Any]
) -> NDArray[np.float64]:
    """Return how often each row's page uses the row's words in any phrase, on average."""
    row, places = members(firsts, phrase)
    word = numbered(paired(page.take(row), hashes.take(places)))[0]
    return np.bincount(row, np.bincount(word, uses.take(row)).take(word)) / np.bincount(row)
