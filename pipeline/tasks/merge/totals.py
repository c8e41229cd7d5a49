"""Merge the counts of many segments, a range of buckets at a time, so that memory stays bounded."""

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.compiled import kernel
from nlp.arrays.grouping import firsts_of, numbered, paired
from nlp.arrays.spans import has_space, hash_texts, picked
from nlp.arrays.texts import read_only
from pipeline.plan.stages import ConfiguredStage
from pipeline.readers.inputs import Segment
from pipeline.store import parallel, storage, tables
from pipeline.store.columns import (
    as_array,
    as_batch,
    as_numbers,
    as_texts,
    taken,
    values_at,
)
from pipeline.store.spill import concat_and_clear, held_within, pop_each, rebatch
from pipeline.tally import Tally
from pipeline.tasks import schemas
from pipeline.tasks.chunk.spellings import keys_of
from pipeline.tasks.count import counts
from pipeline.tasks.count.counts import read as read_counts
from pipeline.tasks.count.duplicates import final_counts
from pipeline.tasks.merge.source_totals import SourceTotals, ranked_lists

HELD_BYTES_PER_MEGABYTE = 60_000
"""How much of the counts one step holds. Its work takes several times as much, and Python and the models the rest."""
BYTES_PER_OCCURRENCE = 70
GROUP_ROWS = 1 << 17

SOURCES_AT_ONCE = 1 << 20
"""In bytes. Smaller batches of counts are joined."""
SLIPS = 0.02
"""This share of a word's sure uses may be misread or mistyped."""
SURE_OF_ROW, SURE_OF_ALL = 1 / 4, 1 / 2
"""The least share of sure uses. "The Pope" and "the pope" fall short, since a capital after "the" is never sure."""

