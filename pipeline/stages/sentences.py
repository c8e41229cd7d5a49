"""Cut the sentences of chosen occurrences out of the page text, fit for people to read."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nlp.texts import Texts
from pipeline import tables
from pipeline.columns import joined, mended, whole
from pipeline.pages import as_column, as_texts
from pipeline.tables import as_array, as_mask, as_numbers

AROUND = 240
"""The most bytes of a sentence that are shown besides the item."""
LONGEST_ITEM = 200
PLACE = ["page", "sentence_start", "start", "end", "sentence_end"]
SENTENCE = pa.struct(
    [("text", pa.large_string()), ("start", pa.int64()), ("end", pa.int64()), ("url", pa.large_string())]
)
"""The item is at those bytes of the text."""

BLANK = r"\s\pZ\x0b\x1c-\x1f\x85"
INVISIBLE = r"\p{Cc}\p{Cf}\p{Co}\x{34f}\x{115f}\x{1160}\x{3164}\x{fe00}-\x{fe0f}\x{ffa0}\x{fffe}\x{ffff}"
UNTIDY = rf"  |[^\pL\pM\pN\pP\pS ]|[{INVISIBLE}]"


class Searched(NamedTuple):
    """The paths of one segment's tables."""

    occurrences: str
    text: str


def places(occurrences: str, rows: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the columns PLACE of some rows of a table of occurrences. `rows` is in order."""
    found, first = np.empty((len(PLACE), len(rows)), np.int64), 0
    for batch in tables.read(occurrences, PLACE):
        held = slice(*rows.searchsorted([first, first + len(batch)]))
        found[:, held] = [as_numbers(batch[name])[rows[held] - first] for name in PLACE]
        first += len(batch)
    return found


def sentences(text: str, found: NDArray[np.int64], around: int = AROUND) -> Iterator[pa.StructArray]:
    """Yield the sentence at each of some `places`, reading the pages a batch at a time."""
    for batch in tables.read(text):
        pages = as_numbers(batch["page"])
        first, end = found[0].searchsorted([pages[0], pages[-1] + 1])
        if first < end:
            rows, texts = pages.searchsorted(found[0, first:end]), as_texts(batch["text"])
            edges = np.minimum(found[1:, first:end] + texts.offsets[rows], texts.offsets[rows + 1])
            urls = readable(batch["url"]).take(as_array(rows))
            yield pa.StructArray.from_arrays([*_cut(texts.data, edges, around), urls], fields=list(SENTENCE))
        if end == found.shape[1]:
            return


def gathered(pieces: Iterable[pa.StructArray]) -> pa.StructArray:
    return whole(pa.chunked_array(list(pieces), SENTENCE))


def readable(texts: pa.Array) -> pa.Array:
    """Return texts with single plain spaces, and no control or invisible characters."""

    def tidy(untidy: pa.Array) -> pa.Array:
        for pattern, replacement in (f"[{BLANK}]+", " "), (f"[{INVISIBLE}]+", ""), ("  +", " "):
            untidy = pc.replace_substring_regex(untidy, pattern, replacement)
        return untidy

    return mended(texts, pc.match_substring_regex(texts, UNTIDY), tidy)


def _cut(data: NDArray[np.uint8], edges: NDArray[np.int64], around: int) -> list[pa.Array]:
    """Return the texts, starts and ends. `edges` holds where the sentences and their items start and end in `data`."""
    opening, start, item_end, closing = edges
    end = _at_character(data, np.minimum(item_end, start + LONGEST_ITEM))
    # A short side leaves its share to the other.
    first = _at_character(data, np.maximum(opening, start - np.maximum(around // 2, around - (closing - end))))
    last = _at_character(data, np.minimum(closing, end + around - (start - first)))
    before, item, after = (readable(_spans(data, *span)) for span in ((first, start), (start, end), (end, last)))
    before = mended(before, as_mask(first > opening), lambda cut: _ending(cut, r"(?s)^(?:\S{0,24} )?(.*)$", r"…\1"))
    after = mended(after, as_mask(last < closing), lambda cut: _ending(cut, r"(?: \S{0,24})?$", "…"))
    before, after = pc.ascii_ltrim_whitespace(before), pc.ascii_rtrim_whitespace(after)
    starts = pc.binary_length(before)
    return [joined(before, item, after), starts, pc.add(starts, pc.binary_length(item))]


def _ending(texts: pa.Array, pattern: str, replacement: str) -> pa.Array:
    return pc.replace_substring_regex(texts, pattern, replacement, max_replacements=1)


def _at_character(data: NDArray[np.uint8], positions: NDArray[np.int64]) -> NDArray[np.int64]:
    """Move each position back to the start of its UTF-8 character."""
    for _ in range(3 if len(data) else 0):
        positions = positions - ((data.take(positions, mode="clip") & 0xC0 == 0x80) & (positions < len(data)))
    return positions


def _spans(data: NDArray[np.uint8], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> pa.LargeStringArray:
    sizes = np.maximum(ends - starts, 0)
    copied = pa.LargeListViewArray.from_arrays(as_array(starts), as_array(sizes), as_array(data)).flatten()
    offsets = np.concatenate(([copied.offset], sizes)).cumsum()
    return as_column(Texts.view(copied.buffers()[1] or b"", offsets))
