"""The words that describe a phrase where it is used: "short battery life", and "battery life is short"."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nlp.english.lexicon import fold, hash_words
from nlp.ranking.runs import JOINING
from nlp.ranking.words import TRAIT_UNITS, TRAITS, words
from pipeline.store.arrays import as_array, as_numbers
from pipeline.store.columns import strings, whole

PREDICATE = (
    r"^ (?:is|are|was|were|(?:has|have|had) been|(?:seem|look|feel|sound|taste|remain)(?:s|ed)?|felt|became)"
    r"(?P<complement>(?: ?n['’]t)?(?:,? [a-z][a-z-]*){1,6})"
)
"""The verbs that link a subject to an adjective are a closed class."""
NEGATIONS, DEGREES = ("not", "n't", "n’t", "never"), ("a", "bit", "little", "and", "but")


def descriptions(lines: pa.Table) -> tuple[pa.Array, pa.Array]:
    """Return each describing word, and the number of its line."""
    complements = pc.struct_field(pc.extract_regex(whole(lines["right"]), PREDICATE), 0)
    found = [
        (word, row)
        for column, read in ((whole(lines["modifiers"]), _modifiers), (complements, _predicates))
        for row in as_numbers(pc.indices_nonzero(pc.binary_length(column))).tolist()
        for word in read(column[row].as_py())
    ]
    return strings(word for word, _ in found), as_array(np.array([row for _, row in found], np.int64))


def _modifiers(text: str) -> list[str]:
    return [word for word in text.lower().split() if word not in JOINING and any(map(str.isalpha, word))]


def _predicates(complement: str) -> Iterator[str]:
    """Yield the adjectives that a complement starts with, past any adverbs, unless they go on to a noun."""
    negation, parts = "", complement.replace(",", " and").split()
    for word, following in zip(parts, [*parts[1:], "and"], strict=True):
        if word in NEGATIONS:
            negation = "not "
        elif word in DEGREES or _class_of(word) == "adverb":
            negation *= word != "but"
        elif _class_of(word) == "adjective" and not ("a" in parts[:1] and "bit" not in parts and "little" not in parts):
            if _class_of(following) != "adjective" or following in DEGREES:  # "pretty good"
                yield negation + word
        else:
            return


@cache
def _class_of(word: str) -> str:
    """After a linking verb, a word that can be an adjective is one, unless it is more often an adverb."""
    shares = dict(zip(TRAITS, words().traits[words().rows(hash_words([fold(word).split()[-1]]))[0]], strict=True))
    if shares["adverb"] > 0 and shares["adverb"] >= shares["adjective"]:
        return "adverb"
    return "adjective" if shares["adjective"] >= TRAIT_UNITS / 8 else ""
