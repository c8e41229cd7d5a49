"""The vector intrinsics against NumPy, and the tokenizer's use of them against its rules."""

import random

import numba
import numpy as np
import pytest

from nlp.arrays import vectors
from nlp.arrays.compiled import OPTIONS
from nlp.arrays.grouping import having
from nlp.arrays.texts import Texts
from nlp.tagging import tokenizer

SIZE = 96


@numba.njit(**OPTIONS)
def layer(inputs, lowest, matrix, singly, by_fours):
    vector = vectors.clip(vectors.add(vectors.load(inputs, 0, SIZE), vectors.load(inputs, SIZE, SIZE)), lowest)
    for row in range(len(matrix)):
        singly[row] = vectors.dot(matrix, row, vector)
    for row in range(0, len(matrix), 4):
        vectors.store(by_fours, row, vectors.four_dots(matrix, row, vector))


@numba.njit(**OPTIONS)
def digits(data):
    bits = vectors.between(vectors.load(data, 0, 64), 0x30, 0x39)
    return bits, vectors.trailing_zeros(bits)


@pytest.mark.parametrize("lowest", [0, -127])
def test_a_layer_gives_the_products_of_numpy(lowest):
    draw = np.random.default_rng(0)
    inputs, matrix = draw.integers(-128, 128, (2, SIZE), np.int8), draw.integers(-128, 128, (40, SIZE), np.int8)
    matrix[0], matrix[1] = -128, 127
    singly, by_fours = np.empty((2, len(matrix)), np.int32)
    layer(inputs, lowest, matrix, singly, by_fours)
    assert singly.tolist() == by_fours.tolist() == (matrix @ inputs.sum(axis=0).clip(lowest, 127)).tolist()


def test_bytes_in_a_range_set_their_own_bits():
    for data in np.random.default_rng(0).integers(0, 256, (100, 64), np.uint8):
        places = [place for place, byte in enumerate(data.tobytes()) if byte in b"0123456789"]
        assert digits(data) == (sum(1 << place for place in places), min(places, default=64))


def test_values_are_found_by_any_of_their_bits():
    assert having(np.array([1, 2, 4, 6, 0, 1 << 59]), 2 | 1 << 59).tolist() == [1, 3, 5]


def test_a_long_line_has_the_tokens_of_its_parts():
    """Each part is too short to be scanned as a vector, so only the rules split it."""
    draw = random.Random(0)
    bits = ["the", "Mill", "a", "z", "A", "Z", ",", ".", "-", "'s", "é", "3", "/", "@", "`", "[", "{", *" " * 6]
    parts = ["".join(draw.choices(bits, k=draw.choice([1, 1, 1, 2, 5]))) + " " for _ in range(20_000)]
    lines = ["".join(parts[first : first + 50]) for first in range(0, len(parts), 50)]
    (whole,), (apart,) = (tokenizer.split(Texts.of(texts)) for texts in (lines, parts))
    assert (whole.starts.tolist(), whole.ends.tolist()) == (apart.starts.tolist(), apart.ends.tolist())
