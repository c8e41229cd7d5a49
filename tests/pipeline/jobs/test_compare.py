"""ComparePhrases."""

import json
import math

import phrasemill
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pipeline.jobs.compare.pairing import SIDES, compare
from pipeline.jobs.compare.sides import Side
from pipeline.slices.filters import RowFilter


@pytest.fixture
def compared(tmp_path):
    """Compare two lists of (phrase, kind, count, sites) as runs whose cache is gone, and return the rows in order."""

    def run(focus, reference, least=1):
        for name, rows in ("focus", focus), ("reference", reference):
            columns = dict(zip(("phrase", "kind", "count", "sites"), zip(*rows, strict=True), strict=True))
            keys = [phrase.lower() for phrase in columns["phrase"]]
            further = {"key": keys, "pages": columns["sites"], "total": columns["count"], "type": [""] * len(keys)}
            pq.write_table(pa.table(columns | further), tmp_path / name)
        with compare(
            [Side(name, [str(tmp_path / name)], 1000) for name in SIDES], "sites", RowFilter(least)
        ) as comparison:
            return [row for batch in comparison.rows() for row in batch.to_pylist()]

    return run


def nouns(**sites):
    return [(noun, "noun", count, count) for noun, count in sites.items()]


def pages(thing, sites):
    return [(f"https://{thing[0]}{site}.org/", f"We saw the {thing} by the garden wall.") for site in range(sites)]


def test_z_and_the_ratio_are_those_worked_out_by_hand(compared):
    mill, barn = compared(nouns(mill=30, barn=70), nouns(mill=10, barn=290))
    # A tenth of all 400 are mills, so the prior adds 10 in 100 to the focus, and 30 in 300 to the reference.
    assert mill["z"] == pytest.approx((math.log(40 / 160) - math.log(40 / 560)) / math.sqrt(2 / 40), abs=1e-3)
    assert mill["ratio"] == pytest.approx((30 / 100 + 1 / 400) / (10 / 300 + 1 / 400), abs=1e-4)
    assert barn["z"] < 0


def test_equal_rates_in_samples_of_unequal_size_are_no_difference(compared):
    rows = compared(nouns(mill=3, barn=7), nouns(mill=300, barn=700))
    assert [(str(row["z"]), row["ratio"]) for row in rows] == [("0.0", 1)] * 2


def test_one_site_cannot_lift_a_phrase_by_repeating_it(compared):
    rows = compared([("spam", "noun", 9000, 1), *nouns(mill=5, barn=50)], nouns(barn=50))
    assert [row["phrase"] for row in rows] == ["mill", "spam", "barn"]


def figures(rows, unit="count"):
    return {row["phrase"]: (row[f"focus_{unit}"], row[f"reference_{unit}"]) for row in rows}


def test_a_word_that_one_run_calls_a_name_and_the_other_a_noun_is_not_new(compared):
    rows = compared(
        [("DIY", "name", 4, 4), ("Wind Farm", "name", 3, 3)], [*nouns(DIY=2), ("wind farm", "phrase", 5, 5)]
    )
    assert figures(rows) == {"DIY": (4, 2), "Wind Farm": (3, 5)}


def test_a_name_and_a_noun_stay_apart_where_no_run_joins_them(compared):
    focus = [("Apple", "name", 4, 4), ("Bill", "name", 2, 2), *nouns(apple=1, bill=3)]
    rows = compared(focus, [("Apple", "name", 5, 5), *nouns(apple=7)])
    assert figures(rows) == {"Apple": (4, 5), "apple": (1, 7), "Bill": (2, 0), "bill": (3, 0)}


def test_a_slice_has_no_more_than_its_whole_whichever_of_them_has_two_rows(compared):
    part = [("Mint", "name", 6, 5), ("Bill", "name", 3, 3), *nouns(bill=2, barn=1)]
    whole = [("Mint", "name", 4, 4), *nouns(mint=3), ("Bill", "name", 9, 4)]
    assert figures(compared(part, whole)) == {"Mint": (6, 7), "Bill": (5, 9), "barn": (1, 0)}
    assert figures(compared(part, whole), "sites") == {"Mint": (5, 5), "Bill": (4, 4), "barn": (1, 0)}


