"""Merge the counts of many segments, a range of buckets at a time, so that memory stays bounded."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of, numbered, paired
from nlp.arrays.spans import hash_texts
from pipeline.plan.stages import ConfiguredStage
from pipeline.readers.inputs import Segment
from pipeline.store import parallel, storage, tables
from pipeline.store.columns import as_array, as_batch, as_flags, as_mask, as_numbers, as_texts, has_space, values_at
from pipeline.store.spill import concat_and_clear, held_within, pop_each, rebatch
from pipeline.tally import Tally
from pipeline.tasks import schemas
from pipeline.tasks.chunk.spellings import keys_of
from pipeline.tasks.count import counts
from pipeline.tasks.count.counts import read as read_counts
from pipeline.tasks.count.duplicates import final_counts
from pipeline.tasks.merge import partitions
from pipeline.tasks.merge.source_totals import SourceTotals, ranked_lists

HELD_BYTES_PER_MEGABYTE = 60_000
"""How much of the counts one step holds. Its work takes several times as much, and Python and the models the rest."""
BYTES_PER_OCCURRENCE = 70
GROUP_ROWS = 1 << 17
SOURCES_AT_ONCE = 4 << 20
"""In bytes."""
SLIPS = 0.02
"""This share of a word's sure uses may be misread or mistyped."""
SURE_OF_ROW, SURE_OF_ALL = 1 / 4, 1 / 2
"""The least share of sure uses. "The Pope" and "the pope" fall short, since a capital after "the" is never sure."""


def merge_part(
    part: int,
    parts: int,
    memory: int,
    threads: int,
    path: str,
    counter: ConfiguredStage | None = None,
    segments: Sequence[Segment] = (),
    duplicates: str = "",
    gathered: str = "",
) -> str:
    """Add up one range of the keys' hashes: of some `segments`, or of the batches that were `gathered`."""
    first, end = partitions.edges(0, schemas.BUCKETS, parts)[part : part + 2]
    if counter is None:
        rows, tally = _read_pieces(gathered, part)
    else:
        paths = [final_counts(counter.table(segment).path, duplicates, segment) for segment in segments]
        rows, tally = read_counts(paths, 0, first, end), tables.read_tallies(paths)
    merge(rows, first, end, tally, memory, threads, path)
    return f"{tables.count_rows(path):,} distinct items"


def _read_pieces(gathered: str, part: int) -> tuple[Iterator[pa.RecordBatch], Tally]:
    described, folder = storage.read_json(gathered), posixpath.dirname(gathered)
    pieces = [
        partitions.Piece(f"{folder}/{key}.pieces", offsets[part], offsets[part + 1] - offsets[part])
        for key, offsets in described["offsets"].items()
    ]
    return chain.from_iterable(map(partitions.read_piece, pieces)), Tally.from_json(described["tally"])


def merge(
    rows: Iterable[pa.RecordBatch], first: int, end: int, tally: Tally, memory: int, threads: int, path: str
) -> None:
    """Write the totals of the counts of a range of buckets, within `memory` MB."""
    totals = parallel.ahead(_steps(iter(rows), first, end, tally, memory * HELD_BYTES_PER_MEGABYTE), threads)
    groups = (batch.slice(start, GROUP_ROWS) for batch in totals for start in range(0, len(batch), GROUP_ROWS))
    tables.write(path, schemas.TOTALS, groups, tally, hold=True)


