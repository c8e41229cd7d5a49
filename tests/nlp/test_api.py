import copy
import pickle

import pytest

import nlp

TEXT = "Ünal bought the Echo Dots, some solar panels and batteries."


def notes(phrases):
    return [(phrase.key, phrase.kind) for phrase in phrases]


def test_a_phrase_has_a_key_and_a_kind():
    assert notes(nlp.noun_phrases(TEXT))[1:] == [("echo dot", "name"), ("solar panel", "phrase"), ("battery", "noun")]


def test_a_phrase_is_still_its_three_parts():
    phrase = nlp.noun_phrases(TEXT)[1]
    text, start, end = phrase
    assert phrase == (text, start, end) == nlp.Phrase("Echo Dots", 16, 25)
    assert {phrase} == {("Echo Dots", 16, 25)}
    assert repr(phrase) == "Phrase(text='Echo Dots', start=16, end=25)"


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda phrase: pickle.loads(pickle.dumps(phrase))])
def test_a_copy_keeps_the_key_and_the_kind(clone):
    phrases = nlp.noun_phrases(TEXT)
    copies = list(map(clone, phrases))
    assert (copies, notes(copies)) == (phrases, notes(phrases))


def test_a_pickle_holds_only_its_own_phrase():
    assert b"solar" not in pickle.dumps(nlp.noun_phrases(TEXT)[1])


def test_each_of_many_texts_has_its_own_keys():
    found = nlp.noun_phrases(["", *(f"We fixed the old {word}." for word in ["cranes", "boats", "ropes"] * 5000)])
    assert [phrase.key for (phrase,) in found[1:]] == ["old crane", "old boat", "old rope"] * 5000
