import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.texts import Texts
from nlp.chunking.phrases import load_engine
from nlp.tagging import tokenizer

AWKWARD = st.text(st.sampled_from([*"aAn't.-:/&+#@1 \n’é\u200b\u0301\ufffd😀中", "\U000e0001"]), max_size=40)


def sentences(text):
    texts, found = Texts.of([text]), []
    for piece in load_engine().tag(texts):
        for start, end, opens in zip(piece.starts, piece.ends, piece.openings, strict=True):
            found += [[]] * bool(opens)
            found[-1].append(texts.data[start:end].tobytes().decode())
    return [" ".join(tokens) for tokens in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I can't, and she won’t.", ["I ca n't , and she wo n’t ."]),
        ("O'Brien's well-known dogs' toys", ["O'Brien 's well-known dogs ' toys"]),
        ("AT&T uses C++, C# and .NET.", ["AT&T uses C++ , C# and .NET ."]),
        ("It cost $1,200.50 at 10:30.", ["It cost $ 1,200.50 at 10:30 ."]),
        ("See https://a.example/x?y=1. Or a@b.example!", ["See https://a.example/x?y=1 .", "Or a@b.example !"]),
        ("Mr. Lee met the U.S. Army.", ["Mr. Lee met the U.S. Army ."]),
        ("He left the U.S. The end came.", ["He left the U.S.", "The end came ."]),
        ("Take vitamin C. Oranges help.", ["Take vitamin C .", "Oranges help ."]),
        ("It was the end.Next came more", ["It was the end .", "Next came more"]),
        ("“Stop.” She did.", ["“ Stop . ”", "She did ."]),
        ("one\ttwo\nthree\u2028four", ["one", "two", "three", "four"]),
        ("red/green", ["red / green"]),
    ],
)
def test_tokens_and_sentences(text, expected):
    assert sentences(text) == expected


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(AWKWARD | st.text(max_size=20), max_size=4))
def test_tokens_hold_every_character_but_spaces_and_never_cross_texts(strings):
    texts = Texts.of(strings)
    found = [""] * len(strings)
    for piece in tokenizer.split(texts):
        for start, end in zip(piece.starts, piece.ends, strict=True):
            number = texts.offsets.searchsorted(start, "right") - 1
            assert start < end <= texts.offsets[number + 1]
            found[number] += texts.data[start:end].tobytes().decode()
    assert found == ["".join(string.split()) for string in texts.strings()]


def test_a_line_with_no_full_stop_is_cut_into_runs_of_bounded_length():
    assert [len(run.split()) for run in sentences("word " * 2500)] == [1000, 1000, 500]
