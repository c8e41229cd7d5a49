"""The choice among copies, against plain Python."""

from collections import Counter, defaultdict
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.store.columns import as_batch
from pipeline.tasks.count import copies

QUICK = settings(max_examples=40, deadline=None, derandomize=True)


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
    dropped, commonest = [], []
    with patch.multiple(copies, COPIES_PER_PASS=3 if spills else 1000, MOST_BYTES=100 if spills else 1 << 20):
        for part in copies.duplicate_groups(lambda: (table[at : at + 7] for at in range(0, len(rows), 7)), len(rows)):
            dropped += [number for numbers in part.dropped() for number in numbers.tolist()]
            commonest += part.commonest(6)
    assert sorted(dropped) == [number for number, (hashed, owner, _) in enumerate(rows) if owner != keepers[hashed]]
    first = [hashed for hashed, _, _ in rows].index
    assert set(commonest) == {(len(on_pages[each]), each, first(each)) for each in owned if len(owned[each]) > 1}
