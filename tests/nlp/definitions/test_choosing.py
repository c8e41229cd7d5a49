import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.texts import Texts
from nlp.definitions.choosing import Definitions, shipped
from nlp.definitions.mentions import Terms
from nlp.definitions.shortlist import KEPT, Sentences
from nlp.definitions.symbols import tokens_of

FILLER = "The server starts at boot and listens on a port."


def read(pages, spellings, found=None):
    texts, terms, found = Texts.of(pages), Terms(spellings), found or Definitions()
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
    assert defined("fiscal policy", f"Fiscal policy\n{sentence}") is None
    assert defined("fiscal policy", f"Fiscal policy\n{sentence}", LESSON) == sentence


LESSON = " ".join(f"A tariff is a tax on {goods}." for goods in range(9))
"""It makes a text a textbook."""


def test_in_a_textbook_a_sentence_that_goes_on_about_the_term_is_part_of_its_definition():
    both = (
        "The spleen is a small organ. It filters pathogens from the blood and removes damaged cells from circulation."
    )
    assert defined("spleen", f"The Spleen\n{both} Surgeons work long hours.", LESSON) == both


@pytest.mark.parametrize(
    "formula",
    ["is where O = observed values and E = expected values.", "is defined as , where n is the size of the sample."],
)
def test_a_sentence_that_has_lost_its_formula_defines_nothing(formula):
    assert defined("test statistic", f"Test statistic\nThe test statistic {formula}", LESSON) is None


TERMS = ["air filter", "buffer tank", "check valve", "drain pan", "expansion valve", "fan coil", "heat pump"]


@pytest.mark.parametrize("joint", [": ", "\n    ", " – "])
@pytest.mark.parametrize(
    "pages", [", 12, 45", ", 12", " 12–14", ", 12, 45.", ", xii, 45n", ", 12; see also pipes", "\t7"]
)
def test_a_line_of_an_index_is_no_definition(joint, pages):
    index = "Index\n" + "".join(f"{term}{joint}cleaning of the mesh{pages}\n" for term in TERMS)
    assert defined("drain pan", index) is defined("drain pan", index, LESSON) is None


@pytest.mark.parametrize(
    "entry", ["A tray that holds up to 1,000", "A tray in use since May 4, 1990.", "A tray of size 12"]
)
def test_a_glossary_s_entry_may_end_in_a_number(entry):
    assert defined("drain pan", f"Glossary\nDrain pan: {entry}") == entry


@pytest.mark.parametrize("joint", ["\n", "\n: ", " : ", ": ", " – "])
def test_an_entry_that_names_a_kind_of_thing_needs_no_heading(joint):
    entry = "A shallow tray under the coil for catching drips."
    assert defined("drain pan", f"{FILLER}\nDrain pan{joint}{entry}").endswith(entry)


@pytest.mark.parametrize(
    "page",
    [
        "Paris (AFP) – A strike that closed the schools ended on Monday.",
        "Paris\nA strike closed the schools of the city on Monday.",
    ],
)
def test_a_dateline_is_no_entry(page):
    assert defined("Paris", page) is defined("AFP", page) is None


def test_a_term_keeps_only_a_few_sentences_however_they_are_split():
    pages = [f"The heat pump is a device that warmed house {number}." for number in range(300)]
    texts, apart = Texts.of(pages), Definitions()
    sentences = Sentences(texts, tokens_of(texts), Terms([["heat pump"]]).find(texts))
    assert len(sentences.shortlists(shipped()["linear"], str, {})[0]) == KEPT
    for part in range(7):
        read(pages[part::7], [["heat pump"]], apart)
    assert apart.of(0, 3) == read(pages, [["heat pump"]]).of(0, 3)
    assert apart.of(0, 3).sentence in pages


WORDS = ["A gap", "gap", " is a hole that lets water through", ".", "\n", "Glossary", " “gap” means", ": ", "é", " ("]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map("".join), max_size=4))
def test_the_choice_does_not_depend_on_batches_or_their_order(pages):
    apart = Definitions()
    for page in reversed(pages):
        read([page], [["gap"]], apart)
    assert apart.of(0, 3) == read(pages, [["gap"]]).of(0, 3)
