"""Pages in the Arrow batches that stages pass on, and edits to a few of the texts in a column."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from nlp.arrays.texts import Texts
from pipeline.addresses import safe_links
from pipeline.store.columns import as_batch, as_column, as_mask, as_texts, joined, strings, whole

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
    """One page, as plain text."""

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
        np.arange(first, first + len(pages)) if numbers[0] is None else np.array(numbers),
        texts_of([url or "" for url in urls]),
        Texts.of_bytes(list(texts)),
        texts_of(ids),
        np.array(files),
        texts_of(places),
        texts_of(dates),
        optional_flags(np.array([value is not None for value in crawled]), np.array(crawled, np.bool_)),
    ]
    return as_batch(PAGES, *columns)


def optional_flags(known: NDArray[np.bool_], values: NDArray[np.bool_]) -> pa.BooleanArray:
    """Return a column of `values` that is null where they are not `known`."""
    return pa.Array.from_buffers(pa.bool_(), len(known), [as_mask(known).buffers()[1], as_mask(values).buffers()[1]])


def filled(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Join neighbouring batches for as long as they stay within the bounds of one."""
    held: list[pa.RecordBatch] = []
    size = count = 0
    for batch in batches:
        own = int(np.ptp(as_texts(batch["text"]).offsets))
        if held and (size + own > BATCH_BYTES or count + len(batch) > BATCH_PAGES):
            yield pa.concat_batches(held) if held[1:] else held[0]
            held, size, count = [], 0, 0
        held.append(batch)
        size, count = size + own, count + len(batch)
    if held:
        yield pa.concat_batches(held) if held[1:] else held[0]


def texts_of(values: Sequence[str]) -> Texts:
    """As `Texts.of`, but quicker for many short values."""
    if not any(values):
        return blanks(len(values))
    try:
        encoded = list(map(str.encode, values))
    except UnicodeEncodeError:
        return Texts.of(values)
    return Texts.view(b"".join(encoded), np.append(0, np.fromiter(map(len, encoded), np.int64, len(values)).cumsum()))


def blanks(count: int) -> Texts:
    return Texts.view(b"", np.zeros(count + 1, np.int64))


def holding(texts: Texts, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Say which texts hold a marked byte, given a mark for each byte of their data."""
    return np.diff(np.flatnonzero(marked).searchsorted(texts.offsets)) > 0


def may_be_invalid(texts: Texts) -> NDArray[np.bool_]:
    """Mark no text if all are valid UTF-8, and otherwise each one that is not ASCII."""
    try:
        as_column(texts).validate(full=True)
    except pa.ArrowInvalid:
        return holding(texts, texts.data >= 0x80)
    return np.zeros(texts.size, np.bool_)


def edited(texts: Texts, chosen: NDArray[np.bool_], edit: Callable[[int, bytes], bytes]) -> Texts:
    """Replace each chosen text by what `edit` makes of its number and its bytes. The others cost no Python call."""
    data, rows, sizes = texts.data.data, np.flatnonzero(chosen), np.diff(texts.offsets)
    pieces: list[bytes | memoryview] = []
    at = texts.offsets[0]
    for row, start, end in np.column_stack([rows, texts.offsets[rows], texts.offsets[rows + 1]]).tolist():
        if (new := edit(row, old := bytes(data[start:end]))) != old:
            pieces += data[at:start], new
            at, sizes[row] = end, len(new)
    if not pieces:
        return texts
    return Texts.view(b"".join([*pieces, data[at : texts.offsets[-1]]]), np.append(0, sizes.cumsum()))


def without_secrets(texts: Texts) -> tuple[Texts, int]:
    """Apply `safe_links` to the links in some texts, and count those that it changed."""
    from nlp.arrays.spans import links_with_values  # A run with nothing to do imports no kernel.

    if not len(links := links_with_values(texts)):
        return texts, 0
    # Each link becomes a text of its own, between the stretches that stay as they are.
    cuts = np.union1d(texts.offsets, links)
    is_link = np.isin(cuts[:-1], links[:, 0])
    pieces = edited(Texts(texts.data, cuts), is_link, lambda _, link: safe_links(link.decode()).encode())
    changed = np.count_nonzero(np.diff(pieces.offsets) != np.diff(cuts))
    return Texts(pieces.data, pieces.offsets[cuts.searchsorted(texts.offsets)]), int(changed)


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
