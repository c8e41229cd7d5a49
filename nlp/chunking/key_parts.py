"""The words of keys, and the shorter runs of words inside them, as hashes."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.hashing import MIXER, hash_spans
from nlp.arrays.texts import Parts, Texts

LONGEST_RUN = 8
SPACE = 32


def words_of(keys: Texts) -> Parts:
    """Split keys at their spaces."""
    count = keys.size + np.count_nonzero(keys.data[keys.offsets[0] : keys.offsets[-1]] == SPACE)
    (starts, ends), firsts = np.empty((2, count), np.int64), np.zeros(keys.size + 1, np.int64)
    _split(keys.data, keys.offsets, starts, ends, firsts)
    return Parts(keys.data, starts, ends, hash_spans(keys.data, starts, ends), firsts)


def inner_runs(words: Parts, chosen: NDArray[np.bool_]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Return each distinct run of words inside each chosen key, hashed as a key would be, and that key's number."""
    sizes = np.diff(words.firsts)
    firsts = np.flatnonzero(np.repeat(chosen, sizes))
    owners = np.repeat(np.flatnonzero(chosen), sizes[chosen])
    runs = []
    for length in range(1, LONGEST_RUN + 1):
        fits = (firsts + length <= words.firsts[owners + 1]) & (length < sizes[owners])
        firsts, owners = firsts[fits], owners[fits]
        runs.append((hash_spans(words.data, words.starts[firsts], words.ends[firsts + length - 1]), owners))
    hashes, owners = map(np.concatenate, zip(*runs, strict=True))
    _, distinct = np.unique(hashes + owners.astype(np.uint64) * MIXER, return_index=True)
    return hashes[distinct], owners[distinct]


@kernel
def _split(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    firsts: NDArray[np.int64],
) -> None:
    """Fill the last three arrays."""
    word = 0
    for key in range(len(offsets) - 1):
        starts[word] = offsets[key]
        for at in range(offsets[key], offsets[key + 1]):
            if data[np.uint64(at)] == SPACE:
                ends[word], starts[word + 1] = at, at + 1
                word += 1
        ends[word] = offsets[key + 1]
        word += 1
        firsts[key + 1] = word
