"""What the corpus decides: which longer readings of phrases get rows."""

import random

import phrasemill
import pytest

SILOS = [
    "The cost of carry decides when a trader sells.",
    "Wheat has a higher cost of carry than gold.",
    "Nobody had worked out the cost of carry.",
    "The fifth decile earns little, and the door of the barn is loose.",
    "Wages in the fifth decile fell.",
]


def counts(texts, **options):
    result = phrasemill.rank(texts, **options)
    tables = result.phrases, result.names, result.nouns
    return {row["phrase"]: row["count"] for table in tables for row in table.to_pylist()}


def test_a_longer_reading_gets_a_row_if_the_text_repeats_it():
    found = counts(SILOS)
    assert (found["cost of carry"], found["fifth decile"]) == (3, 2)
    assert "door of the barn" not in found
    assert "cost of carry" not in counts(SILOS[:1])


def test_a_commonplace_word_makes_no_term_with_a_quantifier():
    assert "same thing" not in counts([f"We said the same thing to {number} farmers." for number in range(2, 12)])


def test_a_plural_before_a_preposition_shares_the_row():
    found = counts(["We share a point of view.", "They have two points of view.", "Her point of view is odd."])
    assert found == {"point of view": 3}


def test_every_row_of_a_part_is_a_row_of_the_whole():
    chance, words = random.Random(0), ["cost", "rate", "angle", "neck", "water", "grain"]
    texts = [f"We saw the {chance.choice(words)} of {chance.choice(words)} {number} times." for number in range(80)]
    whole, part = counts(texts), counts(chance.sample(texts, 50))
    assert any(" of " in phrase for phrase in part)
    assert all(count <= whole[phrase] for phrase, count in part.items())


CACHES = [
    "We raised the time to live on the mail server.",
    "A short time to live hurts the mail server.",
    "The heat pump engineer mended the mail server.",
]
TERMS = ["Time-to-live", "heat pump", "pump", "flux capacitor"]


def test_a_users_term_is_whole_and_listed_whatever_its_rank_and_the_filters():
    result = phrasemill.rank(CACHES, terms=TERMS, top=1, min_count=3)
    rows = {row["phrase"]: row for table in (result.phrases, result.nouns) for row in table.to_pylist()}
    assert {phrase: (row["count"], row["total"]) for phrase, row in rows.items()} == {
        "mail server": (3, 3),
        "time to live": (2, 2),
        "heat pump": (0, 1),
        "pump": (0, 1),
        "flux capacitor": (0, 0),
    }
    assert rows["heat pump"]["example"] == CACHES[2]
    assert rows["flux capacitor"]["rank"] == 4


@pytest.mark.parametrize(
    ("term", "said"), [("heat pump", "Found only inside longer phrases."), ("flux capacitor", "It is on no page.")]
)
def test_a_users_term_beyond_the_top_is_explained_as_listed(term, said):
    told = phrasemill.explain(CACHES, phrase=term, terms=TERMS, top=1)
    assert "since --terms names it" in told
    assert said in told
    assert "lean" not in told


@pytest.mark.parametrize(
    ("task", "asked"), [("rank", {}), ("keyphrases", {}), ("concordance", {"phrase": "mail server"})]
)
def test_every_task_says_which_lines_of_a_term_list_it_left_out(tmp_path, task, asked):
    (listed := tmp_path / "terms.csv").write_text("term,count\ntime to live,3\nheat pump,4\nTotal,7\n")
    assert "Total" in " ".join(getattr(phrasemill, task)(CACHES, terms=str(listed), **asked).notes)


def test_a_users_term_is_in_the_glossary_and_among_the_keyphrases():
    terms = phrasemill.glossary(CACHES, terms=TERMS, top=0).glossary["term"].to_pylist()
    assert sorted(terms) == ["flux capacitor", "heat pump", "pump", "time to live"]
    assert "time to live" in phrasemill.keyphrases(CACHES, terms=TERMS).keyphrases["phrase"].to_pylist()


def test_a_quoted_modifier_shares_the_row_of_the_plain_one():
    texts = ['We signed the "changes" file.', "We sent the “changes” files.", "We read the changes file."]
    assert counts(texts) == {"changes file": 3}
    assert phrasemill.glossary(texts).glossary["count"].to_pylist() == [3]


def test_a_longer_name_does_not_lift_its_first_word_above_a_name_that_stands_alone():
    goods = [f"{kind} {crop}" for kind in ("red", "dry", "raw", "wild", "cheap") for crop in ("rice", "corn", "oats")]
    pages = [f"They {verb} {good} to the United States." for verb in ("sell", "send", "ship") for good in goods]
    pages += [f"We buy {good} from Brazil." for good in goods[:8]] + ["He flew with United last year."]
    rows = {row["phrase"]: row for row in phrasemill.rank(pages).names.to_pylist()}
    assert rows["United"]["total"] == 46
    assert rows["United"]["score"] < rows["Brazil"]["score"]
    assert "a longer name may name another thing" in phrasemill.explain(pages, phrase="United")


@pytest.mark.parametrize(
    ("hyphenated", "other"),
    [("Wi-Fi", "wifi"), ("e-mails", "email"), ("co-worker", "coworkers"), ("ice-cream", "ice cream")],
)
def test_a_hyphen_makes_no_other_row(hyphenated, other):
    texts = [f"We liked the {other}.", f"They hated the {other}.", f"She asked about the {hyphenated}."]
    assert counts(texts) == {other: 3}
    for typed in hyphenated, other:
        assert phrasemill.concordance(texts, phrase=typed).concordance.num_rows == 3


@pytest.mark.parametrize(("hyphenated", "solid"), [("co-op", "coop"), ("re-creation", "recreation")])
def test_a_hyphen_that_changes_the_meaning_keeps_its_row(hyphenated, solid):
    assert counts([f"We liked the {hyphenated}.", f"They hated the {solid}."]) == {hyphenated: 1, solid: 1}


def test_a_concordance_finds_the_hyphenated_spelling_inside_a_longer_phrase():
    texts = ["We liked the wifi.", "They lost the wi-fi password."]
    assert sorted(phrasemill.concordance(texts, phrase="wifi").concordance["match"].to_pylist()) == ["wi-fi", "wifi"]
