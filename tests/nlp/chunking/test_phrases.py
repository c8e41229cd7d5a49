import gc
import random
import string
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nlp
from nlp.arrays.texts import Texts
from nlp.chunking.phrases import find, load_engine
from nlp.english.lexicon import possible_keys
from nlp.names import use_bits
from nlp.tagging import vocabulary
from nlp.tagging.engines import FastEngine


def texts_of(text, **options):
    return [phrase.text for phrase in nlp.noun_phrases(text, **options)]


def described(text, engine=None):
    """Each phrase's spelling, with its key and its flags."""
    return {
        spelling: (key, flags)
        for found in find(Texts.of([text]), engine or load_engine(), None, Counter())
        for spelling, key, flags in zip(found.spelling.strings(), found.key.strings(), found.flags, strict=True)
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Last year, Microsoft bought Wind River for $884 million.", ["year", "Microsoft", "Wind River"]),
        ("The harbour crane lifted a steel beam.", ["harbour crane", "steel beam"]),
        ("For more information, ask many other people.", ["information", "people"]),
        ("She learned first aid before she saw the Last Supper.", ["first aid", "Last Supper"]),
        ("The left ventricular ejection fraction was measured.", ["left ventricular ejection fraction"]),
        ("We ate rice and fried chicken.", ["rice", "fried chicken"]),
        ("Windows 11 is popular, and AT&T likes C++.", ["Windows 11", "AT&T", "C++"]),
        ("He has type 2 diabetes.", ["type 2 diabetes"]),
        ("The Bank of England gives us peace of mind.", ["Bank of England", "peace of mind"]),
        ("I spent a lot of time on the roof of the house.", ["time", "roof", "house"]),
        ("They met Jones of Microsoft.", ["Jones", "Microsoft"]),
        ("Johnson & Johnson cut prices on Black Friday.", ["Johnson & Johnson", "prices", "Black Friday"]),
        ("The baker’s oven is hot.", ["baker", "oven"]),
        ("After the storm, roads were closed.", ["storm", "roads"]),
        ("We waited for the storm\nroads were closed", ["storm", "roads"]),
        ("He drove the red car (blue truck) there.", ["red car", "blue truck"]),
        ("Use a 10 mm bolt, as in Figure 3.", ["bolt"]),
        ("The 5G network uses .NET, as we see in Fig. 3A.", ["5G network", ".NET"]),
        ("He has Parkinson’s disease and he eats at McDonald's.", ["Parkinson’s disease", "McDonald's"]),
        ("They sell used cars and running shoes.", ["used cars", "running shoes"]),
        ("We love the _heat pump_ and the real–time data.", ["heat pump", "real–time data"]),
        ("We added 5 mg/ml aprotinin to 50 mM buffer.", ["aprotinin", "buffer"]),
        ("They love beautiful Paris.", ["Paris"]),
        ("We asked the Food and Drug Administration.", ["Food and Drug Administration"]),
        ("We asked the Centers for Disease Control and Prevention.", ["Centers for Disease Control and Prevention"]),
        ("We asked the Police Department and Fire Department.", ["Police Department", "Fire Department"]),
        (
            "We asked the Department of Energy and National Science Foundation.",
            ["Department of Energy", "National Science Foundation"],
        ),
        ("We asked the Ministry of Trade and France.", ["Ministry of Trade", "France"]),
        ("We like Android™ and the &nbsp; oven.", ["Android", "oven"]),
    ],
)
def test_phrases(text, expected):
    assert texts_of(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "On Monday, March 3, something happened.",
        "In November we asked the Dr. and Sir about x and y.",
        "Write to help@mill.example or see https://mill.example/docs or www.mill.example.",
        "if (user_name == null) { return getElementById(row); }",
        "The cafÃ© and the caf\ufffd and the ca\x01fe.",
        "We saw the worldâ€™s.",
        "He saw the " + "z" * 200 + ".",
    ],
)
def test_dates_titles_letters_addresses_code_and_damage_are_no_phrases(text):
    assert texts_of(text) == []


def test_a_grammar_gives_its_matches_untrimmed():
    text = "Last year, Microsoft sent more information in March."
    assert texts_of(text, grammar="<NNP>+") == ["Microsoft", "March"]
    assert texts_of(text, grammar="<JJ.*><NN>") == ["Last year", "more information"]


