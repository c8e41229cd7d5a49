"""Each job's report.html, in a real browser."""

import gzip
import html
import json
import shlex

import phrasemill
import pytest
from axe_playwright_python.sync_playwright import Axe

from pipeline.report.heading import side_names
from tests.pipeline.readers.builders import as_json_lines, saved
from tests.pipeline.report.reading import charted, download, facts, listed, opened, press, read

MARKUP = 'We put the steel beam in a </script><img src=x onerror="document.title=1"> box by the door.'
TEMPLATE = "<script>document.title = 2</script><b>This is the line that is on all of the pages</b>"
LONG_ADDRESS = "https://a-site-with-a-remarkably-long-name-of-its-own.com/" + "folder/" * 12
PAGES = [
    ("https://a.org/1", f"The café’s steel beam is long. A steel beam is heavy. The harbour crane is old.\n{TEMPLATE}"),
    ("https://b.com/2", f"We painted the steel beams in the rain. They met at Siemens.\n{TEMPLATE}"),
    ("javascript:document.title=3", f"{MARKUP}\n{TEMPLATE}"),
    ("https://c.com/3", '=1+1 is what she wrote on the "brass lamp", and it was there;=2 as well.'),
    ("", "You can ask them for a steel beam if you like, as we did."),
    ("https://d.com/4", "The harbour crane is by the water, and we like to look at it."),
    ("https://e.de/5", "Der große Kran hat gestern einen schweren Träger auf das Schiff gehoben."),
]
TRIPS = [
    (
        f"{LONG_ADDRESS}{day}",
        f"On 2020-02-{day:02} we met {day} friends from France, Germany, Spain and Italy by the ferry.",
    )
    for day in range(1, 24)
]
DIARY = [
    {
        "id": f"{month}/{day}",
        "date": f"2021-{month:02}-{day + 1:02}",
        "mood": f"<b>{'calm' * 9}" if month > 3 else day % 2,
        "text": f"We saw the {'heat pump' if month > 3 and day < 4 * month else 'fax machine'} in room {month}{day}.",
    }
    for month in (1, 2, 3, 5, 6)
    for day in range(25)
]
KINDS = (
    "sample",
    "keywords",
    "patterns",
    "related",
    "comparison",
    "glossary",
    "keyphrases",
    "concordance",
    "months",
    "stars",
)


def as_html(text):
    """Markup in a row is read as such, so to reach the report as text it must be escaped."""
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines())


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for name, pages in ("pages.jsonl", PAGES), ("trips.jsonl", TRIPS):
        saved(folder, name, as_json_lines([{"url": url, "text": as_html(text)} for url, text in pages]))
    saved(folder, "diary.jsonl", as_json_lines(DIARY))
    (folder / "notes").mkdir()
    (folder / "notes/a.txt").write_text("The harbour crane lifted a steel beam.")
    (folder / "notes/logo.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    (folder / "notes/cut.jsonl.gz").write_bytes(gzip.compress((folder / "pages.jsonl").read_bytes())[:-40])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for out, job, flags in [
            ("sample", phrasemill.rank, {}),
            ("own", phrasemill.rank, {"source": "pages.jsonl", "keep_boilerplate": True, "rank_by": "count"}),
            ("cleaned", phrasemill.rank, {"source": "pages.jsonl"}),
            ("sliced", phrasemill.rank, {"mentioning": "coffee", "min_count": 2, "top": 3}),
            ("empty", phrasemill.rank, {"source": "pages.jsonl", "only_tlds": "nowhere"}),
            ("skipped", phrasemill.rank, {"source": "notes", "skip_damaged": True}),
            ("keywords", phrasemill.keywords, {"source": "pages.jsonl", "keywords": ["steel beam", "box", "<b>zebra"]}),
            ("patterns", phrasemill.patterns, {"source": "trips.jsonl", "pattern": r"(20\d\d-\d\d)-\d\d"}),
            ("related", phrasemill.related, {"source": "trips.jsonl", "to": "France, Germany"}),
            ("glossary", phrasemill.glossary, {"source": "pages.jsonl"}),
            ("keyphrases", phrasemill.keyphrases, {"source": "pages.jsonl"}),
            ("concordance", phrasemill.concordance, {"source": "pages.jsonl", "phrase": "steel beam"}),
            ("months", phrasemill.rank, {"source": "diary.jsonl", "group_by": "month"}),
            ("stars", phrasemill.keywords, {"source": "diary.jsonl", "keywords": "heat pump, fax", "group_by": "mood"}),
            ("comparison", phrasemill.compare, {"focus": "sliced", "reference": "sample"}),
        ]:
            job(out=out, cache="cache", **flags)
    return folder


