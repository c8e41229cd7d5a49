"""Cut the sentences of chosen occurrences out of the page text, fit for people to read."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.arrays.compiled import eight_bytes, helper, kernel, put_eight_bytes
from nlp.arrays.spans import gather
from nlp.arrays.texts import Texts
from pipeline.pages import NAME_COLUMNS, names
from pipeline.store.columns import (
    as_array,
    as_column,
    as_mask,
    as_numbers,
    as_texts,
    replace_where,
    whole,
)
from pipeline.store.csv_files import SPACE, is_odd, odd_and_matching

AROUND = 240
"""The most bytes of a sentence that are shown besides the item."""
LONGEST_ITEM = 200
SENTENCE = pa.struct(
    [
        ("text", pa.large_string()),
        *((name, pa.int64()) for name in ("start", "end")),
        *((name, pa.large_string()) for name in ("url", "page")),
    ]
)
"""The item is at those bytes of the text. `page` is the name of the page."""

BLANK = r"\t-\r\x1c-\x1f\x85\xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}"
"""White space other than the plain space, as the body of one of RE2's character classes."""
INVISIBLE = r"\p{Cc}\p{Cf}\p{Co}\x{34f}\x{115f}\x{1160}\x{3164}\x{fe00}-\x{fe0f}\x{ffa0}\x{fffe}\x{ffff}"
UNTIDY = f"  |[{BLANK}{INVISIBLE}]"
ELLIPSIS = np.uint64(int.from_bytes("…".encode(), "little"))
ELLIPSIS_BYTES, BLOCK = 3, 8
LONGEST_WORD = 24
"""The most characters of a broken word that are dropped where a sentence is cut."""


def cut_sentences(
    batches: Iterable[pa.RecordBatch],
    found: NDArray[np.int64],
    labels: Sequence[str],
    in_context: bool = False,
    longest: int = LONGEST_ITEM,
) -> Iterator[pa.StructArray]:
    """Yield the sentence of each occurrence. With `in_context`, the text runs on into the sentences around it.

    `found` has a column for each, in the order of the pages: its page, and then its four edges as `cut` takes them.
    """
    for batch in batches:
        pages = as_numbers(batch["page"])
        first, end = found[0].searchsorted([pages[0], pages[-1] + 1])
        if first < end:
            rows, texts = pages.searchsorted(found[0, first:end]), as_texts(batch["text"])
            edges = np.minimum(found[1:, first:end] + texts.offsets[rows], texts.offsets[rows + 1])
            if in_context:
                edges[0], edges[3] = texts.offsets[rows], texts.offsets[rows + 1]
            used, again = np.unique(rows, return_inverse=True)
            named = batch.select(NAME_COLUMNS).take(as_array(used))
            shown = (readable(each).take(as_array(again)) for each in (named["url"], names(named, labels)))
            yield pa.StructArray.from_arrays([*cut(texts.data, edges, longest), *shown], fields=list(SENTENCE))
        if end == found.shape[1]:
            return


def concat_sentences(pieces: Iterable[pa.StructArray]) -> pa.StructArray:
    return whole(pa.chunked_array(list(pieces), SENTENCE))


def readable(texts: pa.Array) -> pa.Array:
    """Return texts with single plain spaces, and no control or invisible characters."""

    def tidy(untidy: pa.Array) -> pa.Array:
        for pattern, replacement in (f"[{BLANK}]", " "), (f"[{INVISIBLE}]+", ""), ("  +", " "):
            untidy = pc.replace_substring_regex(untidy, pattern, replacement)
        return untidy

    return replace_where(texts, odd_and_matching(texts, UNTIDY), tidy)


