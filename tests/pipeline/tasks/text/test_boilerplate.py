import random

import pytest

from nlp.arrays.lines import join, split
from pipeline.pages import Page, batches
from pipeline.store.columns import as_texts
from pipeline.tasks.text.main_text import main_lines

STORY = "The harbour crane lifted a steel beam onto the deck of the old ferry."
WEB_PAGE = f"Home | About | Contact\n{STORY}\nCopyright 2024 Harbour Works. All rights reserved."
TICKETS = [
    "Close my account",
    "Forgot password\nThe reset link does not work.",
    "Hello,\nI can't sign in to my account.\nPlease unsubscribe me from the newsletter.\nThanks,\nSam",
]


def kept(pages, skip=0, **options):
    [batch] = batches(Page(url, text.encode(), crawled=crawled) for url, text, crawled in pages)
    batch = batch.slice(skip)
    lines = split(as_texts(batch["text"]))
    return join(lines, main_lines(batch, lines, **options)[0]).strings()


@pytest.mark.parametrize("url", [None, "https://help.example/7"])
def test_a_row_loses_its_boilerplate_only_if_it_shows_itself_to_be_a_web_page(url):
    assert kept([(url, text, None) for text in [*TICKETS, WEB_PAGE]]) == [*TICKETS, STORY]


def test_a_short_document_keeps_its_lines_unless_all_pages_are_taken_as_crawled():
    pages = [(None, WEB_PAGE, False), (None, f"Log in\n{STORY}", True), (None, f"Log in\n{STORY}", None)]
    assert kept(pages) == [WEB_PAGE, STORY, f"Log in\n{STORY}"]
    assert kept(pages, all_crawled=True) == [STORY] * 3


def test_a_web_page_that_was_saved_as_text_loses_its_boilerplate_but_a_list_of_labels_does_not():
    labels = "Skip to content\nHome\nAbout us\nShop\nCart\nLog in\nContact\nSearch\nPrivacy Policy"
    article = " ".join([STORY] * 4)
    assert kept([(None, labels, False), (None, f"{labels}\n{article}", False)]) == [labels, article]


def test_a_page_gives_the_same_lines_among_any_others():
    draw = random.Random(0)
    pages = [(None, draw.choice([*TICKETS, WEB_PAGE, ""]), draw.choice([None, True, False])) for _ in range(40)]
    assert kept(pages, skip=11) == [kept([page])[0] for page in pages[11:]]
