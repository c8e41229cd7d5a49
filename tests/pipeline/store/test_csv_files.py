"""The scan for cells that are more than plain text, against a search of every cell."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.export.sentences import UNTIDY
from pipeline.store.columns import as_texts, strings
from pipeline.store.csv_files import CONTROL, is_odd, odd_and_matching
from pipeline.store.results import FORMULA

PATTERNS = [UNTIDY, f"{FORMULA}|{CONTROL}", "^ | $"]
CELLS = st.lists(st.none() | st.text("aaaaaa  ;=-@%|\t\x00\x7f\xa0\xadé’\u200b＝😀", max_size=20), max_size=9)
quickly = settings(derandomize=True, deadline=None, database=None)


@quickly
@given(CELLS, st.sampled_from([pa.string(), pa.large_string()]))
def test_the_scan_finds_what_a_search_of_every_cell_finds(cells, kind):
    column = pa.array([" ", *cells], kind)[1:]
    for pattern in PATTERNS:
        assert odd_and_matching(column, pattern) == pc.match_substring_regex(column, pattern).fill_null(False)


@pytest.mark.parametrize("around", ["{}", "seven a{}b"])
def test_no_character_that_needs_care_passes_for_plain(around):
    column = strings(around.format(chr(code)) for code in range(0x10100) if not 0xD800 <= code < 0xE000)
    for pattern in PATTERNS:
        assert odd_and_matching(column, pattern) == pc.match_substring_regex(column, pattern)


def test_everyday_text_is_plain_whatever_follows_it():
    data, offsets = as_texts(strings(["", "The café’s “mill” – £5, e-mail…", "\n", "one", "  "]))
    assert np.flatnonzero(is_odd(data, offsets[:-1], offsets[1:])).tolist() == [2, 4]
