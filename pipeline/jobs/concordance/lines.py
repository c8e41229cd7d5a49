"""Cut each use's sentence into what stands left of the phrase, the phrase, and what stands right of it."""

import re

import numpy as np
import pyarrow as pa

from nlp.arrays.spans import gather
from pipeline.store.columns import as_column, as_numbers, as_texts

COLUMNS = ("page", "left", "match", "right")


def lines(sentences: pa.StructArray, pattern: re.Pattern[str]) -> pa.Table:
    """Return COLUMNS, and as `modifiers` the words before the phrase in any longer phrase that it is part of."""
    texts = as_texts(sentences.field("text"))
    start, end = (texts.offsets[:-1] + as_numbers(sentences.field(name)) for name in ("start", "end"))
    phrases = as_column(gather(texts.data, start, end)).dictionary_encode()
    spans = np.array([_span(phrase, pattern) for phrase in phrases.dictionary.to_pylist()])
    first, last = start + spans[as_numbers(phrases.indices)].T
    edges = {
        "left": (texts.offsets[:-1], first),
        "match": (first, last),
        "right": (last, texts.offsets[1:]),
        "modifiers": (start, np.where(last == end, first, start)),  # In "long battery life test", "long" is the test's.
    }
    return pa.table(
        {"page": sentences.field("page")} | {name: as_column(gather(texts.data, *each)) for name, each in edges.items()}
    )


def _span(phrase: str, pattern: re.Pattern[str]) -> tuple[int, int]:
    """Return the bytes of a phrase that the pattern matches, or all of them if it matches none."""
    start, end = found.span() if (found := pattern.search(phrase)) else (0, len(phrase))
    return len(phrase[:start].encode()), len(phrase[:end].encode())
