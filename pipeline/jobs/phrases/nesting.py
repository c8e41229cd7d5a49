"""Uses inside longer phrases. Each phrase sends its counts to the runs of words in it, which may be in other parts.

This defines `total`: a row's count, plus that of each longer row whose key holds its key as a run of whole words, the
last of them in either number. Where a key has two rows, as Apple and apple do, a longer row that is shown with a
capital counts for the name, and any other for the common row. Tentative uses lie over other rows' words, and add
nothing.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.lookup import Lookup
from nlp.arrays.texts import Parts
from nlp.ranking.evidence import Corpus, Nesting, Usage, mentions
from nlp.ranking.runs import Runs
from nlp.ranking.termhood import has_capital
from pipeline.store.arrays import as_array, as_numbers, as_texts
from pipeline.store.tables import required

USAGE = ["count", "pages", "sites", "uses", "repeats", "depth", "crowded", "tentative", "introduced"]
SENT = required(("run", pa.uint64()), ("count", pa.int64()), ("mentions", pa.float64()), ("traits", pa.uint8()))
CAPITAL, SHARED, AS_HEAD = 1, 2, 4
SUMS = len(Nesting._fields)


def usage_of(rows: pa.RecordBatch) -> Usage:
    return Usage(*(as_numbers(rows[name]) for name in USAGE))


def own_counts(rows: pa.RecordBatch) -> NDArray[np.int64]:
    """Return the uses of each row whose words belong to no other row."""
    return as_numbers(rows["count"]) - as_numbers(rows["tentative"])


def sent(rows: pa.RecordBatch, words: Parts, runs: Runs, corpus: Corpus) -> pa.RecordBatch:
    """Return the columns SENT, with a row for each of the runs inside some merged rows."""
    usage, owners = usage_of(rows), runs.owners
    traits = has_capital(as_texts(rows["phrase"])) * CAPITAL | (usage.uses > 1) * SHARED
    traits = traits[owners] | (runs.lasts + 1 == words.firsts[owners + 1]) * AS_HEAD
    columns = runs.hashes, own_counts(rows)[owners], mentions(usage, corpus)[owners], traits.astype(np.uint8)
    return pa.record_batch(list(map(as_array, columns)), schema=SENT)


class Inside:
    """The sums of what was sent to some keys."""

    def __init__(self, keys: Lookup, twice: NDArray[np.int32], batches: Iterable[pa.RecordBatch]) -> None:
        """`twice` are the numbers of the keys that have two rows."""
        self._keys, size = keys, keys.size + 1
        self._as_name = np.arange(size, dtype=np.int32)
        self._as_name[twice + 1] = size + np.arange(len(twice))
        self._sums = np.zeros((size + len(twice), SUMS))
        for batch in batches:
            hashes, counts, believed, traits = (as_numbers(batch[name]) for name in SENT.names)
            _add(keys.find(hashes), counts, believed, traits, self._as_name, self._sums)

    def of(self, hashes: NDArray[np.uint64], is_name: NDArray[np.bool_]) -> Nesting:
        places = self._keys.find(hashes)
        return Nesting(*self._sums[np.where(is_name, self._as_name[places], places)].T)


@kernel
def _add(
    places: NDArray[np.int32],
    counts: NDArray[np.int64],
    believed: NDArray[np.float64],
    traits: NDArray[np.uint8],
    as_name: NDArray[np.int32],
    sums: NDArray[np.float64],
) -> None:
    """Add to `sums`, whose columns are those of `Nesting`. Runs that are no key go to row 0."""
    for run in range(len(places)):
        own = sums[as_name[places[run]] if traits[run] & CAPITAL else places[run]]
        own[0] += counts[run]
        own[1 if traits[run] & SHARED else 2] += believed[run]
        own[3] += believed[run] * (traits[run] & AS_HEAD != 0)
        own[4] += believed[run] > 1
