import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.texts import Texts
from nlp.definitions.choosing import Definitions
from nlp.definitions.mentions import Terms

FILLER = "The server starts at boot and listens on a port."


def read(pages, spellings):
    texts, terms, found = Texts.of(pages), Terms(spellings), Definitions()
    found.read(texts, terms.find(texts), pages.__getitem__)
    found.read_lists(texts, terms, pages.__getitem__)
    return found


def defined(term, *pages):
    definition = read(pages, [[term]]).of(0, 3)
    return definition and definition.sentence


def mentioned(spellings, text):
    found = Terms(spellings).find(Texts.of([text]))
    return [(term, text[start:end]) for term, _, start, end in zip(*found, strict=True)]


def test_a_term_is_found_in_either_number_and_with_or_without_hyphens():
    text = "Write-ahead logs, a write ahead log, factors of production and policies."
    assert mentioned([["write-ahead log"], ["factor of production"], ["policy"]], text) == [
        (0, "Write-ahead logs"),
        (0, "write ahead log"),
        (1, "factors of production"),
        (2, "policies"),
    ]


def test_an_acronym_keeps_its_case_and_may_have_two_owners():
    assert mentioned([["WHO"], ["WHO", "other"]], "who told WHO") == [(0, "WHO"), (1, "WHO")]


@pytest.mark.parametrize(
    "term, sentence",
    [
        ("checkpoint", "A checkpoint is a point in the log at which all data files have been written to disk."),
        ("replication slot", "Replication slots are records that keep the log until a standby has received it."),
        ("table", "A table is a collection of rows that share the same columns."),
        ("inflation", "Inflation is a general rise in the level of prices across an economy."),
        ("write-ahead log", "The write-ahead log (WAL) is a file that records each change before it is applied."),
        ("query tree", "The structure that represents a parsed statement is called the query tree."),
        ("latency", "Latency refers to the time that a message takes to reach its receiver."),
        ("bond rating", "Investors use bond ratings, the grades that agencies give to show the risk of an issue."),
        ("licensor", '"Licensor" shall mean the owner of the copyright that grants this licence.'),
        ("personal data", "(1) ‘personal data’ means any information relating to an identified natural person;"),
        ("control", "For this section, “control” of an entity means the power to direct its management."),
        ("business day", "Business Day means any day on which banks in London are open."),
    ],
)
def test_a_defining_sentence_is_chosen_over_other_uses(term, sentence):
    page = f"We changed the {term} last year. {FILLER}\n{sentence}\nNothing else touches the {term} afterwards."
    assert defined(term, page) == sentence


def test_a_sentence_that_points_back_comes_with_the_one_before():
    both = "Prices across an economy can rise for years on end. This is called inflation."
    assert defined("inflation", f"{FILLER} {both}") == both


def test_a_definition_that_goes_on_in_a_list_is_whole():
    page = "“Affiliate” means:\n(a) a parent company; or\n(b) a subsidiary.\nOther words keep their usual sense."
    assert defined("affiliate", page) == "“Affiliate” means: (a) a parent company; or (b) a subsidiary."


@pytest.mark.parametrize("joint", ["\n", ": ", " – ", "\t"])
def test_a_glossary_s_entry_wins(joint):
    entry = "One row of a table, with its values."
    listed = f"Glossary\nIndex{joint}A structure for finding rows fast.\nTuple (row){joint}{entry} It has a size."
    assert defined("tuple", "A tuple is a thing that we meet often in this manual.", listed) == entry


@pytest.mark.parametrize(
    "page",
    [
        "We restarted the lounge server and nothing changed in the lounge.",
        "Lounge\nThe lounge must be locked at night by the last member of staff.",
        "The lounge needs a new carpet and two more lamps.",
        "The gate, the bar, and the lounge are the places that close first.",
        "The notice says that the lounge is a place that must stay clean.",
        "A hall with no seats is not called a lounge by anyone.",
        "The lounge is closed on Sundays and on public holidays.",
        "Lounge: small and crowded in the morning.\nFood: cold snacks and some fruit.",
        "I was here in May and it was very good. The lounge is a great place to wait for my flight. I was very happy.",
        "",
    ],
)
def test_a_text_that_defines_nothing_gives_nothing(page):
    assert defined("lounge", page) is None


def test_a_sentence_that_only_says_what_a_term_does_is_believed_in_a_textbook():
    sentence = "Fiscal policy uses taxes and public spending to steer the level of activity in an economy."
    lesson = " ".join(f"A tariff is a tax on {goods}." for goods in range(9))
    assert defined("fiscal policy", f"Fiscal policy\n{sentence}") is None
    assert defined("fiscal policy", f"Fiscal policy\n{sentence}", lesson) == sentence


WORDS = ["A gap", "gap", " is a hole that lets water through", ".", "\n", "Glossary", " “gap” means", ": ", "é", " ("]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map("".join), max_size=4))
def test_the_choice_does_not_depend_on_batches_or_their_order(pages):
    apart = Definitions()
    for page in reversed(pages):
        apart.add(read([page], [["gap"]]))
    assert apart.of(0, 3) == read(pages, [["gap"]]).of(0, 3)
