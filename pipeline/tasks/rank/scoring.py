"""Which merged rows are phrases. Nothing else in the ranking sees the others.

A row whose uses are all tentative (`nlp.chunking.candidates`) stands if it is used more often than its words could
bring about by chance. The rule reads only the row's key and count, so a row that stands in a slice stands in the whole.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import hash_texts
from nlp.arrays.texts import Texts
from nlp.english import traits, wordlists
from nlp.english.lexicon import hash_words, lexicon
from nlp.names.model import types_by_votes
from nlp.names.use_bits import TYPES
from nlp.ranking import evidence, focus, termhood
from nlp.ranking.evidence import Corpus, Nesting
from nlp.ranking.focus import Subject
from nlp.ranking.subphrases import in_singular, words_of
from pipeline.store.columns import as_array, as_mask, as_numbers, as_texts, has_space, only_where, strings
from pipeline.tasks import schemas
from pipeline.tasks.rank.nested_counts import USAGE, Inside, inner_terms, usage_of

KINDS = "noun", "phrase", "name"
SCORED = pa.schema(
    [
        ("phrase", pa.large_string()),
        ("score", pa.float64()),
        *((name, pa.int64()) for name in ("count", "pages", "sites")),
        ("kind", pa.dictionary(pa.int8(), pa.large_string())),
        *map(schemas.TOTALS.field, ("key", "variants")),
        *((name, pa.float32()) for name in ("evidence", "focus", "specificity")),
        ("total", pa.int64()),
        ("within", pa.large_string()),
        ("type", pa.dictionary(pa.int8(), pa.large_string())),
    ]
)
"""The columns of all.parquet, after `rank`."""
LEAST_SCORE = 0.01
MANY_OCCURRENCES, IN_PASSING = 30_000, 0.3
"""Among this many occurrences, a phrase that is mentioned once is given this focus, and spared the network."""
LARGEST_ODDS = np.exp(termhood.LOG_ODDS[1] + focus.LOG_ODDS[1])
FEWEST_USES = 2
COMMONPLACE = 400
"""In uses per million words. If even its rarest word is commoner, a candidate needs one use more."""


def with_nesting(
    phrases: Callable[[], Iterable[pa.RecordBatch]],
    sent: Iterable[pa.RecordBatch],
    offered: Iterable[pa.RecordBatch],
    wanted: Lookup,
) -> Iterator[tuple[pa.RecordBatch, Nesting]]:
    """Yield the rows of some keys and of the terms that stand only inside others, with their uses inside others."""
    hashes = np.concatenate([np.empty(0, np.uint64), *(hash_texts(as_texts(rows["key"])) for rows in phrases())])
    terms = inner_terms(offered, Lookup.of(hashes), wanted)
    keys = Lookup(len(hashes) + len(terms))
    numbers, firsts = keys.number(np.append(hashes, as_numbers(terms["run"])))
    inside = Inside(keys, np.delete(numbers, firsts), sent)
    for rows in filter(len, chain(phrases(), [_as_merged(terms)])):
        yield rows, inside.of(hash_texts(as_texts(rows["key"])), as_numbers(rows["name"]) == 1)


def _as_merged(terms: pa.RecordBatch) -> pa.RecordBatch:
    """Return rows with no uses of their own."""
    columns = {name: terms[name] for name in ("phrase", "key", "name", "within")} | {
        "spaced": has_space(terms["phrase"])
    }
    columns |= {name: as_array(np.zeros(len(terms), float if name == "depth" else np.int64)) for name in USAGE}
    columns |= dict.fromkeys(schemas.TYPE_VOTES, columns["count"])
    return pa.record_batch(columns | {"variants": pa.nulls(len(terms), SCORED.field("variants").type)})


def kinds_of(rows: pa.RecordBatch) -> NDArray[np.int8]:
    """Return each merged row's place in KINDS."""
    return np.where(as_numbers(rows["name"]), 2, as_numbers(rows["spaced"].cast(pa.int8())))


