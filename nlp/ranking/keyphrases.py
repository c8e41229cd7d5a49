"""Choose each page's keyphrases, by that page alone. docs/reference/keyphrases.md has the score."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of, members, numbered, paired
from nlp.arrays.spans import hash_texts, picked
from nlp.arrays.texts import Texts
from nlp.names.use_bits import NAME, TENTATIVE, TYPE_BITS, TYPE_SHIFT, TYPES
from nlp.ranking.subphrases import Phrases
from nlp.ranking.termhood import termhood
from nlp.ranking.words import TRAIT_UNITS, words

WEIGHTS = {
    "base": 0.47,
    "long_page": -0.99,
    "repeats": 0.45,
    "repeats_on_a_long_page": 0.14,
    "once": -1.04,
    "tentative": -1.96,
    "lateness": -0.48,
    "termhood": 0.99,
    "rarity": 1.46,
    "shared_words": 0.20,
    "shared_words_on_a_long_page": 0.53,
    "name": -0.49,
    "person": -0.86,
    "uses_of_the_surname": 1.59,
    "surname": -0.95,
    "one_word": -0.82,
    "repeats_of_one_word": -0.36,
    "one_word_on_a_long_page": -0.35,
    "long_on_a_long_page": -0.59,
    "words_beyond_four": -0.97,
}
"""As `models.training.keyphrases` prints them."""
SAID_ALREADY = 0.7
"""What a single word loses in log odds if a better phrase of its page has it."""
PERSON = 1 + TYPES.index("person") << TYPE_SHIFT
SHORT_PAGE, USUAL_PAGE, LONG_PAGE = 20, 40, 200
"""In phrases. An abstract has about USUAL_PAGE, and a page beyond the other two counts as that short or long."""
COMMON, RARE = 1.3, 0.3
"""The range of a word's commonness that matters: from 8,000 uses in a million words to 8."""


class PageWords(NamedTuple):
    """The words of all candidates, one candidate after the other."""

    rows: NDArray[np.int64]
    """The candidate that each is in."""
    numbers: NDArray[np.int32]
    """The same word on the same page has the same number."""
    lasts: NDArray[np.int32]
    """The number of each candidate's last word."""


class Candidates(NamedTuple):
    """One row for each key on each page, in the order of their first uses."""

    page: NDArray[Any]
    spelling: NDArray[Any]
    """The commonest on the page."""
    is_name: NDArray[np.bool_]
    uses: NDArray[np.int64]
    words: PageWords
    features: dict[str, NDArray[Any]]

    def scores(self) -> NDArray[np.float64]:
        """Return a score from 0 to 1 for each."""
        log_odds = np.zeros(len(self.page))
        for name, weight in WEIGHTS.items():
            log_odds += weight * self.features[name]
        best_with_word = np.full(len(self.words.numbers), -np.inf)
        np.maximum.at(best_with_word, self.words.numbers, log_odds.take(self.words.rows))
        log_odds -= SAID_ALREADY * (self.features["one_word"] & (best_with_word.take(self.words.lasts) > log_odds))
        return np.round(1 / (1 + np.exp(-log_odds)), 4)


def candidates(
    page: NDArray[Any], spelling: NDArray[Any], flags: NDArray[np.uint8], keys: Texts, spellings: Texts
) -> Candidates:
    """Describe some whole pages' occurrences, which are in order. `spelling` numbers the `keys` and `spellings`."""
    row, firsts = numbered(paired(page, hash_texts(keys).take(spelling)))
    uses = np.bincount(row)
    names, tentative, persons = (
        np.bincount(row.compress(flags & bits == wanted), minlength=len(uses))
        for bits, wanted in ((NAME, NAME), (TENTATIVE, TENTATIVE), (TYPE_BITS, PERSON))
    )
    firm = uses - tentative
    is_name, shown = 2 * names > uses, _commonest(row, spelling)
    opens = np.flatnonzero(np.diff(page, prepend=-1))
    own_page = opens.searchsorted(firsts, "right") - 1
    length = np.log(np.diff(opens, append=len(page)).clip(SHORT_PAGE, LONG_PAGE) / USUAL_PAGE).take(own_page)

    phrase, distinct = numbered(paired(2 * shown.astype(np.int64) + is_name, np.zeros(len(shown), np.uint64)))
    own = Phrases(picked(keys, shown.take(distinct)), picked(spellings, shown.take(distinct)))
    parts, sizes = own.words, own.sizes
    commonness = words().traits[own.word_rows, 0] / TRAIT_UNITS
    rarity = np.add.reduceat(COMMON - commonness.clip(RARE, COMMON), parts.firsts[:-1]) / sizes
    size, repeats = sizes.take(phrase), np.log(uses)
    one_word = size == 1

    owners, places = members(parts.firsts, phrase)
    numbers = numbered(paired(own_page.take(owners), parts.hashes.take(places)))[0]
    said = PageWords(owners, numbers, numbers.take(firsts_of(size)[1:] - 1))
    word_uses = np.log(np.bincount(numbers, firm.take(owners)).clip(1))
    shared_words = np.bincount(owners, word_uses.take(numbers)) / size

    is_person = is_name & (2 * persons > uses)
    surname, uses_of_the_surname = _surnames(said.lasts, uses, is_name & one_word, is_person & ~one_word)
    features = {
        "base": np.ones(len(uses), np.bool_),
        "long_page": length,
        "repeats": repeats,
        "repeats_on_a_long_page": repeats * length.clip(0),
        "once": uses == 1,
        "tentative": firm == 0,
        "lateness": np.log1p(firsts - opens.take(own_page)),
        "termhood": np.log(termhood(own, is_name.take(distinct))).take(phrase),
        "rarity": rarity.take(phrase),
        "shared_words": shared_words,
        "shared_words_on_a_long_page": shared_words * length,
        "name": is_name,
        "person": is_person,
        "uses_of_the_surname": uses_of_the_surname,
        "surname": surname * (1 + repeats),
        "one_word": one_word,
        "repeats_of_one_word": one_word * repeats,
        "one_word_on_a_long_page": one_word * length,
        "long_on_a_long_page": (size > 2) * length,
        "words_beyond_four": (size - 4).clip(0),
    }
    return Candidates(page.take(firsts), shown, is_name, uses, said, features)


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


def _surnames(
    last_words: NDArray[np.int32], uses: NDArray[Any], is_short_name: NDArray[np.bool_], is_full_name: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.float64]]:
    """Return which short names end a full name of their page, and for each full name the log of its surname's uses."""
    short, full = np.flatnonzero(is_short_name), np.flatnonzero(is_full_name)
    is_surname, lifted = np.zeros(len(uses), np.bool_), np.zeros(len(uses))
    is_surname[short] = np.isin(last_words[short], last_words[full])
    lifted[full] = np.log1p(np.bincount(last_words[short], uses[short], last_words.max() + 1)[last_words[full]])
    return is_surname, lifted
