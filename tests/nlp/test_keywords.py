import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.texts import Texts
from nlp.keywords import Matcher, keys

LETTERS = "abAéÉжЖ𐌰1_+#. -"


def found(keywords, *pages, match_case=False):
    texts = Texts.of(pages)
    matches = zip(*Matcher(keywords, match_case).find(texts), strict=True)
    return [(keywords[number], texts.data[start:end].tobytes().decode()) for number, start, end in matches]


@pytest.mark.parametrize(
    ("keyword", "text", "expected"),
    [
        ("Java", "JavaScript, java_home, Java2, (JAVA) and java's", ["JAVA", "java"]),
        ("C++", "C++11, ObjC++, c++ or C+", ["c++"]),
        (".NET", "ASP.NET and .net", [".net"]),
        ("New York", "New\xa0 York, New\nYork, New\tYork", ["New\xa0 York", "New\tYork"]),
        ("Straße", "STRASSE straße", ["STRASSE", "straße"]),
        ("istanbul", "İİİ İstanbul", ["İstanbul"]),
        ("οδός", "ΟΔΌΣ", ["ΟΔΌΣ"]),
        ("café", "CAFÉ cafe\u0301 cafe", ["CAFÉ", "cafe\u0301"]),
        ("cafe", "café cafe\u0301", []),
        ("भारत", "भारती भारत", ["भारत"]),
        ("McDonald's", "McDonald’s", ["McDonald’s"]),
        ("東京", "大東京都", ["東京"]),
        ("Amazon", "❤️Amazon\0Amazon Amazonで 𠀀Amazon", ["Amazon", "Amazon"]),
        ("beam", "be\u00adam b\u200beam sun\u00adbeam ｂｅａｍ", ["be\u00adam", "b\u200beam", "ｂｅａｍ"]),
        ("off-peak", "oﬀ\u2011peak", ["oﬀ\u2011peak"]),
        ("ﬁ\u00adre", "fire™", ["fire"]),
        ("\u00ad", "a\u00adb", []),
        ("ha ha", "ha ha ha", ["ha ha"]),
        ("ΐ", "ΐ ΐ ΐ", ["ΐ"] * 3),
    ],
)
def test_a_keyword_is_found_as_a_whole_word_in_any_spelling(keyword, text, expected):
    assert [spelling for _, spelling in found([keyword], text)] == expected


def test_a_keyword_inside_another_counts_too():
    keywords = ["York", "New York City", "New York"]
    assert [keyword for keyword, _ in found(keywords, "New York City")] == ["New York City", "New York", "York"]


def test_pages_are_apart():
    assert found(["New York", "york"], "New ", "", "York", "shire") == [("york", "York")]


def test_case_can_matter():
    assert found(["Apple"], "apple Apple APPLE", match_case=True) == [("Apple", "Apple")]
    assert keys(["Apple", "McDonald’s"], False) == ["apple", "mcdonald's"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.text(LETTERS, min_size=1, max_size=3).filter(lambda word: word == word.strip()),
        min_size=1,
        unique_by=str.lower,
    ),
    st.lists(st.text(LETTERS + "\n", max_size=60), min_size=1, max_size=4),
    st.booleans(),
)
def test_matches_are_those_of_a_regular_expression_for_each_keyword(keywords, pages, match_case):
    expected = []
    for page in pages:
        on_page = []
        for number, keyword in enumerate(keywords):
            pattern = rf"(?<!\w){' +'.join(map(re.escape, keyword.split(' ')))}(?!\w)"
            matches = re.finditer(pattern, page, 0 if match_case else re.IGNORECASE)
            on_page += [(match.start(), number, match[0]) for match in matches]
        expected += [(keywords[number], spelling) for _, number, spelling in sorted(on_page)]
    assert found(keywords, *pages, match_case=match_case) == expected
