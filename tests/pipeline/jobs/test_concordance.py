"""Concordance."""

import random

import phrasemill
import pytest

REVIEWS = [
    "The battery life is very short, and the charger broke.",
    "I hate the short battery-life of this phone and its charger.",
    "Battery life was not good. We like the garden hose and the lamp.",
    "They ran a battery life test. The garden hose is green.",
]


def test_every_spelling_and_every_use_inside_a_longer_phrase_has_a_line():
    lines = phrasemill.concordance(REVIEWS, phrase="battery lives").concordance.to_pylist()
    assert [tuple(line.values()) for line in lines] == [
        ("texts, row 1", "The ", "battery life", " is very short, and the charger broke."),
        ("texts, row 2", "I hate the short ", "battery-life", " of this phone and its charger."),
        ("texts, row 3", "", "Battery life", " was not good."),
        ("texts, row 4", "They ran a ", "battery life", " test."),
    ]


def test_companions_are_the_words_that_describe_it_and_the_phrases_of_its_sentences():
    rows = phrasemill.concordance(REVIEWS, phrase="battery life").companions.to_pylist()
    found = {(row["relation"], row["phrase"]): row["count"] for row in rows}
    assert found.keys() >= {("describes it", "not good"), ("same sentence", "phone")}
    assert (found["describes it", "short"], found["same sentence", "charger"]) == (2, 2)
    assert not {"garden hose", "green", "good"} & {phrase for _, phrase in found}
    assert all(row["phrase"].split()[-1] in row["example"] for row in rows)


def test_verbs_and_the_rest_of_a_name_describe_nothing():
    pages = [
        "We heard that Anna Novak is trying to leave.",
        "They say Novak was in the garden, and Novak is expected to win.",
        "To us Novak seemed tired but cheerful.",
        "In the end Novak wasn't happy.",
    ]
    rows = phrasemill.concordance(pages, phrase="Novak").companions.to_pylist()
    assert {row["phrase"] for row in rows if row["relation"] == "describes it"} == {"tired", "cheerful", "not happy"}


@pytest.mark.parametrize("flags", [{}, {"mentioning": "the"}])
def test_there_are_exactly_total_lines(flags, tmp_path):
    flags = {"cache": str(tmp_path), **flags}
    rows = [row for row in phrasemill.rank(**flags).all.to_pylist() if row["total"] > row["count"]]
    chosen = random.Random(0).sample(rows, 6) + sorted(rows, key=lambda row: -row["total"])[:3]
    for row in chosen:
        assert phrasemill.concordance(phrase=row["phrase"], **flags).concordance.num_rows == row["total"], row


def test_a_name_and_a_noun_keep_their_own_lines():
    pages = [f"We think that Apple makes good phones, and on day {day} she ate a green apple." for day in range(30)]
    pages += [f"He cut an apple for the {day} horses, and we went to the Apple Store." for day in range(20)]
    for typed in "Apple", "apple":
        lines = phrasemill.concordance(pages, phrase=typed).concordance
        assert lines["match"].to_pylist() == [typed] * 50


def test_a_phrase_that_is_not_there_gets_a_message(luigi, corpus):
    run = luigi("--source", corpus(REVIEWS), "--phrase", "zebra", task="Concordance", fails=True)
    assert '"zebra" is no phrase of these pages' in run.stderr


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("The shower room was no longer clean.", {"not clean"}),
        ("The shower room was hardly clean.", {"not clean"}),
        ("The shower room was less clean.", {"not clean"}),
        ("The shower room was neither clean nor warm.", {"not clean", "not warm"}),
        ("The shower room was not only clean but warm.", {"clean", "warm"}),
        ("It was not a clean shower room.", set()),
        ("There is no clean shower room.", set()),
        ("Neither shower room was clean.", set()),
        ("I don’t think the shower room was clean.", set()),
        ("I wish the shower room was clean.", set()),
        ("We did not eat, but the shower room was clean.", {"clean"}),
    ],
)
def test_what_is_denied_is_never_given_as_said(sentence, said):
    rows = phrasemill.concordance(["We saw the shower room.", sentence], phrase="shower room").companions.to_pylist()
    assert {row["phrase"] for row in rows if row["relation"] == "describes it"} == said
