import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp.acronyms.pairs import pairs
from nlp.arrays.texts import Texts

WAL = "WAL", "write-ahead log"


def found(text):
    return [(pair.short, pair.long) for pair in pairs(Texts.of([text]))]


@pytest.mark.parametrize(
    "text, pair",
    [
        ("Changes go to the write-ahead log (WAL) first.", WAL),
        ("Changes go to the WAL (write-ahead log) first.", WAL),
        ("Changes go to the WAL (the write-ahead log) first.", WAL),
        ("It keeps a write-ahead log ( WAL ) on disk .", WAL),
        ("It keeps a write-ahead log [WAL; see below].", WAL),
        ("It keeps a journal (write-ahead log, WAL).", WAL),
        ("It keeps a write-ahead log, or WAL, on disk.", WAL),
        ("Terms\nWAL\nwrite-ahead log\nOther things", WAL),
        ("WAL – write-ahead log.", WAL),
        ("The European Central Bank (hereinafter “ECB”) shall act.", ("ECB", "European Central Bank")),
        ("They met the Transport Security Administration (TSA).", ("TSA", "Transport Security Administration")),
        ("A draft of the Department of Defense (DoD) leaked.", ("DoD", "Department of Defense")),
        ("It reads common table expressions (CTEs) once.", ("CTEs", "common table expressions")),
        ("The National Security Agency’s (NSA) files", ("NSA", "National Security Agency")),
        ("Levels of 5-hydroxytryptamine (5-HT) rose.", ("5-HT", "5-hydroxytryptamine")),
        ("It stops cross-site scripting (XSS).", ("XSS", "cross-site scripting")),
        (
            "It was reported.Immigration and Customs Enforcement (ICE) said no.",
            ("ICE", "Immigration and Customs Enforcement"),
        ),
        *((f"Or worse{glue}write-ahead log (WAL) loss.", WAL) for glue in ("—", "–", "--", "…", ",", ":", ".”", "?")),
        ("It opened in 2014.World Health Organization (WHO) staff came.", ("WHO", "World Health Organization")),
        ("Ask the U.S. Department of Agriculture (USDA).", ("USDA", "U.S. Department of Agriculture")),
        ("It binds 2,3-bisphosphoglycerate (BPG).", ("BPG", "2,3-bisphosphoglycerate")),
        ("It crosses the blood–brain barrier (BBB).", ("BBB", "blood–brain barrier")),
        ("Give granulocyte colony-stimulating factor (G-CSF).", ("G-CSF", "granulocyte colony-stimulating factor")),
        ("Ask the World Health Organization (WHO).", ("WHO", "World Health Organization")),
    ],
)
def test_an_acronym_is_found_with_its_long_form(text, pair):
    assert found(text) == [pair]


@pytest.mark.parametrize(
    "text",
    [
        "KABUL, Afghanistan (AP) — Talks went on.",
        "Senator Ted Cruz (R-TX) and Mr Durbin (D.) spoke.",
        "Representative Mark Benson (R-MN) agreed. Dan Glickman (D-Kan) left. Dana Nye (D-N.Y.) stayed.",
        "The jihadists in Syria (ISIS) fled.",
        "Shares of banks and even Apple (AAPL) fell.",
        "Assume that grade point means (GPA) are normal.",
        "We had to write—ahead lay a log (WAL).",
        "It is set by Regulation (EU) No 1024/2013.",
        "We had to write. Ahead lay a log (WAL).",
        "CHECK (check_expression)",
        "INSERT INTO test1 VALUES (TRUE);",
        "The limit is 4 gigabytes (4GB).",
        "Give it an alias (AS) first.",
        "Each interval (i.e., a span) counts.",
        "WAL\nWrite a long letter to the owner.",
        "",
    ],
)
def test_a_chance_match_is_no_acronym(text):
    assert found(text) == []


def test_there_is_room_for_a_text_of_nothing_else():
    assert found("log sequence (LS) " * 2000) == [("LS", "log sequence")] * 2000


PIECES = st.sampled_from(["write-ahead log", "WAL", " (", ")", "[", ", or ", ", ", "\n", " ", "“", "é", "–", '"', "."])


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.lists(PIECES, max_size=9).map("".join), max_size=4))
def test_what_a_text_gives_does_not_depend_on_its_neighbours(texts):
    together = pairs(Texts.of(texts))
    assert together == [(number, *pair[1:]) for number, text in enumerate(texts) for pair in pairs(Texts.of([text]))]
    assert all(short in texts[number] and long in texts[number] for number, short, long, _ in together)