def test_the_tables_are_those_of_the_csv_files_a_page_at_a_time(report, runs):
    page = report("sample")
    for table in "phrases", "names", "nouns":
        page.get_by_role("tab", name=table).click()
        expected = [row["phrase"] for row in read(runs / f"sample/{table}.csv")]
        assert listed(page) == expected[:20] == charted(page)
        page.click("#next")
        assert listed(page) == expected[20:40]
        assert download(page).read_bytes() == (runs / f"sample/{table}.csv").read_bytes()


def test_the_download_holds_the_searched_rows_in_the_sorted_order(report, runs):
    page = report("sample", "#search=INSURANCE&sort=-count")
    expected = [row for row in read(runs / "sample/phrases.csv") if "insurance" in row["phrase"].lower()]
    expected.sort(key=lambda row: -int(row["count"]))
    assert len(expected) > 3
    assert listed(page) == [row["phrase"] for row in expected[:20]]
    assert read(download(page)) == expected


def test_rows_beyond_top_are_there_if_they_pass_the_filters(report, runs):
    rows = read(download(page := report("sliced", "#open=4")))
    ranked = phrasemill.open(runs / "sliced")
    assert rows[:3] == read(runs / "sliced/phrases.csv") and len(ranked.phrases) == 3
    assert [row["rank"] for row in rows] == [str(rank) for rank in range(1, len(rows) + 1)]
    assert len(rows) > 3 and min(int(row["count"]) for row in rows) == 2
    assert page.text_content("[aria-selected=true] small") == str(len(rows))
    assert "Only the first 3 rows have sentences" in page.text_content(".details")


def test_an_opened_row_shows_its_spellings_sites_and_marked_sentences(report):
    page = report("own", "#search=steel")
    press(page, "steel beam")
    assert [mark.removesuffix("s") for mark in page.locator("mark").all_text_contents()] == ["steel beam"] * 3
    assert page.locator(".lists li").all_text_contents() == [
        *("steel beam4", "steel beams1"),
        *("a.org2", "b.com1"),
        *("org2", "com1"),
    ]
    links = {link.get_attribute("href") for link in page.locator("a").all()}
    assert links and links <= {"https://a.org/1", "https://b.com/2"}
    press(page, "steel beam")
    assert page.locator(".details").count() == 0


def test_page_text_stays_text(report, runs):
    page = report("keywords")
    press(page, "box")
    assert page.text_content("blockquote p") == MARKUP
    assert "javascript:document.title=3" in page.locator("cite").all_text_contents()
    assert page.locator("a, img").count() == 0
    page = report("own")
    # The report never quotes an empty cell, such as the address of a row that has none.
    assert download(page).read_bytes() == (runs / "own/phrases.csv").read_bytes().replace(b',"",', b",,")
    assert "'=1+1" in download(page).read_text("utf-8")
    assert TEMPLATE in report("cleaned").locator("#templates span").all_text_contents()


