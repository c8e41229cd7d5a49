"""The main-text stage, and reading its offsets back as text."""

import pyarrow as pa
import pytest

from pipeline.pages import Page
from pipeline.pages import batches as as_batches
from pipeline.tally import Tally
from pipeline.tasks.text.main_text import keep_all_lines, keep_main_text, with_lines

MENU = "Home | About | Contact"
SLOGAN = "Our family has built wooden boats on this river for three generations."
STORY = "The harbour crane lifted a steel beam."


def run(texts, stage=keep_main_text):
    batches, tally = list(as_batches(Page(None, text.encode(), crawled=True) for text in texts)), Tally()
    kept = [with_lines(*pair)["text"] for pair in stage(batches, tally)]
    return pa.chunked_array(kept, pa.large_string()).to_pylist(), tally


def test_a_page_keeps_its_main_lines_and_every_drop_has_its_reason():
    texts, tally = run([f"{MENU}\n\n  {STORY}\n{SLOGAN}"] * 3)
    assert texts == [f"{STORY}\n{SLOGAN}"] * 3
    assert tally.totals == {"lines_read": 9, "lines_kept": 6, "pages_crawled": 3}
    assert (tally.drops, tally.examples) == ({"lines": {"boilerplate": 3}}, {"boilerplate": MENU})


def test_a_page_left_empty_stays_as_a_row():
    assert run([MENU, SLOGAN, MENU, "", STORY])[0] == ["", SLOGAN, "", "", STORY]


@pytest.mark.parametrize("stage", [keep_main_text, keep_all_lines])
def test_no_pages_give_totals_of_zero(stage):
    texts, tally = run([], stage)
    assert texts == []
    assert dict(tally.totals).items() >= {"lines_read": 0, "lines_kept": 0}.items()


def test_keeping_all_lines_only_counts_them():
    pages = [f"{MENU}\n\n{SLOGAN}"] * 3
    texts, tally = run(pages, keep_all_lines)
    assert texts == pages
    assert tally.totals == {"lines_read": 6, "lines_kept": 6}
    assert not tally.drops
