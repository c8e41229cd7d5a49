"""Split phrases into words, and list their subphrases: the shorter sequences of words inside them."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel, signed
from nlp.arrays.grouping import MIXER, Lookup, numbered
from nlp.arrays.spans import gather, hash_spans, hash_texts, picked
from nlp.arrays.texts import Parts, Texts
from nlp.english.lexicon import UNKNOWN, guess_singular, lexicon
from nlp.ranking import words as known

LONGEST_SUBPHRASE = 16
"""In words."""
SPACE = 32
JOINING = "of", "and", "for", "the", "in", "on", "to", "'s", "&"
HAS_CAPITAL, HAS_LOWER, HAS_DIGIT, HAS_HYPHEN = 1, 2, 4, 8
_BYTE_CLASSES = np.zeros(256, np.uint8)
_BYTE_CLASSES[65:91], _BYTE_CLASSES[97:123] = HAS_CAPITAL, HAS_LOWER
_BYTE_CLASSES[48:58], _BYTE_CLASSES[45] = HAS_DIGIT, HAS_HYPHEN


class Phrases:
    """A batch of phrases. Their keys are split into words once, and each word is looked up once."""

    def __init__(self, keys: Texts, spellings: Texts, hashes: NDArray[np.uint64] | None = None) -> None:
        """`spellings` are the phrases as they are shown. Pass the keys' `hashes` if they are at hand."""
        self.keys, self.spellings = keys, spellings
        self.hashes = hash_texts(keys) if hashes is None else hashes
        self.words = words_of(keys)
        self.sizes = np.diff(self.words.firsts)
        """How many words each key has."""
        self.byte_classes = np.empty(keys.size, np.uint8)
        """The bits HAS_CAPITAL to HAS_HYPHEN of each spelling. Only ASCII counts."""
        _classify(spellings.data, spellings.offsets, _BYTE_CLASSES, self.byte_classes)

    @cached_property
    def is_joining(self) -> NDArray[np.bool_]:
        """Which words are among JOINING."""
        return _joining().find(self.words.hashes) > 0

    @cached_property
    def singulars(self) -> Parts:
        """The words, each in the singular. Its `data` holds the keys, and then the new spellings."""
        return _in_singular(self.words)

    @cached_property
    def is_plural(self) -> NDArray[np.bool_]:
        return self.singulars.hashes != self.words.hashes

    @cached_property
    def word_rows(self) -> NDArray[np.int32]:
        """Each word's row in the ranker's model."""
        return known.words().rows(self.words.hashes)

    @cached_property
    def singular_rows(self) -> NDArray[np.int32]:
        rows, plurals = self.word_rows.copy(), np.flatnonzero(self.is_plural)
        rows[plurals] = known.words().rows(self.singulars.hashes[plurals])
        return rows

    def keys_between(self, firsts: NDArray[np.integer], lasts: NDArray[np.integer]) -> Texts:
        """Return the key of the words from each of `firsts` to each of `lasts`, with that last word in the singular."""
        words, singulars = self.words, self.singulars
        starts = np.column_stack([words.starts[firsts], singulars.starts[lasts]]).ravel()
        halves = gather(singulars.data, starts, np.column_stack([words.starts[lasts], singulars.ends[lasts]]).ravel())
        return Texts.view(halves.data, halves.offsets[::2].copy())


class Subphrases(NamedTuple):
    """Subphrase `i` lies inside phrase `owners[i]`. The owners are in order."""

    owners: NDArray[np.int64]
    hashes: NDArray[np.uint64]
    """Of the key that it would have on its own."""
    for_name: NDArray[np.bool_]
    """If that key has two rows, as Apple and apple do, whether it counts for the name. A lone row always gets it."""
    firsts: NDArray[np.int64]
    lasts: NDArray[np.int64]
    """Its first and last word, as places in `Phrases.words`."""
    as_written: NDArray[np.bool_]
    """One that ends in a plural is listed twice: in the singular, and as written, which may be an acronym ("HTTPS")."""


def subphrases_of(phrases: Phrases, chosen: NDArray[np.bool_] | None = None) -> Subphrases:
    """Say which keys each phrase holds inside it, or each `chosen` phrase. A key that it holds twice is listed once.

    This is the rule behind `total`: a phrase's uses also count for the row of each of these keys.
    """
    words = phrases.words
    sizes = phrases.sizes if chosen is None else phrases.sizes * chosen
    most = 2 * sizes * np.minimum(sizes, LONGEST_SUBPHRASE)
    (owners, firsts, lasts), as_written = np.empty((3, most.sum()), np.int64), np.empty(most.sum(), np.bool_)
    count = _list_subphrases(words.firsts, sizes, phrases.is_plural, owners, firsts, lasts, as_written)

    hashes = phrases.singulars.hashes.take(lasts[:count])
    longer = np.flatnonzero((lasts[:count] > firsts[:count]) | as_written[:count])
    first, last = firsts.take(longer), lasts.take(longer)
    hashes[longer] = hash_spans(words.data, words.starts.take(first), words.ends.take(last))
    respelled = np.flatnonzero(phrases.is_plural.take(last) & ~as_written.take(longer))
    hashes[longer[respelled]] = hash_texts(phrases.keys_between(first[respelled], last[respelled]))

    slots = np.full(1 << max(int(most.max(initial=0)).bit_length() + 1, 12), -1)
    count = _drop_repeats(owners, hashes, firsts, lasts, as_written, slots)
    for_name = (phrases.byte_classes & HAS_CAPITAL != 0).take(owners[:count])
    return Subphrases(owners[:count], hashes[:count], for_name, firsts[:count], lasts[:count], as_written[:count])