@pytest.mark.parametrize(
    ("name", "title", "line"),
    [
        ("keywords", "Uses of steel beam, box, <b>zebra in pages.jsonl", ("Keywords", "steel beam, box, <b>zebra")),
        ("patterns", r"Matches of (20\d\d-\d\d)-\d\d in trips.jsonl", ("Sources", "trips.jsonl (1 file)")),
        ("related", "Things like France, Germany in trips.jsonl", ("Examples", "France, Germany")),
        (
            "sliced",
            "Phrases, names and nouns in the bundled sample · mentioning coffee; found 2 times or more",
            ("Only pages", "mentioning coffee"),
        ),
        ("skipped", "Phrases, names and nouns in notes · 1 damaged file skipped", ("Skipped", "1 damaged file")),
    ],
)
def test_the_top_and_the_title_say_what_was_asked_of_which_pages(report, name, title, line):
    page = report(name)
    assert page.title() == f"{title} · phrasemill"
    assert line in facts(page).items()


def test_no_more_of_the_disk_is_shown_than_was_typed(report, runs):
    assert "notes/cut.jsonl.gz" in report("skipped").text_content(".note")
    for name in (*KINDS, "skipped"):
        assert runs.name not in (runs / name / "report.html").read_text()
    run = json.loads((runs / "skipped/run.json").read_bytes())
    assert runs.name not in str([run["sources"], run["skipped"], run["notes"]])


def test_the_command_that_it_shows_repeats_the_run(report, runs, luigi, tmp_path):
    words = shlex.split(report("patterns").text_content("#command"))
    assert words[:3] == ["luigi", "--module", "pipeline"] and "commoncrawl" not in str(words)
    (tmp_path / "trips.jsonl").write_bytes((runs / "trips.jsonl").read_bytes())
    assert luigi(*words[4:], task=words[3]).rows("matches.csv") == read(runs / "patterns/matches.csv")


@pytest.mark.parametrize("name", KINDS)
def test_every_column_is_explained_in_the_job_s_own_words(report, name):
    page = report(name)
    meanings = facts(page, ".legend")
    assert set(page.locator("thead th:not(.label, .column-series)").all_text_contents()) <= set(meanings)
    assert ("lists" in meanings.get("Score", "")) == (name == "related")


def test_the_funnel_gives_totals_and_explains_each_reason_with_an_example(report):
    pages = report("cleaned").locator(".stage").first
    assert pages.locator("h3").text_content() == "Pages 7 in all"
    assert pages.locator("span, b").all_text_contents() == ["kept", "6", "not English", "1"]
    assert "another language. From this run: https://e.de/5" in pages.inner_text()
    assert "From this run: logo.png" in report("skipped").inner_text("#funnel")
    sliced = report("empty").inner_text("#funnel")
    assert "For instance" in sliced and "e.de" not in sliced


def test_the_funnel_of_a_slice_has_only_its_lines_and_says_what_is_the_whole_run_s(report, runs):
    whole, part = (json.loads((runs / name / "run.json").read_bytes()) for name in ("sample", "sliced"))
    stages = report("sliced").locator(".stage")
    assert part["lines_read"] < whole["lines_read"] / 2
    assert f"Lines {part['lines_read']:,} in all" in stages.locator("h3").all_text_contents()
    assert "not only the slice" in stages.filter(has_text="Occurrences left out").text_content()


def test_the_reader_can_page_through_a_match_s_pages(report):
    page, names = report("patterns", "#open=1"), []
    assert "1–5 of 23. Sentences from its 23 pages." in page.text_content(".details")
    assert "up to 500 pages. addresses.csv lists them all" in page.text_content(".legend")
    for _ in range(5):
        names += [link.get_attribute("href") for link in page.locator("cite a").all()]
        page.get_by_role("button", name="More").click(force=True)
    assert sorted(names) == sorted(url for url, _ in TRIPS)


def test_the_rows_share_the_room_for_sentences(report, runs, monkeypatch):
    monkeypatch.setattr("pipeline.jobs.matches.export.ROOM", 9)
    phrasemill.keywords(runs / "trips.jsonl", keywords="ferry, Spain, 7 friends", out=runs / "cramped")
    page = report("cramped", "#open=1")
    assert "1–5 of 7. Sentences from 7 of its 23 pages." in page.text_content(".details")
    assert page.text_content("blockquote p") == read(runs / "cramped/keywords.csv")[0]["example"]


