from contextlib import ExitStack

import pytest

from tests.browser import chromium, installed_browser

SCREEN = {"width": 1280, "height": 720}


@pytest.fixture(scope="module")
def browser(runs):
    """It starts after the module's `runs`, since Playwright's event loop would be in their way."""
    if not installed_browser():
        pytest.skip("Chromium is not installed")
    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def spare_pages(browser):
    """Pages that earlier tests have left blank. A new one takes longer to make than most tests take to run."""
    return []


@pytest.fixture
def report(browser, spare_pages, runs):
    """Open the report in a folder of `runs`. Afterwards, it must have logged nothing and asked for nothing."""
    events, pages = [], []

    def open_report(name, view="", color_scheme="light", viewport=SCREEN):
        pages.append(page := spare_pages.pop() if spare_pages else browser.new_page())
        page.emulate_media(color_scheme=color_scheme)
        page.set_viewport_size(viewport)
        address = (runs / name / "report.html").as_uri()
        for event, listener in {
            "console": lambda message: events.append(message.text),
            "pageerror": lambda error: events.append(error),
            "request": lambda request: request.url.startswith(address) or events.append(request.url),
        }.items():
            page.on(event, listener)
            listening.callback(page.remove_listener, event, listener)
        page.goto(address + view)
        page.wait_for_selector("[aria-selected=true]")
        return page

    with ExitStack() as listening:
        yield open_report
        for page in pages:
            assert page.title().endswith("phrasemill")
            page.mouse.move(0, 0)
            page.goto("about:blank")
    spare_pages += pages
    assert not events
