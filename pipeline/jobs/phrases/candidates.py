"""Which merged rows are phrases. Nothing else in the ranking sees the others.

A row whose uses are all tentative (`nlp.chunking.candidates`) stands if it is used more often than its words could
bring about by chance. The rule reads only the row's key and count, so a row that stands in a slice stands in the whole.
"""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.lookup import Lookup
from nlp.arrays.texts import Texts
from nlp.english import traits, wordlists
from nlp.english.lexicon import hash_words, lexicon
from nlp.ranking.runs import words_of
from pipeline.store.arrays import as_mask, as_numbers, as_texts

FEWEST_USES = 2
COMMONPLACE = 400
"""In uses per million words. If even its rarest word is commoner, a candidate needs one use more."""


def standing(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Return those of some merged rows that are to be ranked."""
    counts = as_numbers(rows["count"])
    stands = counts > as_numbers(rows["tentative"])
    if stands.all():
        return rows
    if (repeated := ~stands & (counts >= FEWEST_USES)).any():
        stands[repeated] = counts[repeated] >= uses_needed(as_texts(rows["key"].filter(as_mask(repeated))))
    return rows.filter(as_mask(stands))


def uses_needed(keys: Texts) -> NDArray[np.float64]:
    """Return how many uses confirm each candidate. None confirm "same thing" or "next step"."""
    words = words_of(keys)
    firsts, counting = words.firsts[:-1], _counting_words().find(words.hashes) != 0
    rarest = np.minimum.reduceat(
        np.where(counting, np.inf, lexicon().per_million[lexicon().rows(words.hashes)]), firsts
    )
    return np.where(rarest > COMMONPLACE, np.where(counting[firsts], np.inf, FEWEST_USES + 1), FEWEST_USES)


@cache
def _counting_words() -> Lookup:
    wanted = traits.QUANTIFIER | traits.ORDINAL
    return Lookup.of(hash_words([word for word, own in wordlists.TRAITS.items() if own & wanted]))
