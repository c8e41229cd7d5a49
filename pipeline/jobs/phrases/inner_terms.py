"""Give a row to a term that stands only inside several longer phrases, as "amino acid" may."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.copying import gather
from nlp.arrays.lookup import Lookup
from nlp.arrays.texts import Parts, Texts
from nlp.ranking import words as known
from nlp.ranking.runs import SPACE, Runs, is_joining, keys_of_runs, words_of
from nlp.ranking.termhood import termhood
from pipeline.store.arrays import as_array, as_column, as_mask, as_numbers, as_texts
from pipeline.store.columns import numbers_of, whole

OFFERED = pa.schema(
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


def offered(rows: pa.RecordBatch, words: Parts, singulars: Parts, runs: Runs) -> pa.RecordBatch:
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
        as_column(keys_of_runs(words, singulars, firsts, lasts)),
        as_column(gather(spellings.data, starts, ends)),
        rows["key"].take(as_array(owners)),
        as_array(capital[firsts + shift] & capital[lasts + shift], pa.uint8()),
    ]
    return pa.record_batch(columns, schema=OFFERED)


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
    runs = pa.Table.from_batches(missing, OFFERED)
    numbers, firsts = Lookup(len(runs)).number(numbers_of(runs["run"]))
    varied = np.ones(len(firsts), np.bool_)
    for side in numbers_of(runs["before"]), numbers_of(runs["after"]):
        varied &= np.bincount(numbers, side != side[firsts][numbers], len(firsts)) > 0
    runs = runs.filter(as_mask(varied[numbers] | (wanted.find(numbers_of(runs["run"])) > 0)))
    order = pc.sort_indices(runs, [("count", "descending"), ("within", "ascending"), ("phrase", "ascending")])
    best = order.take(as_array(Lookup(len(runs)).number(numbers_of(runs["run"])[as_numbers(order)])[1]))
    terms = pa.record_batch([whole(column) for column in runs.take(best).columns], schema=OFFERED)
    odds = termhood(as_texts(terms["key"]), as_texts(terms["phrase"]), as_numbers(terms["name"]) == 1)
    return terms.filter(as_mask((odds >= LEAST_TERMHOOD) | (wanted.find(as_numbers(terms["run"])) > 0)))
