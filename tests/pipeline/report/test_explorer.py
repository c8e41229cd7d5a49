"""The parts that all reports share, in a real browser, on tables that are made up here."""

import random
import shutil

import pyarrow as pa
import pytest

from pipeline.report import Report, Tab, rendering
from pipeline.report.packing import LEADERS, further_rows
from pipeline.report.rendering import write_report
from tests.browser import firefox
from tests.pipeline.report.reading import charted, download, facts, listed, opened, press, read

COLUMNS = ("rank", "phrase", "score", "count", "pages", "novelty", "top_site", "top_site_share")
FILLERS = [f"filler {number}" for number in range(60)]
PHRASES = ["insurance policy", "mobile app", "Netflix series", "2020-02", "2020-12-02", "2020 02", "e-mail", *FILLERS]
NAMES = ["Rust", "USB", "US Army", "us", "US", "UK", "Netflix", "Café Nero"]
SPELLINGS = {"insurance policy": "insurance policies", "mobile app": "mobile apps", "UK": "U.K."}
LONG = [{"phrase": f"row {place}", "score": 5000 - place, "count": place * 37 % 5000} for place in range(5000)]


def row(rank, phrase):
    sentence = {
        "text": f"{phrase} and Rust.",
        "start": 0,
        "end": len(phrase.encode()),
        "url": "",
        "page": "a.csv, row 7",
    }
    return {
        "rank": rank,
        "phrase": phrase,
        "score": 100 / rank,
        "count": 49 * rank,
        "pages": 9,
        "novelty": rank % 7,
        "top_site": "a.org",
        "top_site_share": 0.225,
        "top_sites": [{"site": "a.org", "count": 11 * rank}],
        "variants": [{"spelling": each, "count": 1} for each in (phrase, SPELLINGS.get(phrase, phrase.title()))],
        "examples": [sentence],
        "rarity": 0.5,
    }


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    tabs = [
        Tab(title, "rows.csv", COLUMNS, pa.Table.from_pylist(rows), len(rows), measure="score")
        for title, labels in (("Phrases", PHRASES), ("Names", NAMES))
        for rows in [[row(rank, label) for rank, label in enumerate(labels, 1)]]
    ]
    pairs = pa.table({"acronym": ["ECB"], "long_form": ["European Central Bank"]})
    tabs.append(Tab("Acronyms", "a.csv", pairs.column_names, pairs, 1, "acronym", "", searched=["long_form"]))
    meanings = {"score": "How good it is.", "rarity": "How rare it is."}
    write_report(f"{folder}/made/report.html", {"given": {}}, Report("Things", tabs, meanings, marked=["rust"]))
    for name, room in ("whole", 5000), ("leaders", 100):
        rows = pa.Table.from_pylist(LONG)
        tab = Tab("Rows", "rows.csv", rows.column_names, rows[:50], 5000, every_row=rows.to_batches(700))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(rendering, "MOST_FURTHER_ROWS", room)
            write_report(
                f"{folder}/{name}/report.html",
                {"given": {}},
                Report("Rows", [tab._replace(every_row_in="all.parquet")]),
            )
    return folder


def found(page, query):
    page.fill("#search", query)
    return listed(page)


def test_a_search_matches_every_spelling_and_whole_words_first(report):
    page = report("made")
    assert found(page, "insurance policies") == ["insurance policy"]
    assert found(page, "APPS mobile") == ["mobile app"]
    assert found(page, "e mail") == found(page, "E-mail") == ["e-mail"]
    assert found(page, "mobile-app") == ["mobile app"]
    assert found(page, "(.*") == []
    page.get_by_role("tab", name="Names").click()
    assert found(page, "U.K.") == ["UK"]
    assert found(page, "cafe") == ["Café Nero"]
    assert found(page, "US") == ["US", "us", "US Army", "USB", "Rust"]


def test_a_hyphen_between_figures_is_no_space(report):
    assert found(report("made"), "2020-02") == ["2020-02"]


def test_each_tab_shows_its_matches_and_leads_to_them(report):
    page = report("made")
    assert found(page, "Netflix") == ["Netflix series"]
    assert page.get_by_role("tab").all_text_contents() == ["Phrases 1 found", "Names 1 found", "Acronyms 0 found"]
    press(page, "“Netflix” is in Names")
    assert listed(page) == ["Netflix"]
    assert found(page, "central") == []
    press(page, "1 found in Acronyms")
    assert page.locator("#rows tr").all_text_contents() == ["AcronymLong form", "ECBEuropean Central Bank"]
    assert read(download(page)) == [{"acronym": "ECB", "long_form": "European Central Bank"}]


def test_a_search_finds_rows_beyond_the_listed_ones(report):
    page = report("whole")
    assert found(page, "row 4321") == ["row 4321"]
    assert page.text_content("#extent") == ""


def test_a_table_too_long_to_hold_has_the_top_of_every_order_and_says_where_the_rest_is(report):
    page = report("leaders")
    for sign in -1, 1:
        press(page, "Count")
        expected = [each["phrase"] for each in sorted(LONG, key=lambda each: sign * each["count"])]
        assert [each["phrase"] for each in read(download(page))][:LEADERS] == expected[:LEADERS]
    assert "of the 5,000 rows: the first 50, and the 200 highest and lowest" in page.text_content("#extent")
    assert "all.parquet has every row" in page.text_content("#extent")