def cut(data: NDArray[np.uint8], edges: NDArray[np.int64], longest: int = LONGEST_ITEM) -> list[pa.Array]:
    """Return the sentences as they are shown, and where their items start and end in them.

    The four rows of `edges` hold where in `data` each sentence opens, its item starts and ends, and it closes.
    """
    opening, start, item_end, closing = edges
    end = _at_character(data, np.minimum(item_end, start + longest))
    # A short side leaves its room to the other.
    first = _at_character(data, np.maximum(opening, start - np.maximum(AROUND // 2, AROUND - (closing - end))))
    last = _at_character(data, np.minimum(closing, end + AROUND - (start - first)))
    shown = np.array([np.minimum(first, start), start, np.maximum(end, start), np.maximum(last, end)])
    is_cut = np.array([first > opening, last < closing])
    columns = _trimmed(data, shown, is_cut)
    if not (odd := is_odd(data, shown[0], shown[3])).any():
        return columns
    # The text before the item, the item and the text after it are tidied apart, since tidying moves the item.
    parts = as_texts(readable(as_column(gather(data, shown[:-1, odd].T.ravel(), shown[1:, odd].T.ravel()))))
    moved = np.array([parts.offsets[edge:][: parts.size : 3] for edge in range(4)])
    tidied = _trimmed(parts.data, moved, is_cut.compress(odd, axis=1))
    return [pc.replace_with_mask(column, as_mask(odd), tidy) for column, tidy in zip(columns, tidied, strict=True)]


def _trimmed(data: NDArray[np.uint8], edges: NDArray[np.int64], is_cut: NDArray[np.bool_]) -> list[pa.Array]:
    """Copy spans without their outer spaces. Where a side `is_cut`, an ellipsis takes the place of its broken word."""
    size = edges.shape[1]
    offsets, items = np.zeros(size + 1, np.int64), np.empty((2, size), np.int64)
    copied = np.empty((edges[3] - edges[0]).sum() + 2 * ELLIPSIS_BYTES * size + BLOCK, np.uint8)
    _copy_trimmed(data, edges, is_cut, copied, offsets, items)
    return [as_column(Texts.view(copied[: offsets[-1]], offsets)), *map(as_array, items)]


@helper
def _nearest_space(data: NDArray[np.uint8], origin: int, stop: int, step: int) -> int:
    """Return the place of the first space from `origin` towards `stop`, or -1 if none is within LONGEST_WORD."""
    characters = 0
    for at in range(origin, stop, step):
        if data[at] == SPACE:
            return at
        characters += data[at] & 0xC0 != 0x80
        if characters > LONGEST_WORD:
            break
    return -1


@kernel
def _copy_trimmed(
    data: NDArray[np.uint8],
    edges: NDArray[np.int64],
    is_cut: NDArray[np.bool_],
    copied: NDArray[np.uint8],
    offsets: NDArray[np.int64],
    items: NDArray[np.int64],
) -> None:
    """Fill the last three arrays. Whole blocks are copied, and what follows covers any bytes too many."""
    for span in range(edges.shape[1]):
        first, start, end, last = edges[0, span], edges[1, span], edges[2, span], edges[3, span]
        place = offsets[span]
        if is_cut[0, span]:
            first = max(first, _nearest_space(data, first, start, 1) + 1)
            put_eight_bytes(copied, place, ELLIPSIS)
            place += ELLIPSIS_BYTES
        elif first < start and data[first] == SPACE:
            first += 1
        if is_cut[1, span]:
            space = _nearest_space(data, last - 1, end - 1, -1)
            last = last if space < 0 else space
        elif last > end and data[last - 1] == SPACE:
            last -= 1
        items[0, span], items[1, span] = place - offsets[span] + start - first, place - offsets[span] + end - first
        for step in range(0, last - first, BLOCK):
            put_eight_bytes(copied, place + step, eight_bytes(data, first + step))
        place += last - first
        put_eight_bytes(copied, place, ELLIPSIS)
        offsets[span + 1] = place + ELLIPSIS_BYTES * is_cut[1, span]


def _at_character(data: NDArray[np.uint8], positions: NDArray[np.int64]) -> NDArray[np.int64]:
    """Move each position back to the start of its UTF-8 character, in place."""
    inside = np.flatnonzero(positions < len(data))
    for _ in range(3):
        inside = inside[data[positions[inside]] & 0xC0 == 0x80]
        positions[inside] -= 1
    return positions
