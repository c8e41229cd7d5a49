import json
import random

import numpy as np
import phrasemill
import pyarrow as pa
import pytest

from pipeline.run import Run
from pipeline.store.results import EXPORTS

APPLES = [
    *(f"We think that Apple makes good phones, and on day {day} she ate a green apple." for day in range(30)),
    *(f"He cut an apple for the {day} horses, and we went to the Apple Store." for day in range(20)),
    "The Green Apple was closed, and the apple pie recipes were lost.",
]


def ranked_run(folder, *sources, **flags):
    """Return a finished run, and all its rows."""
    rows = phrasemill.rank(*sources, cache=str(folder / "cache"), out=str(folder / "out"), **flags).all
    export = json.loads((folder / "out/run.json").read_bytes())["hash"]
    return Run.read(str(folder / "cache"), f"{folder}/cache/{EXPORTS}/{export}"), rows


def assert_uses_add_up(run, rows):
    alone, in_all = np.zeros((2, len(rows)), np.int64)
    for uses in run.uses(rows):
        assert (np.diff(uses.place) >= 0).all()
        alone += np.bincount(uses.row[uses.alone], minlength=len(rows))
        in_all += np.bincount(uses.row, minlength=len(rows))
    assert alone.tolist() == rows["count"].to_pylist()
    assert in_all.tolist() == rows["total"].to_pylist()


@pytest.mark.parametrize("flags", [{}, {"mentioning": "the"}, {"terms": ["of the", "no such thing", "small"]}])
def test_every_row_has_count_uses_alone_and_total_in_all(flags, tmp_path):
    run, rows = ranked_run(tmp_path, **flags)
    assert any(row["count"] == 0 < row["total"] for row in rows.to_pylist())
    assert_uses_add_up(run, rows)
    nested = [number for number, row in enumerate(rows.to_pylist()) if row["total"] > row["count"]]
    chosen = random.Random(0)
    for size in 0, 1, 1, 5, 200:
        assert_uses_add_up(run, rows.take(pa.array(chosen.sample(nested, size), pa.int64())))


def test_a_word_with_two_rows_gives_each_its_own_uses_even_if_only_one_is_asked_for(tmp_path):
    run, rows = ranked_run(tmp_path, APPLES)
    apples = rows.filter([key == "apple" for key in rows["key"].to_pylist()])
    assert len(apples) == 2
    for asked in rows, apples[:1], apples[1:]:
        assert_uses_add_up(run, asked)


def test_a_use_says_its_page_and_its_sentence(tmp_path):
    pages = ["The battery life is short.", "The screen is dim.", "The screen is dim. We like the long battery life."]
    run, rows = ranked_run(tmp_path, pages)
    [uses] = run.uses(rows.filter([key == "battery life" for key in rows["key"].to_pylist()]))
    assert (uses.segment, uses.alone.tolist(), (uses.page - uses.page[0]).tolist()) == (0, [True, False], [0, 2])
    assert uses.key.to_pylist() == ["battery life", "long battery life"]
    assert uses.sentence[0] != uses.sentence[1]
