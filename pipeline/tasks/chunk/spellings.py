"""A table of spellings and their keys. Most of a key is its spelling in lower case, so only its ending is stored."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import HIGH_BITS, LOW_BITS, eight_bytes, first_marked, helper, kernel, put_eight_bytes
from nlp.arrays.grouping import MIXER, Lookup, firsts_of
from nlp.arrays.spans import gather, hash_texts, picked
from nlp.arrays.texts import Texts
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_column, as_numbers, as_texts, whole

SPELLINGS = tables.required(("spelling", pa.large_string()), ("cut", pa.int32()), ("ending", pa.large_string()))
"""A key is the spelling less its last `cut` bytes, with A to Z in lower case, and then the `ending`."""
KEY_HASH = pa.field("key_hash", pa.uint64(), nullable=False)
"""Rows carry it from stage to stage in memory. It is not stored, since it would be a tenth of the cache."""
HASHED = SPELLINGS.append(KEY_HASH)
BLOCK = 8

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]


def first_uses(known: Lookup, spellings: Texts, keys: Texts) -> tuple[NDArray[np.int32], pa.RecordBatch]:
    """Number each pair of a spelling and its key, and return the HASHED rows of those that are new to `known`."""
    key_hashes = hash_texts(keys)
    known.reserve(keys.size)
    numbers, new = known.number(hash_texts(spellings) * MIXER + key_hashes)
    written, shared = picked(spellings, new), np.empty(len(new), np.int64)
    starts, ends = keys.offsets[:-1].take(new), keys.offsets[1:].take(new)
    _count_shared(*written, keys.data, starts, ends, shared)
    endings = gather(keys.data, starts + shared, ends)
    return numbers, as_batch(HASHED, written, np.diff(written.offsets) - shared, endings, key_hashes.take(new))


def keys_of(rows: pa.RecordBatch | pa.Table) -> pa.LargeStringArray:
    """Return the key of each row of a table that has the columns of SPELLINGS."""
    spellings, endings = (as_texts(whole(rows[name])) for name in ("spelling", "ending"))
    offsets = firsts_of(np.diff(spellings.offsets) - as_numbers(whole(rows["cut"])) + np.diff(endings.offsets))
    keys = np.empty(offsets[-1] + BLOCK, np.uint8)
    _write_keys(*spellings, *endings, offsets, keys)
    return as_column(Texts.view(keys[:-BLOCK], offsets))


def with_key_hashes(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Add KEY_HASH as the last column, to rows that were read from a file."""
    if KEY_HASH.name in rows.schema.names:
        return rows
    return rows.append_column(KEY_HASH, as_array(hash_texts(as_texts(keys_of(rows)))))


@helper
def _lowered(block: np.uint64) -> np.uint64:
    """Return eight bytes with A to Z in lower case."""
    low = block & ~HIGH_BITS
    from_a, past_z = low + LOW_BITS * np.uint64(0x80 - 0x41), low + LOW_BITS * np.uint64(0x7F - 0x5A)
    return block | (from_a & ~past_z & ~block & HIGH_BITS) >> np.uint64(2)


@kernel
def _count_shared(
    spellings: Bytes, starts: Offsets, keys: Bytes, key_starts: Offsets, key_ends: Offsets, shared: Offsets
) -> None:
    """Fill in how many bytes, of whole characters, each key shares with the start of its spelling in lower case."""
    for row in range(len(shared)):
        start, key_start, size, step = starts[row], key_starts[row], 0, BLOCK
        key_size = key_ends[row] - key_start
        most = min(starts[row + 1] - start, key_size)
        while step == BLOCK and size < most:
            differences = _lowered(eight_bytes(spellings, start + size)) ^ eight_bytes(keys, key_start + size)
            step = first_marked(differences | (differences & ~HIGH_BITS) + ~HIGH_BITS)
            size += step
        size = min(size, most)
        while 0 < size < key_size and keys[key_start + size] & 0xC0 == 0x80:
            size -= 1
        shared[row] = size


@kernel
def _write_keys(
    spellings: Bytes, starts: Offsets, endings: Bytes, ending_starts: Offsets, key_starts: Offsets, keys: Bytes
) -> None:
    """Fill `keys`, in whole blocks. The next copy overwrites the excess."""
    for row in range(len(key_starts) - 1):
        ending = ending_starts[row + 1] - ending_starts[row]
        start, turn = key_starts[row], key_starts[row + 1] - ending
        for at in range(0, turn - start, BLOCK):
            put_eight_bytes(keys, start + at, _lowered(eight_bytes(spellings, starts[row] + at)))
        for at in range(0, ending, BLOCK):
            put_eight_bytes(keys, turn + at, eight_bytes(endings, ending_starts[row] + at))
