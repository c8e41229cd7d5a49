"""A phrase has one figure in every table, and a finding rests on independent evidence."""

import random
from collections import Counter

import phrasemill
import pytest

from pipeline.jobs.compare.pairing import SIDES, compare
from pipeline.jobs.compare.sides import Side
from pipeline.slices.filters import RowFilter

ALONE, INSIDE = "The battery life lasted {} hours.", "The long battery life lasted {} hours."
SHOPS = [{"shop": shop, "text": text.format(row)} for shop, text in (("A", ALONE), ("B", INSIDE)) for row in range(10)]


def rows_of(table, phrase):
    return [row for row in table.to_pylist() if row["phrase"] == phrase]


def made_up_reviews(seed):
    draw = random.Random(seed)
    things = ["battery life", "touch screen", "phone case", "test", "apple", "Apple", "heat pump"]

    def sentence(number):
        words = draw.choice(["", "", "long ", "green "]) + draw.choice(things) + draw.choice(["", "", "s", " review"])
        return draw.choice([f"We liked the {words} in room {number}.", f"They test the {words} on day {number}."])

    return [
        {
            "url": f"https://site{draw.randrange(30)}.org/{row}",
            "date": f"{draw.choice([2020, 2021])}-05-{draw.randint(10, 28)}",
            "text": " ".join(sentence(10 * row + place) for place in range(draw.randint(1, 4))),
        }
        for row in range(120)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_phrase_has_the_same_uses_in_every_table(seed, tmp_path):
    rows, cache = made_up_reviews(seed), str(tmp_path)
    ranked, in_groups = phrasemill.rank(rows, group_by="year", cache=cache), Counter()
    totals = {(row["phrase"], row["kind"]): row["total"] for row in ranked.all.to_pylist()}
    for row in ranked.all_groups.to_pylist():
        in_groups[row["phrase"], row["kind"]] += row["count"]
    assert in_groups == totals

    early = phrasemill.rank(rows, where="date < '2021-01-01'", cache=cache)
    of_2020 = {row["key"]: row for row in ranked.all_groups.to_pylist() if row["group"] == "2020"}
    keys = {row["phrase"]: row["key"] for row in ranked.all.to_pylist()}
    for row in phrasemill.compare(ranked, early, min_count=1, cache=cache).comparison.to_pylist():
        if "apple" not in row["phrase"].lower():  # Each run decides for itself whether that is a name.
            assert row["focus_count"] == totals[row["phrase"], row["kind"]]
            group = of_2020.get(keys[row["phrase"]], {"count": 0, "pages": 0})
            assert (row["reference_count"], row["reference_pages"]) == (group["count"], group["pages"])

    terms = phrasemill.glossary(rows, cache=cache).glossary.to_pylist()
    by_phrase = {phrase: total for (phrase, _), total in totals.items()}
    by_key = {(name, total) for phrase, total in by_phrase.items() for name in (phrase.lower(), keys[phrase])}
    assert terms and {(row["term"].lower(), row["count"]) for row in terms} <= by_key
    for phrase in random.Random(seed).sample(sorted(by_phrase), 3):
        assert len(phrasemill.concordance(rows, phrase=phrase, cache=cache).concordance) == by_phrase[phrase]


def test_a_group_that_uses_a_phrase_inside_longer_ones_has_it_too():
    groups = rows_of(phrasemill.rank(SHOPS, group_by="shop").groups, "battery life")
    assert [(row["group"], row["count"], row["pages"]) for row in groups] == [("A", 10, 10), ("B", 10, 10)]
    assert all(row["z"] == 0 for row in groups)


@pytest.mark.parametrize("has_work", [True, False])
def test_so_has_a_side_of_a_comparison(has_work):
    sides = [phrasemill.rank(SHOPS, where=f"shop = '{shop}'") for shop in "AB"]
    for side in () if has_work else sides:
        side.work.clear()
    result = phrasemill.compare(*sides)
    [row] = rows_of(result.comparison, "battery life")
    assert [row[f"{side}_{unit}"] for side in SIDES for unit in ("count", "pages")] == [10] * 4
    assert row["z"] == 0 and bool(result.notes) != has_work


def test_a_phrase_is_not_only_on_one_side_if_the_other_s_text_holds_it(tmp_path):
    texts = ["The wait was long, and the steel beam fell."] * 2, ["We had to wait by the garden wall."] * 2
    sides = []
    for name, own in zip(SIDES, texts, strict=True):
        run = phrasemill.rank(own, cache=tmp_path / "cache", out=tmp_path / name).run
        sides.append(Side.open(name, run | {"folder": str(tmp_path / name)}, str(tmp_path / "cache")))
    with compare(sides, "pages", RowFilter(1)) as compared:
        assert compared.top("new", 9)["phrase"].to_pylist() == ["steel beam"]


def test_a_shorter_wording_is_no_trend():
    texts = {2020: INSIDE, 2021: INSIDE, 2022: ALONE, 2023: ALONE}
    rows = [
        {"date": f"{year}-03-{row + 1:02}", "text": text.format(year * 100 + row)}
        for year, text in texts.items()
        for row in range(20)
    ]
    trends = phrasemill.rank(rows, group_by="year").trends.to_pylist()
    assert {row["phrase"]: row["trend"] for row in trends} == {"long battery life": "falling"}


@pytest.mark.parametrize(("by", "pages"), [("year", 20), ("year", 300), ("week", 300), ("day", 300)])
def test_among_many_sites_one_makes_no_trend_but_many_do(by, pages):
    def page(host, year, number, text):
        date = f"{year}-{number % 12 + 1:02}-{number % 25 + 1:02}"
        return {"url": f"https://{host}/{year}/{number}", "date": date, "text": text.format(year * 1000 + number)}

    def trends(host_of):
        years = range(2020, 2024)
        rows = [page(f"site{site}.org", year, site, "The river rose {} feet.") for site in range(30) for year in years]
        rows += [page(host_of(each), 2023, each, "Claim your casino bonus within {} days.") for each in range(pages)]
        return {row["phrase"]: row["trend"] for row in phrasemill.rank(rows, group_by=by).trends.to_pylist()}

    assert "casino bonus" not in (alone := trends(lambda page: "junk.org"))
    assert "river" not in alone
    assert trends(lambda page: f"shop{page}.org")["casino bonus"] in ("new", "rising")


def test_groups_that_repeat_a_line_alike_get_the_same_figures_for_it():
    rows = [
        {"shop": shop, "text": f"My parcel took {days} days to reach {shop}.\nThe delivery driver was rude."}
        for shop in ("Leeds", "York")
        for days in range(5)
    ]
    groups = rows_of(phrasemill.rank(rows, group_by="shop").groups, "delivery driver")
    assert [(row["group"], row["count"], row["z"]) for row in groups] == [("Leeds", 1, 0), ("York", 1, 0)]


def test_a_line_on_every_page_does_not_fall_as_the_pages_grow_more():
    rows = [
        {
            "date": f"{year}-{day // 28 + 1:02}-{day % 28 + 1:02}",
            "text": f"We saw {year}{day}{page} cows.\nThe driver was rude.",
        }
        for year, pages in ((2020, 1), (2021, 12))
        for day in range(60)
        for page in range(pages)
    ]
    assert not len(phrasemill.rank(rows, group_by="day").trends)
