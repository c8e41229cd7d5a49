"""Count how often each phrase occurs inside longer ones, and give a row to a term that occurs only there."""

from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, vectors
from nlp.arrays.grouping import Lookup, numbered
from nlp.arrays.spans import gather, hash_texts
from nlp.arrays.texts import Texts
from nlp.english.lexicon import lexicon
from nlp.english.traits import USUALLY_LOWER
from nlp.ranking.evidence import Nesting, Numbers, Usage
from nlp.ranking.subphrases import SPACE, Phrases, Subphrases
from nlp.ranking.words import IN_WIKIPEDIA, words
from pipeline.store.columns import as_array, as_batch, as_column, as_numbers, as_texts, taken
from pipeline.store.tables import required
from pipeline.tasks.rank.scoring import ORGANISATION, PERSON, is_name_in, votes_of

NESTED_COUNTS = required(
    ("hash", pa.uint64()), ("count", pa.int64()), ("mentions", pa.float64()), ("traits", pa.uint8())
)
"""One row for each subphrase of each phrase: the subphrase's hash, and the count and mentions of the whole phrase."""
FOR_NAME, SHARED, AS_HEAD = 1, 2, 4
"""The `traits`: `Subphrases.for_name`, whether several sources use the phrase, and whether the subphrase ends it."""
IN_PERSON, IN_ORGANISATION = 8, 16
"""Two more: it ends a person's name, or is the first word of an organisation's."""
INNER_CANDIDATES = pa.schema(
    [
        ("hash", pa.uint64()),
        ("name", pa.uint8()),
        ("modifies", pa.uint8()),  # Whether it is a whole name before a common noun.
        ("count", pa.int64()),  # Of the longer phrase.
        *((name, pa.uint32()) for name in ("before", "after")),  # A hash of the word there, or else of the whole key.
        *((name, pa.int32()) for name in ("first", "last")),  # Which words of `key` make its own key.
        *((name, pa.int32()) for name in ("start", "end")),  # Which bytes of `phrase` spell it.
        *((name, pa.large_string()) for name in ("key", "phrase")),
        ("within", pa.large_string()),  # The key of the longer phrase.
    ]
)
"""Subphrases that could be phrases of their own. Few of them become rows, so their texts are cut out only then.

In memory the three texts are dictionary columns, which point into the merged rows.
"""
_NO_CANDIDATES = pa.record_batch([pa.nulls(0, kind) for kind in INNER_CANDIDATES.types], schema=INNER_CANDIDATES)
HYPHEN, CAPITAL_A, CAPITAL_Z, SMALL_A, SMALL_Z = b"-AZaz"
SHORTEST_NOUN, AHEAD = 3, 32
SEVERAL = 3
"""A name gets a row even if it always modifies the same noun, provided that it does so this often."""


def nested_counts(
    rows: pa.RecordBatch, phrases: Phrases, inside: Subphrases, usage: Usage, mentioned: Numbers
) -> pa.RecordBatch:
    """Return the NESTED_COUNTS of merged rows. Tentative uses are left out, since their words belong to other rows."""
    owners, firsts, of_last = inside.owners, phrases.words.firsts, np.zeros(phrases.words.size, np.uint8)
    of_last[firsts[1:] - 1] = AS_HEAD
    is_plain_name = is_name_in(rows) & (phrases.sizes > 1)
    is_plain_name[firsts.searchsorted(np.flatnonzero(phrases.is_joining), "right") - 1] = False  # "Duke of York"
    names = np.flatnonzero(is_plain_name)
    votes = votes_of(rows, names)
    has_majority = 2 * votes > votes.sum(axis=0)
    of_last[firsts[names[has_majority[PERSON]] + 1] - 1] |= IN_PERSON
    of_last[firsts[names[has_majority[ORGANISATION]]]] |= IN_ORGANISATION
    traits = inside.for_name | ((usage.uses > 1) * np.uint8(SHARED)).take(owners) | of_last.take(inside.lasts)
    counts = (usage.occurrences - usage.tentative).take(owners)
    return as_batch(NESTED_COUNTS, inside.hashes, counts, mentioned.take(owners), traits)


