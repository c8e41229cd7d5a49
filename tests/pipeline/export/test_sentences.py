"""Cutting a sentence out of a page."""

import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import pages
from pipeline.export.sentences import concat_sentences, cut_sentences


def cut(before, item, after, in_context=False):
    """Return the sentence's three parts. It stands between two others, on the second page of a batch."""
    parts = [part.encode() for part in ("First. ", before, item, after, " Last.")]
    batches = pages.batches([pages.Page("", "é".encode()), pages.Page("https://a.org/\x1b", b"".join(parts))])
    place = np.array([[1, *np.cumsum(list(map(len, parts[:-1])))]]).T
    [sentence] = concat_sentences(cut_sentences(batches, place, ["a.txt"], in_context)).to_pylist()
    assert sentence["url"] == sentence["page"] == "https://a.org/"
    text, start, end = sentence["text"].encode(), sentence["start"], sentence["end"]
    return text[:start].decode(), text[start:end].decode(), text[end:].decode()


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("The café’s ", "old mill", " is shut."), None),
        (("", "mill", ""), None),
        (("A\u200b \x1b[2Jred\u00a0\t", "wind\u00admill", "\u202e turns.\n"), ("A [2Jred ", "windmill", " turns.")),
    ],
)
def test_a_sentence_is_kept_whole_without_what_cannot_be_seen(parts, expected):
    assert cut(*parts) == (expected or parts)


def test_a_long_sentence_is_cut_between_words_on_both_sides():
    assert cut("abcdef " * 99, "mill", " uvwxyz" * 99) == ("…" + "abcdef " * 17, "mill", " uvwxyz" * 17 + "…")


def test_a_short_side_leaves_its_room_to_the_other():
    assert cut("A ", "mill", " uvwxyz" * 99) == ("A ", "mill", " uvwxyz" * 33 + "…")


def test_context_runs_into_the_neighbours_but_not_into_another_page():
    assert cut("The ", "mill", " turns.", in_context=True) == ("First. The ", "mill", " turns. Last.")


TEXTS = st.builds(
    lambda text, times: text * times, st.text(st.characters(codec="utf-8"), max_size=9), st.integers(1, 90)
)


@settings(deadline=None, database=None, derandomize=True)
@given(TEXTS, TEXTS, TEXTS)
def test_any_text_gives_a_short_sentence_of_whole_visible_characters(before, item, after):
    sentence = "".join(cut(before, item, after))
    assert len(sentence.encode()) < 460
    assert not {unicodedata.category(character) for character in sentence} & {"Cc", "Cf", "Zl", "Zp"}


@pytest.mark.parametrize(("word", "is_dropped"), [("é" * 24, True), ("é" * 25, False)])
def test_a_broken_word_is_dropped_unless_it_is_very_long(word, is_dropped):
    rest = "a" * (119 - len(word.encode()))
    before, _, after = cut(f"{'x' * 200}{word} {rest}", "mill", f"{rest} {word}{'x' * 200}")
    assert (before, after) == ((f"…{rest}", f"{rest}…") if is_dropped else (f"…{word} {rest}", f"{rest} {word}…"))
