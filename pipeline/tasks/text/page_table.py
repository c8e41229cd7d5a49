"""The table of a segment's pages, which every later table joins by number. It outlives the text under --lean."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.grouping import paired
from nlp.arrays.spans import hash_texts
from nlp.arrays.texts import Texts
from pipeline.addresses import site_of
from pipeline.pages import PAGES
from pipeline.store import tables
from pipeline.store.columns import as_batch, as_numbers, as_texts

COPIED = ["page", "url", "id", "file", "place", "date"]
PAGE_TABLE = pa.schema(
    [*map(PAGES.field, COPIED), *tables.required(("site", pa.large_string()), ("text_hash", pa.uint64()))]
)
"""One row for each row of the table of text, in the same row groups. `site` is empty for a page with no address."""


def path_of(occurrences: str) -> str:
    return tables.side_table(occurrences, "pages")


def described(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Yield the PAGE_TABLE of some whole pages."""
    for batch in batches:
        urls = as_texts(batch["url"])
        sites = Texts.of(map(site_of, urls.strings())) if urls.offsets[0] < urls.offsets[-1] else urls
        yield as_batch(PAGE_TABLE, *batch.select(COPIED).columns, sites, hash_texts(as_texts(batch["text"])))


def fingerprints(pages: pa.RecordBatch) -> NDArray[np.uint64]:
    """Return a hash of each page's name and text. It is 0 for one named by its place, which no other page has."""
    urls, ids = as_texts(pages["url"]), as_texts(pages["id"])
    has_url, has_id = np.diff(urls.offsets) > 0, np.diff(ids.offsets) > 0
    names = np.where(has_url, hash_texts(urls), hash_texts(ids))
    return np.where(has_url | has_id, paired(names, as_numbers(pages["text_hash"])), np.uint64(0))