Numbers = NDArray[np.int32]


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
    first, end = (schemas.BUCKETS * edge // parts for edge in (part, part + 1))
    if counter is None:
        rows, tally = _read_pieces(gathered, part)
    else:
        paths = [final_counts(counter.table(segment).path, duplicates, segment) for segment in segments]
        rows, tally = read_counts(paths, 0, first, end), tables.read_tallies(paths)
    merge(rows, first, end, tally, memory, threads, path)
    return f"{tables.count_rows(path):,} distinct items"


def _read_pieces(gathered: str, part: int) -> tuple[Iterator[pa.RecordBatch], Tally]:
    from pipeline.tasks.merge import partitions

    described, folder = storage.read_sealed_json(gathered), posixpath.dirname(gathered)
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
    tables.write(path, schemas.TOTALS, groups, tally, hold=schemas.TOTALS.names)


def _steps(
    rows: Iterator[pa.RecordBatch], first: int, end: int, tally: Tally, most_bytes: int
) -> Iterator[pa.RecordBatch]:
    held, whole = held_within(rows, most_bytes)
    if whole:
        yield from add_up(held.__iter__, tally, most_bytes)
        return
    from pipeline.tasks.merge import partitions

    expected = BYTES_PER_OCCURRENCE * tally.totals["occurrences"] * (end - first) // schemas.BUCKETS
    steps = min(2 + expected // most_bytes, end - first)
    with partitions.partitioned(chain(pop_each(held), rows), partitions.edges(first, end, steps)) as spill:
        for step in range(steps):
            yield from add_up(partial(spill.read, step), tally, most_bytes)


def add_up(read: Callable[[], Iterator[pa.RecordBatch]], tally: Tally, most_bytes: int) -> Iterator[pa.RecordBatch]:
    """Yield the TOTALS of some keys, if there are any. `read` yields all their counts, each time that it is called.

    The forms are held in memory, and their sources are streamed.
    """
    # A batch from the disk has one buffer for all its columns. Only a copy of the forms lets the sources be freed.
    if not (held := [pa.concat_batches([batch.drop_columns(["bucket", "sources", "segment"])]) for batch in read()]):
        return
    forms = concat_and_clear(held)
    spaced = has_space(as_texts(forms["spelling"]))
    item, firsts, name, pages = _items(forms)
    if not (size := len(firsts)):
        return
    columns: dict[str, Any] = {each: _sums(item, as_numbers(forms[each]), size) for each in ("count", *schemas.MARKED)}
    shown, columns["variants"] = _spellings(forms, item, firsts, name, spaced)
    written = taken(forms.select(["spelling", "cut", "ending", "key_hash"]), shown)
    columns |= {"phrase": written["spelling"], "key": keys_of(written), "hash": written["key_hash"], "name": name}
    columns |= {"pages": _sums(item, pages, size), "spaced": _sums(item, spaced.astype(np.int32), size) > 0}
    del forms
    sources, first = SourceTotals(size, tally, most_bytes), 0
    for batch in rebatch(read(), SOURCES_AT_ONCE):
        sources.add(*counts.apart(batch), item[first : first + len(batch)])
        first += len(batch)
    columns |= sources.columns(columns["pages"] == 1)
    yield as_batch(schemas.TOTALS, *map(columns.get, schemas.TOTALS.names))


def _items(forms: pa.RecordBatch) -> tuple[Numbers, Numbers, NDArray[np.uint8], Numbers]:
    """Decide which forms are one item.

    Return each form's item or -1, each item's first form, whether each item is a name, and each form's pages there.
    """
    key, key_firsts = numbered(as_numbers(forms["key_hash"]))
    name, count, size = as_numbers(forms["name"]), as_numbers(forms["count"]), len(key_firsts)
    uses, sure = (_sums(2 * key + name, each, 2 * size).reshape(-1, 2) for each in (count, as_numbers(forms["sure"])))
    is_name, has_two_rows = uses[:, 1] > 0, np.zeros(size, np.bool_)
    mixed = np.flatnonzero(is_name & (uses[:, 0] > 0))  # Few keys are used both ways.
    keys = keys_of(taken(forms.select(["spelling", "cut", "ending"]), key_firsts.take(mixed)))
    has_two_rows[mixed], is_name[mixed] = name_or_noun(has_space(as_texts(keys)), uses[mixed].T, sure[mixed].T)
    apart = has_two_rows.take(key)
    row = 2 * key + np.where(apart, name, is_name.take(key))
    # Drop tentative phrases that occur once, which is most of them. The ranking needs two uses.
    is_once = (uses[:, 0] + uses[:, 1] == 1).take(key)
    row[is_once & (as_numbers(forms["tentative"]) == count)] = -1
    item, firsts = np.empty((2, len(row)), np.int32)
    firsts = firsts[: _number_rows(row, is_once, np.full(2 * size, -1, np.int32), item, firsts)]
    pages = np.where(apart, as_numbers(forms["pages"]), as_numbers(forms["key_pages"]))
    return item, firsts, (row.take(firsts) & 1).astype(np.uint8), pages


def name_or_noun(
    spaced: NDArray[np.bool_], count: NDArray[np.int64], sure: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Say which keys keep two rows, as Apple and apple do, and which of the others are names.

    `count` and `sure` have a row for the common uses of each key, and a row for its uses as a name. Two rows need a
    lone word with sure uses of both kinds: too many to be slips, and enough to say what each row would hold. A key of
    several words, which is `spaced`, is one thing however it is typed. The commoner kind of use then takes all, and a
    sure use counts twice.
    """
    all_sure, weights = sure.sum(axis=0), count + sure
    both = (sure >= np.maximum(1, SLIPS * all_sure)) & (sure >= SURE_OF_ROW * count)
    return both.all(axis=0) & (all_sure >= SURE_OF_ALL * count.sum(axis=0)) & ~spaced, weights[1] > weights[0]


def _spellings(
    forms: pa.RecordBatch, item: Numbers, firsts: Numbers, name: NDArray[np.uint8], spaced: NDArray[np.bool_]
) -> tuple[Numbers, pa.LargeListArray]:
    """Return the form that each item is shown in, and its `variants`. Most items have one form, and need no choice."""
    shown, sizes = firsts.copy(), np.bincount(item + 1, minlength=len(firsts) + 1)
    sizes[0] = 0
    rows = np.flatnonzero(sizes.take(item + 1) > 1)
    variant, distinct = numbered(paired(item.take(rows), hash_texts(picked(as_texts(forms["spelling"]), rows))))
    count, rows = _sums(variant, as_numbers(forms["count"]).take(rows), len(distinct)), rows.take(distinct)
    sizes = np.bincount(item.take(rows), minlength=len(firsts))
    several = sizes.take(item.take(rows)) > 1
    count, rows = count[several], rows[several]
    by_count = as_array(item.take(rows).astype(np.int64) << 38 | (1 << 38) - 1 - count)
    unsorted = pa.record_batch([by_count, values_at(forms["spelling"], rows)], ["count", "spelling"])
    order = as_numbers(pc.sort_indices(unsorted, [("count", "ascending"), ("spelling", "descending")]))
    count, rows = count.take(order), rows.take(order)
    listed, owners = values_at(forms["spelling"], rows), item.take(rows)
    # A tie goes to a space over a hyphen, then to a capital for a name, and to lower case for anything else.
    data, offsets = as_texts(listed)
    capital = (np.diff(offsets) == 0) | (np.append(data, 0).take(offsets[:-1]) < ord("a"))
    merit = 4 * count + 2 * spaced.take(rows) + (name.take(owners) & capital)
    best = np.zeros(len(firsts), np.int64)
    np.maximum.at(best, owners, merit)
    winners = np.flatnonzero(merit == best.take(owners))
    winners = winners[np.diff(owners.take(winners), prepend=-1) != 0]
    shown[owners.take(winners)] = rows.take(winners)
    return shown, ranked_lists("variants", firsts_of(sizes * (sizes > 1)), count, listed)


def _sums(groups: Numbers, values: Numbers, size: int) -> NDArray[np.int64]:
    """Return the sum of each group's values. Those of the group -1 are left out."""
    sums = np.zeros(size + 1, np.int64)
    _add(groups, read_only(values), sums)
    return sums[1:]


@kernel
def _add(groups: Numbers, values: Numbers, sums: NDArray[np.int64]) -> None:
    for row in range(len(groups)):
        sums[np.uint32(groups[row] + 1)] += values[row]


@kernel
def _number_rows(rows: Numbers, is_once: NDArray[np.bool_], numbers: Numbers, found: Numbers, firsts: Numbers) -> int:
    """Fill in `found`, which numbers the distinct `rows` other than -1, and their `firsts`. Return how many.

    Those that are used once come last. They are most rows and all alike, so together they are quick to store and rank.
    """
    size = 0
    for place in range(len(rows)):
        if not is_once[place]:
            row = np.uint32(rows[place])
            if numbers[row] < 0:
                numbers[row], firsts[size] = size, place
                size += 1
            found[place] = numbers[row]
    for place in range(len(rows)):
        if is_once[place]:
            found[place], firsts[size] = size if rows[place] >= 0 else -1, place
            size += rows[place] >= 0
    return size
