"""Keep a user's own terms whole, whatever their words' tags are."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_texts
from nlp.arrays.texts import Texts
from nlp.chunking import keys
from nlp.english.lexicon import lexicon
from nlp.tagging import penn
from nlp.tagging.engines import Engine, Tagged
from nlp.tagging.vocabulary import Vocabulary

Chunks = NDArray[np.int32]


def keys_of(terms: Sequence[str], engine: Engine) -> list[str]:
    """Return the key that each term has as a phrase, or "" for one with no visible character."""
    texts, found = Texts.of(" ".join(term.split()) for term in terms), [""] * len(terms)
    for tagged in engine.tag(texts):
        numbers, firsts = np.unique(texts.offsets.searchsorted(tagged.starts, "right") - 1, return_index=True)
        chunks = np.column_stack([firsts, np.append(firsts[1:], len(tagged.tags))]).astype(np.int32)
        written = keys.keys_and_spellings(texts.data, tagged, engine.vocabulary, chunks)[0]
        for number, key in zip(numbers.tolist(), written.strings(), strict=True):
            found[number] = key
    return found


class UserTerms:
    """A run of tokens is a use of a term if it has the term's key."""

    def __init__(self, term_keys: Sequence[str]) -> None:
        starts = [key[: edge.end()] for key in term_keys for edge in re.finditer(r"\w+|\S", key)]
        starts += lexicon().singulars(starts)
        self._keys, self._starts = (Lookup.of(hash_texts(Texts.of(each))) for each in (term_keys, starts))

    def kept_whole(self, data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary, chunks: Chunks) -> Chunks:
        """Return the chunks, with each use that lies within none of them as a chunk of its own."""
        owners, cut, taken = np.full(len(tagged.tags), -1), set(), 0
        for chunk, (first, end) in enumerate(chunks.tolist()):
            owners[first:end] = chunk
        for number, (first, end) in enumerate(self._uses(data, tagged, known), len(chunks)):
            if first >= taken and not owners[first] == owners[end - 1] >= 0:
                cut.update(owners[first:end].tolist())
                owners[first:end], taken = number, end
        edges = np.flatnonzero(np.diff(owners, prepend=-1, append=-1))
        runs = np.column_stack([edges[:-1], edges[1:]]).astype(np.int32)
        # The rest of a chunk that a term overlaps is kept only if it ends in a noun.
        headless = np.isin(owners[runs[:, 0]], list(cut)) & (tagged.tags[runs[:, 1] - 1] > penn.NNPS)
        return runs[(owners[runs[:, 0]] >= 0) & ~headless]

    def _uses(self, data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary) -> list[list[int]]:
        """Return each use as its first token and the token after its last: from the left, and the longest first."""
        runs, uses = (np.arange(len(tagged.tags))[:, None] + [0, 1]).astype(np.int32), []
        while len(runs):
            hashes = hash_texts(keys.keys_and_spellings(data, tagged, known, runs)[0])
            uses += runs[self._keys.find(hashes) != 0].tolist()
            goes_on = (runs[:, 1] < len(tagged.tags)) & (tagged.openings.take(runs[:, 1], mode="clip") == 0)
            runs = runs[goes_on & (self._starts.find(hashes) != 0)] + np.array([0, 1], np.int32)
        return sorted(uses, key=lambda use: (use[0], -use[1]))