def add_up(
    batches: Iterable[pa.RecordBatch], keys: Lookup, numbers: NDArray[np.int32], is_name: NDArray[np.bool_]
) -> Numbers:
    """Add up NESTED_COUNTS for some rows, given their numbers in `keys` or -1. Return `Nesting`'s columns."""
    rows = np.arange(1, len(numbers) + 1, dtype=np.int32)
    # For each key, the row that gets common uses and the row that gets uses as a name. Row 0 gets those of no key.
    targets = np.zeros((keys.size + 1, 2), np.int32)
    targets[numbers + 1, 1 - is_name] = rows
    targets[numbers + 1, is_name.view(np.uint8)] = rows
    targets[0] = 0
    sums = np.zeros((len(numbers) + 1, len(Nesting._fields)))
    for batch in batches:
        hashes, counts, mentioned, traits = (as_numbers(batch[name]) for name in NESTED_COUNTS.names)
        _add(targets.take(2 * keys.find(hashes) + (traits & FOR_NAME)), counts, mentioned, traits, sums)
    return sums[1:]


@kernel
def _add(
    rows: NDArray[np.int32], counts: NDArray[np.int64], mentioned: Numbers, traits: NDArray[np.uint8], sums: Numbers
) -> None:
    for at in range(len(rows)):
        coming = rows[np.uint64(min(at + AHEAD, len(rows) - 1))] * sums.strides[0]
        vectors.prefetch(sums, coming)
        vectors.prefetch(sums, coming + sums.strides[0] - 1)  # A row may span two cache lines.
        own, amount, bits = sums[np.uint32(rows[at])], mentioned[at], traits[at]
        own[0] += counts[at]
        own[5] += counts[at] * (bits & IN_PERSON != 0)
        own[6] += counts[at] * (bits & IN_ORGANISATION != 0)
        own[2 - (bits & SHARED != 0)] += amount
        own[3] += amount * (bits & AS_HEAD != 0)
        own[4] += amount > 1


def inner_candidates(rows: pa.RecordBatch, phrases: Phrases, inside: Subphrases) -> pa.RecordBatch:
    """Return the subphrases of some merged rows that have the form of a phrase: two words or more, or a name."""
    may_be_name = np.zeros(phrases.words.size, np.bool_)
    may_be_name[phrases.words.firsts[:-1][_opens_with_name(rows, phrases)]] = True
    chosen = np.flatnonzero(((inside.lasts > inside.firsts) | may_be_name.take(inside.lasts)) & ~inside.as_written)
    owners, firsts, lasts = (each.take(chosen) for each in (inside.owners, inside.firsts, inside.lasts))
    hashes = inside.hashes.take(chosen)
    spellings, parts = phrases.spellings, phrases.words
    spans, breaks = np.zeros((3, len(chosen)), np.int32), np.empty(np.diff(spellings.offsets).max() + 2, np.int64)
    _locate(*spellings, parts.firsts, phrases.is_joining, owners, firsts, lasts, breaks, spans)

    key_firsts, key_ends = parts.firsts.take(owners), parts.firsts.take(owners + 1)
    is_in_name = is_name_in(rows).take(owners)
    opening = np.flatnonzero((spans[2] == 1) & ~is_in_name & (firsts == key_firsts))
    following = spellings.data.take(spellings.offsets[owners[opening]] + spans[1, opening] + 1, mode="clip")
    modifies = np.zeros(len(chosen), np.bool_)
    modifies[opening] = (following >= SMALL_A) & (following <= SMALL_Z) & ~phrases.is_joining[lasts[opening] + 1]
    fits = (spans[1] > 0) & ((lasts > firsts) | modifies)
    fits &= (lasts + 1 == key_ends) | _is_noun(phrases, lasts, SHORTEST_NOUN - modifies)
    in_name = np.flatnonzero(fits & is_in_name)
    fits[in_name] = words().lists(hashes.take(in_name)) > IN_WIKIPEDIA  # Any other part of a name is a cut name.
    kept = np.flatnonzero(fits)
    owners, firsts, lasts, key_firsts, key_ends = (
        each.take(kept) for each in (owners, firsts, lasts, key_firsts, key_ends)
    )

    running = np.append(np.uint64(0), parts.hashes.cumsum())
    of_key = running.take(key_ends) - running.take(key_firsts)
    before = np.where(firsts == key_firsts, of_key, parts.hashes.take(firsts - 1))
    after = np.where(lasts + 1 == key_ends, of_key, phrases.singulars.hashes.take(lasts + 1, mode="clip"))
    start, end, is_name = spans.take(kept, axis=1)
    count, indices = as_numbers(rows["count"]).take(owners), as_array(owners, pa.int32())
    places = firsts - key_firsts, lasts - key_firsts, start, end
    numbers = hashes.take(kept), is_name, modifies.take(kept), count, before, after, *places
    texts = (pa.DictionaryArray.from_arrays(indices, rows[name], safe=False) for name in ("key", "phrase", "key"))
    return pa.record_batch([*map(as_array, numbers, INNER_CANDIDATES.types), *texts], INNER_CANDIDATES.names)


