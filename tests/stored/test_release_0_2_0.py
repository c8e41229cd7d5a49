"""Results and a cache as version 0.2.0 wrote them, in /tmp/example: a run on two pages, and a slice of it.

luigi --module pipeline PhraseRanking --source pages.jsonl
luigi --module pipeline PhraseRanking --source pages.jsonl --only-sites a.example --out slice
"""

import json
import shutil
from pathlib import Path

import phrasemill
import pytest

COUNTS = {"steel beam": 2, "harbour cranes": 2, "old harbour crane": 1, "Siemens": 1}


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("release-0.2.0.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)


def cached():
    return {path: path.read_bytes() for path in Path("cache").rglob("*") if path.is_file()}


def counts(result):
    return {row["phrase"]: row["count"] for row in result.all.to_pylist()}


def edit_record(folder, **entries):
    path = Path(folder, "run.json")
    path.write_text(json.dumps(json.loads(path.read_bytes()) | entries))


def test_its_results_open_and_are_explained():
    result = phrasemill.open("results")
    assert counts(result) == COUNTS
    assert (result.run["versions"]["phrasemill"], result.run["distinct"]) == ("0.2.0", 4)
    assert result.names["phrase"].to_pylist() == ["Siemens"]
    assert "Found 2 times" in phrasemill.explain(out="results", cache="cache", phrase="steel beams")


def test_a_new_run_gives_the_same_counts_and_takes_none_from_its_cache():
    before = cached()
    old, new = phrasemill.open("results"), phrasemill.rank("pages.jsonl", out="new", cache="cache")
    assert counts(new) == counts(old)
    assert set(old.all.column_names) <= set(new.all.column_names)
    assert before.items() < cached().items()
    # A table is found by its stage's key and its own name, so the keys must differ wherever the pages lie.
    keys = [{path.parts[2].partition(".")[0] for path in paths} for paths in (before, cached().keys() - before.keys())]
    assert keys[0].isdisjoint(keys[1])


def test_a_new_run_replaces_its_results_and_leaves_its_cache_until_that_is_cleaned():
    before = cached()
    phrasemill.rank("pages.jsonl", out="results", cache="cache")
    assert not list(Path("results").glob("*.edited-*"))
    assert before.items() < cached().items()
    phrasemill.clean_cache("cache", keep="slice")
    assert set() < cached().keys() < before.keys()
    phrasemill.clean_cache("cache", keep="none")
    assert cached() == {}


def test_its_runs_compare_as_new_ones_do():
    phrasemill.rank("pages.jsonl", out="new", cache="cache")
    phrasemill.rank("pages.jsonl", only_sites="a.example", out="new-slice", cache="cache")
    before = cached()
    found = phrasemill.compare("slice", "results", cache="cache").comparison
    expected = phrasemill.compare("new-slice", "new", cache="cache").comparison
    assert found["phrase"][0].as_py().startswith("harbour crane")
    assert found == expected
    assert before.items() <= cached().items()


def test_its_run_is_not_compared_with_one_that_other_models_made():
    phrasemill.rank("pages.jsonl", out="new")
    with pytest.raises(phrasemill.UserError, match="other models or versions"):
        phrasemill.compare("slice", "new")


def test_the_engines_version_matters_only_where_both_runs_record_it():
    edit_record("results", engine_version="one")
    assert phrasemill.compare("slice", "results").comparison.num_rows
    edit_record("slice", engine_version="another")
    with pytest.raises(phrasemill.UserError, match="other models or versions"):
        phrasemill.compare("slice", "results")
