"""What the sources of some items add up to: sites, independent uses, examples, and the top sites and domains.

A source is a site or, in a run with few sites, a page. They spill to disk, so an item may have any number.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.grouping import firsts_of, largest, numbered, paired
from nlp.arrays.spans import hash_texts
from pipeline.addresses import TLD
from pipeline.plan import sizes
from pipeline.store.columns import as_array, as_mask, as_numbers, as_texts, in_order, only_where
from pipeline.store.spill import Grouping
from pipeline.tally import ENOUGH_SITES, Tally
from pipeline.tasks import schemas
from pipeline.tasks.chunk.occurrences import HASH_BITS

DEPTH_UNITS = 64
"""Depth is counted in whole 64ths, so that a sum does not depend on its order."""
FULL_DEPTH_PAGES = 64
"""Among this many pages, a source that repeats an item counts once. Among fewer, it counts more for each repeat."""
EXAMPLES, TOP = 3, 5
NAME_BITS = 24
"""A count and the number of a name are packed in one integer, which is cheaper to rank than a pair."""
RULES = {"count": np.add, "depth": np.maximum, "sentence": np.minimum, "example": np.minimum}
LATE = 1 << 62


def _batch(**columns: Any) -> pa.RecordBatch:
    return pa.record_batch(
        {name: as_array(each) if isinstance(each, np.ndarray) else each for name, each in columns.items()}
    )


def _ranked_examples(sentence: NDArray[Any], segment: NDArray[Any], occurrence: NDArray[Any]) -> NDArray[np.int64]:
    """Pack examples so that the lowest is best: by the sentence's hash in the first segments, and by place after them.

    That keeps the examples of a large run in few files. The top of the hash is lower for a readable sentence.
    """
    early = sentence >> schemas.TIE_BITS << 40 | segment << 32 | occurrence
    if segment.max() < sizes.EXAMPLE_SEGMENTS and occurrence.max() < 1 << 32:
        return early
    late = LATE | sentence >> HASH_BITS - 2 << 60 | segment << schemas.ROW_BITS | occurrence
    return np.where((segment < sizes.EXAMPLE_SEGMENTS) & (occurrence < 1 << 32), early, late)


def _places(ranked: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return examples as TOTALS holds them."""
    return np.where(
        ranked < LATE, (ranked >> 32 & 255) << schemas.ROW_BITS | ranked & 0xFFFFFFFF, ranked & (1 << 60) - 1
    )


def _lists(column: str, firsts: NDArray[np.int64], values: pa.Array) -> pa.LargeListArray:
    kind = schemas.TOTALS.field(column).type
    return pa.LargeListArray.from_arrays(as_array(firsts), values, type=kind, mask=as_mask(np.diff(firsts) == 0))


def ranked_lists(column: str, firsts: NDArray[np.int64], counts: NDArray[Any], names: pa.Array) -> pa.LargeListArray:
    """Return a column of TOTALS that lists counts and names. An empty list is null."""
    fields = list(schemas.TOTALS.field(column).type.value_type)
    return _lists(column, firsts, pa.StructArray.from_arrays([as_array(counts), names], fields=fields))


class Top:
    """The TOP names of each item, by count and then by name, the last first."""

    def __init__(self, size: int) -> None:
        self.sizes, self.counts = np.zeros(size, np.int64), np.empty(0, np.int64)
        self.names = pa.nulls(0, pa.large_string())

    def add(self, item: NDArray[Any], count: NDArray[Any], name: NDArray[Any], names: pa.Array) -> None:
        """Offer rows whose `name` is a number among `names`. None has been offered before."""
        item = np.concatenate([item, np.repeat(np.arange(len(self.sizes), dtype=np.int32), self.sizes)])
        name = np.concatenate([name, np.arange(len(self.names), dtype=np.int32) + len(names)])
        places, names = in_order(pa.concat_arrays([names, self.names]))
        packed = np.concatenate([count, self.counts]) << NAME_BITS | places.take(name)
        self.sizes, kept = largest(item, packed, len(self.sizes), TOP)
        self.counts, self.names = kept >> NAME_BITS, names.take(as_array(kept & (1 << NAME_BITS) - 1))

    def firsts(self) -> pa.Array:
        return self.names.take(only_where(as_array(firsts_of(self.sizes)[:-1]), as_mask(self.sizes > 0)))

    def excess(self) -> NDArray[np.int64]:
        """Return how far each item's first count is above its second, or 0 if it has just one."""
        excess, several = np.zeros(len(self.sizes), np.int64), self.sizes > 1
        firsts = firsts_of(self.sizes)[:-1][several]
        excess[several] = self.counts[firsts] - self.counts[firsts + 1]
        return excess

    def lists(self, column: str, wanted: NDArray[np.bool_]) -> pa.LargeListArray:
        kept = np.repeat(wanted, self.sizes)
        return ranked_lists(column, firsts_of(self.sizes * wanted), self.counts[kept], self.names.filter(as_mask(kept)))


