"""Write out each chunk's spelling, the key that its variants share, and the sentence that holds it."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import eight_bytes, helper, kernel, prefetch, put_eight_bytes, signed
from nlp.arrays.spans import MIXER
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging import vocabulary
from nlp.tagging.engines import Tagged
from nlp.tagging.vocabulary import Vocabulary

READABLE_WORDS = 6, 32
SPACE, DOT = b" ."
AHEAD = 4
"""A chunk's last word is asked for from memory this many chunks before it is needed."""


def keys_and_spellings(
    data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32]
) -> tuple[Texts, Texts]:
    """Return the chunks in two forms.

    A key is folded, with its last word, and any before a preposition, in the singular. A spelling is as written, but in
    NFC, with plain spaces, no invisible characters, and no quotes around its first word.
    """
    room = 16 * len(chunks) + 4 * vocabulary.BLOCK
    while True:
        written, offsets = np.empty((2, room), np.uint8), np.zeros((2, len(chunks) + 1), np.int64)
        tokens = tagged.starts, tagged.ends, tagged.words, tagged.traits
        if _write_chunks(data, *tokens, known.spans, known.forms, chunks, written[0], written[1], offsets):
            return Texts.view(written[0, : offsets[0, -1]], offsets[0]), Texts.view(
                written[1, : offsets[1, -1]], offsets[1]
            )
        room *= 4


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


@helper
def _append(forms: NDArray[np.uint8], span: NDArray[np.int32], written: NDArray[np.uint8], size: int) -> int:
    """Copy a form in whole blocks, and return the new size. The next word covers what was copied too much."""
    start, length = signed(span[0]), signed(span[1] - span[0])
    for block in range(0, length, vocabulary.BLOCK):
        put_eight_bytes(written, size + block, eight_bytes(forms, start + block))
        put_eight_bytes(written, size + block + 8, eight_bytes(forms, start + block + 8))
    return size + length


@kernel
def _write_chunks(
    data: NDArray[np.uint8],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    words: NDArray[np.int32],
    token_traits: NDArray[np.int64],
    spans: NDArray[np.int32],
    forms: NDArray[np.uint8],
    chunks: NDArray[np.int32],
    keys: NDArray[np.uint8],
    spellings: NDArray[np.uint8],
    offsets: NDArray[np.int64],
) -> bool:
    """Fill the last three arrays, and say whether there was room."""
    key_size = spelling_size = 0
    for chunk in range(len(chunks)):
        prefetch(spans, words[chunks[min(chunk + 2 * AHEAD, len(chunks) - 1), 1] - 1] * spans.strides[0])
        for start in spans[words[chunks[min(chunk + AHEAD, len(chunks) - 1), 1] - 1], :, 0]:
            prefetch(forms, signed(start))
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        is_quoted = end - first > 3 and token_traits[first] & token_traits[first + 2] & traits.QUOTE != 0
        first += is_quoted
        for token in range(first, end):
            if is_quoted and token == first + 1:
                continue
            own = spans[np.uint64(words[token])]
            head = token == end - 1 or token_traits[token + 1] & traits.PREPOSITION != 0
            folded, shown = own[vocabulary.SINGULAR if head else vocabulary.FOLDED], own[vocabulary.SHOWN]
            needed = max(key_size + folded[1] - folded[0], spelling_size + shown[1] - shown[0])
            if needed + vocabulary.BLOCK + 2 > len(keys):
                return False
            keys[np.uint64(key_size)] = spellings[np.uint64(spelling_size)] = SPACE
            apart = (token > first) & (starts[token] != ends[token - 1])
            spaced = token > first and not (token_traits[token] | token_traits[token - 1]) & traits.SLASH
            key_size = _append(forms, folded, keys, key_size + spaced)
            spelling_size = _append(forms, shown, spellings, spelling_size + apart)
            if data[ends[token] - 1] == DOT and forms[shown[1] - 1] != DOT:  # An abbreviation's.
                spellings[spelling_size] = DOT
                spelling_size += 1
        offsets[0, chunk + 1], offsets[1, chunk + 1] = key_size, spelling_size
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
