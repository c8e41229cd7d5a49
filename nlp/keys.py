"""Write out each chunk's spelling, the key that its variants share, and the sentence that holds it."""

import numpy as np
from numpy.typing import NDArray

from nlp import traits, vocabulary
from nlp.compiled import helper, kernel, signed
from nlp.engines import Tagged
from nlp.texts import Texts
from nlp.vocabulary import Vocabulary

READABLE_WORDS = 6, 32
SPACE, DOT = b" ."
MIXER = np.uint64(0x9E3779B97F4A7C15)


def spellings(data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32]) -> Texts:
    """Return the chunks as written, but in NFC, with plain spaces and no invisible characters."""
    return _write(data, tagged, known, chunks, vocabulary.SHOWN, vocabulary.SHOWN)


def keys(data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32]) -> Texts:
    """Return the chunks folded, with the last word in the singular."""
    return _write(data, tagged, known, chunks, vocabulary.FOLDED, vocabulary.SINGULAR)


def sentences(tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32]) -> NDArray[np.int64]:
    """Return three rows: where each chunk's sentence starts, where it ends, and its hash.

    The hash leaves out numbers, case and inner punctuation, so copies that differ in those are still
    copies. It is lower for a whole sentence of a readable length, since the lowest is shown as the example.
    """
    found = np.empty((3, len(chunks)), np.int64)
    _find_sentences(
        tagged.starts, tagged.ends, tagged.openings, tagged.traits, tagged.words, known.stems, chunks, found
    )
    return found


def _write(
    data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32], form: int, last_form: int
) -> Texts:
    room = 24 * len(chunks) + vocabulary.BLOCK
    while True:
        written, offsets = np.empty(room, np.uint8), np.zeros(len(chunks) + 1, np.int64)
        arrays = data, tagged.starts, tagged.ends, tagged.words, known.spans, known.forms, chunks, written, offsets
        if _write_chunks(form, last_form, *arrays):
            return Texts.view(written[: offsets[-1]], offsets)
        room *= 4


@helper
def _copy_block(source: NDArray[np.uint8], start: int, destination: NDArray[np.uint8], at: int) -> None:
    block = np.uint64(0)
    for byte in range(vocabulary.BLOCK):
        block |= np.uint64(source[np.uint64(start + byte)]) << np.uint64(8 * byte)
    for byte in range(vocabulary.BLOCK):
        destination[np.uint64(at + byte)] = block >> np.uint64(8 * byte)


@kernel
def _write_chunks(
    form: int,
    last_form: int,
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    words: NDArray[np.int32],
    spans: NDArray[np.int32],
    forms: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    written: NDArray[np.uint8],
    offsets: NDArray[np.int64],
) -> bool:
    """Fill `written` and `offsets`, and say whether there was room."""
    size, as_written = 0, form == vocabulary.SHOWN
    for chunk in range(len(chunks)):
        first, end = chunks[chunk, 0], chunks[chunk, 1]
        for token in range(first, end):
            span = spans[words[token], last_form if token == end - 1 else form]
            if size + span[1] - span[0] + vocabulary.BLOCK + 2 > len(written):
                return False
            if token > first and not (as_written and starts[token] == ends[token - 1]):
                written[size] = SPACE
                size += 1
            for block in range(
                0, span[1] - span[0], vocabulary.BLOCK
            ):  # Whole blocks copy faster. The next word covers the rest.
                _copy_block(forms, span[0] + block, written, size + block)
            size += span[1] - span[0]
            if as_written and data[ends[token] - 1] == DOT and forms[span[1] - 1] != DOT:  # An abbreviation's.
                written[size] = DOT
                size += 1
        offsets[chunk + 1] = size
    return True


@kernel
def _find_sentences(
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: NDArray[np.uint8],
    token_traits: NDArray[np.int64],
    words: NDArray[np.int32],
    word_stems: NDArray[np.uint64],
    chunks: NDArray[np.int32],
    found: NDArray[np.int64],
) -> None:
    chunk, first, length, hashed = 0, 0, 0, MIXER
    for token in range(len(words)):
        if token_traits[token] & (traits.LETTER | traits.DIGIT) == traits.LETTER:
            hashed = (hashed ^ hashed >> np.uint64(29) ^ word_stems[words[token]]) * MIXER
            length += 1
        if token + 1 == len(words) or openings[token + 1]:
            whole = token_traits[first] & traits.CAPITALISED != 0 and token_traits[token] & traits.SENTENCE_END != 0
            flaws = 2 * (not READABLE_WORDS[0] <= length <= READABLE_WORDS[1]) + (not whole)
            sentence = flaws << 61 | signed(hashed >> np.uint64(3))
            while chunk < len(chunks) and chunks[chunk, 0] <= token:
                found[0, chunk], found[1, chunk], found[2, chunk] = starts[first], ends[token], sentence
                chunk += 1
            first, length, hashed = token + 1, 0, MIXER
