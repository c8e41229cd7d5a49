import random

import pyarrow as pa
import pytest

from pipeline.pages import PAGES, Page
from pipeline.pages import batches as as_batches
from pipeline.steps.main_text import keep_all_lines, keep_main_text
from pipeline.tally import Tally

MENU = "Home | About | Contact"
SLOGAN = "Our family has built wooden boats on this river for three generations."
STORIES = [f"The harbour crane lifted a {thing}." for thing in ("steel beam", "fishing boat", "generator", "turbine")]


def run(texts, numbers=None, batch_size=100, stage=keep_main_text):
    numbers = list(numbers or range(len(texts)))
    given = (Page(None, text.encode(), crawled=True, number=n) for n, text in zip(numbers, texts, strict=True))
    pages = next(as_batches(given), pa.RecordBatch.from_pylist([], PAGES))
    batches = [pages.slice(start, batch_size) for start in range(0, len(texts) + 1, batch_size)]
    tally = Tally()
    result = pa.Table.from_batches(stage(lambda: iter(batches), tally), PAGES)
    assert result["page"].to_pylist() == numbers
    return result["text"].to_pylist(), tally


def test_a_line_on_three_pages_is_kept_once_and_every_drop_has_its_reason():
    texts, tally = run([f"{MENU}\n\n{story}\n{SLOGAN}" for story in STORIES[:3]])
    assert texts == [f"{STORIES[0]}\n{SLOGAN}", STORIES[1], STORIES[2]]
    assert tally.totals == {"lines_read": 9, "lines_kept": 4}
    assert tally.drops == {"lines": {"boilerplate": 3, "copy of a template": 2}}
    assert tally.templates == {MENU: 3, SLOGAN: 3}


def test_a_line_on_two_pages_is_no_template_however_often_they_repeat_it():
    pages = ["\n".join([SLOGAN] * 5), SLOGAN]
    texts, tally = run(pages)
    assert texts == pages
    assert not tally.templates


def test_a_page_left_empty_stays_as_a_row():
    assert run([SLOGAN, MENU, "", SLOGAN, SLOGAN])[0] == [SLOGAN, "", "", "", ""]


def test_templates_are_found_afresh_every_50_000_pages():
    texts, tally = run([SLOGAN] * 8, [0, 7, 49_999, 50_000, 99_999, 150_000, 150_001, 150_002])
    assert texts == [SLOGAN, "", "", SLOGAN, SLOGAN, SLOGAN, "", ""]
    assert tally.templates == {SLOGAN: 6}


def test_only_the_commonest_templates_are_reported_and_cut_short():
    page = "\n".join(f"Lot {number} was sold." for number in range(30))
    _, tally = run([page] * 3 + ["é" * 300] * 4)
    assert len(tally.templates) == 20
    assert tally.templates.most_common(1) == [("é" * 200, 4)]


@pytest.mark.parametrize("batch_size", [1, 2, 7])
def test_batch_size_changes_nothing(batch_size):
    draw = random.Random(0)
    lines = [MENU, SLOGAN, *STORIES, *(f"Lot {number} was sold to a dealer." for number in range(40))]
    pages = ["\n".join(draw.choices(lines, k=draw.randrange(12))) for _ in range(60)]
    numbers = sorted(draw.sample(range(120_000), len(pages)))
    assert run(pages, numbers, batch_size) == run(pages, numbers)


@pytest.mark.parametrize("stage", [keep_main_text, keep_all_lines])
def test_no_pages_give_totals_of_zero(stage):
    texts, tally = run([], stage=stage)
    assert (texts, dict(tally.totals)) == ([], {"lines_read": 0, "lines_kept": 0})


def test_keeping_all_lines_only_counts_them():
    pages = [f"{MENU}\n\n{SLOGAN}"] * 3
    texts, tally = run(pages, stage=keep_all_lines)
    assert texts == pages
    assert tally.totals == {"lines_read": 6, "lines_kept": 6}
    assert not tally.drops
