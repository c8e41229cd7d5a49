"""The compiled loop that counts a block of occurrences, a page at a time.

A form is twice the number of a spelling, plus 1 for a name.
"""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, prefetch, signed
from nlp.names import use_bits

FIRST, END, PAGE, SITE, COPY, HASH = range(6)
"""The columns of the sentences: their occurrences, page and source, a number that copies on the page share, a hash."""
COUNT, SURE, KEY_PAGES, PAGES, TENTATIVE, INTRODUCED, VOTES, LAST_ROW, KEY = 0, 1, 2, 3, 4, 5, 6, 10, 11
"""The columns for each form: those of `counts.SUMS`, its latest row among the sources plus 1, and its key's number."""
FORM, SOURCE, USES, SENTENCES = range(4)
"""The columns of the sources."""
SEEN_ON, LAST_COPY = 0, 1
"""With USES and SENTENCES, the columns for each reading of a key, on the latest page that has it."""
TYPES, AHEAD = 4, 8
STUFFED_USES, STUFFED_SHARE = 30, 8
SPAM_USES, ALWAYS_SPAM = 1000, 5000
TIE_BITS = 18
"""The low bits of a sentence's hash do not choose the example. The earlier occurrence does."""
ROW_MASK = (1 << 32) - 1


def count(
    sentences: NDArray[np.int64], spellings: NDArray[np.int64], readings: NDArray[np.uint8], keys: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.int64]]:
    """Return the sums of each form, a row for each source of each, and those rows' least sentence and best example.

    The sentences of a source lie together. `keys` numbers the key of each spelling.
    """
    forms = 2 * spellings.astype(np.int32) + (readings & use_bits.NAME)
    sums, on_page = np.zeros((2 * len(keys), KEY + 1), np.int32), np.zeros((2 * len(keys), 4), np.int32)
    sums[:, KEY] = np.repeat(2 * keys, 2)
    sources, examples = np.empty((len(forms), 4), np.int32), np.empty((len(forms), 2), np.int64)
    size = _count(sentences, forms, readings, on_page, sums, sources, examples)
    return sums, sources[:size], examples[:size]


@helper
def _read_page(
    page: NDArray[np.int64],
    forms: NDArray[np.int32],
    readings: NDArray[np.uint8],
    on_page: NDArray[np.int32],
    sums: NDArray[np.int32],
) -> int:
    """Add a page's occurrences to the sums and to `on_page`. Return how many uses of a key mean that it is stuffed."""
    stamp, size, most = page[0, PAGE] + 1, 0, 0
    for sentence in range(len(page)):
        copy = page[sentence, COPY] + 1
        for at in range(page[sentence, FIRST], page[sentence, END]):
            prefetch(sums, forms[min(at + 2 * AHEAD, len(forms) - 1)] * sums.strides[0] + 4 * KEY)
            prefetch(on_page, sums[forms[min(at + AHEAD, len(forms) - 1)], KEY] * on_page.strides[0])
            own, reading = sums[np.uint64(forms[at])], signed(readings[at])
            as_read = own[KEY] + (reading & use_bits.NAME)
            seen = on_page[np.uint64(as_read)]
            if seen[SEEN_ON] != stamp:
                seen[SEEN_ON], seen[USES], seen[SENTENCES] = stamp, 0, 0
                own[PAGES] += 1
                own[KEY_PAGES] += on_page[np.uint64(as_read ^ 1), SEEN_ON] != stamp
            seen[USES] += 1
            seen[SENTENCES] += seen[LAST_COPY] != copy
            seen[LAST_COPY] = copy
            own[COUNT] += 1
            own[SURE] += reading & use_bits.SURE != 0
            own[TENTATIVE] += reading & use_bits.TENTATIVE != 0
            own[INTRODUCED] += reading & use_bits.INTRODUCED != 0
            vote = (reading & use_bits.TYPE_BITS) >> use_bits.TYPE_SHIFT
            if 0 < vote <= TYPES:
                own[VOTES + vote - 1] += 1
            size, most = size + 1, max(most, seen[USES])
    stuffed = min(max(-(-size // STUFFED_SHARE), STUFFED_USES), ALWAYS_SPAM)
    return 0 if most >= max(stuffed, SPAM_USES) else stuffed


@kernel
def _count(
    sentences: NDArray[np.int64],
    forms: NDArray[np.int32],
    readings: NDArray[np.uint8],
    on_page: NDArray[np.int32],
    sums: NDArray[np.int32],
    sources: NDArray[np.int32],
    examples: NDArray[np.int64],
) -> int:
    """Fill the last three arrays, and return how many rows the last two have.

    It is no sign that a page dwells on a key if it is stuffed with that key, or with any to the brim.
    """
    size = first = source_start = 0
    while first < len(sentences):
        end = first + 1
        while end < len(sentences) and sentences[end, PAGE] == sentences[first, PAGE]:
            end += 1
        if first and sentences[first, SITE] != sentences[first - 1, SITE]:
            source_start = size
        stuffed = _read_page(sentences[first:end], forms, readings, on_page, sums)
        for sentence in range(first, end):
            hashed = sentences[sentence, HASH]
            for at in range(sentences[sentence, FIRST], sentences[sentence, END]):
                form, example = forms[at], hashed >> TIE_BITS << 32 | at
                own = sums[np.uint64(form)]
                if own[LAST_ROW] <= source_start:
                    sources[size, FORM], sources[size, SOURCE] = form, sentences[first, SITE]
                    sources[size, USES], sources[size, SENTENCES] = 0, 0
                    examples[size, 0], examples[size, 1] = hashed, example
                    size += 1
                    own[LAST_ROW] = size
                row, seen = np.uint64(own[LAST_ROW] - 1), on_page[np.uint64(own[KEY] + (form & 1))]
                sources[row, USES] += 1
                sources[row, SENTENCES] = max(sources[row, SENTENCES], seen[SENTENCES] if seen[USES] < stuffed else 1)
                examples[row, 0], examples[row, 1] = min(examples[row, 0], hashed), min(examples[row, 1], example)
        first = end
    return size