def _opens_with_name(rows: pa.RecordBatch, phrases: Phrases) -> NDArray[np.bool_]:
    """Say which common phrases have a first capital that no sentence's start explains, as "UN officials" has."""
    data, offsets = phrases.spellings
    first, second = (data.take(offsets[:-1] + at, mode="clip") for at in range(2))
    found = (first >= CAPITAL_A) & (first <= CAPITAL_Z) & (phrases.sizes > 1) & ~is_name_in(rows)
    in_doubt = np.flatnonzero(found & (second > CAPITAL_Z))
    word_rows = lexicon().rows(phrases.words.hashes.take(phrases.words.firsts.take(in_doubt)))
    found[in_doubt] = lexicon().traits.take(word_rows) & USUALLY_LOWER == 0
    return found


@kernel
def _locate(
    data: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    word_firsts: NDArray[np.int64],
    is_joining: NDArray[np.bool_],
    owners: NDArray[np.int64],
    firsts: NDArray[np.int64],
    lasts: NDArray[np.int64],
    breaks: NDArray[np.int64],
    spans: NDArray[np.int32],
) -> None:
    """Fill `spans` with where each subphrase starts and ends in its owner's spelling, and whether it is capitalised.

    One that cuts a hyphenated word, holds a joining word or starts with no letter is passed over.
    """
    spelled = 0
    for at in range(len(owners)):
        owner, key_first = owners[at], word_firsts[owners[at]]
        if at == 0 or owner != owners[at - 1]:
            spelled = _find_breaks(data, offsets[owner], offsets[owner + 1], breaks)
        if spelled != word_firsts[owner + 1] - key_first:
            continue
        first, last = firsts[at] - key_first, lasts[at] - key_first
        start, last_start, end = breaks[first] + 1, breaks[last] + 1, breaks[last + 1]
        fits = (first == 0 or data[start - 1] == SPACE) and (last + 1 == spelled or data[end] == SPACE)
        for word in range(firsts[at], lasts[at] + 1):
            fits &= not is_joining[word]
        if fits and data[start] >= CAPITAL_A:
            spans[0, at], spans[1, at] = start - offsets[owner], end - offsets[owner]
            spans[2, at] = data[start] <= CAPITAL_Z and last_start < end and CAPITAL_A <= data[last_start] <= CAPITAL_Z


@helper
def _find_breaks(data: NDArray[np.uint8], start: int, end: int, breaks: NDArray[np.int64]) -> int:
    """Return how many words a spelling has. Word `i` then lies between `breaks[i]` and `breaks[i + 1]`."""
    breaks[0], count = start - 1, 1
    for at in range(start, end):
        breaks[np.uint64(count)] = at
        count += (data[np.uint64(at)] == SPACE) | (data[np.uint64(at)] == HYPHEN)
    breaks[count] = end
    return count