def test_a_page_with_no_address_is_named_beside_its_sentence(report):
    assert "notes/a.txt" in report("skipped", "#open=1").locator("cite").all_text_contents()


def test_an_empty_run_says_why(report):
    page = report("empty")
    assert "no page is in the slice" in page.text_content(".note")
    assert listed(page) == []


def test_another_job_has_its_own_columns_a_second_chart_and_rows_without_evidence(report):
    page = report("keywords")
    assert listed(page) == ["steel beam", "box", "<b>zebra"]
    assert page.locator(".chart").count() == 2
    press(page, "<b>zebra")
    assert page.text_content(".details") == "It is on no page."


def test_a_comparison_names_its_sides_by_what_differs(report):
    page, one, other = report("comparison"), "“mentioning coffee”", "“all pages”"
    assert page.title() == f"{one} against {other} · phrasemill"
    assert facts(page)["Focus"] == "the bundled sample; mentioning coffee"
    assert {f"Count in {one}", f"Count in {other}"} < set(page.locator("thead th").all_text_contents())
    assert "coffee beans" in listed(page) and one in page.text_content("#chart h2")
    assert f"{one} to the right, {other} to the left" in page.text_content("#about .chart")
    assert page.locator("#about i.below").count() and page.locator("#about .chart i:not(.below)").count()
    press(page, "coffee beans")
    assert page.locator("cite b").all_text_contents() == ["mentioning coffee: ", "all pages: "]
    assert {mark.lower()[:11] for mark in page.locator("mark").all_text_contents()} == {"coffee bean"}
    page.get_by_role("tab", name=f"Only in {other}").click()
    assert "solar panels" in listed(page) and other in page.text_content("#chart h2")


def test_the_reader_chooses_what_is_charted_over_time_and_the_address_keeps_it(report):
    page = report("months")
    assert page.locator(".keys span").all_text_contents() == listed(page) == ["heat pump", "fax machine"]
    page.get_by_role("button", name="Chart “heat pump”. Highest in 2021-06: 96% of pages").press("Enter")
    assert page.locator(".column-series :focus").get_attribute("aria-pressed") == "true" and not opened(page)
    page.reload()
    assert page.locator(".keys li").all_text_contents() == ["heat pump96% (24)×"]
    page.get_by_role("slider").press("ArrowLeft")
    assert (page.text_content(".when"), page.text_content(".keys b")) == ("2021-05, 25 pages", "80% (20)")
    assert page.get_attribute(".plot .line-0 path", "d").count("M") == 2  # April has no pages.
    press(page, "Take “heat pump” off the chart")
    assert "chart" not in page.url
    page.go_back()
    assert page.locator(".keys span").all_text_contents() == ["heat pump"]


@pytest.mark.parametrize("width", [360, 640, 1200])
def test_a_period_is_named_under_its_own_point(report, width):
    page = report("months", viewport={"width": width, "height": 800})
    plot, names = page.locator(".plot svg").bounding_box(), page.locator(".across span").all()
    assert len(names) > 1
    for name in names:
        box, month = name.bounding_box(), int(name.text_content()[-1])
        assert box["x"] + box["width"] / 2 == pytest.approx(plot["x"] + plot["width"] * (month - 0.5) / 6, abs=1)


