"""How one use of a phrase is read: titles, name or noun, and the vote for a type."""

import random
from collections import Counter

import pytest

import nlp
from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for, find
from nlp.names.use_bits import NAME, SURE, TYPE_SHIFT, TYPES


def readings(*texts):
    with engine_for() as engine:
        pieces = find(Texts.of(texts), engine, None, Counter())
    return [use for found in pieces for use in zip(found.spelling.strings(), found.flags.tolist(), strict=True)]


def kind(text, phrase):
    return dict(readings(text))[phrase] & (NAME | SURE)


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("President Obama", "Obama"),
        ("Mr. Obama", "Obama"),
        ("Mrs Adeyemi", "Adeyemi"),
        ("Dr. White", "White"),
        ("Vice President Joe Biden", "Joe Biden"),
        ("Constable Peter Novak", "Peter Novak"),
    ],
)
def test_titles_are_no_part_of_a_persons_name(written, name):
    assert [phrase.text for phrase in nlp.noun_phrases(f"We then spoke with {written} about it.")] == [name]


@pytest.mark.parametrize(
    "name", ["General Motors", "King Street", "Dr Pepper", "Stephen King", "Prince Edward Island", "Duke University"]
)
def test_a_word_that_could_be_a_title_stays_in_other_names(name):
    assert [phrase.text for phrase in nlp.noun_phrases(f"We have always liked {name} very much.")] == [name]


def test_a_name_before_a_title_is_a_phrase_of_its_own():
    found = nlp.noun_phrases("They were seen talking with Ohio Gov. Maria Lopez about it.")
    assert [phrase.text for phrase in found] == ["Ohio", "Maria Lopez"]


def test_each_name_votes_for_a_type_and_nothing_else_does():
    text = "In spring, Ingrid Halvorsen left the Nordic Shipping Company for a job in Lisbon, and she now uses Linux."
    votes = {phrase: (None, *TYPES)[flags >> TYPE_SHIFT] for phrase, flags in readings(text)}
    assert votes == {
        "spring": None,
        "Ingrid Halvorsen": "person",
        "Nordic Shipping Company": "organisation",
        "job": None,
        "Lisbon": "place",
        "Linux": "other",
    }


def test_a_surname_that_is_also_a_word_is_a_name_anywhere_in_a_sentence():
    texts = "Trump said no.", "They fear that Trump will win.", "He is no Trump, they say."
    assert [kind(text, "Trump") & NAME for text in texts] == [NAME] * 3


def test_capitals_alone_make_no_name():
    assert kind("We want a UI that is easy to learn.", "UI") == 0
    assert kind("We wrote two APIs for it.", "APIs") == 0
    assert kind("She worked at NASA for years.", "NASA") == NAME


def test_readings_do_not_depend_on_the_other_texts_in_a_batch():
    chance = random.Random(0)
    words = ["Mr.", "President", "Obama", "King", "Street", "the", "of", "in", "said", "API", "Paris", "apple", "."]
    texts = [" ".join(chance.choices(words, k=chance.randint(1, 8))) for _ in range(200)]
    assert readings(*texts) == [use for text in texts for use in readings(text)]
