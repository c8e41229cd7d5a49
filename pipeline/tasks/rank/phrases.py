"""Rank merged phrases: count their words and subphrases, score them, and put them in order.

A small run does it all in one task, as one `Part`. In `parts`, a large run gives the same steps to many tasks.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.ranking.evidence import Corpus, Numbers, mentions
from nlp.ranking.focus import Subject, count_words, no_word_counts
from nlp.ranking.subphrases import Phrases, subphrases_of
from pipeline.store import tables
from pipeline.store.columns import as_flags, as_numbers
from pipeline.store.spill import Passes
from pipeline.tally import ENOUGH_SITES
from pipeline.tasks.rank import nested_counts, ordering, scoring
from pipeline.tasks.rank.nested_counts import UserTerms
from pipeline.tasks.schemas import NO_ADDRESS

Batch = tuple[pa.RecordBatch, Phrases]
"""Some merged rows, and their keys split into words."""
ROWS_PER_MEGABYTE = 600
"""How many merged rows are scored together, for each megabyte of --memory."""
BATCH_ROWS = 1 << 16
"""Few enough that their arrays stay in the processor's cache."""
SUBPHRASE_TABLES = {"nested_counts": nested_counts.NESTED_COUNTS, "inner_candidates": nested_counts.INNER_CANDIDATES}
"""What counting yields. Each row belongs to the part that has the key with its `hash`."""


def rank_phrases(
    merged: Sequence[str], terms: Mapping[str, str], rank_by: str, memory: int, threads: int, path: str
) -> str:
    """Write all.parquet."""
    corpus = corpus_of(merged)
    with Part(passes_for(merged, memory), UserTerms(terms)) as part:
        scored = part.scored(corpus, part.count_alone(merged, corpus))
        return ordering.rank_rows(scoring.SCORED, scored, rank_by, memory, threads, path)


def corpus_of(merged: Sequence[str]) -> Corpus:
    tally = tables.read_tally(merged[0])
    totals, has_addresses = tally.totals, not any(site.startswith(NO_ADDRESS) for site in tally.some_sites)
    return Corpus(totals["pages_mined"], totals["occurrences"], len(tally.some_sites) >= ENOUGH_SITES, has_addresses)


def passes_for(merged: Sequence[str], memory: int) -> int:
    return 1 + sum(map(tables.count_rows, merged)) // (memory * ROWS_PER_MEGABYTE)


def read_phrases(merged: Sequence[str]) -> Iterator[Batch]:
    for batch in (batch for path in merged for batch in tables.read(path, scoring.COLUMNS)):
        for first in range(0, len(batch), BATCH_ROWS):
            yield (rows := batch.slice(first, BATCH_ROWS)), scoring.phrases_of(rows)


def count_words_and_subphrases(
    batches: Iterable[Batch], corpus: Corpus, terms: UserTerms, add: Callable[[str, pa.RecordBatch], None]
) -> Numbers:
    """Return the counts of some merged rows' words, and `add` their subphrases to SUBPHRASE_TABLES, by table name."""
    word_counts = no_word_counts()
    for rows, phrases in batches:
        usage = scoring.usage_of(rows, corpus)
        mentioned, has_firm_use = mentions(usage, corpus), usage.occurrences > usage.tentative
        count_words(word_counts, phrases, has_firm_use, usage, mentioned, corpus)
        inside = subphrases_of(phrases, has_firm_use)
        add("nested_counts", nested_counts.nested_counts(rows, phrases, inside, usage, mentioned))
        add("inner_candidates", nested_counts.inner_candidates(rows, phrases, inside))
        if len(terms.unused):
            add("inner_candidates", terms.candidates(rows, inside))
    add("inner_candidates", terms.unused)
    return word_counts


class Part(ExitStack):
    """The merged rows of a range of keys, and the subphrases that have those keys.

    With one pass they stay in memory. With more, they spill to disk until the block ends.
    """

    def __init__(self, passes: int, terms: UserTerms) -> None:
        super().__init__()
        self._passes, self._terms = passes, terms
        self._tables = {name: Passes(passes, self) for name in ("phrases", *SUBPHRASE_TABLES)}

    def add(self, table: str, rows: pa.RecordBatch) -> None:
        if self._passes > 1 and table in SUBPHRASE_TABLES:
            rows = rows.cast(SUBPHRASE_TABLES[table])  # Each spilled piece would carry a whole dictionary.
        self._tables[table].add(rows, lambda rows: as_numbers(rows["hash"]))

    def add_merged(self, batch: Batch) -> Batch:
        """Add some merged rows, and pass them on."""
        self.add("phrases", scoring.described(*batch))
        return batch

    def count_alone(self, merged: Sequence[str], corpus: Corpus) -> Subject:
        """Fill the only part of a run, which gets every subphrase."""
        batches = map(self.add_merged, read_phrases(merged))
        return Subject(count_words_and_subphrases(batches, corpus, self._terms, self.add))

    def scored(self, corpus: Corpus, subject: Subject) -> Iterator[pa.RecordBatch]:
        for rows, nested in self.with_nesting():
            yield scoring.scored(rows, nested, corpus, subject)

    def with_nesting(self) -> Iterator[tuple[pa.RecordBatch, Numbers]]:
        """Yield the phrases and the terms that occur only inside others, each with the columns of its `Nesting`.

        Call it once. It frees the subphrases when the last pass has added them up, so that scoring reuses their memory.
        """
        for number in range(self._passes):
            terms, sums = self._add_up(number)
            phrases, first = self._tables["phrases"].read(number), 0
            if number + 1 == self._passes:
                self._tables.clear()
            for rows in filter(len, chain(phrases, [terms])):
                yield rows, sums[first : first + len(rows)]
                first += len(rows)

    def _add_up(self, number: int) -> tuple[pa.RecordBatch, Numbers]:
        """Return the inner terms of one pass, and the sums of `Nesting` for its phrases and then for those terms."""
        phrases, nested, candidates = (passes.read(number) for passes in self._tables.values())
        listed = [rows.select(["hash", "name", "ranked"]) for rows in phrases]
        keys, wanted = Lookup(sum(map(len, listed))), self._terms.keys
        numbers = [_numbered(rows, keys) for rows in listed]
        terms = scoring.described_terms(nested_counts.inner_terms(candidates, keys, wanted), wanted)
        keys.reserve(len(terms))
        numbers.append(_numbered(terms, keys))
        is_name = np.concatenate([scoring.is_name_in(rows) for rows in (*listed, terms)])
        return terms, nested_counts.add_up(nested, keys, np.concatenate(numbers), is_name)


def _numbered(rows: pa.RecordBatch, keys: Lookup) -> NDArray[np.int32]:
    """Add the keys of the ranked rows to `keys`. Return each row's number there, or -1 if it is not ranked."""
    numbers, is_ranked = np.full(len(rows), -1, np.int32), as_flags(rows["ranked"])[1]
    numbers[is_ranked] = keys.number(as_numbers(rows["hash"])[is_ranked])[0]
    return numbers
