"""Turn spans of pages into occurrences, for the finders that match text without tagging it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from nlp.chunking import span_sentences
from pipeline.plan.stages import StageContext
from pipeline.store.columns import as_numbers, as_texts
from pipeline.tasks.chunk import occurrences
from pipeline.tasks.chunk.occurrences import store_occurrences
from pipeline.tasks.text.page_tables import incoming_pages

LONGEST_ITEM = 500
"""In characters. A longer item is cut, and ends in a hash of the whole, so that different ones are counted apart."""
ROWS_AT_ONCE = 250_000
Span = tuple[int, int]


def occurrences_at(
    batch: pa.RecordBatch, starts: NDArray[np.int64], ends: NDArray[np.int64], keys: Texts, spellings: Texts
) -> pa.RecordBatch:
    """Make the occurrences for some spans of a batch of pages. Spans are in order, as places in the text column."""
    texts = as_texts(batch["text"])
    rows = texts.offsets.searchsorted(starts, "right") - 1
    firsts, lasts, hashes = span_sentences.around(texts, rows, starts, ends)
    places = (place - texts.offsets[rows] for place in (starts, ends, firsts, lasts))
    return occurrences.as_occurrences(
        as_numbers(batch["page"])[rows], *places, hashes, np.zeros(len(rows)), keys, spellings
    )


def find_spans(
    batches: Iterable[pa.RecordBatch], spans: Callable[[bytes], Iterable[Span]], group: Callable[[str], str]
) -> Iterator[pa.RecordBatch]:
    """Yield an occurrence for each span, unless it is empty. `group` gives an item's key."""
    for batch in batches:
        data, offsets = as_texts(batch["text"])
        found: list[Span] = []
        for row in range(len(batch)):
            origin = int(offsets[row])
            on_page = spans(data[origin : offsets[row + 1]].tobytes())
            found += sorted((origin + start, origin + end) for start, end in on_page if start < end)
            if found and (len(found) >= ROWS_AT_ONCE or row == len(batch) - 1):
                spelled = [str(data.data[start:end], "utf-8", "replace") for start, end in found]
                starts, ends = np.array(found, np.int64).T.copy()
                keys, spellings = Texts.of(_cut(group(item)) for item in spelled), Texts.of(map(_cut, spelled))
                yield occurrences_at(batch, starts, ends, keys, spellings)
                found = []


def in_bytes(page: bytes, spans: Callable[[str], Iterable[Span]]) -> list[Span]:
    """Return the spans that a function finds among a page's characters, as places among its bytes."""
    text = page.decode()
    found = [(start, end) for start, end in spans(text) if start < end]
    if wrong := [(start, end) for start, end in found if start < 0 or end > len(text)]:
        raise ValueError(f"The span {wrong[0]} lies outside its page, which has {len(text)} characters.")
    if not found or len(text) == len(page):
        return found
    places = np.append(np.flatnonzero(np.frombuffer(page, np.uint8) & 0xC0 != 0x80), len(page))
    return [(start, end) for start, end in places[np.array(found)].tolist()]


def _cut(item: str) -> str:
    if len(item) <= LONGEST_ITEM:
        return item
    return f"{item[:LONGEST_ITEM]}… [{hashlib.sha256(item.encode()).hexdigest()[:12]}]"


def run_own_finder(context: StageContext, finder: Any) -> None:
    store_occurrences(
        context, find_spans(incoming_pages(context), partial(in_bytes, spans=finder.task.spans), finder.task.group)
    )
