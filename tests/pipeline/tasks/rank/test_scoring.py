"""What the order of the tables promises, and `total`."""

import random
from collections import Counter
from itertools import combinations, product

import numpy as np
import phrasemill
import pyarrow as pa
import pytest

from nlp.arrays.texts import Texts
from nlp.ranking.evidence import Corpus, confidence, strength_of
from nlp.ranking.subphrases import Phrases, subphrases_of
from nlp.ranking.termhood import termhood
from pipeline.store.columns import strings
from pipeline.tasks.rank.nested_counts import inner_candidates


def rows_of(result):
    return {row["phrase"]: row for row in result.all.to_pylist()}


def first(result, size=1):
    return result.phrases["phrase"].to_pylist()[:size]


def test_terms_that_no_list_holds_read_more_like_subjects_than_filler_does():
    terms = ["piston ring groove", "tenancy deposit scheme", "enzyme inhibitor assay", "sourdough starter"]
    filler = ["obvious drawback", "various ways", "lovely afternoon", "similar situation"]
    spellings = Texts.of(terms + filler)
    odds = termhood(
        Phrases(Texts.of(each.removesuffix("s") for each in terms + filler), spellings), np.zeros(8, np.bool_)
    )
    assert odds[:4].min() > odds[4:].max()


def test_total_adds_the_uses_inside_longer_phrases_in_either_number():
    rows = rows_of(
        phrasemill.rank(
            [
                "We fitted a solar panel. The solar panels are clean. He is a solar panel installer.",
                "They sold a cheap solar panel. We read about the United States. The United States economy is large.",
            ]
        )
    )
    totals = {row["key"]: (row["count"], row["total"]) for row in rows.values()}
    assert totals["solar panel"] == (2, 4)
    assert totals["cheap solar panel"] == (1, 1)
    assert (rows["United States"]["count"], rows["United States"]["total"]) == (1, 2)


def test_a_longer_phrase_counts_for_only_one_of_a_words_two_rows():
    text = (
        "She works at Apple now. We know that Apple is rich. I ate an apple. He ate the apple. We baked an apple pie."
    )
    rows = rows_of(phrasemill.rank([text + " They met two Apple engineers, and then some Apple lawyers."]))
    assert (rows["apple"]["total"], rows["Apple"]["total"]) == (3, 4)


@pytest.mark.parametrize("seed", range(3))
def test_total_is_what_a_search_of_the_counted_phrases_gives(seed):
    generator, nouns = random.Random(seed), ["steel", "pump", "valve", "boiler"]
    phrases = [" ".join(generator.choices(nouns, k=generator.randint(1, 4))) for _ in range(60)]
    rows = phrasemill.rank([f"They looked at the {phrase}." for phrase in phrases]).all.to_pylist()
    counts = Counter({row["key"]: row["count"] for row in rows})
    assert any(row["total"] > row["count"] for row in rows)
    for row in rows:
        assert row["total"] == sum(count for key, count in counts.items() if f" {row['key']} " in f" {key} ")


def test_a_term_inside_several_longer_phrases_gets_a_row_and_an_example_but_a_cut_one_does_not():
    result = phrasemill.rank(
        [
            "We studied the amino acid sequence. It lacks one amino acid residue.",
            "They fitted a new heat exchanger. The old heat exchanger was rusty.",
            "We saw a large wind turbine blade. We saw a small wind turbine blade.",
        ]
    )
    rows = {row["phrase"]: row for row in result.phrases.to_pylist()}
    for term in "amino acid", "heat exchanger", "wind turbine blade":
        assert (rows[term]["count"], rows[term]["total"], rows[term]["top_site"]) == (0, 2, None)
        assert term in rows[term]["example"]
    assert not {"turbine blade", "wind turbine"} & rows.keys()


def test_a_phrase_that_most_rows_use_comes_first_whatever_its_words():
    rows = [f"It was a {word} trip with a good crew." for word in ("long", "short", "calm", "rough", "late", "dull")]
    rows += ["The solar panel failed. We mended the solar panel.", "A solar panel fell.", "I sold my solar panel."]
    assert first(phrasemill.rank(rows), 2) == ["good crew", "solar panel"]


@pytest.mark.parametrize("copies", [1, 200])
def test_a_sentence_that_most_rows_copy_lifts_nothing(copies):
    rows = ["The solar panel failed.", "We mended the solar panel.", "A solar panel fell.", "I sold my solar panel."]
    assert first(phrasemill.rank(rows + ["It was sent from my mobile phone."] * copies)) == ["solar panel"]


def test_the_score_runs_from_0_to_100_in_the_order_of_its_parts():
    rows = phrasemill.rank().all.to_pylist()
    assert all(0 < row["score"] < 100 for row in rows)
    assert max(row["score"] for row in rows) > 50
    parts = [row["evidence"] * row["focus"] * row["specificity"] * row["confidence"] for row in rows]
    ratios = [strength_of(row["score"]) / product for row, product in zip(rows, parts, strict=True)]
    assert max(ratios) == pytest.approx(min(ratios), rel=1e-3)


def test_high_odds_count_as_far_as_uses_bear_them_out_and_low_odds_are_never_raised():
    corpus, seen = Corpus(pages=1000, occurrences=80_000, by_site=True), np.array([0, 1, 9, 9000])
    assert confidence(np.full(4, 0.6), seen, corpus, breadth=1)[[0, 2, 3]] == pytest.approx([1 / 8, 1 / 2, 1], rel=1e-4)
    assert confidence(np.full(4, 0.6), seen, corpus, breadth=0)[1] == pytest.approx(1 / 2)
    assert confidence(np.full(4, 0.1), seen, corpus, breadth=1)[1:].tolist() == [1, 1, 1]


