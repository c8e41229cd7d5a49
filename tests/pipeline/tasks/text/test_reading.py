import pytest

from pipeline import pages
from pipeline.slices.filters import PageSlice
from pipeline.tasks.text.reading import as_read

WRITTEN = ["\ufeffin\u00adsur\u200bance", "plain £5 – “so”", "the oﬃce\u200d", "می\u200cروم ❤\ufe0f", "\u00ad"]


def batch():
    return next(pages.batches(pages.Page(None, text.encode()) for text in ["ﬁrst", *WRITTEN])).slice(1)


def test_a_pattern_meets_no_ligature_and_nothing_invisible_but_what_shapes_a_script():
    assert as_read(batch())["text"].to_pylist() == ["insurance", WRITTEN[1], "the office", WRITTEN[3], ""]


@pytest.mark.parametrize(("word", "row"), [("Insurance", 0), ("the office", 2)])
def test_a_slice_finds_the_same_words(word, row):
    assert PageSlice(words=(word, "sur")).holds(batch()).nonzero()[0].tolist() == [row]
