import re

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import pages
from pipeline.errors import UserError
from pipeline.jobs.patterns import expressions
from pipeline.tasks.chunk.spans import find_spans, in_bytes


def occurrences(texts, spans, group=str):
    batches = pages.batches(pages.Page(None, text.encode()) for text in texts)
    return [row for batch in find_spans(batches, spans, group) for row in pa.table(batch).to_pylist()]


def matches(pattern, *texts, ignore_case=False):
    return occurrences(texts, lambda page: expressions.captures(expressions.compiled(pattern, ignore_case), page))


def sentence(text, row):
    return text.encode()[row["sentence_start"] : row["sentence_end"]].decode()


@settings(derandomize=True, deadline=None, max_examples=200)
@given(
    st.sampled_from([r"(a+)b", r"a*", r"(é)?b", r"[^ab\n]+", r"(?m)^(.)", r"(a|ж)(b)", r"b(.*?)b"]),
    st.lists(st.text("abéж😀 .\n", max_size=50), max_size=4),
)
def test_captures_are_those_of_a_plain_loop(pattern, texts):
    group = min(re.compile(pattern).groups, 1)
    expected = [
        (page, match[group]) for page, text in enumerate(texts) for match in re.finditer(pattern, text) if match[group]
    ]
    in_characters = occurrences(
        texts, lambda page: in_bytes(page, lambda text: (match.span(group) for match in re.finditer(pattern, text)))
    )
    assert in_characters == matches(pattern, *texts)
    assert [(row["page"], row["spelling"]) for row in in_characters] == expected
    for row in in_characters:
        assert texts[row["page"]].encode()[row["start"] : row["end"]].decode() == row["spelling"]
        assert row["spelling"] in sentence(texts[row["page"]], row) and row["sentence"] >= 0


def test_copies_of_a_sentence_share_a_hash_and_a_readable_one_has_the_lowest():
    readable = "The old mill, e.g. this one, grinds flour for the bakers."
    texts = [f"Hello there. {readable} Come in!", f"Menu\n{readable}", "mill", "é" * 500 + " ж mill " + "é" * 500]
    rows = matches("mill", *texts)
    assert [sentence(text, row) for text, row in zip(texts, rows, strict=True)] == [
        readable,
        readable,
        "mill",
        "ж mill",
    ]
    assert rows[0]["sentence"] == rows[1]["sentence"] < min(rows[2]["sentence"], rows[3]["sentence"])


def test_huge_matches_are_cut_but_still_told_apart():
    keys = [row["key"] for row in matches(".+", *("é" * 100_000 + ending for ending in "aba"))]
    assert keys[0] == keys[2] != keys[1] and len(keys[0]) < 600


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert matches("(a+)+$", "a" * 100_000 + "!") == []


def test_a_pattern_that_rereads_the_page_for_each_match_is_stopped(monkeypatch):
    monkeypatch.setattr("pipeline.jobs.patterns.expressions.SECONDS", -100)
    with pytest.raises(UserError, match="too slow"):
        matches("a*b|a", "a" * 1000)


@pytest.mark.parametrize("pattern", ["(", r"(?<=a)b", r"(a)\1", "\udcff"])
def test_a_pattern_that_re2_refuses_is_explained(pattern):
    with pytest.raises(UserError, match="no regular expression that RE2 takes"):
        expressions.compiled(pattern, False)


def test_a_span_outside_its_page_is_an_error():
    with pytest.raises(ValueError, match="outside its page"):
        in_bytes(b"abc", lambda text: [(1, 9)])
