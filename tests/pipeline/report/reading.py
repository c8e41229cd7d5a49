"""What a reader does with a report."""

import csv


def listed(page):
    return page.locator("tbody th").all_text_contents()


def charted(page):
    return page.locator("#chart span").all_text_contents()


def opened(page):
    return page.locator("[aria-expanded=true]").all_text_contents()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def facts(page, within="header"):
    return dict(zip(*(page.locator(f"{within} .facts {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True))


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def download(page):
    with page.expect_download() as started:
        page.click("#download")
    return started.value.path()
