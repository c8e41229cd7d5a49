"""Store the survey of each share of a large run, so that every share can read what was sent to its keys."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.ranking.evidence import Numbers
from nlp.ranking.subject import no_word_counts
from pipeline import items
from pipeline.jobs.phrases import inner_terms, nesting, survey
from pipeline.jobs.phrases.user_terms import TermRows
from pipeline.steps.partitions import BYTES_AT_ONCE, edges
from pipeline.store import tables
from pipeline.store.arrays import as_array, as_numbers
from pipeline.store.spill import Spill, gathered

RUNS = {"sent": nesting.SENT, "offered": inner_terms.OFFERED}
"""The tables beside a survey's word counts. Their `bucket` is the number of the share that a run goes to."""
WORDS = tables.required(("place", pa.int64()), ("count", pa.float64()))


def survey_share(merged: Sequence[str], part_edges: Sequence[int], terms: Mapping[str, str], path: str) -> None:
    corpus, counts = survey.corpus_of(tables.read_tally(merged[0])), no_word_counts()
    ends = np.array(edges(0, items.BUCKETS, part_edges[-1]))[list(part_edges[1:])]
    spills, own = [Spill() for _ in RUNS], TermRows(terms)
    with spills[0], spills[1]:
        for rows in survey.phrases_in(merged, corpus):
            for spill, runs in zip(spills, survey.survey(rows, corpus, counts, own), strict=True):
                spill.add(runs, _share_of(runs, ends))
        spills[1].add(own.unused, _share_of(own.unused, ends))
        for (name, schema), spill in zip(RUNS.items(), spills, strict=True):
            tables.write(
                tables.beside(path, name), schema.append(pa.field("bucket", pa.int32())), _by_share(spill, len(ends))
            )
    _write_words(counts, path)


def _share_of(runs: pa.RecordBatch, ends: NDArray[np.int64]) -> NDArray[np.int64]:
    return ends.searchsorted((as_numbers(runs["run"]) >> 48).view(np.int64), "right")


def _by_share(spill: Spill, shares: int) -> Iterator[pa.RecordBatch]:
    for share in range(shares):
        for runs in gathered(spill.read(share), BYTES_AT_ONCE):
            yield runs.append_column("bucket", as_array(np.full(len(runs), share, np.int32)))


def read_runs(surveyed: Sequence[str], name: str, share: int) -> Iterator[pa.RecordBatch]:
    for path in (tables.beside(each, name) for each in surveyed):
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
