import pytest

from nlp.english.lexicon import possible_keys
from nlp.english.written_forms import as_whole_words, pattern_of, written_forms


@pytest.mark.parametrize(
    ("term", "form"),
    [
        ("battery life", "battery lives"),
        ("field mice", "field mouse"),
        ("query", "queries"),
        ("point of view", "points of view"),
        ("write-ahead log", "write ahead logs"),
        ("email", "e-mails"),
        ("SSDs", "SSD"),
    ],
)
def test_a_term_s_forms_share_its_key(term, form):
    assert form in written_forms(term)
    assert possible_keys(form) & possible_keys(term)
    assert as_whole_words(pattern_of([term])).search(f"See the {form.upper()}.")[0] == form.upper()


def test_a_word_that_only_looks_like_a_plural_is_no_form():
    assert "news" not in written_forms("new")
    assert not as_whole_words(pattern_of(["new"])).search("the news")
