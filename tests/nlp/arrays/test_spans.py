"""The small kernels that read spans of bytes, against plain Python."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.grouping import Lookup
from nlp.arrays.spans import gather, has_space, hash_texts, picked
from nlp.arrays.texts import Texts

quickly = settings(derandomize=True, deadline=None)


@quickly
@given(st.lists(st.text("ab\0", max_size=20), max_size=12))
def test_a_hash_depends_on_its_own_bytes_alone(strings):
    together = hash_texts(Texts.of(strings)).tolist()
    assert together == [hash_texts(Texts.of([string])).item() for string in strings]
    assert len(set(together)) == len(set(strings))


@quickly
@given(st.lists(st.lists(st.integers(0, 30)), max_size=3))
def test_hashes_are_numbered_in_the_order_met(rounds):
    lookup, known = Lookup(0), {}
    for hashes in rounds:
        before = len(known)
        lookup.reserve(len(hashes))
        numbers, firsts = lookup.number(np.array(hashes, np.uint64))
        assert numbers.tolist() == [known.setdefault(each, len(known)) for each in hashes]
        assert firsts.tolist() == [hashes.index(each) for each in list(known)[before:]]
    assert lookup.find(np.arange(40)).tolist() == [known.get(each, -1) + 1 for each in range(40)]


@quickly
@given(st.text("abcdef", max_size=40), st.lists(st.tuples(st.integers(0, 40), st.integers(0, 40))))
def test_spans_are_copied_as_slices_would_be(text, spans):
    spans = [sorted(min(place, len(text)) for place in span) for span in spans]
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T.copy()
    data, wanted = Texts.of([text]).data, [text[start:end] for start, end in spans]
    assert gather(data, starts, ends).strings() == wanted


def test_picked_texts_of_any_length_are_copied_and_searched_whole():
    draw = np.random.default_rng(0)
    words = ["".join(draw.choice(list("abcdé "), size, p=[0.198] * 5 + [0.01])) for size in range(100)]
    numbers = draw.integers(0, len(words), 500)
    chosen = picked(Texts.of(words), numbers)
    assert chosen.strings() == [words[number] for number in numbers]
    assert has_space(chosen).tolist() == [" " in words[number] for number in numbers]
    for outside in -1, len(words):
        with pytest.raises(IndexError):
            picked(Texts.of(words), np.array([outside]))
