"""How much likelier each word is in English than in any other language. On a few words, letters alone mislead."""

import numpy as np
from numpy.typing import NDArray

from nlp.arrays.compiled import helper, kernel

SLOT_BITS = 20
"""A slot holds the odds in its high byte. Its low byte, never 0, tells its word from others with the same slot."""


@helper
def _extended(word: int, letter: int) -> int:
    return (word ^ letter) * 0x01000193 + 0x9E3779B1 & 0xFFFFFFFF


@helper
def _place(word: int) -> tuple[int, int]:
    mixed = (word ^ word >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    return mixed >> (32 - SLOT_BITS), (mixed >> 4 & 0xFF) or 1


def place_of(letters: bytes) -> tuple[int, int]:
    """Return the slot and the check of a word that is spelled in the model's alphabet."""
    word = 0
    for letter in letters:
        word = _extended.py_func(word, letter)  # type: ignore[attr-defined]
    return _place.py_func(word)  # type: ignore[attr-defined]


@kernel
def add_word_odds(
    spelled: NDArray[np.uint8],
    ends: NDArray[np.int64],
    table: NDArray[np.int16],
    odds: NDArray[np.int64],
    unseen: NDArray[np.int64],
) -> None:
    """Sum the odds of each text's words, and count those that the table lacks. A 0 in `spelled` ends a word."""
    for text in range(len(ends) - 1):
        word = length = 0
        for at in range(ends[text], ends[text + 1]):
            if spelled[at]:
                word = _extended(word, int(spelled[at]))
                length += 1
            elif length:
                slot, check = _place(word)
                if table[slot] & 0xFF != check:
                    unseen[text] += 1
                elif length > 1:  # A lone letter is an initial, or the rest of "don't".
                    odds[text] += table[slot] >> 8
                word = length = 0
