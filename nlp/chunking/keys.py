"""Write out each chunk's spelling, the key that its variants share, and where it and its sentence lie."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel, signed, vectors
from nlp.arrays.grouping import MIXER
from nlp.arrays.texts import Texts
from nlp.english import traits
from nlp.tagging.engines import Tagged
from nlp.tagging.vocabulary import BLOCK, FOLDED, SHOWN, SINGULAR, Vocabulary

READABLE_WORDS = 6, 32
"""The fewest and the most words of a sentence that makes a good example."""
FEWEST_IN_FRAME, FEWEST_IN_LOWER_CASE = 6, 4
"""So many words tell one sentence from another."""
SPACE, DOT = b" ."
AHEAD = 6
"""A chunk's first and last words are prefetched this many chunks before they are needed."""
STEMS_AHEAD = 32
"""The same for a word's stem, in tokens."""


def keys_and_spellings(
    data: NDArray[np.uint8], tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32]
) -> tuple[Texts, Texts]:
    """Return the chunks in two forms.

    A key is folded, with its last word, and any before a preposition, in the singular. A spelling is as written, but in
    NFC, with plain spaces, no invisible characters, and no quotes around its first word.
    """
    room = 16 * len(chunks) + 4 * BLOCK
    while True:
        written, offsets = np.empty((2, room), np.uint8), np.zeros((2, len(chunks) + 1), np.int64)
        tokens = tagged.starts, tagged.ends, tagged.words, tagged.traits
        if _write_chunks(data, *tokens, known.spans, known.forms, chunks, written[0], written[1], offsets):
            return Texts.view(written[0, : offsets[0, -1]], offsets[0]), Texts.view(
                written[1, : offsets[1, -1]], offsets[1]
            )
        room *= 4