def test_groups_stand_side_by_side_and_each_row_has_a_sentence_from_its_group(report):
    page = report("months", viewport={"width": 360, "height": 800})
    assert page.locator("#sides h3").all_text_contents() == [f"2021-0{month} 25 pages" for month in (1, 2, 3)]
    page.fill("#find-group", "-06")
    page.reload()
    page.locator("#sides").get_by_role("button", name="heat pump").click()
    assert opened(page) == ["heat pump"] and page.text_content("cite").startswith("6/")
    assert page.locator(".lists li").all_text_contents()[2:4] == [
        "2021-03 0 of 25 pages0%",
        "2021-05 20 of 25 pages80%",
    ]
    page = report("stars")
    assert page.locator("#sides h3").all_text_contents() == [
        "mood 0 39 pages",
        "mood 1 36 pages",
        f"<b>{'calm' * 9} 50 pages",
    ]
    assert page.locator("#over-time").count() == 0 and page.locator(".small-chart").count() == 2


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        ({"source": "news/2013.jsonl"}, {"source": "news/2014.jsonl", "top": 5}, ["2013.jsonl", "2014.jsonl"]),
        ({"source": "a.csv", "where": "rating < 3"}, {"source": "a.csv"}, ["rating < 3", "all pages"]),
        (
            {"where": "shop = 'A and B' and rating < 3"},
            {"where": "rating > 3 AND shop = 'A and B'"},
            ["rating < 3", "rating > 3"],
        ),
        ({"where": "a = 1 AND b = 2"}, {"where": "a = 1"}, ["a = 1 AND b = 2", "a = 1"]),
        ({"source": "a.csv"}, {}, ["a.csv", "the sample"]),
        ({"crawl": "A", "limit": "2"}, {"crawl": "A", "limit": "9"}, ["--limit 2", "--limit 9"]),
        ({"source": "pages"}, {"source": "pages"}, ["may/results", "june/results"]),
    ],
)
def test_the_names_of_two_sides(one, other, names):
    assert side_names([one, other], ["1 file", "the sample"], ["/runs/may/results", "/runs/june/results"]) == names


CUT_OFF = """() => [...document.querySelectorAll("html, body *:not(script, .unseen)")].filter((each) => {
    const [box, isBlock] = [each.getBoundingClientRect(), getComputedStyle(each).display !== "inline"];
    const spills = isBlock && !each.closest("thead") && each.scrollWidth > each.clientWidth + 1;
    return box.width && (spills || box.right > innerWidth || box.left < 0);
}).map((each) => each.outerHTML.slice(0, 100))"""
BROKEN_NUMBERS = """() => [...document.querySelectorAll("td.number, .bars b, .figures dd")].filter((each) => {
    const range = document.createRange();
    range.selectNodeContents(each);
    return each.textContent && range.getClientRects().length !== 1;
}).map((each) => each.outerHTML)"""


@pytest.mark.parametrize("name", KINDS)
def test_nothing_is_cut_or_hidden_on_a_phone_with_a_wide_font_and_large_text(report, name):
    page = report(name, "#open=1", color_scheme="dark")
    page.add_style_tag(content='* { font-family: "DejaVu Sans", Verdana !important }')
    for width, size in (1200, 100), (390, 100), (360, 130), (320, 100), (320, 200):
        page.set_viewport_size({"width": width, "height": 740})
        page.add_style_tag(content=f"html {{ font-size: {size}% }}")
        page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        assert page.evaluate(CUT_OFF) == page.evaluate(BROKEN_NUMBERS) == [], (width, size)
        assert page.locator("#rows .number:visible").count() == page.locator("#rows .number").count()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).every(part => part < 50)")


def test_a_focused_link_shows_its_whole_ring(report):
    page = report("patterns", "#open=1")
    page.focus(".opener")
    page.keyboard.press("Tab")
    link = page.locator("cite a:focus")
    box = link.bounding_box()
    above = {"x": box["x"], "y": box["y"] - 5, "width": 100, "height": 5}
    with_ring = page.screenshot(clip=above)
    link.blur()
    assert page.screenshot(clip=above) != with_ring


@pytest.mark.parametrize(
    ("name", "scheme", "width"),
    [
        ("sample", "light", 1200),
        ("patterns", "dark", 360),
        ("comparison", "light", 360),
        ("related", "dark", 1200),
        ("months", "dark", 320),
        ("stars", "light", 1200),
    ],
)
def test_axe_finds_no_fault(report, name, scheme, width):
    page = report(name, "#open=1&chart=heat pump", color_scheme=scheme, viewport={"width": width, "height": 800})
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
