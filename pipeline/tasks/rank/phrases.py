"""From merged phrases to scored ones: in one step, or in a step for each share of a large run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.spans import hash_texts
from nlp.ranking.evidence import Corpus, Numbers
from nlp.ranking.focus import Subject, count_words, no_word_counts
from nlp.ranking.subphrases import in_singular, subphrases_of, words_of
from pipeline.store import tables
from pipeline.store.columns import as_array, as_mask, as_numbers, as_texts
from pipeline.store.spill import Passes, Spill, rebatch
from pipeline.tally import ENOUGH_SITES, Tally
from pipeline.tasks import schemas
from pipeline.tasks.merge.partitions import BYTES_AT_ONCE, edges
from pipeline.tasks.rank import cuts, nested_counts, ordering, scoring
from pipeline.tasks.rank.nested_counts import TermRows
from pipeline.tasks.rank.scoring import frequent_enough
from pipeline.tasks.schemas import TOTALS

ROWS_PER_MEGABYTE = 600
"""How many merged rows are scored together, for each megabyte of --memory."""
COLUMNS = [name for name in TOTALS.names if name not in ("example", "examples", "top_site", "top_sites", "top_tlds")]
BATCH_ROWS = 1 << 15
"""Few enough that their arrays stay in the processor's cache."""
RUNS = {"sent": nested_counts.NESTED_COUNTS, "offered": nested_counts.INNER_CANDIDATES}
"""The tables beside a survey's word counts. Their `bucket` is the number of the share that a run goes to."""
WORDS = tables.required(("place", pa.int64()), ("count", pa.float64()))


def rank_phrases(
    merged: Sequence[str], terms: Mapping[str, str], rank_by: str, memory: int, threads: int, path: str
) -> str:
    """Write all.parquet."""
    corpus, counts, own = corpus_of(tables.read_tally(merged[0])), no_word_counts(), TermRows(terms)
    with ExitStack() as stack:
        phrases, sent, offered = (Passes(_passes(merged, memory), stack) for _ in range(3))
        for rows in phrases_in(merged, corpus):
            phrases.add(rows, _of_key)
            for passes, runs in zip((sent, offered), survey(rows, corpus, counts, own), strict=True):
                passes.add(runs, _of_run)
        offered.add(own.unused, _of_run)
        scored = _scored(phrases, sent, offered, own, corpus, Subject(counts))
        return ordering.write(
            stack.enter_context(ordering.ordered(scoring.SCORED, scored, rank_by, memory, threads)), path
        )


def score_share(
    merged: Sequence[str],
    surveyed: Sequence[str],
    words: str,
    share: int,
    terms: Mapping[str, str],
    rank_by: str | None,
    memory: int,
    threads: int,
    path: str,
) -> None:
    """Store the scored rows of one share: in the order of `rank_by`, or in none."""
    corpus = corpus_of(tables.read_tally(merged[0]))
    with ExitStack() as stack:
        # Every phrase with a common word sends to that word's share, so even a small share may be sent much.
        phrases, sent, offered = (Passes(max(_passes(merged, memory), 2), stack) for _ in range(3))
        for rows in phrases_in(merged, corpus):
            phrases.add(rows, _of_key)
        for passes, name in zip((sent, offered), RUNS, strict=True):
            for runs in read_runs(surveyed, name, share):
                passes.add(runs, _of_run)
        scored = _scored(phrases, sent, offered, TermRows(terms), corpus, Subject(read_words([words])))
        if rank_by is None:
            return tables.write(path, scoring.SCORED, scored)
        ordered = stack.enter_context(ordering.ordered(scoring.SCORED, scored, rank_by, memory, threads))
        cuts.write_sorted(ordered, merged, len(surveyed), rank_by, path)


def order_scored(scored: Sequence[str], rank_by: str, memory: int, threads: int, path: str) -> str:
    """Write all.parquet from the scored shares."""
    batches = (batch for share in scored for batch in tables.read(share))
    with ordering.ordered(scoring.SCORED, batches, rank_by, memory, threads) as ordered:
        return ordering.write(ordered, path)


def _scored(
    phrases: Passes, sent: Passes, offered: Passes, terms: TermRows, corpus: Corpus, subject: Subject
) -> Iterator[pa.RecordBatch]:
    for number in range(phrases.passes):
        for rows, nesting in scoring.with_nesting(
            partial(phrases.read, number), sent.read(number), offered.read(number), terms.keys
        ):
            yield scoring.scored(rows, nesting, corpus, subject)


