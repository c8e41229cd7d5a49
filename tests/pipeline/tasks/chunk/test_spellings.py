"""Keys stored as the difference from their spellings."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.arrays.grouping import Lookup
from nlp.arrays.texts import Texts
from pipeline.store.columns import as_array, taken
from pipeline.tasks.chunk import spellings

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
