"""Find the uses of phrases among a run's occurrences, alone or inside longer phrases.

A ranked row has exactly `count` uses alone, and `total` in all. The rule is the ranking's:

- An occurrence is a use, alone, of the row with its key.
- Unless it is tentative, it is also a use of the row of each key that `subphrases_of` finds in its own.
- A word may have two rows, as Apple and apple do. Alone, the occurrence's NAME flag chooses between them. Inside a
  longer phrase, the spelling of that phrase's row does.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import Lookup, firsts_of, members
from nlp.arrays.spans import gather, hash_texts
from nlp.arrays.texts import Texts
from nlp.english.lexicon import possible_keys
from nlp.names import use_bits
from nlp.ranking.subphrases import Phrases, Subphrases, subphrases_of
from pipeline.store import database
from pipeline.store.columns import as_array, as_column, as_flags, as_mask, as_numbers, as_texts, numbers_of, whole
from pipeline.tasks.count.kept_pages import KeptBlock
from pipeline.tasks.schemas import ROW_BITS

NO_ROW = -1
ROWS_AT_ONCE = 1 << 17
FEW_KEYS = 8
"""For up to this many keys, a search for their letters rules out most longer rows faster than splitting them does."""
TWO_ROWS = "SELECT key FROM ranked WHERE NOT contains(key, ' ') AND {} GROUP BY key HAVING count(*) > 1"

Numbers = NDArray[np.integer]


@dataclass(frozen=True)
class Occurrences:
    """Some of the occurrences of one block, in the order of the text. All those of a page are in one block."""

    segment: int
    """Its number in the run."""
    kept: KeptBlock
    numbers: Numbers
    """Within the block."""

    @property
    def place(self) -> NDArray[np.int64]:
        """Where each is in the run, as `evidence.sentences_at` takes it."""
        return self.numbers.astype(np.int64) + (self.segment << ROW_BITS) + self.kept.block.first

    @property
    def page(self) -> NDArray[np.int64]:
        """The number of each one's page in its segment."""
        return self.kept.page.take(self._sentence_numbers)

    @property
    def sentence(self) -> NDArray[np.int64]:
        """The hash of each one's sentence, which copies of that sentence share."""
        return as_numbers(self.kept.block.sentences["hash"]).take(self._sentence_numbers)

    @property
    def key(self) -> pa.LargeStringArray:
        """The key of each whole phrase."""
        return self.kept.block.keys.take(as_array(_column(self.kept, "spelling").take(self.numbers)))

    def count_in(self, other: KeptBlock) -> NDArray[np.bool_]:
        """Say which of them count by another decision on the same block."""
        return other.counts.take(self._sentence_numbers)

    def neighbours(self) -> "Occurrences":
        """Return the other occurrences in their sentences, apart from tentative ones."""
        is_shared = np.bincount(self._sentence_numbers, minlength=len(self.kept.counts)) > 0
        chosen = _by_occurrence(self.kept, is_shared) & (_column(self.kept, "flags") & use_bits.TENTATIVE == 0)
        chosen[self.numbers] = False
        return Occurrences(self.segment, self.kept, np.flatnonzero(chosen))

    @cached_property
    def _sentence_numbers(self) -> Numbers:
        return _by_occurrence(self.kept, np.arange(len(self.kept.counts), dtype=np.int32)).take(self.numbers)


@dataclass(frozen=True)
class Uses(Occurrences):
    """Each occurrence is listed once for every row that it is a use of."""

    row: Numbers
    alone: NDArray[np.bool_]
    """Whether the row's phrase is the whole occurrence."""


class Keys(NamedTuple):
    """The keys of a block's uses. One may be listed several times."""

    texts: pa.LargeStringArray
    hashes: NDArray[np.uint64]