def test_a_token_with_no_letter_is_no_noun():
    assert texts_of("The 5 % rise in the 1990 *** sales.", grammar="<NN.*|JJ.*>") == ["rise", "sales"]


@pytest.mark.parametrize(
    "variants",
    [
        ["solar panel", "solar panels", "Solar Panels", "solar-panel", "solar\u00a0panel", "so\u00adlar pa\u200bnel"],
        ["café owner", "cafe\u0301 owner", "CAFÉ OWNERS"],
        ["office file", "oﬃce ﬁle"],
        ["battery", "batteries"],
        ["child", "children"],
        ["decision-maker", "decision makers"],
        ["U.S. senator", "US senators"],
        ["Parkinson's disease", "Parkinson’s Disease"],
        ["O'Hare runway", "O’Hare runway"],
    ],
)
def test_variants_share_a_key(variants):
    keys = [key for variant in variants for key, _ in described(f"We talked about the {variant} there.").values()]
    assert keys == keys[:1] * len(variants)
    assert all(keys[0] in possible_keys(variant) for variant in variants)


@pytest.mark.parametrize(
    ("one", "other"), [("news", "new"), ("HTTPS", "HTTP"), ("Williams", "William"), ("planes", "plan")]
)
def test_what_differs_keeps_its_own_key(one, other):
    found = find(Texts.of([one, other]), load_engine(), "<.*>", Counter())[0]
    assert len(set(found.key.strings())) == 2


def test_the_spelling_is_nfc_with_plain_spaces_and_nothing_invisible():
    assert list(described("We met the cafe\u0301\u00a0 ow\u200bner there.")) == ["café owner"]


def test_capitals_make_a_sure_name_only_in_prose():
    assert described("We bought it from Apple.")["Apple"][1] & 3 == use_bits.NAME | use_bits.SURE
    assert described("We ate an apple.")["apple"][1] == use_bits.SURE
    assert described("How To Improve Your Battery Life")["Battery Life"][1] == 0


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.sampled_from(["the", "red", "café", "Köln", "dog", "’s", "😀", "\n", ",", "\ud800"]) | st.text(max_size=4)
    )
)
def test_offsets_hold_and_phrases_neither_overlap_nor_cross_lines(words):
    text = " ".join(words)
    phrases = nlp.noun_phrases(text)
    assert all(text[phrase.start : phrase.end] == phrase.text == phrase.text.strip() != "" for phrase in phrases)
    assert all(left.end <= right.start for left, right in pairwise(phrases))
    assert not any("\n" in phrase.text or " , " in phrase.text for phrase in phrases)


def test_a_list_of_texts_gives_what_each_gives_alone_in_any_thread():
    texts = ["Café owners love fresh bread.", "", "Ünal fixed the old harbour crane."] * 20
    with ThreadPoolExecutor(4) as pool:
        assert nlp.noun_phrases(texts) == list(pool.map(nlp.noun_phrases, texts))
    assert nlp.noun_phrases(texts)[2][-1] == ("old harbour crane", 15, 32)


def test_endless_new_words_neither_fill_the_vocabulary_nor_change_a_result():
    generator, engine = random.Random(0), FastEngine()
    before = described("The harbour cranes lifted a steel beam.", engine)
    words = ("".join(generator.choices(string.ascii_lowercase, k=9)) for _ in range(vocabulary.CAPACITY + 1000))
    find(Texts.of(["\n".join(words)]), engine, None, Counter())
    assert len(engine.vocabulary.forms) < 16 << 20
    assert described("The harbour cranes lifted a steel beam.", engine) == before


def test_a_huge_line_loses_no_phrase_and_a_huge_token_is_counted():
    drops = Counter()
    text = "The harbour crane lifted a steel beam. " * 31_000 + "!" * 50_000
    found = find(Texts.of([text]), load_engine(), None, drops)
    assert Counter(key for piece in found for key in piece.key.strings()) == {
        "harbour crane": 31_000,
        "steel beam": 31_000,
    }
    assert drops["tokens", "oversize"] == 1


@pytest.mark.parametrize("enabled", [False, True])
def test_the_garbage_collector_is_left_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        assert texts_of("The harbour crane is old.") == ["harbour crane"]
        assert gc.isenabled() == enabled
    finally:
        gc.enable()