class SourceTotals:
    """Takes the sources of `size` items, and then gives their columns of TOTALS."""

    def __init__(self, size: int, tally: Tally, most_bytes: int) -> None:
        self._size, self._by_page = size, len(tally.some_sites) < ENOUGH_SITES
        deepest = max(1, FULL_DEPTH_PAGES // max(tally.totals["pages_mined"], 1))
        self._depths = np.round(np.sqrt([0, *range(deepest**2 + 1)]) * DEPTH_UNITS).astype(np.int16)
        self._sources, self._sites, self._tlds, self._uses = (Grouping(RULES, most_bytes * 2 // 3) for _ in range(4))

    def add(self, rows: pa.RecordBatch, sources: pa.RecordBatch, item: NDArray[np.int32]) -> None:
        """Take some counts, and the item of each of their rows. -1 leaves a row out."""
        sizes, sites = as_numbers(rows["sources"]), as_texts(sources["site"])
        segment = np.repeat(as_numbers(rows["segment"]).astype(np.int64), sizes)
        page, count, sentences, sentence, occurrence = map(as_numbers, sources.columns[1:])
        group = paired(segment, page)
        if not self._by_page:
            group = np.where(np.diff(sites.offsets) > 0, hash_texts(sites), group)
        depth, example = self._depths.take(sentences, mode="clip"), _ranked_examples(sentence, segment, occurrence)
        numbers = {"count": count.astype(np.int64), "depth": depth, "sentence": sentence, "example": example}
        batch = _batch(item=np.repeat(item, sizes), group=group, site=sources["site"], **numbers)
        self._sources.add(batch)

    def columns(self, on_one_page: NDArray[np.bool_]) -> dict[str, Any]:
        """Return the columns. An item that is on one page needs no lists."""
        sites, top_sites, top_tlds = np.zeros(self._size, np.int64), Top(self._size), Top(self._size)
        for rows in self._by_site():
            sites += np.bincount(as_numbers(rows["item"]), minlength=self._size)
            item, count, site, names = _named(rows, "site")
            top_sites.add(item, count, site, names)
            tlds = pc.struct_field(pc.extract_regex(names, f"{TLD}|$"), 0)
            several = np.flatnonzero(~on_one_page.take(item))
            item, count, site = (each.take(several) for each in (item, count, site))
            group = hash_texts(as_texts(tlds)).take(site)
            self._tlds.add(_batch(item=item, group=group, count=count, tld=tlds.take(as_array(site))))
        for rows in self._tlds:
            top_tlds.add(*_named(rows, "tld"))
        lists = {
            name: top.lists(name, ~on_one_page) for name, top in (("top_sites", top_sites), ("top_tlds", top_tlds))
        }
        return {
            "sites": sites,
            "top_site_excess": top_sites.excess(),
            "top_site": top_sites.firsts(),
            **lists,
            **self._used(self._uses),
        }

    def _by_site(self) -> Iterator[pa.RecordBatch]:
        """Yield a row for each item and site. Sources that hold copies of one sentence are noted as one use."""
        for rows in self._sources:
            self._uses.add(rows.select(["item", "sentence", "depth", "example"]).rename_columns({"sentence": "group"}))
            if self._by_page:
                sites = as_texts(rows["site"])
                group = np.where(np.diff(sites.offsets) > 0, hash_texts(sites), as_numbers(rows["group"]))
                self._sites.add(_batch(item=rows["item"], group=group, count=rows["count"], site=rows["site"]))
            else:
                yield rows
        yield from self._sites

    def _used(self, batches: Iterable[pa.RecordBatch]) -> dict[str, Any]:
        uses, repeats, depth, sizes = np.zeros((4, self._size), np.int64)
        best, each = np.empty(0, np.int64), np.arange(self._size, dtype=np.int32)
        for rows in batches:
            item, _, own_depth, example = map(as_numbers, rows.columns)
            deep = np.flatnonzero(own_depth)
            uses += np.bincount(item, minlength=self._size)
            repeats += np.bincount(item.take(deep), minlength=self._size)
            depth += np.bincount(item.take(deep), own_depth.take(deep), self._size).astype(np.int64)
            sizes, best = largest(
                np.append(item, np.repeat(each, sizes)), np.append(-example, best), self._size, EXAMPLES
            )
        places, several = _places(-best), sizes > 1
        return {
            "uses": uses,
            "repeats": repeats,
            "depth": depth / DEPTH_UNITS,
            "example": places.take(firsts_of(sizes)[:-1]),
            "examples": _lists("examples", firsts_of(sizes * several), as_array(places[np.repeat(several, sizes)])),
        }


def _named(rows: pa.RecordBatch, column: str) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any], pa.Array]:
    """Return the item, count and name's number of each row that has a name, and the distinct names."""
    named = np.flatnonzero(np.diff(as_texts(rows[column]).offsets))
    item, count, group = (as_numbers(rows[name]).take(named) for name in ("item", "count", "group"))
    numbers, firsts = numbered(group)
    return item, count, numbers, rows[column].take(as_array(named.take(firsts)))