class RowFinder:
    """Finds the uses of some distinct ranked rows, which have a `key`, a `kind` and a `count`."""

    def __init__(self, connection: Any, rows: pa.Table) -> None:
        """In `connection`, the view `ranked` is all.parquet."""
        keys = whole(rows["key"]).cast(pa.large_string())
        self._keys, self._longer = Lookup(len(rows)), _LongerRows(connection, keys.to_pylist())
        key = self._keys.number(hash_texts(as_texts(keys)))[0] + 1
        database.register(connection, "asked", rows.select(["key"]).to_reader)
        with_two_rows = _keys_from(connection, TWO_ROWS.format("key IN (FROM asked)"))
        is_only_row, row = ~as_flags(pc.is_in(keys, with_two_rows))[1], np.arange(len(rows), dtype=np.int32)
        is_name = np.array([kind == "name" for kind in rows["kind"].to_pylist()], np.uint8)
        self._rows = np.full((self._keys.size + 1, 2), NO_ROW, np.int32)
        """For each answer of `_keys.find`, the row that gets common uses and the row that gets uses as a name."""
        self._rows[key, is_name] = row
        self._rows[key[is_only_row]] = row[is_only_row, None]
        self._rows_alone = self._rows.copy()
        self._rows_alone[key[numbers_of(rows["count"]) == 0]] = NO_ROW  # Its tentative uses were too few to rank.

    def uses(self, blocks: Iterable[KeptBlock], segment: int) -> Iterator[Uses]:
        """Yield the uses in each of a segment's blocks that has any. `Uses.row` counts the rows as they were given."""
        for kept in blocks:
            hashes = _key_hashes(kept)
            alone = self._rows_alone.take(self._keys.find(hashes), axis=0)
            holders = np.flatnonzero(self._longer.keys.find(hashes))
            if len(holders) or alone.max() != NO_ROW:
                _, inside = self._longer.subphrases(kept, holders)
                held = self._rows.take(2 * self._keys.find(inside.hashes) + inside.for_name)
                found = _uses(kept, segment, alone, holders.take(inside.owners[held != NO_ROW]), held[held != NO_ROW])
                if len(found.row):
                    yield found


class KeyFinder:
    """Finds the uses of every key, for a run whose rows may be too many to hold.

    `Uses.row` is twice a place in the block's `Keys`, plus 1 for a use as a name. Unranked keys are listed too.
    """

    def __init__(self, connection: Any = None) -> None:
        """Without a connection that has the view `ranked`, only uses alone are found."""
        self._longer, self._never_alone = None, Lookup(0)
        if connection:
            self._longer = _LongerRows(connection, _keys_from(connection, TWO_ROWS.format("true")).to_pylist())
            unused = _keys_from(connection, "SELECT key FROM ranked WHERE count = 0")
            self._never_alone = Lookup.of(hash_texts(as_texts(unused)))

    def uses(self, blocks: Iterable[KeptBlock], segment: int) -> Iterator[tuple[Keys, Uses]]:
        for kept in blocks:
            keys = Keys(kept.block.keys, _key_hashes(kept))
            alone = np.arange(2 * len(keys.hashes), dtype=np.int32).reshape(-1, 2)
            holders = held = np.empty(0, np.int64)
            if self._longer:
                alone[self._never_alone.find(keys.hashes) > 0] = NO_ROW
                phrases, inside = self._longer.subphrases(kept, np.arange(len(alone)))
                holders, held = inside.owners, 2 * (len(alone) + np.arange(len(inside.owners))) + inside.for_name
                texts = pa.concat_arrays([keys.texts, _keys_of(phrases, inside)])
                keys = Keys(texts, np.concatenate([keys.hashes, inside.hashes]))
            yield keys, _uses(kept, segment, alone, holders, held)


def _uses(kept: KeptBlock, segment: int, alone: Numbers, holders: Numbers, held: Numbers) -> Uses:
    """List the uses in a block, given the rows that each of its spellings counts for.

    `alone` has two columns: a spelling's own row without the NAME flag, and with it. Spelling `holders[i]` also has row
    `held[i]` inside it. The holders are in order.
    """
    spelling, flags, counts = _column(kept, "spelling"), _column(kept, "flags"), _by_occurrence(kept, kept.counts)
    own = alone.take(2 * spelling + (flags & use_bits.NAME))
    numbers = np.flatnonzero(counts & (own != NO_ROW))
    if not len(holders):
        return Uses(segment, kept, numbers, own.take(numbers), np.ones(len(numbers), np.bool_))
    per_spelling = np.bincount(holders, minlength=len(alone))
    longer = np.flatnonzero(counts & (per_spelling > 0).take(spelling) & (flags & use_bits.TENTATIVE == 0))
    holder, inner = members(firsts_of(per_spelling), spelling.take(longer))
    every, rows = np.concatenate([numbers, longer.take(holder)]), np.concatenate([own.take(numbers), held.take(inner)])
    order = every.argsort(kind="stable")
    return Uses(segment, kept, every.take(order), rows.take(order), order < len(numbers))