def test_a_term_that_never_stands_alone_comes_after_one_that_does_as_often():
    rows = ["We studied the amino acid sequence.", "It lacks one amino acid residue."]
    order = first(phrasemill.rank([*rows, "The brake cable snapped.", "I need a brake cable."]), 4)
    assert order.index("brake cable") < order.index("amino acid")


HONEST = [
    "We turn the compost heap twice a year.",
    "Rats got into my compost heap last winter.",
    "Do not put meat on a compost heap.",
    "The school has built a compost heap.",
    "We found a grass snake in the compost heap.",
]
TOWNS = "Ashford", "Milton Keynes", "Reading", "Stoke-on-Trent", "Long Eaton", "Crewe"
PRODUCTS = "garden sheds", "electric bikes", "sofas", "kitchen worktops", "dental implants"
TEMPLATES = {
    "town": "Do you need boiler repair in {town}? We are the first choice for boiler repair in {town}.",
    "opening": "{town} families have trusted our boiler repair for years. Call {town} Heating for boiler repair today.",
    "product": "All of the {product} that we sell in {town} come with boiler repair. Get {product} and boiler repair.",
}


@pytest.mark.parametrize("sites", [1, 30])
@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_pages_made_from_one_template_count_once(template, sites):
    pages = [{"url": f"https://honest{number}.example/", "text": text} for number, text in enumerate(HONEST)]
    for number, (town, goods) in enumerate(product(TOWNS, PRODUCTS)):
        text = template.format(town=town, product=goods)
        pages.append({"url": f"https://door{number % sites}.example/{number}", "text": text})
    rows = rows_of(phrasemill.rank(pages))
    assert rows["boiler repair"]["count"] == 60
    assert rows["boiler repair"]["score"] < rows["compost heap"]["score"]


def test_pages_that_only_share_a_subject_each_count():
    rows = ["The solar panel failed.", "We mended the solar panel.", "A solar panel fell.", "I sold my solar panel."]
    few, more = (rows_of(phrasemill.rank(rows + HONEST[:size]))["compost heap"]["evidence"] for size in (2, 4))
    assert more > 1.5 * few


def types_in(texts):
    return {row["phrase"]: row["type"] for row in phrasemill.rank(texts).names.to_pylist()}


def test_a_surname_is_a_person_and_a_short_name_an_organisation_but_a_well_known_place_stays_one():
    texts = ["The coach praised Mike Tindall.", "The ball went to Tindall.", "They rely on Tindall."]
    texts += ["We booked with Delta Air Lines.", "A pilot sued Delta Air Lines.", "We flew to Rome on Delta."]
    texts += [f"They {verb} in Washington." for verb in ("live", "met", "stayed", "landed")]
    texts += ["He admired George Washington.", *(f"She {verb} the Washington Post." for verb in ("read", "sued"))]
    types = types_in(texts)
    assert [types[name] for name in ("Tindall", "Delta", "Washington")] == ["person", "organisation", "place"]


def test_a_name_that_only_modifies_nouns_gets_a_row_but_a_part_of_a_name_or_a_first_capital_does_not():
    texts = [f"They {verb} the Gaza border." for verb in ("closed", "opened", "crossed")]
    texts += ["We met UN officials.", "He read a UN report.", "I saw the Kenya team."]
    texts += ["We saw the Eiffel Tower.", "They met the Eiffel Society.", "Steel beams rust.", "Steel pipes burst."]
    rows = phrasemill.rank(texts).names.to_pylist()
    assert {row["phrase"]: row["total"] for row in rows if not row["count"]} == {"Gaza": 3, "UN": 2}
    assert all(row["phrase"] in row["example"] for row in rows)
    assert types_in(texts)["Gaza"] == "place"


def test_a_subphrase_is_a_candidate_if_it_is_whole_words_and_holds_no_joining_word():
    chance = random.Random(7)
    keys = [chance.choices(["steel", "rim", "tape", "of", "29"], k=chance.randint(1, 5)) for _ in range(300)]
    keys = [key for key in keys if len(set(key)) == len(key)]
    marks = [["", *chance.choices("  -", k=len(key) - 1), ""] for key in keys]
    shown = [[chance.choice([word, word.title()]) for word in key] for key in keys]
    spellings = ["".join(map(str.__add__, own, words)) for own, words in zip(marks, shown, strict=True)]
    expected = []
    for key, own, words in zip(keys, marks, shown, strict=True):
        for first, end in combinations(range(len(key) + 1), 2):
            is_whole = 1 < end - first < len(key) and "-" not in (own[first], own[end])
            if (
                is_whole
                and "of" not in key[first:end]
                and key[first] != "29"
                and (key[end - 1] != "29" or not own[end])
            ):
                spelled = "".join(map(str.__add__, ["", *own[first + 1 : end]], words[first:end]))
                expected.append((spelled, words[first].istitle() and words[end - 1].istitle()))
    zeros = [0] * len(keys)
    columns = {"key": strings(map(" ".join, keys)), "phrase": strings(spellings), "name": zeros, "count": zeros}
    phrases = Phrases(Texts.of(map(" ".join, keys)), Texts.of(spellings))
    found = inner_candidates(pa.record_batch(columns), phrases, subphrases_of(phrases)).to_pylist()
    longer = [row for row in found if row["last"] > row["first"]]
    assert expected
    assert [(row["phrase"][row["start"] : row["end"]], row["name"]) for row in longer] == expected
