"""The order of a table's rows, in memory and on disk."""

import random

import pyarrow as pa
import pytest

from pipeline.store.columns import strings
from pipeline.tasks.rank import ordering


@pytest.mark.parametrize("room", [0, 1000])
def test_rows_get_one_order_whether_or_not_they_fit_in_memory(room, monkeypatch):
    monkeypatch.setattr("pipeline.tasks.rank.ordering.SORTED_BYTES_PER_MEGABYTE", room)
    rows = [
        ("noun", 2, "b"),
        ("name", 9, "Z"),
        ("noun", 2, "é"),
        ("phrase", 1, "a b"),
        ("noun", 3, "z"),
        ("noun", 2, "B"),
    ]
    kinds, counts, phrases = zip(*rows, strict=True)
    table = pa.record_batch({"kind": strings(kinds).dictionary_encode(), "count": counts, "phrase": strings(phrases)})
    with ordering.ordered(table.schema, [table[:2], table[2:]], "count", 500, 1) as ordered:
        found = ordered.read_all()
    assert found["phrase"].to_pylist() == ["a b", "z", "B", "b", "é", "Z"]
    assert found.schema.types == [pa.large_string(), pa.int64(), pa.large_string()]


@pytest.mark.parametrize("room", [0, 1000])
@pytest.mark.parametrize("figures", [[1], [1, 2, 10**12], [0.01, 0.0101, 7.5]])
def test_rows_that_tie_are_ordered_by_their_whole_phrases_and_those_of_no_kind_are_left_out(room, figures, monkeypatch):
    monkeypatch.setattr("pipeline.tasks.rank.ordering.SORTED_BYTES_PER_MEGABYTE", room)
    chance = random.Random(room)
    phrases = sorted({"".join(chance.choices("aaaaaab\0é", k=chance.randrange(14))) for _ in range(2000)})
    chance.shuffle(phrases)
    kinds, counts = chance.choices(["name", "noun", None], k=len(phrases)), chance.choices(figures, k=len(phrases))
    table = pa.record_batch({"kind": kinds, "count": counts, "phrase": strings(phrases)})
    with ordering.ordered(table.schema, [table[:99], table[99:]], "count", 500, 1) as ordered:
        found = ordered.read_all()["phrase"].to_pylist()
    rows = zip(kinds, counts, phrases, strict=True)
    assert found == [row[2] for row in sorted((kind == "name", -count, text) for kind, count, text in rows if kind)]
