"""Store a segment's occurrences as integers, beside tables of their spellings and sentences, and read them back."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from pipeline.plan.stages import StageContext
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_numbers, as_texts, strings, whole
from pipeline.tasks.chunk.spellings import HASHED, SPELLINGS, first_uses, keys_of, with_key_hashes
from pipeline.tasks.schemas import OCCURRENCES

STORED = tables.required(
    ("page", pa.int64()),
    ("spelling", pa.int64()),  # A row of the table of spellings.
    ("offset", pa.int32()),  # Bytes from the start of its sentence.
    ("size", pa.int32()),
    ("flags", pa.uint8()),
)
COUNTED = "spelling", "flags"
"""The columns that counting reads."""
IN_BLOCKS = "page", *COUNTED
SENTENCES = tables.required(
    ("first", pa.int64()),  # The row of its first occurrence.
    ("on_page", pa.int64()),
    ("start", pa.int32()),  # Bytes from the start of the page, as the finder saw it.
    ("size", pa.int32()),
    ("hash", pa.int64()),
)
"""The sentences that hold an occurrence, in the same row groups as those."""
HASH_BITS = 40
"""How much of a sentence's hash is stored. It only has to tell the sentences of one item apart."""
BLOCK_OCCURRENCES, BLOCK_BYTES = 1_400_000, 16 << 20
"""A block ends at this many occurrences, or bytes of spellings. Each block lists its spellings afresh."""
SENTENCE_WEIGHT = 4
"""In counting, a sentence takes as much memory as this many occurrences."""
PLACE = ["page", "sentence_start", "start", "end", "sentence_end"]


def as_occurrences(*columns: object) -> pa.RecordBatch:
    """Make a batch from arrays of numbers and from `Texts`, in the order of OCCURRENCES."""
    return as_batch(OCCURRENCES, *columns)


def store_occurrences(context: StageContext, found: Iterable[pa.RecordBatch]) -> None:
    """Store batches of `schemas.OCCURRENCES`, and the tables that go beside them."""
    context.store(STORED, store(found, context.path), hold=COUNTED)


@dataclass(frozen=True)
class Block:
    """Some pages' occurrences, with the tables that they point to. Their numbers count from the block's start."""

    first: int
    """The number, in the segment, of the first occurrence."""
    occurrences: pa.RecordBatch
    sentences: pa.RecordBatch
    spellings: pa.RecordBatch

    @cached_property
    def keys(self) -> pa.LargeStringArray:
        """The key of each spelling."""
        return keys_of(self.spellings)


def store(found: Iterable[pa.RecordBatch], path: str) -> Iterator[pa.RecordBatch]:
    """Yield the STORED rows for `path`, and write the tables beside it."""
    with (
        tables.writing(tables.side_table(path, "sentences"), SENTENCES, hold=SENTENCES.names) as store_sentences,
        tables.writing(tables.side_table(path, "spellings"), SPELLINGS, hold=HASHED.names) as store_spellings,
    ):
        batches, row, first_spelling = filter(len, found), 0, 0
        while True:
            lookup, spellings, weight, size = Lookup(0), [], 0, 0
            for batch in batches:
                numbers, new = first_uses(lookup, as_texts(batch["spelling"]), as_texts(batch["key"]))
                spellings.append(new)
                store_sentences(sentences := _sentences(batch, row))
                page, start, end, opening = (as_numbers(column) for column in batch.columns[:4])
                numbers = numbers + np.int64(first_spelling)
                yield as_batch(STORED, page, numbers, start - opening, end - start, batch["flags"])
                row, size = row + len(batch), size + new.nbytes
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
    page, start, end, hashes = (column.take(firsts) for column in columns)
    return as_batch(SENTENCES, firsts + row, page, start, end - start, hashes >> 63 - HASH_BITS)


