"""Find the uses of a phrase among a run's occurrences, with the other phrases of their sentences."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_texts
from nlp.names import use_bits
from pipeline.run import Run
from pipeline.store.columns import as_array, as_numbers, as_texts, numbers_of, whole
from pipeline.tasks.count.kept_pages import KeptBlock
from pipeline.tasks.schemas import ROW_BITS

AS_COMMON, AS_NAME, ITSELF = 1, 2, 4


class Uses(NamedTuple):
    """Some uses, in the order of the text."""

    places: NDArray[np.int64]
    """As `evidence.sentences_at` takes them."""
    sentences: NDArray[np.int64]
    """The hash of each one's sentence."""
    neighbours: pa.Table
    """The `key`, `place` and `sentence` of each other phrase in those sentences."""


def find(run: Run, rows: pa.Table) -> Iterator[Uses]:
    """Yield the uses of some ranked rows: a phrase's own, which is the first, and the longer ones that hold it."""
    lookup = Lookup(len(rows))
    numbers, _ = lookup.number(hash_texts(as_texts(whole(rows["key"]).cast(pa.large_string()))))
    wanted = np.zeros(lookup.size + 1, np.uint8)
    np.bitwise_or.at(wanted, numbers + 1, numbers_of(rows["readings"]).astype(np.uint8))
    wanted[numbers[0] + 1] |= ITSELF
    for number, segment in enumerate(run.with_text):
        for counted in run.occurrences(segment):
            by_spelling = wanted.take(lookup.find(as_numbers(counted.block.spellings["key_hash"])))
            if by_spelling.any() and len((found := _in_block(counted, by_spelling, number)).places):
                yield found


def _in_block(counted: KeptBlock, by_spelling: NDArray[np.uint8], segment: int) -> Uses:
    block, firsts = counted.block, as_numbers(counted.block.sentences["first"])
    _, spelling, reading = map(as_numbers, block.occurrences.columns)
    sentence = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(spelling)))
    wanted, is_firm = by_spelling.take(spelling), reading & use_bits.TENTATIVE == 0
    is_use = (wanted & (AS_COMMON << (reading & use_bits.NAME)) != 0) & (is_firm | (wanted & ITSELF != 0))
    uses = np.flatnonzero(is_use & counted.counts.take(sentence))
    has_use = np.bincount(sentence.take(uses), minlength=len(firsts)) > 0
    others = np.flatnonzero(has_use.take(sentence) & is_firm & (wanted == 0))

    def placed(rows: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return (segment << ROW_BITS) + block.first + rows, as_numbers(block.sentences["hash"]).take(sentence.take(rows))

    columns = block.keys.take(as_array(spelling.take(others))), *map(as_array, placed(others))
    return Uses(*placed(uses), pa.table(columns, ["key", "place", "sentence"]))
