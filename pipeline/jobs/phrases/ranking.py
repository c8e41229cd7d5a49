"""From merged phrases to scored ones: in one step, or in a step for each share of a large run."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.hashing import hash_texts
from nlp.ranking.evidence import Corpus
from nlp.ranking.subject import Subject, no_word_counts
from pipeline.jobs.phrases import scoring, survey, surveys
from pipeline.jobs.phrases.user_terms import TermRows
from pipeline.steps import ranking, ranking_in_parts
from pipeline.store import tables
from pipeline.store.arrays import as_numbers, as_texts
from pipeline.store.spill import Passes

ROWS_PER_MEGABYTE = 600
"""How many merged rows are scored together, for each megabyte of --memory."""


def rank_phrases(
    merged: Sequence[str], terms: Mapping[str, str], rank_by: str, memory: int, threads: int, path: str
) -> str:
    """Write all.parquet."""
    corpus, counts, own = survey.corpus_of(tables.read_tally(merged[0])), no_word_counts(), TermRows(terms)
    with ExitStack() as stack:
        phrases, sent, offered = (Passes(_passes(merged, memory), stack) for _ in range(3))
        for rows in survey.phrases_in(merged, corpus):
            phrases.add(rows, _of_key)
            for passes, runs in zip((sent, offered), survey.survey(rows, corpus, counts, own), strict=True):
                passes.add(runs, _of_run)
        offered.add(own.unused, _of_run)
        scored = _scored(phrases, sent, offered, own, corpus, Subject(counts))
        return ranking.write(
            stack.enter_context(ranking.ordered(scoring.SCORED, scored, rank_by, memory, threads)), path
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
    corpus = survey.corpus_of(tables.read_tally(merged[0]))
    with ExitStack() as stack:
        # Every phrase with a common word sends to that word's share, so even a small share may be sent much.
        phrases, sent, offered = (Passes(max(_passes(merged, memory), 2), stack) for _ in range(3))
        for rows in survey.phrases_in(merged, corpus):
            phrases.add(rows, _of_key)
        for passes, name in zip((sent, offered), surveys.RUNS, strict=True):
            for runs in surveys.read_runs(surveyed, name, share):
                passes.add(runs, _of_run)
        scored = _scored(phrases, sent, offered, TermRows(terms), corpus, Subject(surveys.read_words([words])))
        if rank_by is None:
            return tables.write(path, scoring.SCORED, scored)
        ordered = stack.enter_context(ranking.ordered(scoring.SCORED, scored, rank_by, memory, threads))
        ranking_in_parts.write_sorted(ordered, merged, len(surveyed), rank_by, path)


def order_scored(scored: Sequence[str], rank_by: str, memory: int, threads: int, path: str) -> str:
    """Write all.parquet from the scored shares."""
    batches = (batch for share in scored for batch in tables.read(share))
    with ranking.ordered(scoring.SCORED, batches, rank_by, memory, threads) as ordered:
        return ranking.write(ordered, path)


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
