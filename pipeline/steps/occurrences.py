"""Store what a finder found as integers, with each sentence and each distinct spelling once, and read it back.

The spellings are numbered afresh for each block of about a million occurrences, which bounds memory. A block
is a row group of their table.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nlp.arrays.hashing import hash_texts
from nlp.arrays.lookup import Lookup, paired
from pipeline.steps import page_table
from pipeline.steps.spellings import SPELLINGS, keys_of, with_keys
from pipeline.store import tables
from pipeline.store.arrays import as_array, as_batch, as_numbers, as_texts
from pipeline.store.rows import values_at

STORED = tables.required(
    ("page", pa.int64()),
    ("spelling", pa.int64()),  # A row of the table of spellings.
    ("offset", pa.int32()),  # Bytes from the start of its sentence.
    ("size", pa.int32()),
    ("reading", pa.uint8()),
)
SENTENCES = tables.required(
    ("first", pa.int64()),  # The row of its first occurrence.
    ("start", pa.int32()),  # Bytes from the start of the page, as the finder saw it.
    ("size", pa.int32()),
    ("hash", pa.int64()),
)
"""The sentences that hold an occurrence, in the same row groups as those."""
HASH_BITS = 40
"""What is kept of a sentence's hash. It has only to tell apart the sentences of one item."""
BLOCK_OCCURRENCES, BLOCK_BYTES = 1_400_000, 16 << 20
SENTENCE_WEIGHT = 4
"""In counting, a sentence takes as much memory as this many occurrences."""


class Block(NamedTuple):
    """Some pages' occurrences, with the tables that they point to. Their numbers count from the block's start."""

    first: int
    """The number, in the segment, of the first occurrence."""
    occurrences: pa.RecordBatch
    sentences: pa.RecordBatch
    spellings: pa.RecordBatch
    keys: pa.LargeStringArray
    """One for each spelling."""


def store(found: Iterable[pa.RecordBatch], text: str, path: str) -> Iterator[pa.RecordBatch]:
    """Yield the STORED rows for `path`, and write the tables beside it. `text` is the table of whole pages."""
    tables.write(page_table.path_of(path), page_table.PAGE_TABLE, page_table.described(tables.read(text)))
    with (
        tables.writing(tables.beside(path, "sentences"), SENTENCES) as store_sentences,
        tables.writing(tables.beside(path, "spellings"), SPELLINGS) as store_spellings,
    ):
        batches, row, first_spelling = filter(len, found), 0, 0
        while True:
            lookup, spellings, weight, size = Lookup(0), [], 0, 0
            for batch in batches:
                lookup.reserve(len(batch))
                written = batch["spelling"], batch["key"]
                numbers, new = lookup.number(paired(*(hash_texts(as_texts(column)) for column in written)))
                spellings.append(with_keys(*(values_at(column, new) for column in written)))
                store_sentences(sentences := _sentences(batch, row))
                page, start, end, opening = (as_numbers(column) for column in batch.columns[:4])
                numbers = numbers + np.int64(first_spelling)
                yield as_batch(STORED, page, numbers, start - opening, end - start, batch["reading"])
                row, size = row + len(batch), size + spellings[-1].nbytes
                weight += len(batch) + SENTENCE_WEIGHT * len(sentences)
                if weight >= BLOCK_OCCURRENCES or size >= BLOCK_BYTES:
                    break
            if not spellings:
                return
            store_spellings(pa.concat_batches(spellings))
            first_spelling += lookup.size


def _sentences(batch: pa.RecordBatch, row: int) -> pa.RecordBatch:
    columns = [as_numbers(batch[name]) for name in ("page", "sentence_start", "sentence_end", "sentence")]
    opens = np.ones(len(batch), np.bool_)
    opens[1:] = np.logical_or.reduce([column[1:] != column[:-1] for column in columns])
    firsts = np.flatnonzero(opens)
    start, end, hashes = (column.take(firsts) for column in columns[1:])
    return as_batch(SENTENCES, firsts + row, start, end - start, hashes >> 63 - HASH_BITS)


def blocks(path: str, columns: Iterable[str] = ("page", "spelling", "reading")) -> Iterator[Block]:
    """Yield all the occurrences of a segment."""
    batches = zip(tables.read(path, list(columns)), tables.read(tables.beside(path, "sentences")), strict=True)
    following, first, first_spelling = next(batches, None), 0, 0
    for spellings in tables.read(tables.beside(path, "spellings")):
        held = []
        while following and following[0]["spelling"][0].as_py() < first_spelling + len(spellings):
            held.append(following)
            following = next(batches, None)
        found, sentences = (pa.concat_batches(each) for each in zip(*held, strict=True))
        held.clear()
        found, sentences = _less(found, "spelling", first_spelling), _less(sentences, "first", first)
        yield Block(first, found, sentences, spellings, keys_of(spellings))
        first, first_spelling = first + len(found), first_spelling + len(spellings)


def _less(batch: pa.RecordBatch, name: str, amount: int) -> pa.RecordBatch:
    return batch.set_column(batch.schema.get_field_index(name), name, as_array(as_numbers(batch[name]) - amount))
