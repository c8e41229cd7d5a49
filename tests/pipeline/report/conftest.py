import pytest

from tests.browser import chromium, installed_browser


@pytest.fixture(scope="module")
def browser(runs):
    """It starts after the module's `runs`, since Playwright's event loop would be in their way."""
    if not installed_browser():
        pytest.skip("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture
def report(browser, runs):
    """Open the report in a folder of `runs`. Afterwards, it must have logged nothing and asked for nothing."""
    events, pages = [], []

    def open_report(name, view="", **options):
        pages.append(page := browser.new_page(**options))
        address = (runs / name / "report.html").as_uri()
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", events.append)
        page.on("request", lambda request: request.url.startswith(address) or events.append(request.url))
        page.goto(address + view)
        page.wait_for_selector("[aria-selected=true]")
        return page

    yield open_report
    for page in pages:
        assert page.title().endswith("phrasemill")
        page.close()
    assert not events
