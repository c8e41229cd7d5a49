"""The tasks that score a large run's phrases, a part at a time. What they pass to each other is stored in the cache."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa

from nlp.ranking.evidence import Numbers
from nlp.ranking.focus import Subject, no_word_counts
from pipeline.store import tables
from pipeline.store.columns import as_array, as_batch, as_numbers
from pipeline.store.spill import Spill, rebatch
from pipeline.tasks import schemas
from pipeline.tasks.merge.partitions import BYTES_AT_ONCE, edges
from pipeline.tasks.rank import cuts, ordering, phrases, scoring
from pipeline.tasks.rank.nested_counts import UserTerms
from pipeline.tasks.rank.phrases import SUBPHRASE_TABLES, corpus_of, count_words_and_subphrases, read_phrases

WORD_COUNTS = tables.required(("place", pa.int64()), ("count", pa.float64()))
"""The cells of `no_word_counts` that are not zero."""


def count_part(merged: Sequence[str], part_edges: Sequence[int], terms: Mapping[str, str], path: str) -> None:
    """Store a part's word counts, and beside them its SUBPHRASE_TABLES.

    Those get a column `bucket`, with the number of the part that has the subphrase's key.
    """
    ends = np.array(edges(0, schemas.BUCKETS, part_edges[-1]))[list(part_edges[1:])]
    spills = {table: Spill() for table in SUBPHRASE_TABLES}

    def add(table: str, rows: pa.RecordBatch) -> None:
        buckets = (as_numbers(rows["hash"]) >> 48).view(np.int64)
        spills[table].add(rows.cast(SUBPHRASE_TABLES[table]), ends.searchsorted(buckets, "right"))

    with spills["nested_counts"], spills["inner_candidates"]:
        word_counts = count_words_and_subphrases(read_phrases(merged), corpus_of(merged), UserTerms(terms), add)
        for table, schema in SUBPHRASE_TABLES.items():
            stored = schema.append(pa.field("bucket", pa.int32()))
            tables.write(tables.side_table(path, table), stored, _by_part(spills[table], len(ends)))
    _write_words(word_counts, path)


def _by_part(spill: Spill, parts: int) -> Iterator[pa.RecordBatch]:
    for part in range(parts):
        for rows in rebatch(spill.read(part), BYTES_AT_ONCE):
            yield rows.append_column("bucket", as_array(np.full(len(rows), part, np.int32)))


def add_up_words(counted: Sequence[str], path: str) -> None:
    _write_words(_read_words(counted), path)


def _read_words(paths: Sequence[str]) -> Numbers:
    counts = no_word_counts()
    for path in paths:
        for batch in tables.read(path):
            counts.ravel()[as_numbers(batch["place"])] += as_numbers(batch["count"])
    return counts


def _write_words(counts: Numbers, path: str) -> None:
    places = np.flatnonzero(counts)
    tables.write(path, WORD_COUNTS, [as_batch(WORD_COUNTS, places, counts.take(places))])


def score_part(
    merged: Sequence[str],
    counted: Sequence[str],
    words: str,
    number: int,
    terms: Mapping[str, str],
    rank_by: str | None,
    memory: int,
    threads: int,
    path: str,
) -> None:
    """Store the scored rows of one part, sorted if there is a `rank_by`."""
    # A common word is a subphrase of very many phrases, so even a small part may get more rows than memory holds.
    with phrases.Part(max(phrases.passes_for(merged, memory), 2), UserTerms(terms)) as part:
        for batch in read_phrases(merged):
            part.add_merged(batch)
        for table, schema in SUBPHRASE_TABLES.items():
            for stored in (tables.side_table(each, table) for each in counted):
                groups = tables.groups_holding(stored, "bucket", np.array([number]))
                for rows in tables.read_groups(stored, groups, schema.names):
                    part.add(table, rows)
        scored = part.scored(corpus_of(merged), Subject(_read_words([words])))
        if rank_by is None:
            return tables.write(path, scoring.SCORED, scored)
        with ordering.ordered(scoring.SCORED, scored, rank_by, memory, threads) as ordered:
            cuts.write_sorted(ordered, merged, len(counted), rank_by, path)


def order_scored(scored: Sequence[str], rank_by: str, memory: int, threads: int, path: str) -> str:
    """Write all.parquet as one file, from the scored parts."""
    batches = (batch for part in scored for batch in tables.read(part))
    return ordering.rank_rows(scoring.SCORED, batches, rank_by, memory, threads, path)