def words_of(keys: Texts) -> Parts:
    """Split keys at their spaces."""
    data, offsets = keys.data[keys.offsets[0] : keys.offsets[-1]], keys.offsets - keys.offsets[0]
    count = keys.size + np.count_nonzero(data == SPACE)
    (starts, ends), firsts = np.empty((2, count), np.int64), np.zeros(keys.size + 1, np.int64)
    _split(data, offsets, starts, ends, firsts)
    return Parts(data, starts, ends, hash_spans(data, starts, ends), firsts)


@cache
def _joining() -> Lookup:
    lookup = Lookup(1 << 9)  # In a nearly empty table, most other words miss at the first slot.
    lookup.number(hash_texts(Texts.of(JOINING)))
    return lookup


def _in_singular(words: Parts) -> Parts:
    is_inner = np.ones(words.size, np.bool_)
    is_inner[words.firsts[1:] - 1] = False  # A key's last word is in the singular already.
    inner = np.flatnonzero(is_inner)
    before_last, last = (words.data.take(words.ends.take(inner) - back, mode="clip") for back in (2, 1))
    plurals = inner[lexicon().plural_endings.take(256 * before_last.astype(np.int32) + last)]
    numbers, firsts = numbered(words.hashes[plurals])
    distinct = plurals.take(firsts)

    # The lexicon has the singulars of the words that it knows. Only the others are decoded, to guess theirs.
    spans, rows = np.array([words.starts[distinct], words.ends[distinct]]), lexicon().rows(words.hashes[distinct])
    listed, unknown = lexicon().singular_rows[rows], rows == UNKNOWN
    looked_up = picked(lexicon().words, listed[listed != UNKNOWN] - 1)
    guessed = Texts.of(map(guess_singular, gather(words.data, spans[0, unknown], spans[1, unknown]).strings()))
    data = np.concatenate([words.data, guessed.data, looked_up.data])
    data.flags.writeable = False
    spans[:, unknown] = len(words.data) + np.array([guessed.offsets[:-1], guessed.offsets[1:]])
    lines = len(words.data) + len(guessed.data) + looked_up.offsets
    spans[:, listed != UNKNOWN] = lines[:-1], lines[1:] - 1

    starts, ends, hashes = words.starts.copy(), words.ends.copy(), words.hashes.copy()
    starts[plurals], ends[plurals] = spans.take(numbers, axis=1)
    hashes[plurals] = hash_spans(data, spans[0], spans[1]).take(numbers)
    return Parts(data, starts, ends, hashes, words.firsts)


@kernel
def _split(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    firsts: NDArray[np.int64],
) -> None:
    """Fill the last three arrays. To spare a branch, every byte is noted as a word's end. Only a space's stays."""
    word = 0
    for key in range(len(offsets) - 1):
        for at in range(offsets[key], offsets[key + 1]):
            ends[np.uint64(word)] = at
            word += data[np.uint64(at)] == SPACE
        ends[word] = offsets[key + 1]
        word += 1
        firsts[key + 1] = word
    for word in range(1, firsts[-1]):
        starts[word] = ends[word - 1] + 1
    for key in range(len(offsets) - 1):
        starts[firsts[key]] = offsets[key]


@kernel
def _classify(
    data: NDArray[np.uint8], offsets: NDArray[np.int64], byte_classes: NDArray[np.uint8], found: NDArray[np.uint8]
) -> None:
    for text in range(len(found)):
        seen = 0
        for at in range(offsets[text], offsets[text + 1]):
            seen |= byte_classes[data[np.uint64(at)]]
        found[text] = seen


@kernel
def _list_subphrases(
    word_firsts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    is_plural: NDArray[np.bool_],
    owners: NDArray[np.int64],
    firsts: NDArray[np.int64],
    lasts: NDArray[np.int64],
    as_written: NDArray[np.bool_],
) -> int:
    """Fill the last four arrays, and return how many rows they got. A phrase's `as_written` rows follow its others."""
    count = np.uint64(0)
    for phrase in range(len(sizes)):
        start, end, own, has_plural = word_firsts[phrase], word_firsts[phrase] + sizes[phrase], count, False
        for first in range(start, end):
            has_plural |= is_plural[np.uint64(first)]
            for last in range(first, min(first + LONGEST_SUBPHRASE, end - (first == start))):
                owners[count], firsts[count], lasts[count], as_written[count] = phrase, first, last, False
                count += np.uint64(1)
        if has_plural:
            for row in range(own, count):
                owners[count], firsts[count], lasts[count], as_written[count] = phrase, firsts[row], lasts[row], True
                count += np.uint64(is_plural[lasts[row]])
    return signed(count)


@kernel
def _drop_repeats(
    owners: NDArray[np.int64],
    hashes: NDArray[np.uint64],
    firsts: NDArray[np.int64],
    lasts: NDArray[np.int64],
    as_written: NDArray[np.bool_],
    slots: NDArray[np.int64],
) -> int:
    """Move each owner's first row with each hash to the front, and return how many those are.

    `slots` is a hash table of the kept rows. A slot that holds a row of an earlier owner counts as empty.
    """
    kept, own_first, owner, mask = 0, 0, -1, np.uint64(len(slots) - 1)
    for row in range(len(hashes)):
        own_first = own_first if owners[row] == owner else kept
        owner, slot = owners[row], hashes[row] * MIXER >> np.uint64(32) & mask
        while slots[slot] >= own_first and hashes[slots[slot]] != hashes[row]:
            slot = slot + np.uint64(1) & mask
        if slots[slot] < own_first:
            slots[slot], to = kept, np.uint64(kept)
            owners[to], hashes[to], firsts[to], lasts[to] = owner, hashes[row], firsts[row], lasts[row]
            as_written[to] = as_written[row]
            kept += 1
    return kept
