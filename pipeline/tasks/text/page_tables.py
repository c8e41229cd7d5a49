"""Store and read a segment's pages: their text, the lines of it that were kept, and the table that names them."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import paired
from nlp.arrays.lines import join_spans
from nlp.arrays.spans import hash_texts
from nlp.arrays.texts import Texts
from pipeline.addresses import site_of
from pipeline.pages import PAGES
from pipeline.plan.stages import Batches, StageContext
from pipeline.store import parallel, tables
from pipeline.store.columns import as_batch, as_column, as_numbers, as_texts

COPIED = ["page", "url", "id", "file", "place", "date"]
PAGE_TABLE = pa.schema(
    [*map(PAGES.field, COPIED), *tables.required(("site", pa.large_string()), ("text_hash", pa.uint64()))]
)
"""One row for each row of the table of text, in the same row groups. `site` is empty for a page with no address."""

LINES = tables.required(
    ("page", pa.int64()),
    ("crawled", pa.bool_()),
    ("read", pa.int32()),  # How many lines the page has.
    ("kept", pa.int32()),
    ("starts", pa.large_list(pa.int32())),  # Of the kept lines, in bytes from the start of the page.
    ("sizes", pa.large_list(pa.int32())),
    ("hashes", pa.large_list(pa.int64())),  # 0 for a line that counts however many pages have it.
)
"""One row for each row of the table of text, in the same row groups."""


SPANS = ["starts", "sizes"]


BOILERPLATE = "boilerplate"


def store_pages(context: StageContext, batches: Iterator[pa.RecordBatch]) -> Batches:
    """Store whole pages, with the table that names them, and pass them on."""
    with (
        context.writing(PAGES, hold=PAGES.names) as store_text,
        tables.writing(context.tables.pages, PAGE_TABLE, hold=PAGE_TABLE.names) as store_names,
        closing(parallel.ahead(batches, context.threads)) as made,
    ):
        for batch in made:
            store_text(batch)
            store_names(described(batch))
            yield batch


def described(batch: pa.RecordBatch) -> pa.RecordBatch:
    urls = as_texts(batch["url"])
    sites = Texts.of(map(site_of, urls.strings())) if urls.offsets[0] < urls.offsets[-1] else urls
    return as_batch(PAGE_TABLE, *batch.select(COPIED).columns, sites, hash_texts(as_texts(batch["text"])))


def fingerprints(pages: pa.RecordBatch) -> NDArray[np.uint64]:
    """Return a hash of each page's name and text. It is 0 for one named by its place, which no other page has."""
    urls, ids = as_texts(pages["url"]), as_texts(pages["id"])
    has_url, has_id = np.diff(urls.offsets) > 0, np.diff(ids.offsets) > 0
    names = np.where(has_url, hash_texts(urls), hash_texts(ids))
    return np.where(has_url | has_id, paired(names, as_numbers(pages["text_hash"])), np.uint64(0))


def incoming_pages(context: StageContext) -> Iterator[pa.RecordBatch]:
    """Return the pages of the stage before: as it passes them on, or else from its table."""
    if context.pages is not None:
        return context.pages
    return read_text(context.tables.text, "" if context.tables.lines == context.path else context.tables.lines)


def read_text(text: str, lines: str = "", pages: NDArray[Any] | None = None) -> Iterator[pa.RecordBatch]:
    """Yield the batches of a table of text, or just those that hold any of some pages, which are in order.

    With a table of `lines`, each page has only those.
    """
    groups = None if pages is None else tables.groups_holding(text, "page", pages)
    batches = tables.read_groups(text, groups)
    return map(with_lines, batches, tables.read_groups(lines, groups, SPANS)) if lines else batches


def with_lines(batch: pa.RecordBatch, lines: pa.RecordBatch) -> pa.RecordBatch:
    """Return some pages with only their kept lines, and a line feed between those."""
    texts, firsts = as_texts(batch["text"]), as_numbers(lines["starts"].offsets)
    starts = as_numbers(lines["starts"].values) + np.repeat(texts.offsets[:-1], np.diff(firsts))
    joined = join_spans(texts.data, starts, starts + as_numbers(lines["sizes"].values), firsts)
    return batch.set_column(batch.schema.get_field_index("text"), "text", as_column(joined))