def positions(
    texts: Texts, tagged: Tagged, known: Vocabulary, chunks: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return five rows, of each chunk's text, start, end, sentence start and sentence end, and its sentence's hash.

    Positions are bytes from the start of the chunk's own text. The hash is lower for a whole sentence of a readable
    length, since the lowest is shown as the example.

    Sentences that fill in one template share a hash, since it covers only their frame. That is their function words
    or, if those are too few, all their words outside phrases. Case, numbers and punctuation never count.
    """
    found, hashes = np.empty((5, len(chunks)), np.int32), np.empty(len(chunks), np.int64)
    tokens = tagged.starts, tagged.ends, tagged.openings, tagged.traits, tagged.words
    _find_positions(texts.offsets, *tokens, known.stems, chunks, np.zeros(len(tagged.words), np.int32), found, hashes)
    return found, hashes


@helper
def _append(forms: NDArray[np.uint8], start: int, end: int, written: NDArray[np.uint8], size: int) -> int:
    """Copy a form in whole blocks, and return the new size. The next word overwrites the excess."""
    vectors.store(written, size, vectors.load(forms, start, BLOCK))
    for block in range(BLOCK, end - start, BLOCK):
        vectors.store(written, size + block, vectors.load(forms, start + block, BLOCK))
    return size + end - start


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
        far, near = np.uint64(min(chunk + 2 * AHEAD, len(chunks) - 1)), np.uint64(min(chunk + AHEAD, len(chunks) - 1))
        for side in range(2):
            vectors.prefetch(spans, words[np.uint64(chunks[far, side] - side)] * spans.strides[0])
            coming = np.uint64(words[np.uint64(chunks[near, side] - side)])
            vectors.prefetch(forms, signed(spans[coming, SHOWN, 0]))
            vectors.prefetch(forms, signed(spans[coming, SINGULAR if side else FOLDED, 0]))
        first, end = signed(chunks[chunk, 0]), signed(chunks[chunk, 1])
        is_quoted = (
            token_traits[first] & traits.QUOTE != 0 and end - first > 3 and token_traits[first + 2] & traits.QUOTE != 0
        )
        first += is_quoted
        previous, previous_end = traits.SLASH, starts[first]  # So that no space leads the first word.
        for token in range(first, end):
            at = np.uint64(token)
            own, word = token_traits[at], np.uint64(words[at])
            if not (is_quoted and token == first + 1):
                following = token_traits[np.uint64(min(token + 1, end - 1))]
                form = np.uint64(SINGULAR if (token == end - 1) | (following & traits.PREPOSITION != 0) else FOLDED)
                key_start, key_end = signed(spans[word, form, 0]), signed(spans[word, form, 1])
                shown_start, shown_end = signed(spans[word, SHOWN, 0]), signed(spans[word, SHOWN, 1])
                if max(key_size + key_end - key_start, spelling_size + shown_end - shown_start) + BLOCK + 2 > len(keys):
                    return False
                keys[np.uint64(key_size)] = spellings[np.uint64(spelling_size)] = SPACE
                closes_up = traits.SLASH | traits.INNER_MARK * (starts[at] == previous_end)
                key_size = _append(forms, key_start, key_end, keys, key_size + ((own | previous) & closes_up == 0))
                spelling_size = _append(
                    forms, shown_start, shown_end, spellings, spelling_size + (starts[at] != previous_end)
                )
                if data[np.uint64(ends[at] - 1)] == DOT and forms[shown_end - 1] != DOT:  # An abbreviation's full stop.
                    spellings[spelling_size] = DOT
                    spelling_size += 1
            previous, previous_end = own, ends[at]
        offsets[0, chunk + 1], offsets[1, chunk + 1] = key_size, spelling_size
    return True


@helper
def _mixed(hashed: np.uint64, stem: np.uint64, counts: bool) -> np.uint64:
    """Add a word to a hash if it `counts`. A branch here would often be mispredicted."""
    longer = (hashed ^ hashed >> np.uint64(29) ^ stem) * MIXER
    return hashed ^ (hashed ^ longer) & np.uint64(-signed(counts))


@helper
def _short_hash(
    token_traits: NDArray[np.int64], words: NDArray[np.int32], word_stems: NDArray[np.uint64], first: int, end: int
) -> np.uint64:
    """Hash a sentence whose frame is too short: its lower-case words or, as in a heading, its everyday words."""
    of_lower, of_everyday, lower = MIXER, MIXER, 0
    for token in range(first, end):
        own, stem = token_traits[np.uint64(token)], word_stems[np.uint64(words[np.uint64(token)])]
        is_word = own & (traits.LETTER | traits.DIGIT) == traits.LETTER
        is_lower = is_word & (own & traits.CAPITALISED == 0)
        of_lower, lower = _mixed(of_lower, stem, is_lower), lower + is_lower
        of_everyday = _mixed(of_everyday, stem, is_lower | is_word & (own & traits.USUALLY_LOWER != 0))
    return of_lower if lower >= FEWEST_IN_LOWER_CASE else of_everyday


@kernel
def _find_positions(
    offsets: NDArray[np.int64],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    openings: NDArray[np.uint8],
    token_traits: NDArray[np.int64],
    words: NDArray[np.int32],
    word_stems: NDArray[np.uint64],
    chunks: NDArray[np.int32],
    reach: NDArray[np.int32],
    found: NDArray[np.int32],
    hashes: NDArray[np.int64],
) -> None:
    """Fill the last two arrays. `reach` starts as zeros, and gets the end of the longest chunk from each token."""
    for chunk in range(len(chunks)):
        reach[np.uint64(chunks[chunk, 0])] = max(reach[np.uint64(chunks[chunk, 0])], chunks[chunk, 1])
    text, chunk, first, length, covered = 0, 0, 0, 0, 0
    of_function, of_outer, function_words, outer_words = MIXER, MIXER, 0, 0
    for token in range(len(words)):
        vectors.prefetch(word_stems, signed(words[np.uint64(min(token + STEMS_AHEAD, len(words) - 1))]) * 8)
        own, stem, covered = token_traits[token], word_stems[np.uint64(words[token])], max(covered, reach[token])
        is_word = own & (traits.LETTER | traits.DIGIT) == traits.LETTER
        is_plain = is_word & ((own & traits.CAPITALISED == 0) | (token == first))
        is_function, is_outer = is_plain & (own & traits.FUNCTION_WORD != 0), is_plain & (token >= covered)
        of_function, of_outer = _mixed(of_function, stem, is_function), _mixed(of_outer, stem, is_outer)
        length, function_words, outer_words = length + is_word, function_words + is_function, outer_words + is_outer
        if token + 1 == len(words) or openings[token + 1]:
            hashed = of_function if function_words >= FEWEST_IN_FRAME else of_outer
            is_short = max(function_words, outer_words) < FEWEST_IN_FRAME
            if is_short:
                hashed = _short_hash(token_traits, words, word_stems, first, token + 1)
            whole = token_traits[first] & traits.CAPITALISED != 0 and token_traits[token] & traits.SENTENCE_END != 0
            flaws = 2 * (not READABLE_WORDS[0] <= length <= READABLE_WORDS[1]) + (not whole)
            flaws = 2 * flaws + is_short  # A page is known by its lowest hash: make it a frame's.
            while offsets[text + 1] <= starts[first]:
                text += 1
            origin, start, end = offsets[text], starts[first], ends[token]
            while chunk < len(chunks) and chunks[np.uint64(chunk), 0] <= token:
                row = np.uint64(chunk)
                found[0, row], hashes[row] = text, flaws << 60 | signed(hashed >> np.uint64(4))
                found[1, row] = starts[np.uint64(chunks[row, 0])] - origin
                found[2, row] = ends[np.uint64(chunks[row, 1] - 1)] - origin
                found[3, row], found[4, row] = start - origin, end - origin
                chunk += 1
            first, length = token + 1, 0
            of_function, of_outer, function_words, outer_words = MIXER, MIXER, 0, 0
