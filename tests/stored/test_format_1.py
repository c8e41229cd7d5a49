"""Results and a cache as version 0.1.0 wrote them: a run on two pages, and a slice of it."""

import shutil
from pathlib import Path

import phrasemill
import pytest

from pipeline.readers.inputs import File, Segment


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).with_name("format-1.tar.xz"), tmp_path)
    monkeypatch.chdir(tmp_path)


def cached():
    return {path: path.read_bytes() for path in Path("cache").rglob("*") if path.is_file()}


def test_its_results_open_and_are_compared_and_explained():
    result = phrasemill.open("results")
    assert result.all.num_rows == result.run["distinct"] == 4
    assert set(result.phrases["phrase"].to_pylist()) == {"harbour cranes", "old harbour crane", "steel beam"}
    assert "harbour crane" in repr(result)
    assert phrasemill.compare("slice", "results").comparison["phrase"][0].as_py().startswith("harbour crane")
    assert "Found 2 times" in phrasemill.explain(out="results", cache="cache", phrase="steel beams")


def test_a_new_run_replaces_its_results_and_leaves_its_cache_until_that_is_cleaned():
    before = cached()
    phrasemill.rank("pages.jsonl", out="results", cache="cache")
    assert not list(Path("results").glob("*.edited-*"))
    assert before.items() < cached().items()
    phrasemill.clean_cache("cache", keep="slice")
    assert set() < cached().keys() < before.keys()
    phrasemill.clean_cache("cache", keep="none")
    assert cached() == {}


def test_a_download_has_the_name_that_it_had():
    file = File("https://data.example/crawl-data/a.warc.wet.gz", lasting_id="crawl-data/a.warc.wet.gz")
    assert Segment("", (file,), id_field="key").download_key == "37a0921d364e4a5ac2dc54abe6de2790"
