from collections import Counter

import pytest

from nlp.arrays.texts import Texts
from nlp.chunking.phrases import engine_for, find
from nlp.chunking.user_terms import UserTerms, keys_of
from nlp.names.use_bits import TENTATIVE


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["time to live"], "We raised the time to live on the server.", ["time to live", "server"]),
        (["Time-To-Live"], "We raised the TIME TO LIVE and the time-to-live.", ["TIME TO LIVE", "time-to-live"]),
        (["time to live"], "We set the short time to live value.", ["time to live", "value"]),
        (["bolt and nut"], "We sold two bolt and nuts.", ["bolt and nuts"]),
        (["log in", "log in as"], "You can log in as the owner.", ["log in as", "owner"]),
        (["heat pump"], "We met the heat pump engineer.", ["heat pump engineer"]),
        (["Monday"], "We sail on Monday.", ["Monday"]),
        (["poly(A) tail"], "It has a poly(A) tail.", ["poly(A) tail"]),
        (["time to live"], "We have time\nto live", ["time"]),
    ],
)
def test_a_term_is_kept_whole(terms, text, expected):
    with engine_for() as engine:
        (found,) = find(Texts.of([text]), engine, None, Counter(), UserTerms(keys_of(terms, engine)))
    spellings = zip(found.spelling.strings(), found.flags, strict=True)
    assert [spelling for spelling, flags in spellings if not flags & TENTATIVE] == expected
