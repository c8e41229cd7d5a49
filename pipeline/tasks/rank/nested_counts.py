"""Count how often each phrase occurs inside longer ones, and give a row to a term that occurs only there."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import gather, hash_texts
from nlp.arrays.texts import Parts, Texts
from nlp.ranking import words as known
from nlp.ranking.evidence import Corpus, Nesting, Usage, mentions
from nlp.ranking.subphrases import SPACE, Subphrases, is_joining, keys_of_subphrases, words_of
from nlp.ranking.termhood import has_capital, termhood
from pipeline.store.columns import as_array, as_column, as_mask, as_numbers, as_texts, numbers_of, strings, whole
from pipeline.store.tables import required

USAGE = ["count", "pages", "sites", "uses", "repeats", "depth", "crowded", "tentative", "introduced"]
NESTED_COUNTS = required(
    ("run", pa.uint64()), ("count", pa.int64()), ("mentions", pa.float64()), ("traits", pa.uint8())
)
CAPITAL, SHARED, AS_HEAD = 1, 2, 4
SUMS = len(Nesting._fields)
INNER_CANDIDATES = pa.schema(
    [
        ("run", pa.uint64()),
        ("count", pa.int64()),
        *((name, pa.uint32()) for name in ("before", "after")),  # A hash of the word there, or else of the whole key.
        *((name, pa.large_string()) for name in ("key", "phrase", "within")),
        ("name", pa.uint8()),
    ]
)
"""Runs that could be phrases. `within` is the key of the longer phrase."""
LEAST_TERMHOOD = 0.25
HYPHEN, SHORTEST_NOUN = ord("-"), 3


def usage_of(rows: pa.RecordBatch) -> Usage:
    return Usage(*(as_numbers(rows[name]) for name in USAGE))


def own_counts(rows: pa.RecordBatch) -> NDArray[np.int64]:
    """Return the uses of each row whose words belong to no other row."""
    return as_numbers(rows["count"]) - as_numbers(rows["tentative"])


def nested_counts(rows: pa.RecordBatch, words: Parts, runs: Subphrases, corpus: Corpus) -> pa.RecordBatch:
    """Return the columns SENT, with a row for each of the runs inside some merged rows."""
    usage, owners = usage_of(rows), runs.owners
    traits = has_capital(as_texts(rows["phrase"])) * CAPITAL | (usage.uses > 1) * SHARED
    traits = traits[owners] | (runs.lasts + 1 == words.firsts[owners + 1]) * AS_HEAD
    columns = runs.hashes, own_counts(rows)[owners], mentions(usage, corpus)[owners], traits.astype(np.uint8)
    return pa.record_batch(list(map(as_array, columns)), schema=NESTED_COUNTS)


class Inside:
    """The sums of what was sent to some keys."""

    def __init__(self, keys: Lookup, twice: NDArray[np.int32], batches: Iterable[pa.RecordBatch]) -> None:
        """`twice` are the numbers of the keys that have two rows."""
        self._keys, size = keys, keys.size + 1
        self._as_name = np.arange(size, dtype=np.int32)
        self._as_name[twice + 1] = size + np.arange(len(twice))
        self._sums = np.zeros((size + len(twice), SUMS))
        for batch in batches:
            hashes, counts, believed, traits = (as_numbers(batch[name]) for name in NESTED_COUNTS.names)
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


def inner_candidates(rows: pa.RecordBatch, words: Parts, singulars: Parts, runs: Subphrases) -> pa.RecordBatch:
    """Return those of the runs inside some merged rows that have two words or more, and the form of a phrase."""
    spellings = as_texts(rows["phrase"])
    written = words_of(Texts.view(np.where(spellings.data == HYPHEN, SPACE, spellings.data), spellings.offsets))
    aligned = np.diff(written.firsts) == np.diff(words.firsts)
    chosen = np.flatnonzero((runs.lasts > runs.firsts) & ~runs.as_written & aligned[runs.owners])
    owners, firsts, lasts, hashes = runs.owners[chosen], runs.firsts[chosen], runs.lasts[chosen], runs.hashes[chosen]
    opens, closes = firsts == words.firsts[owners], lasts + 1 == words.firsts[owners + 1]
    shift = written.firsts[owners] - words.firsts[owners]
    starts, ends, joins = written.starts[firsts + shift], written.ends[lasts + shift], is_joining(words).cumsum()
    initials, in_name = spellings.data.take(starts, mode="clip"), as_numbers(rows["name"])[owners] == 1
    fits = (opens | (spellings.data[starts - 1] == SPACE)) & (
        closes | (spellings.data.take(ends, mode="clip") == SPACE)
    )
    fits &= (joins[lasts] == np.append(0, joins)[firsts]) & (initials >= ord("A"))
    fits &= closes | _is_noun(singulars, lasts)
    fits &= ~in_name | (known.words().lists(hashes) > known.IN_WIKIPEDIA)  # Any other part of a name is a cut name.
    owners, firsts, lasts, starts, ends = (column[fits] for column in (owners, firsts, lasts, starts, ends))
    own = np.add.reduceat(words.hashes, words.firsts[:-1])[owners]
    before = np.where(opens[fits], own, words.hashes[firsts - 1])
    after = np.where(closes[fits], own, singulars.hashes.take(lasts + 1, mode="clip"))
    capital = (written.data.take(written.starts, mode="clip") - ord("A")) < 26
    shift = shift[fits]
    columns = [
        as_array(hashes[fits]),
        rows["count"].take(as_array(owners)),
        *(as_array(each.astype(np.uint32)) for each in (before, after)),
        as_column(keys_of_subphrases(words, singulars, firsts, lasts)),
        as_column(gather(spellings.data, starts, ends)),
        rows["key"].take(as_array(owners)),
        as_array(capital[firsts + shift] & capital[lasts + shift], pa.uint8()),
    ]
    return pa.record_batch(columns, schema=INNER_CANDIDATES)


def _is_noun(singulars: Parts, places: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Say which words could end a phrase. One that is in no dictionary is taken for a noun."""
    _, noun, adjective, verb, adverb = known.words().traits[known.words().rows(singulars.hashes[places])].T.astype(int)
    is_word = singulars.ends[places] - singulars.starts[places] >= SHORTEST_NOUN
    return (2 * noun >= adjective + adverb) & (verb <= 3 * noun) & is_word


