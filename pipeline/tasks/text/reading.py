"""Store every page whole, in any language: as text, or as HTML."""

import re
from collections.abc import Iterator
from functools import cache

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from nlp.english import characters, spelling
from pipeline import pages
from pipeline.errors import without_html
from pipeline.plan.stages import Batches, StageContext
from pipeline.readers.segments import as_batches, as_page, one_by_one, safe_batches
from pipeline.store.columns import as_column, as_texts
from pipeline.tasks.text.page_tables import store_pages

NOT_HTML = "not HTML"
LIGATURES = range(0xFB00, 0xFB07)
JOINERS = [0x200C, 0x200D, *range(0xFE00, 0xFE10)]
"""These shape emoji and the letters of some scripts, so they go only after ASCII."""


def read_text(context: StageContext) -> Batches:
    batches = as_batches(context.contents(), context.tally, context.segment.include_hidden)
    return store_pages(context, map(as_read, batches))


def as_read(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Spell out ligatures and take out invisible characters, as the keys of phrases do."""
    texts = as_texts(batch["text"])
    data = texts.data[texts.offsets[0] : texts.offsets[-1]]
    starts = np.flatnonzero((data | 0x20 == 0xE2) | (data == 0xEF))  # Each of them starts with C2, E2 or EF.
    lead, second, third = (data.take(starts + place, mode="clip").astype(np.int32) for place in range(3))
    codes = np.where(lead == 0xC2, second, (lead & 0x0F) << 12 | (second & 0x3F) << 6 | third & 0x3F)
    is_needed = np.isin(codes, JOINERS) & (data[starts - 1] >= 0x80)
    found = np.isin(codes, _changed()) & ~is_needed
    if not found.any():
        return batch
    starts = starts[found] + texts.offsets[0]
    cuts = np.union1d(texts.offsets, np.append(starts, starts + 3 - (lead[found] == 0xC2)))
    pieces = pages.edited(Texts(texts.data, cuts), np.isin(cuts[:-1], starts), lambda _, piece: _spelled(piece))
    texts = Texts(pieces.data, pieces.offsets[cuts.searchsorted(texts.offsets)])
    return batch.set_column(batch.schema.get_field_index("text"), "text", as_column(texts))


@cache
def _changed() -> list[int]:
    every = np.arange(0x10000, dtype=np.uint32).tobytes().decode("utf-32-le", "surrogatepass")
    return [*map(ord, re.findall(f"[{characters.INVISIBLE}]", every)), *LIGATURES]


@cache
def _spelled(character: bytes) -> bytes:
    return spelling.plain(spelling.shown(character.decode())).encode()


def read_html(context: StageContext) -> Batches:
    """The source is searched whole, with its scripts and its hidden elements."""
    batches = pages.batches(_html_pages(context))
    return store_pages(context, batches if context.segment.include_hidden else safe_batches(batches, context.tally))


def _html_pages(context: StageContext) -> Iterator[pages.Page]:
    tally = context.tally
    tally.totals["pages_html"] += 0
    for document in one_by_one(context.contents()):
        if document.is_html:
            tally.totals["pages_html"] += 1
            yield as_page(document, document.content)
        else:
            tally.drop("pages", NOT_HTML)
    if tally.totals["pages_read"] and not tally.totals["pages_html"] and not context.segment.loose:
        raise without_html(context.segment.name)
