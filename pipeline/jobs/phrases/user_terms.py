"""Give each of the user's own terms a row, also if it stands only inside longer phrases, or nowhere."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from nlp.arrays.hashing import hash_texts
from nlp.arrays.lookup import Lookup
from nlp.arrays.texts import Texts
from nlp.ranking.runs import Runs
from pipeline.jobs.phrases.inner_terms import OFFERED
from pipeline.store.arrays import as_array
from pipeline.store.columns import strings


class TermRows:
    def __init__(self, terms: Mapping[str, str]) -> None:
        """`terms` has the spelling of each key."""
        hashes, zeros = hash_texts(Texts.of(terms)), np.zeros(len(terms), np.uint32)
        names = np.array([term[0].isupper() and term.split()[-1][0].isupper() for term in terms.values()], np.uint8)
        columns = [hashes, zeros.astype(np.int64), zeros, zeros]
        texts = strings(terms), strings(terms.values()), pa.nulls(len(terms), pa.large_string())
        self.keys = Lookup.of(hashes)
        self.unused = pa.record_batch([*map(as_array, columns), *texts, as_array(names)], schema=OFFERED)
        """The offers that stand if no phrase holds the term."""

    def inside(self, rows: pa.RecordBatch, runs: Runs) -> pa.RecordBatch:
        """Return an offer for each of the runs inside some merged rows that is a term."""
        numbers = self.keys.find(runs.hashes)
        offers, owners = self.unused.take(as_array(numbers[numbers > 0] - 1)), as_array(runs.owners[numbers > 0])
        longer = {"count": rows["count"].take(owners), "within": rows["key"].take(owners)}
        return pa.record_batch([longer.get(name, offers[name]) for name in OFFERED.names], schema=OFFERED)
