"""Pages, one at a time as readers give them, and in the Arrow batches that stages pass on."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from pipeline.store.columns import as_array, as_column, as_mask, joined, strings, whole

BATCH_BYTES = 4 << 20
BATCH_PAGES = 10_000
PAGES = pa.schema(
    [
        ("page", pa.int64()),
        ("url", pa.large_string()),
        ("text", pa.large_string()),
        ("id", pa.large_string()),
        ("file", pa.int32()),
        ("place", pa.large_string()),
        ("date", pa.large_string()),
        ("crawled", pa.bool_()),
    ]
)
"""`page` numbers every page that a segment's files hold, from 0, so a page has one number in every table. `file`
numbers the segment's files. The others are a `Document`'s, and a string is empty where the page has none."""
NAME_COLUMNS = ["url", "id", "file", "place"]
"""What `names` needs."""


class Page(NamedTuple):
    """One page as a reader gives it."""

    url: str | None
    text: bytes
    """Valid UTF-8, with lines that end in a bare line feed."""
    id: str = ""
    file: int = 0
    place: str = ""
    date: str = ""
    crawled: bool | None = False
    number: int | None = None
    """None for a page that comes from no file. Such pages are numbered as they come."""


def batches(pages: Iterable[Page]) -> Iterator[pa.RecordBatch]:
    """Gather pages into batches of bounded size."""
    gathered: list[Page] = []
    first = size = 0
    for page in pages:
        gathered.append(page)
        size += len(page.text)
        if size >= BATCH_BYTES or len(gathered) == BATCH_PAGES:
            yield _batch(gathered, first)
            gathered, first, size = [], first + len(gathered), 0
    if gathered:
        yield _batch(gathered, first)


def _batch(pages: list[Page], first: int) -> pa.RecordBatch:
    urls, texts, ids, files, places, dates, crawled, numbers = zip(*pages, strict=True)
    numbered = range(first, first + len(pages)) if numbers[0] is None else numbers
    return from_columns(numbered, [url or "" for url in urls], texts, ids, files, places, dates, crawled)


def from_columns(
    numbers: Sequence[int],
    urls: Sequence[str],
    texts: Sequence[bytes],
    ids: Sequence[str],
    files: Sequence[int],
    places: Sequence[str],
    dates: Sequence[str],
    crawled: Sequence[bool | None],
) -> pa.RecordBatch:
    known, said = as_mask(np.array([value is not None for value in crawled])), as_mask(np.array(crawled, np.bool_))
    columns = [
        as_array(np.array(numbers, np.int64)),
        _strings(urls),
        as_column(Texts.of_bytes(list(texts))),
        _strings(ids),
        as_array(np.array(files, np.int32)),
        _strings(places),
        _strings(dates),
        pa.Array.from_buffers(pa.bool_(), len(crawled), [known.buffers()[1], said.buffers()[1]]),
    ]
    return pa.record_batch(columns, schema=PAGES)


def _strings(values: Sequence[str]) -> pa.LargeStringArray:
    whole = "".join(values)
    if not whole.isascii():
        return as_column(Texts.of(values))
    # ASCII has a byte for each character, so the values need not be encoded one by one.
    sizes = np.fromiter(map(len, values), np.int64, len(values)) if whole else np.zeros(len(values), np.int64)
    return as_column(Texts.view(whole.encode(), np.r_[0, sizes.cumsum()]))


def files(table: pa.Table | pa.RecordBatch, labels: Sequence[str]) -> pa.LargeStringArray:
    """Return the path of each page's file, given those of its segment's files."""
    return strings(labels).take(whole(table["file"]))


def names(table: pa.Table | pa.RecordBatch, labels: Sequence[str]) -> pa.LargeStringArray:
    """Return each page's name: its address, else its id, else its file's path and its place there."""
    import pyarrow.compute as pc

    named = joined(files(table, labels), whole(table["place"]))
    for better in whole(table["id"]), whole(table["url"]):
        named = pc.if_else(pc.binary_length(better).cast(pa.bool_()), better, named)
    return named
