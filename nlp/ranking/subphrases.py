"""Split keys into words, and list their subphrases: the shorter runs of words inside them."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import MIXER, gather, hash_spans, hash_texts
from nlp.arrays.texts import Parts, Texts
from nlp.english.lexicon import lexicon

LONGEST_SUBPHRASE = 16
SPACE = 32
JOINING = "of", "and", "for", "the", "in", "on", "to", "'s", "&"


class Subphrases(NamedTuple):
    """Run number `i` is the words `firsts[i]` to `lasts[i]`, both included, of key `owners[i]`."""

    owners: NDArray[np.int64]
    firsts: NDArray[np.int64]
    lasts: NDArray[np.int64]
    hashes: NDArray[np.uint64]
    """Of the key that the run would have on its own."""
    as_written: NDArray[np.bool_]
    """A run that ends in a plural comes twice: in the singular, and as written, which is the key of an acronym."""


def words_of(keys: Texts) -> Parts:
    """Split keys at their spaces."""
    count = keys.size + np.count_nonzero(keys.data[keys.offsets[0] : keys.offsets[-1]] == SPACE)
    (starts, ends), firsts = np.empty((2, count), np.int64), np.zeros(keys.size + 1, np.int64)
    _split(keys.data, keys.offsets, starts, ends, firsts)
    return Parts(keys.data, starts, ends, hash_spans(keys.data, starts, ends), firsts)


def is_joining(words: Parts) -> NDArray[np.bool_]:
    """Say which words only join others."""
    return _joining().find(words.hashes) > 0


@cache
def _joining() -> Lookup:
    return Lookup.of(hash_texts(Texts.of(JOINING)))


def in_singular(words: Parts) -> Parts:
    """Return the words, each in the singular. The new ones are put after the old in `data`."""
    inner = np.ones(words.size, np.bool_)
    inner[words.firsts[1:] - 1] = False  # A key's last word is in the singular already.
    endings = words.data.take(words.ends - 2, mode="clip"), words.data.take(words.ends - 1, mode="clip")
    plurals = np.flatnonzero(inner & lexicon().plural_endings[endings])
    numbers, distinct = Lookup(len(plurals)).number(words.hashes[plurals])
    spelled = gather(words.data, words.starts[plurals[distinct]], words.ends[plurals[distinct]])
    singulars = Texts.of(lexicon().singulars(spelled.strings()))
    starts, ends, hashes, offsets = words.starts.copy(), words.ends.copy(), words.hashes.copy(), singulars.offsets
    starts[plurals], ends[plurals] = len(words.data) + offsets[numbers], len(words.data) + offsets[numbers + 1]
    hashes[plurals] = hash_texts(singulars)[numbers]
    data = np.concatenate([words.data, singulars.data])
    data.flags.writeable = False
    return Parts(data, starts, ends, hashes, words.firsts)


def keys_of_subphrases(words: Parts, singulars: Parts, firsts: NDArray[np.int64], lasts: NDArray[np.int64]) -> Texts:
    """Return the key that each run of words would have on its own."""
    starts = np.column_stack([words.starts[firsts], singulars.starts[lasts]]).ravel()
    halves = gather(singulars.data, starts, np.column_stack([words.starts[lasts], singulars.ends[lasts]]).ravel())
    return Texts.view(halves.data, halves.offsets[::2].copy())


def subphrases_of(words: Parts, singulars: Parts) -> Subphrases:
    """Return each distinct run of words inside each key."""
    sizes = np.diff(words.firsts)
    owners, firsts = np.repeat(np.arange(len(sizes)), sizes), np.arange(words.size)
    room = np.minimum(words.firsts[owners + 1] - firsts, sizes[owners] - 1).clip(max=LONGEST_SUBPHRASE)
    owners, firsts = np.repeat(owners, room), np.repeat(firsts, room)
    lasts = firsts + np.arange(len(firsts)) - np.repeat(room.cumsum() - room, room)
    hashes = hash_spans(words.data, words.starts[firsts], words.ends[lasts])
    plural = np.flatnonzero((singulars.hashes != words.hashes)[lasts])
    as_written, hashes[plural] = (
        hashes[plural],
        hash_texts(keys_of_subphrases(words, singulars, firsts[plural], lasts[plural])),
    )
    runs, hashes = np.append(np.arange(len(firsts)), plural), np.append(hashes, as_written)
    _, distinct = Lookup(len(runs)).number(hashes + owners[runs].view(np.uint64) * MIXER)
    runs = runs[distinct]
    return Subphrases(owners[runs], firsts[runs], lasts[runs], hashes[distinct], distinct >= len(firsts))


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
