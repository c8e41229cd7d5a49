"""Write text with one character for each token, so that regular expressions can match the shape of a sentence.

A token's symbol is the word itself if it is one that shapes definitions, and otherwise its tag.
"""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_spans, hash_texts
from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for
from nlp.tagging import penn

_THEMSELVES = "the any that which who as of in to by for with if or and one also defined definition meaning"
WORDS = {
    "a": "a an",
    "be": "is are",
    "been": "be been being",
    "was": "was were",
    "have": "has have",
    "this": "this these such",
    "I": "i my me",
    "we": "we our us",
    "you": "you your",
    "he": "he she his her him",
    "it": "it they its their",
    "not": "not n't n’t no never",
    "very": "very quite really too pretty rather so",
    "but": "but whereas while",
    "when": "when whenever where",
    "used": "used based characterized characterised composed calculated computed formed obtained designed",
    "good": "good great nice excellent fine best bad poor worst terrible awful",
    "called": "called termed dubbed nicknamed",
    "call": "call calls",
    "known": "known referred",
    "term": "term terms",
    "define": "define defines",
    "means": "means mean denotes denote signifies",
    "refers": "refers refer",
    "stands": "stands",
    "describes": "describes describe measures represents represent shows states holds involves includes specifies",
    "consists": "consists consist comprises",
    "occurs": "occurs occur exists exist happens happen arises arise",
    "kind": "kind type form process way method measure amount set",
    "example": "example instance",
    "said": "said says say",
    "QUOTE": "\" ' “ ” ‘ ’ « » `",
    "DASH": "- -- – —",
    "OPEN": "( [",
    "CLOSE": ") ]",
    "COMMA": ",",
    "COLON": ":",
    "SEMICOLON": ";",
    "STOP": ".",
    "ASKS": "? !",
    **{word: word for word in _THEMSELVES.split()},
}
NAMES = (*penn.NAMES, *WORDS)
_COLUMNS = "starts", "ends", "tags", "openings"
FIRST = 0x80
"""The first symbol's code, which is past all that has a meaning in a pattern."""
SYMBOLS = {name: chr(FIRST + number) for number, name in enumerate(NAMES)}


class Tokens(NamedTuple):
    symbols: str
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    tags: NDArray[np.uint8]
    codes: NDArray[np.uint8]
    """Each symbol's place in NAMES."""
    hashes: NDArray[np.uint64]
    bounds: NDArray[np.int64]
    """Each sentence's first token, and then the number of tokens."""

    def are(self, names: str, at: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Say which of some tokens have one of the named symbols."""
        return np.isin(self.codes.take(at, mode="clip"), [NAMES.index(name) for name in names.split()])

    def by_text(self, texts: Texts) -> list[str]:
        return [self.symbols[first:end] for first, end in pairwise(self.starts.searchsorted(texts.offsets).tolist())]


def pattern(names: str) -> re.Pattern[str]:
    """Compile a regular expression over the names of symbols. Spaces mean nothing."""
    return re.compile(re.sub(r"[A-Za-z]+", lambda name: SYMBOLS[name[0]], names).replace(" ", ""))


def tokens_of(texts: Texts) -> Tokens | None:
    """Tag texts. Return None if they hold no token."""
    with engine_for() as engine:
        pieces = [[np.array(getattr(each, name)) for name in _COLUMNS] for each in engine.tag(texts)]
    if not any(len(piece[0]) for piece in pieces):
        return None
    starts, ends, tags, openings = map(np.concatenate, zip(*pieces, strict=True))
    lookup, numbers = _words()
    rows = lookup.find(hashes := hash_spans(texts.data, starts, ends))
    codes = np.where(rows, numbers[rows], tags).astype(np.uint8)
    symbols = (codes + FIRST).tobytes().decode("latin-1")
    return Tokens(symbols, starts, ends, tags, codes, hashes, np.append(np.flatnonzero(openings), len(starts)))


@cache
def _words() -> tuple[Lookup, NDArray[np.int64]]:
    numbers = {
        form: NAMES.index(name)
        for name, words in WORDS.items()
        for word in words.split()
        for form in (word, word.capitalize())
    }
    return Lookup.of(hash_texts(Texts.of(numbers))), np.array([0, *numbers.values()])
