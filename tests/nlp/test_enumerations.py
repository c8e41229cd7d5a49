import pytest

from nlp import enumerations
from nlp.phrases import load_engine
from nlp.texts import Texts


def lists(*pages):
    return [list(each.items.values()) for each in enumerations.find(Texts.of(pages), load_engine())]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We visited France, Spain and the Netherlands.", [["France", "Spain", "Netherlands"]]),
        ("You can write it in Python, C++, or Ruby.", [["Python", "C++", "Ruby"]]),
        ("She keeps cats and dogs.", [["cats", "dogs"]]),
        ("They grow apples, pears, plums.", [["apples", "pears", "plums"]]),
        ("He lives in Paris, France.", []),
        ("In France and Spain, farmers grow grapes.", [["France", "Spain"]]),
        ("We saw France,\nSpain is next.", []),
        ("It went on for days and days.", []),
        ("Tools: • Go • Rust • 42 • a sentence that is much too long for an item", [["Go", "Rust"]]),
        ("• Go\n• Rust\n\n• Tea\n• Coffee", [["Go", "Rust"], ["Tea", "Coffee"]]),
        ("", []),
    ],
)
def test_lists_are_found(text, expected):
    assert lists(text) == expected


def test_no_list_runs_from_one_page_into_the_next():
    assert lists("We saw France and ", "Spain", "• Go", "• Rust") == []


def test_bullets_and_sentences_give_the_same_keys():
    pages = Texts.of(["We use solar panels, AWS and batteries.", "• Solar Panels • AWS • Battery"])
    sentence, bullets = enumerations.find(pages, load_engine())
    assert list(sentence.items) == list(bullets.items) == ["solar panel", "aws", "battery"]