def _is_noun(phrases: Phrases, places: NDArray[np.int64], shortest: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Say which words could end a phrase. One that is in no dictionary is taken for a noun."""
    traits = words().traits.take(phrases.singular_rows.take(places), axis=0)
    _, noun, adjective, verb, adverb = traits.T.astype(np.int16, order="C")
    is_word = phrases.singulars.ends.take(places) - phrases.singulars.starts.take(places) >= shortest
    return (2 * noun >= adjective + adverb) & (verb <= 3 * noun) & is_word


def inner_terms(candidates: Iterable[pa.RecordBatch], keys: Lookup, wanted: Lookup) -> pa.RecordBatch:
    """Return the `hash`, `name`, `key`, `phrase` and `within` of the INNER_CANDIDATES that may get a row.

    None of them is among `keys`. Unless it is `wanted` or a whole name, each follows several words and precedes
    several, so that it is no fragment of one longer phrase. It is spelt as in the commonest phrase that holds it.
    """
    missing = [taken(batch, np.flatnonzero(keys.find(as_numbers(batch["hash"])) == 0)) for batch in candidates]
    hashes, before, after, modifies, count = (
        np.concatenate([as_numbers(batch[name]) for batch in [_NO_CANDIDATES, *missing]])
        for name in ("hash", "before", "after", "modifies", "count")
    )
    numbers, firsts = numbered(hashes)
    is_varied = np.zeros((2, len(firsts)), np.bool_)
    for varied, side in zip(is_varied, (before, after), strict=True):
        varied[numbers[side != side.take(firsts).take(numbers)]] = True
    is_whole_name = np.bincount(numbers, count * modifies, len(firsts)) >= SEVERAL
    chosen = (is_varied.all(axis=0) | is_whole_name | (wanted.find(hashes.take(firsts)) > 0)).take(numbers)
    masks = np.split(chosen, np.cumsum([len(batch) for batch in missing], dtype=int))
    kept = (
        taken(batch, np.flatnonzero(mask)).cast(INNER_CANDIDATES) for batch, mask in zip(missing, masks, strict=False)
    )
    return _commonest(pa.concat_batches([_NO_CANDIDATES, *kept]))


def _commonest(candidates: pa.RecordBatch) -> pa.RecordBatch:
    """Keep one candidate for each hash, and cut out its key and its spelling."""
    data, offsets = as_texts(candidates["phrase"])
    starts, ends = (offsets[:-1] + as_numbers(candidates[name]) for name in ("start", "end"))
    spelled = candidates.drop_columns("phrase").append_column("phrase", as_column(gather(data, starts, ends)))
    by = [("count", "descending"), ("within", "ascending"), ("phrase", "ascending")]
    order = as_numbers(pc.sort_indices(spelled, by))
    best = spelled.take(as_array(order[numbered(as_numbers(spelled["hash"])[order])[1]]))
    longer = Phrases(as_texts(best["key"]), as_texts(best["phrase"]))
    keys = longer.keys_between(*(longer.words.firsts[:-1] + as_numbers(best[name]) for name in ("first", "last")))
    return best.select(["hash", "name", "phrase", "within"]).append_column("key", as_column(keys))


class UserTerms:
    """The terms that the user listed. Each gets a row, even if the text lacks it."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        """`terms` has the spelling of each key."""
        keys, spellings, zeros = Texts.of(terms), Texts.of(terms.values()), np.zeros(len(terms), np.int64)
        hashes, lasts = hash_texts(keys), np.array([key.count(" ") for key in terms])
        names = np.array([term[0].isupper() and term.split()[-1][0].isupper() for term in terms.values()])
        numbers = hashes, names, zeros, zeros, zeros, zeros, zeros, lasts, zeros, np.diff(spellings.offsets)
        self.keys = Lookup.of(hashes)
        self.unused = as_batch(INNER_CANDIDATES, *numbers, keys, spellings, pa.nulls(len(terms), pa.large_string()))
        """A candidate for each term, with a count of 0. It is chosen if no phrase holds the term."""

    def candidates(self, rows: pa.RecordBatch, inside: Subphrases) -> pa.RecordBatch:
        """Return a candidate for each subphrase of some merged rows that is one of the terms."""
        numbers = self.keys.find(inside.hashes)
        found, owners = self.unused.take(as_array(numbers[numbers > 0] - 1)), as_array(inside.owners[numbers > 0])
        longer = {"count": rows["count"].take(owners), "within": rows["key"].take(owners)}
        return as_batch(INNER_CANDIDATES, *(longer.get(name, found[name]) for name in INNER_CANDIDATES.names))
