"""Pages, one at a time as readers give them, and in the Arrow batches that stages pass on."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from nlp.arrays.texts import Texts
from pipeline.store.arrays import as_array, as_column, as_mask

if TYPE_CHECKING:
    from pipeline.sources import Segment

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
    columns = [
        as_array(np.arange(first, first + len(pages)) if numbers[0] is None else np.array(numbers, np.int64)),
        as_column(Texts.of(url or "" for url in urls)),
        as_column(Texts.of_bytes(list(texts))),
        as_column(Texts.of(ids)),
        as_array(np.array(files, np.int32)),
        as_column(Texts.of(places)),
        as_column(Texts.of(dates)),
        _flags(crawled),
    ]
    return pa.record_batch(columns, schema=PAGES)


def _flags(values: tuple[bool | None, ...]) -> pa.BooleanArray:
    known, said = as_mask(np.array([value is not None for value in values])), as_mask(np.array(values, np.bool_))
    return pa.Array.from_buffers(pa.bool_(), len(values), [known.buffers()[1], said.buffers()[1]])


def files(table: pa.Table | pa.RecordBatch, segment: "Segment") -> pa.LargeStringArray:
    """Return the path of each page's file, from the source as it was typed."""
    from pipeline.store.columns import strings, whole

    return strings(file.label for file in segment.files).take(whole(table["file"]))


def names(table: pa.Table | pa.RecordBatch, segment: "Segment") -> pa.LargeStringArray:
    """Return each page's name: its address, else its id, else its file's path and its place there."""
    import pyarrow.compute as pc

    from pipeline.store.columns import joined, whole

    named = joined(files(table, segment), whole(table["place"]))
    for better in whole(table["id"]), whole(table["url"]):
        named = pc.if_else(pc.binary_length(better).cast(pa.bool_()), better, named)
    return named
