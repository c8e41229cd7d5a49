"""Score merged rows. What a row's own words decide is worked out first, and the rest once every row is counted."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup, members
from nlp.arrays.spans import has_space
from nlp.arrays.texts import Parts
from nlp.english import traits, wordlists
from nlp.english.lexicon import hash_words, lexicon
from nlp.names.use_bits import TYPES
from nlp.names.uses import types_by_votes
from nlp.ranking import evidence, focus, termhood
from nlp.ranking.evidence import Corpus, Nesting, Numbers, Usage
from nlp.ranking.focus import Subject
from nlp.ranking.subphrases import Phrases
from nlp.ranking.words import IN_WORDNET, words
from pipeline.store.columns import (
    as_array,
    as_flags,
    as_lists,
    as_mask,
    as_numbers,
    as_texts,
    only_where,
    strings,
    values_at,
)
from pipeline.tasks import schemas

USAGE = ["count", "pages", "sites", "uses", "repeats", "depth", "top_site_excess", "tentative", "introduced"]
"""The merged columns that make a `Usage`."""
COLUMNS = ["phrase", "key", "hash", "name", "spaced", "variants", *USAGE, *schemas.TYPE_VOTES]
"""The merged columns that scoring reads."""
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
        ("confidence", pa.float32()),
    ]
)
"""The columns of all.parquet, after `rank`. A row that is not to be ranked has no `kind`."""
MANY_OCCURRENCES, IN_PASSING = 30_000, 0.3
"""In a corpus of this many occurrences, a phrase that occurs once gets this focus, without running the network."""
LARGEST_ODDS = np.exp(termhood.LOG_ODDS[1] + focus.LOG_ODDS[1])
LEAST_TERMHOOD = 0.25
"""For a term that occurs only inside longer phrases."""
FEWEST_USES = 2
COMMONPLACE = 400
"""In uses per million words. If even its rarest word is commoner, a candidate needs one use more."""
PERSON, ORGANISATION = map(TYPES.index, ("person", "organisation"))
ALONE, AS_SURNAME, AS_RARE_SURNAME, AS_SHORT_NAME = 2, 2, 8, 3
"""The votes of one use of a name: alone, at the end of a person's name, and at the start of an organisation's."""
WELL_KNOWN = 50
"""In uses per million words."""


def phrases_of(rows: pa.RecordBatch) -> Phrases:
    return Phrases(as_texts(rows["key"]), as_texts(rows["phrase"]), as_numbers(rows["hash"]))


def usage_of(rows: pa.RecordBatch, corpus: Corpus, chosen: NDArray[np.int64] | slice = slice(None)) -> Usage:
    columns = (as_numbers(rows[name])[chosen] for name in USAGE)
    usage = Usage(*(column.astype(np.promote_types(column.dtype, np.int64), copy=False) for column in columns))
    return evidence.as_counted(usage, corpus)


def is_name_in(rows: pa.RecordBatch) -> NDArray[np.bool_]:
    return as_numbers(rows["name"]) == 1


def described(rows: pa.RecordBatch, phrases: Phrases) -> pa.RecordBatch:
    """Add to merged rows their `odds` by termhood, the `slots` of their words, and whether they are `ranked`."""
    odds = termhood.termhood(phrases, is_name_in(rows))
    slots = as_lists(phrases.words.firsts, as_array(focus.slots_of(phrases)))
    ranked = as_mask(frequent_enough(rows, phrases.words))
    return rows.append_column("odds", as_array(odds)).append_column("slots", slots).append_column("ranked", ranked)


def described_terms(terms: pa.RecordBatch, wanted: Lookup) -> pa.RecordBatch:
    """Return a `described` row with no uses of its own for each inner term that reads like a term, or is `wanted`."""
    columns = {name: as_array(np.zeros(len(terms), np.int64)) for name in (*USAGE, *schemas.TYPE_VOTES)}
    columns |= {name: terms[name] for name in terms.column_names} | {
        "spaced": as_mask(has_space(as_texts(terms["phrase"])))
    }
    rows = pa.record_batch(columns | {"variants": pa.nulls(len(terms), SCORED.field("variants").type)})
    rows = described(rows, phrases_of(rows))
    kept = (as_numbers(rows["odds"]) >= LEAST_TERMHOOD) | (wanted.find(as_numbers(rows["hash"])) > 0)
    return rows.drop_columns("ranked").append_column("ranked", as_mask(kept)).filter(as_mask(kept))


def frequent_enough(rows: pa.RecordBatch, parts: Parts) -> NDArray[np.bool_]:
    """Say which merged rows are ranked, given the words of their keys.

    A row whose uses are all tentative needs more of them than chance would bring about. No number of uses confirms
    "same thing" or "next step". Only a row's key and counts matter, so a row of a slice is also one of the whole run.
    """
    counts = as_numbers(rows["count"])
    is_enough = counts > as_numbers(rows["tentative"])
    doubtful = np.flatnonzero(~is_enough & (counts >= FEWEST_USES))
    owners, places = members(parts.firsts, doubtful)
    hashes, firsts = parts.hashes.take(places), np.flatnonzero(np.diff(owners, prepend=-1))
    is_counting = _counting_words().find(hashes) != 0
    rarest = np.minimum.reduceat(np.where(is_counting, np.inf, lexicon().per_million[lexicon().rows(hashes)]), firsts)
    needed = np.where(rarest > COMMONPLACE, np.where(is_counting[firsts], np.inf, FEWEST_USES + 1), FEWEST_USES)
    is_enough[doubtful] = counts[doubtful] >= needed
    return is_enough


@cache
def _counting_words() -> Lookup:
    wanted = traits.QUANTIFIER | traits.ORDINAL
    return Lookup.of(hash_words([word for word, own in wordlists.TRAITS.items() if own & wanted]))


def scored(rows: pa.RecordBatch, nested: Numbers, corpus: Corpus, subject: Subject) -> pa.RecordBatch:
    """Return the columns SCORED of some `described` rows. `nested` has the columns of their `Nesting`."""
    counts, specificity = as_numbers(rows["count"]), as_numbers(rows["odds"])
    total = counts + nested[:, 0].astype(np.int64)
    # Most phrases occur once. They differ only in specificity.
    weights = np.full(len(rows), evidence.evidence_of_one_use(corpus, subject.breadth))
    focuses, seen = np.full(len(rows), IN_PASSING), np.ones(len(rows))
    others = np.flatnonzero((total != 1) | (counts != 1) | (corpus.occurrences < MANY_OCCURRENCES))
    nesting = Nesting(*nested.take(others, axis=0).T.copy())
    weights[others], focuses[others], seen[others] = _judged(rows, others, nesting, total.take(others), corpus, subject)
    odds = focuses * specificity
    confidence = evidence.confidence(odds, seen, corpus, subject.breadth)
    kinds = as_array(termhood.kinds_of(is_name_in(rows), as_flags(rows["spaced"])[1]))
    columns = {
        "score": as_array(evidence.score_of(weights * odds * confidence, subject.commonest, corpus)),
        "kind": pa.DictionaryArray.from_arrays(only_where(kinds, rows["ranked"]), strings(termhood.KINDS), safe=False),
        "evidence": as_array(weights.astype(np.float32)),
        "focus": as_array(focuses.astype(np.float32)),
        "specificity": as_array(specificity.astype(np.float32)),
        "total": as_array(total),
        "within": pa.nulls(len(rows), pa.large_string()),
        "type": _types_of(rows, Nesting(*nested.T)),
        "confidence": as_array(confidence.astype(np.float32)),
    } | dict(zip(rows.schema.names, rows.columns, strict=True))
    return pa.record_batch([columns[name] for name in SCORED.names], schema=SCORED)


def _judged(
    rows: pa.RecordBatch,
    chosen: NDArray[np.int64],
    nesting: Nesting,
    total: NDArray[np.int64],
    corpus: Corpus,
    subject: Subject,
) -> tuple[Numbers, Numbers, Numbers]:
    """Return the chosen rows' evidence, focus, and the mentions that confidence rests on. `nesting` is theirs."""
    usage, is_name = usage_of(rows, corpus, chosen), is_name_in(rows).take(chosen)
    is_bounded = is_name & (nesting.occurrences > 0)
    is_bounded[is_bounded] = is_plain_word(values_at(rows["phrase"], chosen[is_bounded]))
    nesting = evidence.bounded_for_names(usage, nesting, corpus, is_bounded)
    weights = evidence.evidence(usage, nesting, corpus, subject.breadth)
    features = focus_features(rows["slots"].take(as_array(chosen)), usage, nesting, corpus, subject)
    focuses = focus.focus(features, focus.ceiling(usage, corpus, subject.breadth), is_name)
    focuses[(total <= 1) & (corpus.occurrences >= MANY_OCCURRENCES)] = IN_PASSING
    # A phrase found in most input rows gets the highest odds, even if its words are common.
    most = np.flatnonzero(evidence.in_most_rows(usage, corpus))
    weights[most] = evidence.weight_of(total[most], corpus.many)
    focuses[most] = LARGEST_ODDS / as_numbers(rows["odds"])[chosen[most]]
    seen = evidence.mentions(usage, corpus) + evidence.mentions_inside(usage, nesting, corpus)
    seen[most], seen[usage.occurrences == 0] = np.inf, 0
    return weights, focuses, seen


