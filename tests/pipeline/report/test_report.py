"""report.html, in a real browser."""

import csv

import pytest
from luigi import build

from pipeline import ComparePhrases, KeywordSearch, PhraseRanking
from tests.browser import chromium, installed_browser
from tests.pipeline.readers.builders import as_json_lines, saved

pytestmark = pytest.mark.skipif(not installed_browser(), reason="Chromium is not installed")

MARKUP = 'We put the steel beam in a </script><img src=x onerror="document.title=1"> box by the door.'
TEMPLATE = "<script>document.title = 2</script><b>This is the line that is on all of the pages</b>"
PAGES = [
    ("https://a.org/1", f"The café’s steel beam is long. A steel beam is heavy. The harbour crane is old.\n{TEMPLATE}"),
    ("https://b.com/2", f"We painted the steel beams in the rain. They met at Siemens.\n{TEMPLATE}"),
    ("javascript:document.title=3", f"{MARKUP}\n{TEMPLATE}"),
    ("https://c.com/3", '=1+1 is what she wrote on the "brass lamp", and it was there;=2 as well.'),
    ("", "You can ask them for a steel beam if you like, as we did."),
    ("https://d.com/4", "The harbour crane is by the water, and we like to look at it."),
    ("https://e.de/5", "Der große Kran hat gestern einen schweren Träger auf das Schiff gehoben."),
]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    saved(folder, "pages.jsonl", as_json_lines([{"url": url, "text": text} for url, text in PAGES]))
    own = {"source": str(folder / "pages.jsonl")}
    for out, job, flags in [
        ("sample", PhraseRanking, {}),
        ("own", PhraseRanking, own | {"keep_boilerplate": True, "rank_by": "count"}),
        ("cleaned", PhraseRanking, own),
        ("empty", PhraseRanking, own | {"only_tlds": "nowhere"}),
        ("keywords", KeywordSearch, own | {"keywords": "steel beam, box, <b>zebra"}),
        ("comparison", ComparePhrases, {"focus": str(folder / "cleaned"), "reference": str(folder / "sample")}),
    ]:
        assert build(
            [job(out=str(folder / out), cache=str(folder / "cache"), **flags)], local_scheduler=True, workers=1
        )
    return folder


@pytest.fixture(scope="module")
def browser(runs):
    with chromium() as running:
        yield running


@pytest.fixture
def report(browser, runs):
    """Open a run's report. Afterwards, it must have logged nothing and asked for nothing."""
    events, pages = [], []

    def open_report(name, **options):
        pages.append(page := browser.new_page(**options))
        address = (runs / name / "report.html").as_uri()
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.on("request", lambda request: request.url == address or events.append(request.url))
        page.goto(address)
        page.wait_for_selector("[aria-selected=true]")
        return page

    yield open_report
    for page in pages:
        assert page.title().endswith("phrasemill")
        page.close()
    assert not events


def listed(page):
    return page.locator("tbody th").all_text_contents()


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    return started.value.path()


def test_the_tables_are_those_of_the_csv_files_a_page_at_a_time(report, runs):
    page = report("sample")
    for table in "phrases", "names", "nouns":
        page.get_by_role("tab", name=table).click()
        expected = [row["phrase"] for row in read(runs / f"sample/{table}.csv")]
        assert listed(page) == expected[:20] == page.locator(".chart span").all_text_contents()
        page.click("#next")
        assert listed(page) == expected[20:40]
        assert download(page).read_bytes() == (runs / f"sample/{table}.csv").read_bytes()


def test_the_download_holds_the_searched_rows_in_the_sorted_order(report, runs):
    page = report("sample")
    page.fill("#search", "INSURANCE")
    page.get_by_role("button", name="Count", exact=True).click()
    expected = [row for row in read(runs / "sample/phrases.csv") if "insurance" in row["phrase"].lower()]
    expected.sort(key=lambda row: -int(row["count"]))
    assert len(expected) > 3
    assert listed(page) == [row["phrase"] for row in expected[:20]]
    assert read(download(page)) == expected
    page.get_by_role("button", name="Count", exact=True).click()
    assert page.locator("tbody .count").first.text_content() == expected[-1]["count"]
    page.fill("#search", "no such thing")
    assert listed(page) == []


def test_an_opened_row_shows_its_spellings_sites_and_marked_sentences(report):
    page = report("own")
    page.fill("#search", "steel")
    page.get_by_role("button", name="steel beam", exact=True).click()
    assert sorted(page.locator("mark").all_text_contents()) == ["steel beam", "steel beam", "steel beams"]
    assert page.locator(".lists li").all_text_contents() == [
        *("steel beam3", "steel beams1"),
        *("a.org2", "b.com1"),
        *("org2", "com1"),
    ]
    assert {link.get_attribute("href") for link in page.locator("a").all()} == {"https://a.org/1", "https://b.com/2"}
    page.get_by_role("button", name="steel beam", exact=True).click()
    assert page.locator(".details").count() == 0


def test_page_text_stays_text(report, runs):
    page = report("keywords")
    page.get_by_role("button", name="box", exact=True).click()
    assert page.text_content("blockquote p") == MARKUP
    assert "javascript:document.title=3" in page.locator("cite").all_text_contents()
    assert page.locator("a, img").count() == 0
    page = report("own")
    assert download(page).read_bytes() == (runs / "own/phrases.csv").read_bytes()
    assert "'=1+1" in download(page).read_text("utf-8")
    assert TEMPLATE in report("cleaned").locator("#templates span").all_text_contents()


def test_the_funnel_gives_each_drop_its_reason(report):
    rows = report("cleaned").locator("#funnel li").all_text_contents()
    assert rows[:2] == ["kept6", "not English1"]


def test_it_works_by_keyboard_alone(report, runs):
    page = report("sample")
    for key in "Tab", "ArrowRight", "/":
        page.keyboard.press(key)
    name = read(runs / "sample/names.csv")[0]["phrase"]
    page.keyboard.type(name)
    for _ in range(2 + page.locator("thead th").count()):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("[aria-expanded=true]").text_content() == name


@pytest.mark.parametrize("name", ["sample", "comparison", "keywords"])
def test_it_fits_a_phone_and_follows_the_dark_scheme(report, name):
    page = report(name, viewport={"width": 360, "height": 740}, color_scheme="dark")
    page.locator("tbody tr").first.click()
    assert page.evaluate("[...document.querySelectorAll('html, .scroller')].every(e => e.scrollWidth <= e.clientWidth)")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/g).every(part => part < 50)")


def test_an_empty_run_says_why(report):
    page = report("empty")
    assert "no page is in the slice" in page.text_content(".note")
    assert listed(page) == []


def test_another_job_has_its_own_columns_a_second_chart_and_rows_without_evidence(report):
    page = report("keywords")
    assert listed(page) == ["steel beam", "box", "<b>zebra"]
    assert page.locator(".chart").count() == 2
    page.get_by_role("button", name="zebra").click()
    assert page.text_content(".details") == "It is on no page."


def test_a_comparison_shows_what_is_typical_new_and_gone(report):
    page = report("comparison")
    assert listed(page)[0] == "steel beam"
    assert page.locator(".chart i.below").count() and page.locator(".chart i:not(.below)").count()
    page.get_by_role("tab", name="New").click()
    assert "harbour crane" in listed(page)
    page.get_by_role("tab", name="Gone").click()
    assert "solar panels" in listed(page)