def types_of(rows: pa.RecordBatch) -> pa.DictionaryArray:
    """Return the type of each merged row that is a name, and null for any other."""
    is_name, types = as_numbers(rows["name"]) == 1, np.zeros(len(rows), np.int8)
    names = np.flatnonzero(is_name)
    votes = np.array([as_numbers(rows[column]).take(names) for column in schemas.TYPE_VOTES])
    types[names] = types_by_votes(votes, lambda tied: rows["phrase"].take(as_array(names[tied])).to_pylist())
    return pa.DictionaryArray.from_arrays(only_where(as_array(types), as_mask(is_name)), strings(TYPES), safe=False)


def is_plain_word(phrases: pa.Array) -> NDArray[np.bool_]:
    """An acronym is none: "U.S." means the same in "U.S. Army"."""
    return as_numbers(pc.or_(has_space(phrases), pc.ascii_is_upper(phrases)).cast(pa.int8())) == 0


def focus_features(rows: pa.RecordBatch, nesting: Nesting, corpus: Corpus, subject: Subject) -> NDArray[np.float32]:
    return focus.features(in_singular(words_of(as_texts(rows["key"]))), usage_of(rows), nesting, corpus, subject)


def scored(rows: pa.RecordBatch, nesting: Nesting, corpus: Corpus, subject: Subject) -> pa.RecordBatch:
    """Return the columns SCORED of some merged rows."""
    usage, is_name = usage_of(rows), as_numbers(rows["name"]) == 1
    total = usage.occurrences + nesting.occurrences.astype(np.int64)
    nesting = evidence.bounded_for_names(usage, nesting, corpus, is_name & is_plain_word(rows["phrase"]))
    specificity = termhood.termhood(as_texts(rows["key"]), as_texts(rows["phrase"]), is_name)
    weight, dwelling = evidence.evidence(usage, nesting, corpus, subject.breadth), np.full(len(rows), IN_PASSING)
    if (judged := (total > 1) | (corpus.occurrences < MANY_OCCURRENCES)).any():
        chosen = rows.select(["key", *USAGE]).filter(as_mask(judged))
        features = focus_features(chosen, Nesting(*(each[judged] for each in nesting)), corpus, subject)
        dwelling[judged] = focus.focus(features, focus.ceiling(usage, corpus, subject.breadth)[judged], is_name[judged])
    # Such a phrase is what the rows are about, whatever its words.
    most = evidence.in_most_rows(usage, corpus)
    weight[most], dwelling[most] = evidence.weight_of(total[most], corpus.many), LARGEST_ODDS / specificity[most]
    columns = {
        "score": as_array(np.maximum(np.round(10 * weight * dwelling * specificity, 4), LEAST_SCORE)),
        "kind": pa.DictionaryArray.from_arrays(as_array(kinds_of(rows)), strings(KINDS), safe=False),
        "evidence": as_array(weight.astype(np.float32)),
        "focus": as_array(dwelling.astype(np.float32)),
        "specificity": as_array(specificity.astype(np.float32)),
        "total": as_array(total),
        "within": pa.nulls(len(rows), pa.large_string()),
        "type": types_of(rows),
    } | dict(zip(rows.schema.names, rows.columns, strict=True))
    return pa.record_batch([columns[name] for name in SCORED.names], schema=SCORED)


def frequent_enough(rows: pa.RecordBatch) -> pa.RecordBatch:
    """Return those of some merged rows that are to be ranked."""
    counts = as_numbers(rows["count"])
    stands = counts > as_numbers(rows["tentative"])
    if stands.all():
        return rows
    if (repeated := ~stands & (counts >= FEWEST_USES)).any():
        stands[repeated] = counts[repeated] >= uses_needed(as_texts(rows["key"].filter(as_mask(repeated))))
    return rows.filter(as_mask(stands))


def uses_needed(keys: Texts) -> NDArray[np.float64]:
    """Return how many uses confirm each candidate. None confirm "same thing" or "next step"."""
    words = words_of(keys)
    firsts, counting = words.firsts[:-1], _counting_words().find(words.hashes) != 0
    rarest = np.minimum.reduceat(
        np.where(counting, np.inf, lexicon().per_million[lexicon().rows(words.hashes)]), firsts
    )
    return np.where(rarest > COMMONPLACE, np.where(counting[firsts], np.inf, FEWEST_USES + 1), FEWEST_USES)


@cache
def _counting_words() -> Lookup:
    wanted = traits.QUANTIFIER | traits.ORDINAL
    return Lookup.of(hash_words([word for word, own in wordlists.TRAITS.items() if own & wanted]))
