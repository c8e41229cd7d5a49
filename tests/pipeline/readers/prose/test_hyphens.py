import pytest

from pipeline.readers.prose.hyphens import mended


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("sewage treat-\nment", "sewage treatment"),
        ("a pass-\n  port", "a passport"),
        ("long-\nterm care", "long-term care"),
        ("a cost-\neffective, state-of-the-\nart pump", "a cost-effective, state-of-the-art pump"),
        ("THE GOVERN-\nMENT", "THE GOVERNMENT"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("the zymo-\ngraphy", "the zymography"),
        ("mill\u00ad\npond", "millpond"),
        ("Grade A-\nNext line", "Grade A-\nNext line"),
        ("one -\ntwo", "one -\ntwo"),
    ],
)
def test_the_lexicon_tells_a_broken_word_from_a_compound(text, whole):
    assert mended(text) == whole


@pytest.mark.parametrize("spelling", ["log-file", "logfile", "data-base", "database"])
def test_a_documents_own_spelling_comes_first(spelling):
    broken = "log-\nfile" if "log" in spelling else "data-\nbase"
    assert mended(f"The {spelling}. A {broken}.") == f"The {spelling}. A {spelling}."


def test_a_document_that_breaks_only_at_hyphens_keeps_them_in_unknown_words():
    text = "long-\nterm, high-\nspeed, low-\ncost, dpkg-\nshlibdeps"
    assert mended(text) == text.replace("\n", "")
