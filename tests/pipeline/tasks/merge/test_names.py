"""One row for each thing, and the types of names."""

import numpy as np
import phrasemill
import pytest

from nlp.names.use_bits import TYPES
from nlp.names.uses import types_by_votes
from pipeline.tasks.merge.totals import name_or_noun

STORY = """Senator Halvorsen flew to Lisbon with a paper map. The staff of the Nordic Shipping Company met her there.
They say that Ms Halvorsen uses Linux at home. Nobody expected Halvorsen to stay."""


def column(table, name):
    return dict(zip(table["phrase"].to_pylist(), table[name].to_pylist(), strict=True))


def decided(noun, name, spaced=False):
    """Each side is its uses, and how many of them are sure."""
    count, sure = np.array([noun, name]).T[..., None]
    both, is_name = name_or_noun(np.array([spaced]), count, sure)
    return "both" if both[0] else "name" if is_name[0] else "noun"


def test_two_rows_need_evidence_of_two_things():
    assert decided(noun=(1, 1), name=(1, 1)) == decided(noun=(850, 840), name=(80, 60)) == "both"
    assert decided(noun=(9, 9), name=(15_000, 12_000)) == "name", "a few slips among thousands"
    assert decided(noun=(500, 20), name=(900, 800)) == "name", "the noun's row would be mostly guesses"
    assert decided(noun=(100, 95), name=(150, 12)) == "noun", "a capital after 'the' shows no second thing"
    assert decided(noun=(12, 12), name=(5, 5), spaced=True) == "noun"


def test_a_product_in_lower_case_and_with_capitals_is_one_row():
    rows = [f"my {who} loves her fire stick so much" for who in ("mum", "aunt", "niece", "boss")]
    rows += [f"We gave a Fire Stick to my {who} last year." for who in ("uncle", "brother", "son")]
    result = phrasemill.rank(rows)
    found = [column(table, "count") for table in (result.phrases, result.names)]
    assert [count for table in found for phrase, count in table.items() if phrase.lower() == "fire stick"] == [7]


def test_a_person_has_one_row_under_any_title_and_each_name_has_a_type(tmp_path):
    result = phrasemill.rank([STORY], out=tmp_path)
    assert column(result.names, "count")["Halvorsen"] == 3
    types = {"Halvorsen": "person", "Lisbon": "place", "Nordic Shipping Company": "organisation", "Linux": "other"}
    assert column(result.names, "type") == types
    assert "type" not in result.phrases.column_names + result.nouns.column_names
    every = column(result.table("all"), "type")
    assert {phrase: kind for phrase, kind in every.items() if kind} == types


def test_types_choose_among_names_and_leave_the_other_tables(tmp_path):
    result = phrasemill.rank([STORY], types="Organizations, places", cache=tmp_path)
    assert sorted(column(result.names, "rank").values()) == [1, 2]
    assert set(column(result.names, "type").values()) == {"organisation", "place"}
    assert "paper map" in column(result.phrases, "count")
    assert list(column(phrasemill.rank([STORY], types="people", cache=tmp_path).names, "type")) == ["Halvorsen"]
    with pytest.raises(phrasemill.UserError, match="no type 'planet'"):
        phrasemill.rank([STORY], types="planet")


def test_most_votes_decide_a_type_and_the_words_break_a_tie():
    names, votes = ["Lisbon", "Lisbon", "Maria Lopez"], np.array([[3, 0, 2, 0], [1, 0, 1, 0], [0, 0, 0, 0]]).T
    found = types_by_votes(votes, lambda tied: [names[row] for row in tied])
    assert [TYPES[number] for number in found] == ["person", "place", "person"]
