"""Keyphrases."""

import random

import pandas as pd
import phrasemill
import pytest

REVIEWS = [
    "The battery life is short. I charge it at noon, since the battery life is so poor. The thing has a case.",
    None,
    "Der große Kran hat gestern einen schweren Träger auf das Schiff gehoben.",
    "We love the espresso machine. The espresso machine has a milk frother, and it came in a box.",
]


def by_page(result):
    rows = result.table("keyphrases").to_pylist()
    return {page: [row["phrase"] for row in rows if row["page"] == page] for page in {row["page"] for row in rows}}


def test_each_page_leads_with_what_it_dwells_on_and_joins_back_to_its_row():
    frame = pd.DataFrame({"text": REVIEWS, "stars": [2, 3, 4, 5]})
    best = phrasemill.keyphrases(frame, per_page=1).keyphrases
    assert best[["page", "rank", "phrase", "kind", "count"]].values.tolist() == [
        ["table, row 1", 1, "battery life", "phrase", 2],
        ["table, row 4", 1, "espresso machine", "phrase", 2],
    ]
    assert frame.iloc[best["row"] - 1]["stars"].tolist() == [2, 5]


def test_a_page_has_the_keyphrases_that_it_has_alone(monkeypatch):
    generator = random.Random(0)
    things = ["harbour crane", "steel beam", "garden hose", "lamp", "wind turbine", "coffee grinder", "roof"]
    pages = [
        {"id": str(number), "text": " ".join(f"We saw the {each}." for each in generator.choices(things, k=number + 1))}
        for number in range(12)
    ]
    alone = {}
    for page in pages[::4]:
        alone |= by_page(phrasemill.keyphrases([page], per_page=3))
    monkeypatch.setattr("pipeline.tasks.chunk.occurrences.BLOCK_OCCURRENCES", 5)
    together = by_page(phrasemill.keyphrases(pages[::-1], per_page=3))
    assert len(alone) == 3
    assert alone.items() < together.items()
    assert max(map(len, together.values())) == 3


@pytest.mark.parametrize(
    "flags", [{"mentioning": "espresso"}, {"where": "stars > 4"}, {"where": "stars > 4", "lean": True}]
)
def test_slices_choose_pages_and_filters_choose_phrases(flags):
    data = {"text": REVIEWS, "stars": [2, 3, 4, 5]}
    result = phrasemill.keyphrases(data, min_words=2, exclude=["espresso machines"], **flags)
    assert by_page(result) == {"table, row 4": ["milk frother"]}


def test_the_command_tags_no_cached_text_again(luigi, mine, corpus, tmp_path):
    mine("--source", corpus(filter(None, REVIEWS)))
    tagged = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/phrases/*/*")}
    run = luigi("--source", "pages.jsonl", "--per-page", 2, task="Keyphrases", out="tags")
    assert list(run.rows("keyphrases.csv")[0]) == ["page", "rank", "phrase", "kind", "score", "count"]
    assert [row["rank"] for row in run.rows("keyphrases.csv")] == ["1", "2", "1", "2"]
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/phrases/*/*")} == tagged


def test_pages_without_phrases_give_an_empty_table():
    assert phrasemill.keyphrases(texts=["", "It is so."]).keyphrases.num_rows == 0


def test_a_person_takes_one_place_under_the_full_name():
    text = (
        "Mayor Helen Carter opened the ferry terminal. Carter said that the ferry terminal needs a sea wall. "
        "Critics told Carter that the sea wall would harm the salt marsh, but Carter defended it."
    )
    [best] = by_page(phrasemill.keyphrases(texts=[text], per_page=4)).values()
    assert set(best) == {"Helen Carter", "ferry terminal", "sea wall", "salt marsh"}


def test_a_long_page_leads_with_its_subject_and_not_with_its_commonest_nouns():
    things = "people", "officials", "town", "week", "residents", "area"
    filler = " ".join(f"They spoke of the {each}." for each in things * 8)
    text = f"An oil spill closed the harbour. {filler} The oil spill came from a tanker. {filler} The oil is gone."
    [best] = by_page(phrasemill.keyphrases(texts=[text], per_page=1)).values()
    assert best == ["oil spill"]
