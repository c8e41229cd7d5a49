"""Cut the sentences of chosen occurrences out of the page text, fit for people to read."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pipeline.pages import NAME_COLUMNS, names
from pipeline.store.columns import as_array, as_mask, as_numbers, as_texts, cut_out, joined, replace_where, whole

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
UNTIDY = f"^ | $|  |[{BLANK}{INVISIBLE}]"


def cut_sentences(
    batches: Iterable[pa.RecordBatch],
    found: NDArray[np.int64],
    labels: Sequence[str],
    in_context: bool = False,
    longest: int = LONGEST_ITEM,
) -> Iterator[pa.StructArray]:
    """Yield the sentence at each of some `places`. With `in_context`, the text runs on into its neighbours."""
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

    return replace_where(texts, pc.match_substring_regex(texts, UNTIDY), tidy)


def cut(data: NDArray[np.uint8], edges: NDArray[np.int64], longest: int = LONGEST_ITEM) -> list[pa.Array]:
    """Return the texts, starts and ends. `edges` holds where the sentences and their items start and end in `data`."""
    opening, start, item_end, closing = edges
    end = _at_character(data, np.minimum(item_end, start + longest))
    # A short side leaves its share to the other.
    first = _at_character(data, np.maximum(opening, start - np.maximum(AROUND // 2, AROUND - (closing - end))))
    last = _at_character(data, np.minimum(closing, end + AROUND - (start - first)))
    texts = cut_out(data, first, last)
    columns = [texts, as_array(start - first), as_array(end - first)]
    # Most sentences can be shown as they stand.
    needs_work = pc.or_(pc.match_substring_regex(texts, UNTIDY), as_mask((first > opening) | (last < closing)))
    if not needs_work.true_count:
        return columns
    rows = as_numbers(pc.indices_nonzero(needs_work))
    tidied = _tidied(data, np.array([opening, first, start, end, last, closing])[:, rows])
    return [pc.replace_with_mask(column, needs_work, better) for column, better in zip(columns, tidied, strict=True)]


def _tidied(data: NDArray[np.uint8], edges: NDArray[np.int64]) -> list[pa.Array]:
    """As `cut`. The text before and after the item is tidied apart, since that moves the item."""
    opening, first, start, end, last, closing = edges
    before, item, after = (readable(cut_out(data, *span)) for span in ((first, start), (start, end), (end, last)))
    before = replace_where(before, as_mask(first > opening), lambda part: _ending(part, r"^(?:\S{0,24} )?", "…"))
    after = replace_where(after, as_mask(last < closing), lambda part: _ending(part, r"(?: \S{0,24})?$", "…"))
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
