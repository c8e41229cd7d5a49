"""Find some of a segment's occurrences without reading them all: by their numbers, their key or their page."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.steps.spellings import SPELLINGS, keys_of
from pipeline.store import tables
from pipeline.store.arrays import as_array, as_numbers
from pipeline.store.columns import strings, whole

PLACE = ["page", "sentence_start", "start", "end", "sentence_end"]


def of_keys(path: str, keys: Iterable[str]) -> NDArray[np.int64]:
    """Return the numbers of the occurrences with any of some keys. One column of them is read, if there are any."""
    wanted = strings(keys)
    spellings = tables.read(tables.beside(path, "spellings"))
    chosen = whole(pa.chunked_array([pc.is_in(keys_of(rows), wanted) for rows in spellings], pa.bool_()))
    found, first = [np.empty(0, np.int64)], 0
    for batch in tables.read(path, ["spelling"]) if chosen.true_count else ():
        found.append(as_numbers(pc.indices_nonzero(chosen.take(batch["spelling"]))).astype(np.int64) + first)
        first += len(batch)
    return np.concatenate(found)


def on_page(path: str, page: int) -> NDArray[np.int64]:
    """Return the numbers of a page's occurrences."""
    for group in tables.groups_holding(path, "page", np.array([page])):
        [batch] = tables.read_groups(path, [group], ["page"])
        return np.flatnonzero(as_numbers(batch["page"]) == page) + tables.group_edges(path)[group]
    return np.empty(0, np.int64)


def places(path: str, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return a row for each of PLACE, for the occurrences with some numbers, which are in order."""
    found, edges = np.empty((len(PLACE), len(rows)), np.int64), tables.group_edges(path)
    cuts = rows.searchsorted(edges)
    groups = np.flatnonzero(np.diff(cuts)).tolist()
    batches = tables.read_groups(path, groups, ["page", "offset", "size"])
    sentences = tables.read_groups(tables.beside(path, "sentences"), groups, ["first", "start", "size"])
    for group, batch, held in zip(groups, batches, sentences, strict=True):
        own = slice(cuts[group], cuts[group + 1])
        page, offset, size = (as_numbers(column).take(rows[own] - edges[group]) for column in batch.columns)
        sentence = as_numbers(held["first"]).searchsorted(rows[own], "right") - 1
        opening, length = (as_numbers(held[name]).take(sentence) for name in ("start", "size"))
        found[:, own] = page, opening, opening + offset, opening + offset + size, opening + length
    return found


def spelled(path: str, rows: NDArray[np.int64]) -> pa.Table:
    """Return the `spelling`, `key` and `reading` of the occurrences with some numbers."""
    found = _rows_at(path, rows, ["spelling", "reading"])
    spellings = _rows_at(tables.beside(path, "spellings"), as_numbers(whole(found["spelling"])), SPELLINGS.names)
    return pa.table({"spelling": spellings["spelling"], "key": keys_of(spellings), "reading": found["reading"]})


def _rows_at(path: str, rows: NDArray[np.int64], columns: list[str]) -> pa.Table:
    edges = tables.group_edges(path)
    owners = edges.searchsorted(rows, "right") - 1
    groups = np.unique(owners)
    batches = tables.read_groups(path, groups.tolist(), columns)
    taken = [
        batch.take(as_array(rows[owners == group] - edges[group])) for group, batch in zip(groups, batches, strict=True)
    ]
    if not taken:
        return tables.read_rows(path, 0, 0).select(columns)
    return pa.Table.from_batches(taken).take(as_array(owners.argsort(kind="stable").argsort()))
