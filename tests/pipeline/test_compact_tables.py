"""The parts of the data path that stand in for plain Python, each beside that plain Python."""

import random
from collections import Counter, defaultdict
from unittest.mock import patch

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.grouping import Lookup
from nlp.arrays.texts import Texts
from pipeline.store.columns import as_array, as_batch, strings, taken
from pipeline.tasks.chunk import spellings
from pipeline.tasks.count import copies
from pipeline.tasks.rank import ordering

QUICK = settings(max_examples=40, deadline=None, derandomize=True)
WORDS = st.text("aAzZ@[ -éèÉ世", max_size=20)


@QUICK
@given(st.lists(st.tuples(WORDS, WORDS, WORDS), min_size=1), st.randoms())
def test_a_key_comes_back_from_its_spelling_and_ending(parts, random):
    written, keys = [start + end for start, end, _ in parts], [start.lower() + end for start, _, end in parts]
    numbers, distinct = spellings.first_uses(Lookup(0), Texts.of(written), Texts.of(keys))
    table = distinct.take(as_array(numbers))
    table.validate(full=True)
    assert spellings.keys_of(table[1:]).to_pylist() == keys[1:]
    rows = random.choices(range(len(keys)), k=5)
    assert spellings.keys_of(taken(table, np.array(rows))).to_pylist() == [keys[row] for row in rows]


def test_a_key_stores_only_what_its_spelling_lacks():
    written, keys = Texts.of(["Solar Panels", "Paris", "Cities"]), Texts.of(["solar panel", "paris", "city"])
    _, table = spellings.first_uses(Lookup(0), written, keys)
    assert (table["cut"].to_pylist(), table["ending"].to_pylist()) == ([1, 0, 3], ["", "", "y"])


@pytest.mark.parametrize("spills", [False, True])
@QUICK
@given(pages=st.lists(st.tuples(st.sampled_from([1, 2, 3, 2**64 - 1]), st.lists(st.integers(1, 6))), max_size=8))
def test_the_owner_with_the_most_copies_keeps_them(spills, pages):
    rows = [(hashed, owner, page) for page, (owner, hashes) in enumerate(pages) for hashed in hashes]
    owned, on_pages = defaultdict(Counter), defaultdict(set)
    for hashed, owner, page in rows:
        owned[hashed][owner] += 1
        on_pages[hashed].add(page)
    keepers = {hashed: max(sorted(owners), key=owners.get) for hashed, owners in owned.items()}
    table = as_batch(copies.COPIES, *np.array(rows, np.uint64).reshape(-1, 3).T, np.arange(len(rows)))
    spare, commonest = [], []
    with patch.multiple(copies, COPIES_PER_PASS=3 if spills else 1000, MOST_BYTES=100 if spills else 1 << 20):
        for share in copies.duplicate_groups(lambda: (table[at : at + 7] for at in range(0, len(rows), 7)), len(rows)):
            spare += [number for numbers in share.spare() for number in numbers.tolist()]
            commonest += share.commonest(6)
    assert sorted(spare) == [number for number, (hashed, owner, _) in enumerate(rows) if owner != keepers[hashed]]
    first = [hashed for hashed, _, _ in rows].index
    assert set(commonest) == {(len(on_pages[each]), each, first(each)) for each in owned if len(owned[each]) > 1}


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