def _steps(
    rows: Iterator[pa.RecordBatch], first: int, end: int, tally: Tally, most_bytes: int
) -> Iterator[pa.RecordBatch]:
    held, whole = held_within(rows, most_bytes)
    if whole:
        yield from add_up(held.__iter__, tally, most_bytes)
        return
    expected = BYTES_PER_OCCURRENCE * tally.totals["occurrences"] * (end - first) // schemas.BUCKETS
    steps = min(2 + expected // most_bytes, end - first)
    with partitions.partitioned(chain(pop_each(held), rows), partitions.edges(first, end, steps)) as spill:
        for step in range(steps):
            yield from add_up(partial(spill.read, step), tally, most_bytes)


def add_up(read: Callable[[], Iterator[pa.RecordBatch]], tally: Tally, most_bytes: int) -> Iterator[pa.RecordBatch]:
    """Yield the TOTALS of some keys, if there are any. `read` yields all their counts, each time that it is called."""
    held = [batch.drop_columns("sources") for batch in read()]
    if not held:
        return
    rows = concat_and_clear(held)
    keys = keys_of(rows)
    key, firsts = numbered(hashes := hash_texts(as_texts(keys)))
    keys, hashes = values_at(keys, firsts), hashes.take(firsts)
    # Most candidates are seen once, and one use is never enough for them to stand.
    wanted = (as_numbers(rows["tentative"]) != as_numbers(rows["count"])) | (
        _sums(key, as_numbers(rows["count"]), len(keys)) > 1
    ).take(key)
    if not wanted.any():
        return
    if not wanted.all():
        rows, key = rows.filter(as_mask(wanted)), key[wanted]
    as_read, pages = _readings(rows, key, keys)
    item, firsts = numbered(as_read)
    name = as_read.take(firsts) & 1
    columns = {each: _sums(item, as_numbers(rows[each]), len(firsts)) for each in ("count", *schemas.MARKED)}
    columns |= {"key": values_at(keys, key.take(firsts)), "name": name, "pages": _sums(item, pages, len(firsts))}
    columns |= _spellings(rows, item, name)
    columns["hash"] = hashes.take(key.take(firsts))
    del rows

    sources, first = SourceTotals(len(firsts), tally, most_bytes), 0
    item_of_row = np.full(len(wanted), -1, np.int32)
    item_of_row[wanted] = item
    for batch in rebatch(read(), SOURCES_AT_ONCE):
        sources.add(*counts.apart(batch), item_of_row[first : first + len(batch)])
        first += len(batch)
    columns |= sources.columns(columns["pages"] == 1)
    yield as_batch(schemas.TOTALS, *map(columns.get, schemas.TOTALS.names))


def _sums(groups: NDArray[Any], values: NDArray[Any], size: int) -> Any:
    return np.bincount(groups, values, size).astype(np.int64) if values.any() else np.zeros(size, np.int64)


def _spaced(texts: pa.Array) -> NDArray[np.bool_]:
    return as_flags(has_space(texts))[1]


def _readings(rows: pa.RecordBatch, key: NDArray[np.int32], keys: pa.Array) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return twice each row's key, plus 1 if its item is a name, and the pages that the row adds to that item."""
    name = as_numbers(rows["name"])
    sums = (_sums(2 * key + name, as_numbers(rows[each]), 2 * len(keys)) for each in ("count", "sure"))
    uses = Readings(_spaced(keys), *(each.reshape(-1, 2).T for each in sums))
    both, is_name = (decided.take(key) for decided in name_or_noun(uses))
    pages = np.where(both, as_numbers(rows["pages"]), as_numbers(rows["key_pages"]))
    return 2 * key + np.where(both, name, is_name), pages


def _spellings(rows: pa.RecordBatch, item: NDArray[np.int32], name: NDArray[Any]) -> dict[str, Any]:
    """Return each item's `phrase`, `spaced` and `variants`."""
    variant, firsts = numbered(paired(item, hash_texts(as_texts(rows["spelling"]))))
    spellings, item = values_at(rows["spelling"], firsts), item.take(firsts)
    count, spaced = _sums(variant, as_numbers(rows["count"]), len(firsts)), _spaced(spellings)
    sizes, shown = np.bincount(item), np.empty(len(name), np.int64)
    shown[item] = np.arange(len(item))

    rivals = np.flatnonzero(sizes.take(item) > 1)
    columns = (
        as_array(item.take(rivals) << np.int64(38) | (1 << 38) - 1 - count.take(rivals)),
        spellings.take(as_array(rivals)),
    )
    order = pc.sort_indices(pa.record_batch(list(columns), ["a", "b"]), [("a", "ascending"), ("b", "descending")])
    rivals = rivals.take(as_numbers(order))
    listed, owners = spellings.take(as_array(rivals)), item.take(rivals)
    # A tie goes to a space over a hyphen, then to a capital for a name, and to lower case for anything else.
    data, offsets = as_texts(listed)
    capital = (np.diff(offsets) == 0) | (np.append(data, 0).take(offsets[:-1]) < ord("a"))
    merit = 4 * count.take(rivals) + 2 * spaced.take(rivals) + (name.take(owners) & capital)
    best = np.zeros(len(name), np.int64)
    np.maximum.at(best, owners, merit)
    winners = np.flatnonzero(merit == best.take(owners))
    winners = winners[np.diff(owners.take(winners), prepend=-1) != 0]
    shown[owners.take(winners)] = rivals.take(winners)
    return {
        "phrase": values_at(spellings, shown),
        "spaced": _sums(item, spaced, len(name)) > 0,
        "variants": ranked_lists("variants", firsts_of(sizes * (sizes > 1)), count.take(rivals), listed),
    }


@dataclass
class Readings:
    """The uses of some keys. Each array of numbers has a row for common uses and a row for names."""

    spaced: NDArray[np.bool_]
    """Which keys have several words."""
    count: NDArray[np.int64]
    sure: NDArray[np.int64]


def name_or_noun(uses: Readings) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Say which keys keep two rows, as Apple and apple do, and which of the others are names.

    Two rows need evidence of two things: a lone word with sure uses of both kinds, too many to be slips, and enough
    to say what each row would hold. Several words are one thing, however they are typed. The commoner reading then
    takes all, and a sure use counts twice.
    """
    sure, weights = uses.sure.sum(axis=0), uses.count + uses.sure
    both = (uses.sure >= np.maximum(1, SLIPS * sure)) & (uses.sure >= SURE_OF_ROW * uses.count)
    return both.all(axis=0) & (sure >= SURE_OF_ALL * uses.count.sum(axis=0)) & ~uses.spaced, weights[1] > weights[0]
