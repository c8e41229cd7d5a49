"""Add up the counts of some keys. Their spellings are held in memory, and their sources are streamed."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.hashing import hash_texts
from nlp.arrays.lookup import numbered, paired
from nlp.arrays.sorting import firsts_of
from pipeline import items
from pipeline.steps import counts, name_or_noun
from pipeline.steps.source_totals import SourceTotals, ranked_lists
from pipeline.steps.spellings import keys_of
from pipeline.store.arrays import as_array, as_batch, as_flags, as_mask, as_numbers, as_texts
from pipeline.store.columns import has_space
from pipeline.store.rows import values_at
from pipeline.store.spill import drained, gathered
from pipeline.tally import Tally

SOURCES_AT_ONCE = 4 << 20
"""In bytes."""


def add_up(read: Callable[[], Iterator[pa.RecordBatch]], tally: Tally, most_bytes: int) -> Iterator[pa.RecordBatch]:
    """Yield the TOTALS of some keys, if there are any. `read` yields all their counts, each time that it is called."""
    held = [batch.drop_columns("sources") for batch in read()]
    if not held:
        return
    rows = drained(held)
    keys = keys_of(rows)
    key, firsts = numbered(hash_texts(as_texts(keys)))
    keys = values_at(keys, firsts)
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
    columns = {each: _sums(item, as_numbers(rows[each]), len(firsts)) for each in ("count", *items.MARKED)}
    columns |= {"key": values_at(keys, key.take(firsts)), "name": name, "pages": _sums(item, pages, len(firsts))}
    columns |= _spellings(rows, item, name)
    del rows

    sources, first = SourceTotals(len(firsts), tally, most_bytes), 0
    item_of_row = np.full(len(wanted), -1, np.int32)
    item_of_row[wanted] = item
    for batch in gathered(read(), SOURCES_AT_ONCE):
        sources.add(*counts.apart(batch), item_of_row[first : first + len(batch)])
        first += len(batch)
    columns |= sources.columns(columns["pages"] == 1)
    yield as_batch(items.TOTALS, *map(columns.get, items.TOTALS.names))


def _sums(groups: NDArray[Any], values: NDArray[Any], size: int) -> Any:
    return np.bincount(groups, values, size).astype(np.int64) if values.any() else np.zeros(size, np.int64)


def _spaced(texts: pa.Array) -> NDArray[np.bool_]:
    return as_flags(has_space(texts))[1]


def _readings(rows: pa.RecordBatch, key: NDArray[np.int32], keys: pa.Array) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return twice each row's key, plus 1 if its item is a name, and the pages that the row adds to that item."""
    name = as_numbers(rows["name"])
    sums = (_sums(2 * key + name, as_numbers(rows[each]), 2 * len(keys)) for each in ("count", "sure"))
    uses = name_or_noun.Readings(_spaced(keys), *(each.reshape(-1, 2).T for each in sums))
    both, is_name = (decided.take(key) for decided in name_or_noun.decide(uses))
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
