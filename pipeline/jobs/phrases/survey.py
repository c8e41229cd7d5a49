"""The first pass over merged rows: count their words, and list what they send to the runs of words inside them."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.ranking.evidence import Corpus, Numbers
from nlp.ranking.runs import in_singular, inner_runs, words_of
from nlp.ranking.subject import count_words
from pipeline.items import TOTALS
from pipeline.jobs.phrases import inner_terms, nesting
from pipeline.jobs.phrases.candidates import standing
from pipeline.jobs.phrases.user_terms import TermRows
from pipeline.store import tables
from pipeline.store.arrays import as_array, as_mask, as_numbers, as_texts
from pipeline.tally import ENOUGH_SITES, Tally

COLUMNS = [name for name in TOTALS.names if not name.startswith(("example", "top_"))] + ["top_sites.list.element.count"]
BATCH_ROWS = 1 << 15
"""Few enough that their arrays stay in the processor's cache."""


def corpus_of(tally: Tally) -> Corpus:
    return Corpus(tally.totals["pages_mined"], tally.totals["occurrences"], len(tally.some_sites) >= ENOUGH_SITES)


def phrases_in(merged: Sequence[str], corpus: Corpus) -> Iterator[pa.RecordBatch]:
    """Yield the merged rows that are ranked, with the column `crowded` in place of `top_sites`."""
    for batch in (batch for path in merged for batch in tables.read(path, COLUMNS)):
        rows = standing(batch)
        crowded = _crowded(rows["top_sites"]) * corpus.by_site
        rows = rows.drop_columns("top_sites").append_column("crowded", as_array(crowded))
        yield from (rows.slice(first, BATCH_ROWS) for first in range(0, len(rows), BATCH_ROWS))


def _crowded(top_sites: pa.LargeListArray) -> NDArray[np.int64]:
    """Return how many more uses each row has on its top site than on the next."""
    offsets, counts = as_numbers(top_sites.offsets), as_numbers(top_sites.values.field("count"))
    crowded, several = np.zeros(len(top_sites), np.int64), np.diff(offsets) > 1
    crowded[several] = counts[offsets[:-1][several]] - counts[offsets[:-1][several] + 1]
    return crowded


def survey(
    rows: pa.RecordBatch, corpus: Corpus, word_counts: Numbers, terms: TermRows
) -> tuple[pa.RecordBatch, pa.RecordBatch]:
    """Return some phrases' `nesting.SENT` and `inner_terms.OFFERED`, and add their words to `word_counts`."""
    if not (has_own := nesting.own_counts(rows) > 0).all():
        rows = rows.filter(as_mask(has_own))
    words = words_of(as_texts(rows["key"]))
    singulars = in_singular(words)
    runs = inner_runs(words, singulars)
    count_words(word_counts, singulars, nesting.usage_of(rows), corpus)
    offered = inner_terms.offered(rows, words, singulars, runs)
    if len(terms.unused):
        offered = pa.concat_batches([offered, terms.inside(rows, runs)])
    return nesting.sent(rows, words, runs, corpus), offered
