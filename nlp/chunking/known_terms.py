"""Keep a known term whole, though a word in it is no noun or adjective: "peace of mind", "first aid", "used car".

`models/training/known_terms.py` gathers them. Every other such term is left to the corpus (`nlp.chunking.candidates`).
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from nlp import weights
from nlp.arrays.compiled import helper, kernel
from nlp.arrays.hashing import MIXER
from nlp.arrays.lookup import Lookup
from nlp.english import traits
from nlp.tagging import penn
from nlp.tagging.engines import Tagged

FIRST_WORD = traits.QUANTIFIER | traits.ORDINAL
ANCHOR_TAGS = sum(1 << tag for tag in (penn.VBD, penn.VBG, penn.VBN, penn.CD, penn.POS))
Bytes = NDArray[np.uint8]


def join(tagged: Tagged, word_stems: NDArray[np.uint64], tags: Bytes, barriers: Bytes) -> None:
    """Tag the words of known terms as adjectives and a last noun in `tags`, and lift the barriers between them."""
    spans = np.empty((5 * len(tags), 2), np.int32)
    spans = spans[: _places(tagged.traits, tagged.tags, tagged.openings, spans)]
    _join(spans, _known().find(hashes(spans, tagged.words, word_stems)), tags, barriers)


def hashes(spans: NDArray[np.int32], words: NDArray[np.int32], word_stems: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """Return a hash of each span of tokens, which is the same in any case and for singular and plural."""
    found = np.empty(len(spans), np.uint64)
    _hash(spans, words, word_stems, found)
    return found


@cache
def _known() -> Lookup:
    return Lookup.of(weights.load("known_terms")["terms"])


@helper
def _may_modify(before_traits: int, before_tag: int) -> bool:
    """Say whether a participle can open a phrase here. It cannot after a subject or "have": "they used cars"."""
    subject = before_tag <= penn.NNPS or before_tag in (penn.PRP, penn.WDT, penn.WP, penn.RB)
    return not subject and not before_traits & traits.AUXILIARY


@kernel
def _places(token_traits: NDArray[np.int64], tags: Bytes, openings: Bytes, spans: NDArray[np.int32]) -> int:
    """Fill `spans` with the runs of tokens that are worth looking up, and return how many there are."""
    count = 0
    for token in range(len(tags)):
        own, tag = token_traits[token], tags[token]
        if (tag == penn.JJ) & (tags[token - 1] <= penn.NNPS) & (openings[token] == 0):  # "accounts payable"
            spans[count, 0], spans[count, 1] = token - 1, token + 1
            count += token + 1 == len(tags) or tags[token + 1] > penn.JJS or openings[token + 1] != 0
        if not own & (FIRST_WORD | traits.OF) | ANCHOR_TAGS >> tag & 1:
            continue
        before_tag = penn.XX if openings[token] else tags[token - 1]
        if own & traits.OF or tag == penn.POS:
            first, opens = token - 1, before_tag <= penn.JJS
        elif tag == penn.CD:  # "One Direction"
            first, opens = token, token + 1 < len(tags) and own & token_traits[token + 1] & traits.CAPITALISED != 0
        elif own & FIRST_WORD:
            first, opens = token, True
        else:
            first, opens = token, openings[token] != 0 or _may_modify(token_traits[token - 1], before_tag)
            if before_tag <= penn.NNP and tag != penn.VBD:  # "gene silencing"
                spans[count, 0], spans[count, 1] = token - 1, token + 1
                count += 1
        for last in range(token + 1, min(token + 3, len(tags)) if opens else 0):
            if openings[last]:
                break
            if tags[last] <= penn.NNPS or tags[last] == penn.VBG:
                spans[count, 0], spans[count, 1] = first, last + 1
                count += 1
                if first < token and not openings[first] and tags[first - 1] <= penn.JJS:  # "New Year's Eve"
                    spans[count, 0], spans[count, 1] = first - 1, last + 1
                    count += 1
    return count


@kernel
def _hash(
    spans: NDArray[np.int32], words: NDArray[np.int32], word_stems: NDArray[np.uint64], found: NDArray[np.uint64]
) -> None:
    for span in range(len(spans)):
        hashed = MIXER
        for token in range(spans[span, 0], spans[span, 1]):
            hashed = (hashed ^ hashed >> np.uint64(29) ^ word_stems[words[token]]) * MIXER
        found[span] = hashed


@kernel
def _join(spans: NDArray[np.int32], known: NDArray[np.int32], tags: Bytes, barriers: Bytes) -> None:
    for span in range(len(spans)):
        if known[span]:
            for token in range(spans[span, 0], spans[span, 1] - 1):
                tags[token], barriers[token + 1] = min(tags[token], penn.JJ), False
            tags[spans[span, 1] - 1] = penn.NN
