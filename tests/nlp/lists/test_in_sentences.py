import pytest

from nlp.arrays.texts import Texts
from nlp.chunking.phrases import load_engine
from nlp.lists import in_sentences


def lists(*pages):
    return [list(each.items.values()) for each in in_sentences.find(Texts.of(pages), load_engine())]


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
        ("She wore a red, white and blue dress.", [["red", "white", "blue"]]),
        ("Size\nSmall (12)\n- Medium\nprint(x)\n42\nExtra large", [["Size", "Small", "Medium", "Extra large"]]),
        ("Tea\nCoffee\nMilk\n\nBread\nRice", []),
        ("Tea\nCoffee\nThis line is far too long to be an item\nBread\nRice", []),
        ("Stack:\n.NET\nJava.\n...Go", [["Stack", ".NET", "Java", "Go"]]),
        ("", []),
    ],
)
def test_lists_are_found(text, expected):
    assert lists(text) == expected


def test_each_list_has_its_form_and_its_place():
    pages = ["Oslo\nRome\nBern\nKöln\n", "She keeps cats and dogs.", "They grow apples, pears, plums.", "• Go • Rust"]
    found = in_sentences.find(Texts.of(pages), load_engine())
    assert [(each.form, "".join(pages).encode()[each.start : each.end].decode()) for each in found] == [
        ("lines", "Oslo\nRome\nBern\nKöln"),
        ("joined", "cats and dogs"),
        ("commas", "apples, pears, plums"),
        ("bullets", " Go • Rust"),
    ]


def test_a_run_of_too_many_lines_is_cut_into_several_lists():
    assert [len(each) for each in lists("\n".join(f"Item {number}" for number in range(450)))] == [300, 150]


def test_no_list_runs_from_one_page_into_the_next():
    assert lists("We saw France and ", "Spain", "• Go", "• Rust") == []


def test_bullets_and_sentences_give_the_same_keys():
    pages = Texts.of(["We use solar panels, AWS and batteries.", "• Solar Panels • AWS • Battery"])
    sentence, bullets = in_sentences.find(pages, load_engine())
    assert list(sentence.items) == list(bullets.items) == ["solar panel", "aws", "battery"]