def test_a_lone_phrase_and_too_rare_ones_do_no_harm(compared):
    assert [row["z"] for row in compared(nouns(mill=1), nouns(mill=1))] == [0]
    assert compared(nouns(mill=1), nouns(barn=1), least=2) == []


def test_two_runs_are_compared_by_sites_and_again_when_one_changes(luigi, mine, corpus):
    mine("--source", corpus(pages("steel beam", 20)), "--keep-boilerplate", out="new")
    mine("--source", corpus(pages("brass lamp", 30)), "--keep-boilerplate", out="old")
    run = luigi("--focus", "new", "--reference", "old", task="ComparePhrases")
    rows = run.rows("comparison.csv")
    assert list(rows[0])[:5] == ["phrase", "z", "ratio", "focus_count", "reference_count"]
    assert [(row["phrase"], row["focus_sites"], row["reference_sites"]) for row in rows] == [
        ("steel beam", "20", "0"),
        ("garden wall", "20", "30"),
        ("brass lamp", "0", "30"),
    ]
    assert run.record["settings"]["by"] == "sites"
    mine("--source", corpus(pages("harbour crane", 2)), "--keep-boilerplate", out="new")
    run = luigi("--focus", "new", "--reference", "old", task="ComparePhrases")
    assert (run.rows("comparison.csv")[0]["phrase"], run.record["settings"]["by"]) == ("harbour crane", "pages")


@pytest.mark.parametrize("cached", [True, False])
def test_each_side_gives_a_sentence_and_filters_only_leave_rows_out(tmp_path, cached):
    one = ["=We saw the steel beam by the café’s garden wall in Paris.", "We met Angela Merkel by the steel beam."]
    other = ["They painted the garden wall, and a wooden beam."]
    cache = {"cache": tmp_path / "cache"} if cached else {}
    sides = [phrasemill.rank(texts=texts, **cache) for texts in (one, other)]

    def compared(**flags):
        return {row["phrase"]: row for row in phrasemill.compare(*sides, min_count=1, **flags).comparison.to_pylist()}

    rows = compared()
    wall, wood = rows["garden wall"], rows["wooden beam"]
    assert (wall["focus_example"], wall["reference_example"]) == (one[0], other[0])
    assert wall["focus_example_page"].endswith("1") and (wood["focus_example"], wood["reference_example"]) == (
        None,
        other[0],
    )
    assert compared(head="beams", exclude="Steel Beams") == {"wooden beam": wood}
    assert compared(min_sites=2).keys() == {"steel beam", "garden wall"}
    assert rows.keys() - compared(types="place").keys() == {"Angela Merkel"}


def test_runs_that_cannot_be_compared_are_refused(luigi, mine, corpus, tmp_path):
    def refusal(*flags):
        [line] = luigi(*flags, task="ComparePhrases", fails=True).said.splitlines()
        return line

    source = "--source", corpus(pages("steel beam", 2))
    mine(*source, out="ours")
    other = mine(*source, "--grammar", "<NN>+", out="other")
    assert "Give --focus and --reference" in refusal("--focus", "ours")
    assert "holds no finished run" in refusal("--focus", "ours", "--reference", "nowhere")
    both = "--focus", "ours", "--reference", "other"
    assert "--grammar is not given in the focus and <NN>+ in the reference" in refusal(*both)
    record = other.record
    record["settings"]["grammar"], record["models"]["tagger"] = "", "another"
    (other.out / "run.json").write_text(json.dumps(record))
    assert "other models" in refusal(*both)
    (other.out / "all.parquet").unlink()
    assert "all.parquet is missing" in refusal(*both)
    assert not (tmp_path / "results").exists()