def _passes(merged: Sequence[str], memory: int) -> int:
    return 1 + sum(map(tables.count_rows, merged)) // (memory * ROWS_PER_MEGABYTE)


def _of_key(rows: pa.RecordBatch) -> NDArray[np.uint64]:
    return hash_texts(as_texts(rows["key"]))


def _of_run(runs: pa.RecordBatch) -> NDArray[np.uint64]:
    return as_numbers(runs["run"])


def corpus_of(tally: Tally) -> Corpus:
    return Corpus(tally.totals["pages_mined"], tally.totals["occurrences"], len(tally.some_sites) >= ENOUGH_SITES)


def phrases_in(merged: Sequence[str], corpus: Corpus) -> Iterator[pa.RecordBatch]:
    """Yield the merged rows that are ranked, with the column `crowded` in place of `top_sites`."""
    for batch in (batch for path in merged for batch in tables.read(path, COLUMNS)):
        rows = frequent_enough(batch)
        crowded = as_numbers(rows["top_site_excess"]) * corpus.by_site
        rows = rows.drop_columns("top_site_excess").append_column("crowded", as_array(crowded))
        yield from (rows.slice(first, BATCH_ROWS) for first in range(0, len(rows), BATCH_ROWS))


def survey(
    rows: pa.RecordBatch, corpus: Corpus, word_counts: Numbers, terms: TermRows
) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """Return some phrases' `nesting.SENT` and `inner_terms.OFFERED`, and add their words to `word_counts`."""
    if not (has_own := nested_counts.own_counts(rows) > 0).all():
        rows = rows.filter(as_mask(has_own))
    words = words_of(as_texts(rows["key"]))
    singulars = in_singular(words)
    runs = subphrases_of(words, singulars)
    count_words(word_counts, singulars, nested_counts.usage_of(rows), corpus)
    offered = nested_counts.inner_candidates(rows, words, singulars, runs)
    if len(terms.unused):
        offered = pa.concat_batches([offered, terms.inside(rows, runs)])
    return nested_counts.nested_counts(rows, words, runs, corpus), offered


def survey_share(merged: Sequence[str], part_edges: Sequence[int], terms: Mapping[str, str], path: str) -> None:
    corpus, counts = corpus_of(tables.read_tally(merged[0])), no_word_counts()
    ends = np.array(edges(0, schemas.BUCKETS, part_edges[-1]))[list(part_edges[1:])]
    spills, own = [Spill() for _ in RUNS], TermRows(terms)
    with spills[0], spills[1]:
        for rows in phrases_in(merged, corpus):
            for spill, runs in zip(spills, survey(rows, corpus, counts, own), strict=True):
                spill.add(runs, _share_of(runs, ends))
        spills[1].add(own.unused, _share_of(own.unused, ends))
        for (name, schema), spill in zip(RUNS.items(), spills, strict=True):
            tables.write(
                tables.side_table(path, name),
                schema.append(pa.field("bucket", pa.int32())),
                _by_share(spill, len(ends)),
            )
    _write_words(counts, path)


def _share_of(runs: pa.RecordBatch, ends: NDArray[np.int64]) -> NDArray[np.int64]:
    return ends.searchsorted((as_numbers(runs["run"]) >> 48).view(np.int64), "right")


def _by_share(spill: Spill, shares: int) -> Iterator[pa.RecordBatch]:
    for share in range(shares):
        for runs in rebatch(spill.read(share), BYTES_AT_ONCE):
            yield runs.append_column("bucket", as_array(np.full(len(runs), share, np.int32)))


def read_runs(surveyed: Sequence[str], name: str, share: int) -> Iterator[pa.RecordBatch]:
    for path in (tables.side_table(each, name) for each in surveyed):
        yield from tables.read_groups(path, tables.groups_holding(path, "bucket", np.array([share])), RUNS[name].names)


def add_up_words(surveyed: Sequence[str], path: str) -> None:
    _write_words(read_words(surveyed), path)


def read_words(paths: Sequence[str]) -> Numbers:
    counts = no_word_counts()
    for path in paths:
        for batch in tables.read(path):
            counts.ravel()[as_numbers(batch["place"])] += as_numbers(batch["count"])
    return counts


def _write_words(counts: Numbers, path: str) -> None:
    places = np.flatnonzero(counts)
    tables.write(path, WORDS, [pa.record_batch([as_array(places), as_array(counts.take(places))], schema=WORDS)])