class _LongerRows:
    """The ranked rows that hold one of some keys."""

    def __init__(self, connection: Any, keys: Iterable[str]) -> None:
        rows = _holding(connection, keys)
        self.keys = Lookup.of(hash_texts(as_texts(whole(rows["key"]))))
        self._phrases = whole(rows["phrase"])

    def subphrases(self, kept: KeptBlock, spellings: Numbers) -> tuple[Phrases, Subphrases]:
        """Split the keys of some of a block's spellings. `for_name` is right for the keys that were asked about."""
        keys, hashes = kept.block.keys.take(as_array(spellings)), _key_hashes(kept).take(spellings)
        rows = self.keys.find(hashes) - 1
        shown = pc.replace_with_mask(keys, as_mask(rows >= 0), self._phrases.take(as_array(rows[rows >= 0])))
        phrases = Phrases(as_texts(keys), as_texts(shown), hashes)
        return phrases, subphrases_of(phrases)


def keys_inside(rows: pa.RecordBatch) -> tuple[Subphrases, pa.LargeStringArray]:
    """Return the subphrases of some ranked rows, and the key of each."""
    inside = subphrases_of(phrases := Phrases(as_texts(rows["key"]), as_texts(rows["phrase"])))
    return inside, _keys_of(phrases, inside)


def _keys_of(phrases: Phrases, inside: Subphrases) -> pa.LargeStringArray:
    words = phrases.words
    as_written = gather(words.data, words.starts.take(inside.firsts), words.ends.take(inside.lasts))
    in_singular = phrases.keys_between(inside.firsts, inside.lasts)
    return pc.if_else(as_mask(inside.as_written), as_column(as_written), as_column(in_singular))


def _column(kept: KeptBlock, name: str) -> NDArray[Any]:
    return as_numbers(kept.block.occurrences[name])


def _key_hashes(kept: KeptBlock) -> NDArray[np.uint64]:
    return as_numbers(kept.block.spellings["key_hash"]).astype(np.uint64, copy=False)


def _by_occurrence(kept: KeptBlock, by_sentence: NDArray[Any]) -> NDArray[Any]:
    return by_sentence.repeat(np.diff(as_numbers(kept.block.sentences["first"]), append=len(kept.block.occurrences)))


def _keys_from(connection: Any, query: str) -> pa.LargeStringArray:
    return whole(connection.sql(query).to_arrow_table()["key"])


def own_rows(connection: Any, typed: str, *further: str) -> pa.Table:
    """Return the rows that a typed phrase may mean, the commonest first. `further` are SQL columns of `own`."""
    keys = ", ".join(map(database.literal, sorted(possible_keys(typed))))
    query = (
        f"SELECT {', '.join(['*', *further])} FROM ranked AS own WHERE key IN ({keys}) ORDER BY count DESC, kind, key"
    )
    return connection.sql(query).to_arrow_table()


def longer_rows(connection: Any, typed: str) -> pa.Table:
    """Return the `phrase`, `key`, `kind` and `count` of the rows that hold a typed phrase, the commonest first."""
    order = [("count", "descending"), ("phrase", "ascending"), ("kind", "ascending")]
    return _holding(connection, possible_keys(typed)).sort_by(order)


def _holding(connection: Any, keys: Iterable[str]) -> pa.Table:
    keys, may_hold = sorted(set(keys)), "true"
    if len(keys) <= FEW_KEYS:
        # A plural may be of any form, but it starts as its singular does.
        starts = (database.literal(" " + key[: key.rfind(" ") + 2]) for key in keys)
        may_hold = " OR ".join(f"contains(' ' || key, {start})" for start in starts) or "false"
    query = f"SELECT phrase, key, kind, count FROM ranked WHERE count > 0 AND contains(key, ' ') AND ({may_hold})"
    reader, wanted, found = (
        connection.sql(query).to_arrow_reader(ROWS_AT_ONCE),
        Lookup.of(hash_texts(Texts.of(keys))),
        [],
    )
    for rows in reader:
        inside = subphrases_of(Phrases(as_texts(rows["key"]), as_texts(rows["phrase"])))
        found.append(rows.take(as_array(np.unique(inside.owners[wanted.find(inside.hashes) > 0]))))
    return pa.Table.from_batches(found, reader.schema)
