"""The tests for trends, on made-up series."""

import numpy as np
import pyarrow as pa
import pytest

from pipeline.jobs.groups import trends


def found(shares, pages=1000):
    held = np.round(np.array([shares]) * pages)
    [trend] = trends.find(held, np.broadcast_to(pages, len(shares)).astype(float), np.ones(1), 1000).trend
    return None if trend == trends.NONE else trends.TRENDS[trend]


@pytest.mark.parametrize(
    ("shares", "trend"),
    [
        ([0.02, 0.1], "rising"),
        ([0, 0.1], "new"),
        ([0.1, 0], "falling"),
        ([0, 0.1, 0.01], "spike"),
        ([0, 0.1, 0.06], "new"),
        ([0.01] * 11 + [0.2], "rising"),
        ([0, 0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14], "rising"),
        ([0.01] * 12 + [0.3] * 8 + [0.08], "rising"),
        ([0.1] * 5 + [0.5] + [0.1] * 5, "spike"),
        ([0] * 2 + [0.1] * 8 + [0] * 2, "spike"),
        ([0.5, 0.55, 0.6], None),
        ([0.1, 0, 0.1], None),
        ([1, 1, 1], None),
    ],
)
def test_a_series_gets_the_word_that_a_reader_would_give_it(shares, trend):
    assert found(shares) == trend


def test_a_period_of_one_page_makes_no_trend():
    assert found([0.1, 0.1, 0.1, 1], np.array([500, 500, 500, 1])) is None


@pytest.mark.parametrize("periods", [2, 3, 36, 400])
def test_chance_gives_almost_no_trend_and_a_series_run_backwards_gives_the_opposite(periods):
    draw = np.random.default_rng(periods)
    pages = draw.integers(1, 20_000 // periods, periods)
    shares = np.exp(draw.uniform(-7, -0.5, (2000, 1)))
    ones = np.ones(2000)
    assert np.count_nonzero(trends.find(1.0 * draw.binomial(pages, shares), 1.0 * pages, ones, 2000).trend >= 0) <= 1
    held = 1.0 * draw.binomial(pages, shares * np.linspace(0.1, 1, periods))
    forth, back = (trends.find(held[:, ::way], 1.0 * pages[::way], ones, 2000).trend for way in (1, -1))
    rises = np.isin(forth, [trends.TRENDS.index("rising"), trends.TRENDS.index("new")])
    assert rises.sum() > 500 and (back[rises] == trends.TRENDS.index("falling")).mean() > 0.99


@pytest.mark.parametrize("size", [1, 2, 7, 100])
def test_no_item_is_split_between_blocks(size):
    table = pa.table({"item": np.repeat(np.arange(9), [1, 5, 2, 1, 1, 8, 3, 1, 4])})
    blocks = [block["item"].to_pylist() for block in trends._whole_items(table.to_reader(size), 2)]
    assert [set(block) for block in blocks] == [{0, 1}, {2, 3}, {4, 5}, {6, 7}, {8}]
    assert sum(map(len, blocks)) == len(table)
