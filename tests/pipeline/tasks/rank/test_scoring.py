"""What the order of the tables promises, and `total`."""

import random
from collections import Counter
from itertools import combinations

import numpy as np
import phrasemill
import pyarrow as pa
import pytest

from nlp.arrays.texts import Texts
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


def test_the_score_is_ten_times_its_parts_and_never_reads_as_zero():
    rows = phrasemill.rank().all.to_pylist()
    assert min(row["score"] for row in rows) >= 0.01
    for row in rows:
        parts = 10 * row["evidence"] * row["focus"] * row["specificity"]
        assert row["score"] == pytest.approx(max(parts, 0.01), abs=1e-4, rel=1e-5)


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
    assert expected
    assert [(row["phrase"][row["start"] : row["end"]], row["name"]) for row in found] == expected