def inner_terms(batches: Iterable[pa.RecordBatch], keys: Lookup, wanted: Lookup) -> pa.RecordBatch:
    """Return the offered runs that are none of `keys`, and that no one word always precedes or always follows.

    Each is spelt as in its commonest longer phrase. Those that are `wanted` need only be none of `keys`.
    """
    missing = (batch.filter(as_mask(keys.find(as_numbers(batch["run"])) == 0)) for batch in batches)
    runs = pa.Table.from_batches(missing, INNER_CANDIDATES)
    numbers, firsts = Lookup(len(runs)).number(numbers_of(runs["run"]))
    varied = np.ones(len(firsts), np.bool_)
    for side in numbers_of(runs["before"]), numbers_of(runs["after"]):
        varied &= np.bincount(numbers, side != side[firsts][numbers], len(firsts)) > 0
    runs = runs.filter(as_mask(varied[numbers] | (wanted.find(numbers_of(runs["run"])) > 0)))
    order = pc.sort_indices(runs, [("count", "descending"), ("within", "ascending"), ("phrase", "ascending")])
    best = order.take(as_array(Lookup(len(runs)).number(numbers_of(runs["run"])[as_numbers(order)])[1]))
    terms = pa.record_batch([whole(column) for column in runs.take(best).columns], schema=INNER_CANDIDATES)
    odds = termhood(as_texts(terms["key"]), as_texts(terms["phrase"]), as_numbers(terms["name"]) == 1)
    return terms.filter(as_mask((odds >= LEAST_TERMHOOD) | (wanted.find(as_numbers(terms["run"])) > 0)))


class TermRows:
    def __init__(self, terms: Mapping[str, str]) -> None:
        """`terms` has the spelling of each key."""
        hashes, zeros = hash_texts(Texts.of(terms)), np.zeros(len(terms), np.uint32)
        names = np.array([term[0].isupper() and term.split()[-1][0].isupper() for term in terms.values()], np.uint8)
        columns = [hashes, zeros.astype(np.int64), zeros, zeros]
        texts = strings(terms), strings(terms.values()), pa.nulls(len(terms), pa.large_string())
        self.keys = Lookup.of(hashes)
        self.unused = pa.record_batch([*map(as_array, columns), *texts, as_array(names)], schema=INNER_CANDIDATES)
        """The offers that stand if no phrase holds the term."""

    def inside(self, rows: pa.RecordBatch, runs: Subphrases) -> pa.RecordBatch:
        """Return an offer for each of the runs inside some merged rows that is a term."""
        numbers = self.keys.find(runs.hashes)
        offers, owners = self.unused.take(as_array(numbers[numbers > 0] - 1)), as_array(runs.owners[numbers > 0])
        longer = {"count": rows["count"].take(owners), "within": rows["key"].take(owners)}
        return pa.record_batch(
            [longer.get(name, offers[name]) for name in INNER_CANDIDATES.names], schema=INNER_CANDIDATES
        )