def focus_features(
    slots: pa.LargeListArray, usage: Usage, nesting: Nesting, corpus: Corpus, subject: Subject
) -> NDArray[np.float32]:
    return focus.features(as_numbers(slots.values), as_numbers(slots.offsets), usage, nesting, corpus, subject)


def is_plain_word(phrases: pa.Array) -> NDArray[np.bool_]:
    """Say which phrases are one word and no acronym. An acronym keeps its meaning in a longer name: "U.S. Army"."""
    return ~(has_space(as_texts(phrases)) | as_flags(pc.ascii_is_upper(phrases))[1])


def _types_of(rows: pa.RecordBatch, nesting: Nesting) -> pa.DictionaryArray:
    """Return the type of each merged row that is a name, and null for any other."""
    is_name, types = is_name_in(rows), np.zeros(len(rows), np.int8)
    names = np.flatnonzero(is_name)
    votes = ALONE * votes_of(rows, names)
    _add_inner_votes(votes, rows, names, nesting)
    types[names] = types_by_votes(votes, lambda tied: rows["phrase"].take(as_array(names[tied])).to_pylist())
    return pa.DictionaryArray.from_arrays(only_where(as_array(types), as_mask(is_name)), strings(TYPES), safe=False)


def votes_of(rows: pa.RecordBatch, chosen: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a row for each of TYPES, with the votes of the chosen merged rows."""
    return np.array([as_numbers(rows[column]).take(chosen) for column in schemas.TYPE_VOTES], np.int64)


def _add_inner_votes(
    votes: NDArray[np.int64], rows: pa.RecordBatch, names: NDArray[np.int64], nesting: Nesting
) -> None:
    """Let each name of one word also get votes from the longer names that it is short for.

    The name model can only guess the type of a word that no dictionary has, so there a full name counts for more. A
    well-known name gets none from organisations, which are named after it: "Singapore Airlines".
    """
    inner = np.flatnonzero(nesting.in_people[names] + nesting.in_organisations[names])
    inner = inner[~has_space(as_texts(values_at(rows["key"], names[inner])))]
    chosen = names[inner]
    hashes, is_word = as_numbers(rows["hash"])[chosen], is_plain_word(values_at(rows["phrase"], chosen))
    is_listed, word = words().lists(hashes) & IN_WORDNET != 0, lexicon().rows(hashes)
    weights = is_word * np.where(is_listed, AS_SURNAME, AS_RARE_SURNAME)
    votes[PERSON, inner] += weights * nesting.in_people[chosen].astype(np.int64)
    case, is_common = lexicon().traits[word], lexicon().per_million[word] > WELL_KNOWN
    is_known = is_listed & ((case & traits.HARDLY_EVER_LOWER != 0) | is_common & (case & traits.USUALLY_LOWER == 0))
    is_person = 2 * votes[PERSON, inner] > votes[:, inner].sum(axis=0)
    weights = AS_SHORT_NAME * ~(is_known | is_person)
    votes[ORGANISATION, inner] += weights * nesting.in_organisations[chosen].astype(np.int64)