@pytest.mark.parametrize("seed", range(3))
def test_the_leaders_are_a_stable_sort_s_whatever_the_batches(seed):
    draw = random.Random(seed)
    figures = [draw.choice([None, draw.randrange(30), draw.random()]) for _ in range(2000)]
    rows = pa.table({"name": [str(place) for place in range(2000)], "figure": figures})
    filled = [place for place in range(70, 2000) if figures[place] is not None]
    ends = [sorted(filled, key=lambda place, sign=sign: sign * figures[place])[:LEADERS] for sign in (1, -1)]
    kept = further_rows(rows.to_batches(draw.randrange(30, 900)), 70, rows.column_names, keep_all=False)
    assert pa.Table.from_batches(kept)["name"].to_pylist() == [str(place) for place in sorted({*ends[0], *ends[1]})]


def seen(page):
    tab, order = page.text_content("[aria-selected=true]"), page.locator("[aria-sort]").all_text_contents()
    return tab, page.input_value("#search"), order, listed(page), opened(page), charted(page)


def test_a_reload_back_and_a_pasted_link_keep_the_view(report):
    page = report("made")
    views = [seen(page)]
    for step in (
        lambda: page.locator("#search").press_sequentially("fill"),
        lambda: press(page, "Count"),
        lambda: press(page, "Next"),
        lambda: press(page, "filler 30"),
        lambda: page.get_by_role("tab", name="Names").click(),
    ):
        step()
        views.append(seen(page))
    assert len(set(map(str, views))) == len(views)
    page.go_back()
    page.reload()
    page.wait_for_selector(".details")
    assert seen(page) == seen(report("made", "#" + page.url.partition("#")[2])) == views[-2]
    for earlier in views[-3::-1]:
        page.go_back()
        assert seen(page) == earlier


def test_nonsense_in_the_address_is_ignored(report):
    page = report("made", "#tab=none&sort=constructor&page=99&open=999&open=x&search=%")
    assert seen(page)[1:4] == ("%", [], [])
    assert listed(report("made", "#page=99"))[-1] == FILLERS[-1]


def test_sorting_keeps_the_open_row(report):
    page = report("made")
    press(page, "mobile app")
    press(page, "Score")
    assert opened(page) == ["mobile app"]
    press(page, "Count")
    press(page, "“mobile app” is open on page 4")
    assert opened(page) == ["mobile app"]


def test_the_chart_follows_the_tab_the_search_and_the_order(report):
    page = report("made", "#tab=names&search=us")
    for _ in range(2):
        press(page, "Count")
        assert charted(page) == listed(page)
        assert page.locator("#chart b").all_text_contents() == page.locator("td.column-count").all_text_contents()
    assert charted(page) == ["Rust", "USB", "US Army", "us", "US"]


def test_next_shows_the_top_of_the_new_page(report):
    page = report("made", viewport={"width": 390, "height": 700})
    press(page, "Next")
    assert listed(page)[0] == PHRASES[20]
    assert 0 < page.locator("tbody tr").first.bounding_box()["y"] < 350


def test_a_share_is_rounded_once(report):
    assert report("made").text_content("td.column-top_site") == "a.org 22%"  # 11 of 49 is 0.2245.


def test_columns_are_explained_on_the_page_and_one_with_no_meaning_is_still_shown(report):
    page = report("made", "#open=1")
    meanings = facts(page, ".legend")
    assert list(meanings) == ["Rank", "Score", "Count", "Pages", "Top site", "Rarity"]
    assert meanings["Score"] == "How good it is."
    assert page.is_visible("#meanings") and page.text_content("td.column-novelty") == "1"
    assert page.text_content(".further") == "Rarity0.50"


def test_a_sentence_has_its_page_s_name_and_its_marks(report):
    page = report("made", "#open=2")
    assert [page.text_content(f".details {tag}") for tag in ("mark", "u", "cite")] == [
        *("mobile app", "Rust", "a.csv, row 7")
    ]
    assert "Sentences from 1 of its 9 pages." in page.text_content(".details")


def test_it_works_by_keyboard_alone(report):
    page = report("made")
    for key in "Tab", "ArrowRight", "/":
        page.keyboard.press(key)
    page.keyboard.type("Rust")
    for _ in range(2 + page.locator("thead th").count()):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert opened(page) == ["Rust"]


IN_FIREFOX = """async () => {
    const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
    while (!texts("tbody th").length) await new Promise((done) => setTimeout(done, 20));
    const seen = [texts("tbody th"), texts("mark"), texts("#chart span")];
    document.querySelector("th.column-score button").click();
    seen.push(texts("tbody th"), location.hash, document.querySelector("[aria-sort=descending]").textContent);
    await new Promise((done) => (addEventListener("popstate", done), history.back()));
    return [...seen, texts("tbody th"), document.documentElement.scrollWidth <= innerWidth];
}"""


@pytest.mark.skipif(not shutil.which("firefox-esr"), reason="Firefox is not installed")
def test_it_works_in_firefox(runs, tmp_path):
    with firefox(tmp_path) as evaluate:
        seen = evaluate((runs / "made/report.html").as_uri() + "#tab=names&search=US&open=3", IN_FIREFOX)
    best = ["US", "us", "US Army", "USB", "Rust"]
    assert seen == [best, ["US Army"], best, best[::-1], "#tab=names&search=US&sort=-score&open=3", "Score", best, True]
