"""--group-by: the counts of each group, what is typical of it, and trends."""

import random
import re
from collections import Counter

import phrasemill
import pytest

from pipeline.errors import UserError
from pipeline.plan import sizes
from tests.pipeline.readers.builders import as_json_lines, saved, wet
from tests.servers import CRAWL

pytest_plugins = ["tests.servers"]

THINGS = ["battery life", "touch screen", "phone case", "charging cable", "volume knob", "carry strap"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reviews(count=90, seed=0):
    draw = random.Random(seed)
    rows = []
    for number in range(count):
        things = [*draw.choices(THINGS, k=draw.randint(1, 3)), *["steel hinge"] * (number % 3 == 0)]
        rows.append(
            {
                "id": f"r{seed}-{number}",
                "rating": 1 if number % 3 == 0 else draw.choice([2, 10.0, "10", None]),
                "date": draw.choice(["2013-01-31", "2013-02-01 18:30", "2013-12-30", "2014-04-02", None]),
                "text": " ".join(f"We took the {thing} to room {number}{seed}." for thing in things),
            }
        )
    return rows


def by_plain_loop(rows, group_of):
    counts, pages = Counter(), Counter()
    for row in rows:
        found = [(group_of(row), thing) for thing in re.findall("the (.*?) to room", row["text"])]
        counts.update(found)
        pages.update(set(found))
    sizes = Counter(map(group_of, rows))
    return {pair: (counts[pair], pages[pair], round(pages[pair] / sizes[pair[0]], 6)) for pair in counts}


def figures(table):
    rows = (row for row in table.to_pylist() if row["phrase"] in (*THINGS, "steel hinge"))
    return {(row["group"], row["phrase"]): (row["count"], row["pages"], row["share"]) for row in rows}


def rating(row):
    return str(int(row["rating"])) if row["rating"] else "(no rating)"


def period(**names):
    return lambda row: names[f"_{row['date'][5:7]}"] if row["date"] else "(no date)"


GROUPINGS = {
    "Rating": lambda row: rating(row).replace("rating", "Rating"),
    "rating <= 2": lambda row: {"1": "rating <= 2", "2": "rating <= 2", "10": "not (rating <= 2)"}.get(
        rating(row), "(no rating)"
    ),
    "year": period(_01="2013", _02="2013", _12="2013", _04="2014"),
    "quarter": period(_01="2013-Q1", _02="2013-Q1", _12="2013-Q4", _04="2014-Q2"),
    "month": period(_01="2013-01", _02="2013-02", _12="2013-12", _04="2014-04"),
    "week": period(_01="2013-W05", _02="2013-W05", _12="2014-W01", _04="2014-W14"),
    "day": period(_01="2013-01-31", _02="2013-02-01", _12="2013-12-30", _04="2014-04-02"),
    "file": lambda row: f"{row['id'][1]}.jsonl",
}


def test_each_group_s_counts_equal_a_plain_loop_s_and_no_text_is_tagged_again(tmp_path):
    rows, again = reviews(), reviews(40, seed=1)
    saved(tmp_path, "0.jsonl", as_json_lines(rows))
    saved(tmp_path, "1.jsonl", as_json_lines([*again, *rows[:5]]))
    plain = phrasemill.rank("0.jsonl,1.jsonl", cache="cache")
    tagged = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/phrases/*/*")}
    for by, group_of in GROUPINGS.items():
        result = phrasemill.rank("0.jsonl,1.jsonl", group_by=by, cache="cache")
        assert figures(result.groups) == by_plain_loop([*rows, *again], group_of), by
        assert result.phrases == plain.phrases
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/phrases/*/*")} == tagged != {}


@pytest.mark.parametrize("lean", [False, True])
def test_a_slice_in_batches_with_filters(tmp_path, monkeypatch, lean):
    monkeypatch.setattr(sizes, "RANKED_IN_ONE_FILE", 1 << 30 if lean else 0)
    monkeypatch.setattr(sizes, "MOST_SEPARATE", 1)
    monkeypatch.setattr("pipeline.jobs.groups.totals.ROWS_AT_ONCE", 3)
    parts = [reviews(30, seed) for seed in range(3)]
    (tmp_path / "in").mkdir()
    for seed, rows in enumerate(parts):
        saved(tmp_path, f"in/{seed}.jsonl", as_json_lines(rows))
    result = phrasemill.rank(
        "in", group_by="rating", where="date < '2014-01-01'", exclude="phone case", top=2, lean=lean
    )
    wanted = [row for rows in parts for row in rows if (row["date"] or "2014") < "2014"]
    expected = {pair: found for pair, found in by_plain_loop(wanted, rating).items() if pair[1] != "phone case"}
    assert figures(result.all_groups) == expected
    assert result.groups.column_names == ["group", "rank", "phrase", "kind", "z", "count", "pages", "share"]
    listed = result.groups.to_pylist()
    assert [(row["group"], row["rank"]) for row in listed] == [
        (group, rank) for group in ("1", "2", "10", "(no rating)") for rank in (1, 2)
    ]
    assert listed[0]["phrase"] == "steel hinge"
    assert {row["group"]: row["pages"] for row in result.group_sizes.to_pylist()} == Counter(map(rating, wanted))


def test_a_cache_on_s3_and_the_loss_of_its_tables(tmp_path, bucket):
    source = saved(tmp_path, "a.jsonl", as_json_lines(rows := reviews()))
    expected = by_plain_loop(rows, rating)
    assert figures(phrasemill.rank(source, group_by="rating", cache=bucket).groups) == expected
    phrasemill.rank(source, group_by="rating", cache="cache")
    for path in *tmp_path.glob("cache/group-counts/*.sizes.parquet"), *tmp_path.glob("cache/[lp]*/**/*.parquet"):
        path.write_bytes(path.read_bytes()[:-9])
    assert figures(phrasemill.rank(source, group_by="rating", cache="cache", top=99).groups) == expected


def test_z_is_that_of_a_comparison_of_the_group_with_the_rest(tmp_path):
    texts = [{"side": side, "text": row["text"]} for side in (0, 1) for row in reviews(40 + 60 * side, side)]
    saved(tmp_path, "sides.jsonl", as_json_lines(texts))
    sides = [phrasemill.rank("sides.jsonl", where=f"side = {side}", cache="cache") for side in (0, 1)]
    compared = phrasemill.compare(*sides, by="pages").comparison.to_pylist()
    grouped = phrasemill.rank("sides.jsonl", group_by="side", cache="cache").groups.to_pylist()
    z = {row["phrase"]: row["z"] for row in grouped if row["group"] == "0"}
    assert len(z) > 6 and z == {row["phrase"]: row["z"] for row in compared if row["focus_count"]}


def test_keywords_have_a_row_in_every_month_that_has_pages(tmp_path, monkeypatch):
    dated = {"2020-01-05": "Acme, Acme and Bolt", "2020-01-06": "Nothing", "2020-04-01": "Bolt", "soon": "Acme"}
    source = saved(tmp_path, "a.jsonl", as_json_lines([{"date": date, "text": text} for date, text in dated.items()]))
    result = phrasemill.keywords(source, keywords="Acme, Bolt, Cog", group_by="month")
    assert {(row["group"], row["phrase"]): (row["count"], row["share"]) for row in result.groups.to_pylist()} == {
        **{(month, name): (0, 0) for month in ("2020-01", "2020-04", "(no date)") for name in ("Acme", "Bolt", "Cog")},
        ("2020-01", "Acme"): (2, 0.5),
        ("2020-01", "Bolt"): (1, 0.5),
        ("2020-04", "Bolt"): (1, 1),
        ("(no date)", "Acme"): (1, 1),
    }
    said = " ".join(result.notes)
    assert "2 months had no pages (after 2020-01)" in said and "1 page had no date" in said and "'soon'" in said
    assert result.trends.column_names == ["phrase", "kind", "trend", "z", "peak", "first_seen", "count"]
    monkeypatch.setattr("pipeline.jobs.groups.export.MOST_WITH_ZEROS", 8)
    result = phrasemill.keywords(source, keywords="Acme, Bolt, Cog", group_by="month")
    assert len(result.groups) == 4 and "has a count of 0 there" in " ".join(result.notes)


def test_a_lone_keyword_is_typical_of_the_group_with_the_larger_share(tmp_path):
    rows = [
        {"shop": shop, "text": "Acme" if page < 20 else "x"}
        for shop, size in (("a", 200), ("b", 25))
        for page in range(size)
    ]
    result = phrasemill.patterns(saved(tmp_path, "a.jsonl", as_json_lines(rows)), pattern="Acme", group_by="shop")
    one, other = result.groups["z"].to_pylist()
    assert one < -3 and other > 3


def test_trends_from_the_command_line(luigi, tmp_path):
    """The last months are three times as busy, which lifts nothing."""
    shares = {
        "steel beam": [0.3] * 8,
        "solar panel": [0.05, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
        "fax machine": [0.6, 0.6, 0.5, 0.3, 0.1, 0.1, 0.05, 0.05],
        "heat pump": [0, 0, 0, 0, 0, 0.3, 0.3, 0.3],
        "ash cloud": [0, 0, 0.6, 0, 0, 0, 0, 0],
    }
    rows = [
        {
            "date": f"2021-{month + 1:02}-{page % 28 + 1:02}",
            "text": " ".join(f"We saw the {thing} in room {month}{page}." for thing in ("garden wall", *held)),
        }
        for month, size in enumerate([40] * 6 + [120] * 2)
        for page in range(size)
        for held in [[thing for thing, share in shares.items() if page < share[month] * size]]
    ]
    run = luigi("--source", saved(tmp_path, "a.jsonl", as_json_lines(rows)), "--group-by", "month")
    assert {row["phrase"]: (row["trend"], row["first_seen"]) for row in run.rows("trends.csv")} == {
        "solar panel": ("rising", "2021-01"),
        "fax machine": ("falling", "2021-01"),
        "heat pump": ("new", "2021-06"),
        "ash cloud": ("spike", "2021-03"),
    }
    assert {row["phrase"]: row["peak"] for row in run.rows("trends.csv")}["solar panel"] == "2021-08"
    assert re.search(r"^2021-03 +40 +ash cloud", run.stdout, re.MULTILINE)
    assert re.search(r"^new +1 +heat pump$", run.stdout, re.MULTILINE)


def test_one_day_s_story_and_one_page_s_repeats_are_no_lasting_trend(tmp_path):
    rows = [
        {"date": f"202{page % 2}-03-{page % 27 + 1:02}", "text": "Cog" * (page % 2) * (page < 60) + "."}
        for page in range(540)
    ]
    rows += [{"date": "2021-03-09", "text": "Acme"}] * 30 + [{"date": "2021-03-10", "text": "Bolt " * 500}]
    source = saved(tmp_path, "a.jsonl", as_json_lines(rows))
    trends = phrasemill.keywords(source, keywords="Acme, Bolt, Cog", group_by="year").trends.to_pylist()
    assert {row["phrase"]: row["trend"] for row in trends} == {"Cog": "new", "Acme": "spike"}


def test_a_column_of_years_stands_in_for_dates_and_quotes_name_any_column(tmp_path):
    source = saved(
        tmp_path, "a.csv", "year,month,version,text\n2019,May,1.1,Acme\n2021,June,1.10,Acme\n2021,May,1.9,Acme\n"
    )

    def groups(by):
        return phrasemill.keywords(source, keywords="Acme", group_by=by).groups["group"].to_pylist()

    assert (groups("year"), groups('"month"')) == (["2019", "2021"], ["June", "May"])
    assert groups("version") == ["1.1", "1.10", "1.9"]
    with pytest.raises(UserError, match=r"""no date can be read, such as 'May'.*'"month"'"""):
        groups("month")


def test_what_cannot_be_grouped_is_refused_before_any_text_is_read(tmp_path, monkeypatch):
    source = saved(tmp_path, "a.csv", "stars,text\n1,We like the steel beam.\n")
    for by, cause in {
        "rating": "no page has a field 'rating'. They have page, url, site, file, date, stars",
        "week": "no page has a date.*The fields are page, url, site, file, date, stars",
        "stars <= (SELECT 1)": "can read only the fields",
    }.items():
        with pytest.raises(UserError, match=f"group_by.*{cause}"):
            phrasemill.rank(source, group_by=by, cache="cache")
    monkeypatch.setattr("pipeline.plan.sizes.EXAMPLE_SEGMENTS", 0)
    with pytest.raises(UserError, match="Leave out lean"):
        phrasemill.rank(source, group_by="stars", lean=True, cache="cache")
    assert not (tmp_path / "cache/english").exists()


def test_the_command_tags_nothing_for_an_unknown_field(luigi, tmp_path):
    run = luigi("--group-by", "stars", fails=True)
    assert "no page has a field 'stars'" in run.said and not (tmp_path / "cache/english").exists()


def test_one_group_or_none_is_said(tmp_path):
    source = saved(tmp_path, "a.csv", "date,text\n2020-01-01,We like the steel beam.\n")
    result = phrasemill.rank(source, group_by="year")
    assert result.groups["z"].to_pylist() == [0] and "nothing to set it against" in " ".join(result.notes)
    assert len(phrasemill.rank(source, group_by="year", where="date < '2000-01-01'").groups) == 0


def test_phrases_are_followed_from_crawl_to_crawl_and_an_unchanged_page_counts_in_each(server, tmp_path):
    def pages(thing, first):
        return [(f"https://s{site}.org/", f"We saw the {thing} in room {site}.") for site in range(first, first + 30)]

    crawls = {"CC-MAIN-2025-51": "fax machine", CRAWL: "heat pump"}
    for crawl, thing in crawls.items():
        server.add_crawl([wet(pages("garden wall", 0)), wet(pages(thing, 30))], crawl=crawl)
    flags = {"crawl": list(crawls), "data_url": server.url, "keep_boilerplate": True, "cache": "cache"}
    result = phrasemill.rank(group_by="crawl", **flags)
    assert {row["phrase"]: (row["trend"], row["peak"]) for row in result.trends.to_pylist()} == {
        "fax machine": ("falling", "CC-MAIN-2025-51"),
        "heat pump": ("new", CRAWL),
    }
    walls = [(row["group"], row["share"]) for row in result.groups.to_pylist() if row["phrase"] == "garden wall"]
    assert walls == [(crawl, 0.5) for crawl in crawls]
    once = {row["phrase"]: row["count"] for row in phrasemill.rank(**flags).phrases.to_pylist()}
    assert once["garden wall"] == 30 and len(server.asked_for(".wet.gz")) == 4