def blocks(path: str, columns: Iterable[str] = IN_BLOCKS) -> Iterator[Block]:
    """Yield all the occurrences of a segment."""
    read = partial(tables.read, last_use=True)
    batches = zip(read(path, list(columns)), read(tables.side_table(path, "sentences")), strict=True)
    following, first, first_spelling = next(batches, None), 0, 0
    for spellings in read(tables.side_table(path, "spellings")):
        held = []
        while following and following[0]["spelling"][0].as_py() < first_spelling + len(spellings):
            held.append(following)
            following = next(batches, None)
        found, sentences = (pa.concat_batches(each) for each in zip(*held, strict=True))
        held.clear()
        found, sentences = _minus(found, "spelling", first_spelling), _minus(sentences, "first", first)
        yield Block(first, found, sentences, with_key_hashes(spellings))
        first, first_spelling = first + len(found), first_spelling + len(spellings)
        del found, sentences


def _minus(batch: pa.RecordBatch, name: str, amount: int) -> pa.RecordBatch:
    less = np.subtract(as_numbers(batch[name]), amount, out=np.empty(len(batch), np.int32), casting="unsafe")
    return batch.set_column(batch.schema.get_field_index(name), name, as_array(less))


def rows_of_keys(path: str, keys: Iterable[str]) -> NDArray[np.int64]:
    """Return the numbers of the occurrences with any of some keys. Only their `spelling` column is read."""
    wanted = strings(keys)
    spellings = tables.read(tables.side_table(path, "spellings"))
    chosen = whole(pa.chunked_array([pc.is_in(keys_of(rows), wanted) for rows in spellings], pa.bool_()))
    found, first = [np.empty(0, np.int64)], 0
    for batch in tables.read(path, ["spelling"]) if chosen.true_count else ():
        found.append(as_numbers(pc.indices_nonzero(chosen.take(batch["spelling"]))).astype(np.int64) + first)
        first += len(batch)
    return np.concatenate(found)


def rows_on_page(path: str, page: int) -> NDArray[np.int64]:
    """Return the numbers of a page's occurrences."""
    for group in tables.groups_holding(path, "page", np.array([page])):
        [batch] = tables.read_groups(path, [group], ["page"])
        return np.flatnonzero(as_numbers(batch["page"]) == page) + tables.group_edges(path)[group]
    return np.empty(0, np.int64)


def places(path: str, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a row for each of PLACE, for the occurrences with some numbers, which are in order."""
    found, edges = np.empty((len(PLACE), len(rows)), np.int64), tables.group_edges(path)
    cuts = rows.searchsorted(edges)
    groups = np.flatnonzero(np.diff(cuts)).tolist()
    batches = tables.read_groups(path, groups, ["offset", "size"])
    sentences = tables.read_groups(tables.side_table(path, "sentences"), groups, ["first", "on_page", "start", "size"])
    for group, batch, held in zip(groups, batches, sentences, strict=True):
        own = slice(cuts[group], cuts[group + 1])
        offset, size = (as_numbers(column).take(rows[own] - edges[group]) for column in batch.columns)
        sentence = as_numbers(held["first"]).searchsorted(rows[own], "right") - 1
        page, opening, length = (as_numbers(held[name]).take(sentence) for name in ("on_page", "start", "size"))
        found[:, own] = page, opening, opening + offset, opening + offset + size, opening + length
    return found


def spelled(path: str, rows: NDArray[np.int64]) -> pa.Table:
    """Return the `spelling`, `key` and `flags` of the occurrences with some numbers."""
    found = _rows_at(path, rows, ["spelling", "flags"])
    spellings = _rows_at(tables.side_table(path, "spellings"), as_numbers(whole(found["spelling"])), SPELLINGS.names)
    return pa.table({"spelling": spellings["spelling"], "key": keys_of(spellings), "flags": found["flags"]})


def _rows_at(path: str, rows: NDArray[np.int64], columns: list[str]) -> pa.Table:
    edges = tables.group_edges(path)
    owners = edges.searchsorted(rows, "right") - 1
    groups = np.unique(owners)
    batches = tables.read_groups(path, groups.tolist(), columns)
    taken = [
        batch.take(as_array(rows[owners == group] - edges[group])) for group, batch in zip(groups, batches, strict=True)
    ]
    if not taken:
        return tables.read_rows(path, 0, 0).select(columns)
    return pa.Table.from_batches(taken).take(as_array(owners.argsort(kind="stable").argsort()))
