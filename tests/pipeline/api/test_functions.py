"""The package `phrasemill`."""

import inspect
import os
import pickle
import subprocess
import sys
import tempfile

import pandas as pd
import phrasemill
import polars as pl
import pyarrow as pa
import pytest

from pipeline.jobs import JOBS
from pipeline.jobs.base import job_class

TEXTS = ["The harbour crane lifted a steel beam.", None, "We sold the old steel beam and a harbour crane to Siemens."]
COUNTS = {"harbour crane": 2, "steel beam": 1, "old steel beam": 1}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))


def counts(table, label="phrase"):
    return {row[label]: row["count"] for row in pa.table(table).to_pylist() if row["count"]}


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (pd.DataFrame({"Body": [TEXTS[0], float("nan"), TEXTS[2]], "mixed": [1, "a", {}]}), pd.DataFrame),
        (pd.DataFrame({"body": pd.Series(TEXTS, dtype="category")}), pd.DataFrame),
        (pd.Series(TEXTS, dtype="string"), pd.DataFrame),
        (pl.DataFrame({"body": TEXTS}), pl.DataFrame),
        (pl.LazyFrame({"body": TEXTS}), pl.DataFrame),
        (pl.Series(TEXTS), pl.DataFrame),
        (pa.table({"body": TEXTS}), pa.Table),
        (pa.chunked_array([TEXTS]), pa.Table),
        ({"body": TEXTS}, pa.Table),
        ([{"body": text} for text in TEXTS], pa.Table),
        (TEXTS, pa.Table),
        (iter(TEXTS), pa.Table),
    ],
    ids=lambda each: type(each).__name__,
)
def test_every_kind_of_data_gives_the_same_rows_and_leaves_no_file(data, kind, tmp_path):
    result = phrasemill.rank(data, text_field="body")
    assert isinstance(result.phrases, kind)
    assert counts(result.phrases) == COUNTS
    assert (result.run["pages_read"], result.run["drops"]["pages"]) == (3, {"no text": 1})
    assert list(tmp_path.rglob("*")) == [tmp_path / "tmp"]


def test_a_hugging_face_dataset_gives_its_chosen_rows():
    datasets = pytest.importorskip("datasets")
    chosen = datasets.Dataset.from_dict({"text": ["We like the garden hose.", *TEXTS]}).select([1, 2, 3])
    phrases = phrasemill.rank(chosen).phrases
    assert isinstance(phrases, datasets.Dataset)
    assert counts(phrases.data.table) == COUNTS


def test_it_gives_the_commands_rows_and_opens_its_results(luigi, corpus, tmp_path):
    name = corpus([*filter(None, TEXTS), "=1+1 is what the steel beam says; -2 is not."])
    run = luigi("--source", name, "--rank-by", "count")
    for data in name, [name], tmp_path / name, "*.jsonl":
        assert counts(phrasemill.rank(data, rank_by="count").phrases) == counts(phrasemill.open("results").phrases)
    phrasemill.rank(name, rank_by="count").save("saved")
    assert {name: (tmp_path / "saved" / name).read_bytes() for name in run.tables()} == run.tables()
    assert phrasemill.open("saved").all.num_rows == run.record["distinct"]


def test_text_stays_as_it_was_written():
    result = phrasemill.patterns(["=1+1 NULL 1984 <b>", "NULL"], pattern=r"\S+", rank_by="count")
    assert counts(result.matches, "match") == {"NULL": 2, "=1+1": 1, "1984": 1, "<b>": 1}
    assert phrasemill.patterns("in 1984", pattern=r"\d+").matches["match"].to_pylist() == ["1984"]
    assert "&lt;b&gt;" in result._repr_html_()
    assert "=1+1" in repr(pickle.loads(pickle.dumps(result)))


def test_a_path_is_told_from_a_text(tmp_path):
    (tmp_path / "a.txt").write_text(TEXTS[0])
    assert counts(phrasemill.rank(TEXTS[0]).phrases) == counts(phrasemill.rank("a.txt").phrases) != {}
    assert counts(phrasemill.rank(texts="a.txt").phrases) == {}
    with pytest.raises(phrasemill.UserError, match=r"b\.txt does not exist"):
        phrasemill.rank("b.txt")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"top": 0}, "`top` takes a whole number"),
        ({"text_field": "bdy"}, "`text_field`"),
        ({"spacy_model": "x"}, "`spacy_model` does nothing without engine='spacy'"),
    ],
)
def test_errors_name_keywords(keywords, message, tmp_path):
    with pytest.raises(phrasemill.UserError, match=message) as raised:
        phrasemill.rank({"body": TEXTS}, **keywords)
    assert "--" not in str(raised.value)
    assert str(tmp_path) not in str(raised.value)


def test_a_mistyped_keyword_gets_a_guess():
    with pytest.raises(TypeError, match="Did you mean 'text_field'"):
        phrasemill.rank(TEXTS, textfield="body")


def test_every_task_has_a_function_with_every_flag():
    for task, (_, name) in JOBS.items():
        assert job_class(task).flags().keys() <= inspect.signature(getattr(phrasemill, name)).parameters.keys()


def test_the_other_tasks(tmp_path):
    assert counts(phrasemill.keywords(TEXTS, keywords=["Siemens", "a, b"]).keywords, "keyword") == {"Siemens": 1}
    focus, reference = phrasemill.rank(pd.Series(TEXTS)), phrasemill.rank(["We like the garden hose."] * 2)
    assert phrasemill.compare(focus, reference).comparison["phrase"][0] == "harbour crane"
    assert "Found 2 times" in phrasemill.explain(focus, phrase="harbour cranes")
    assert "[[harbour crane]]" in phrasemill.explain(TEXTS, phrase="harbour cranes")
    assert phrasemill.forecast().forecast["files"] == 3
    assert list(tmp_path.rglob("*")) == [tmp_path / "tmp"]


def test_a_cache_serves_the_same_rows_again(tmp_path):
    phrasemill.rank(TEXTS, cache="cache", out="kept")
    tagged = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/phrases/*/*")}
    phrasemill.rank(list(TEXTS), cache="cache", mentioning="Siemens")
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/phrases/*/*")} == tagged != {}
    assert "in all" in phrasemill.clean_cache("cache", keep="kept")


def test_importing_and_running_change_nothing_in_the_host(tmp_path):
    program = """
import gc, logging, os, sys, luigi
def state():
    config = luigi.configuration.get_config()
    settings = {section: dict(config.items(section)) for section in config.sections()}
    filters = list(logging.getLogger("luigi-interface").filters)
    return dict(os.environ), settings, gc.get_threshold(), sys.excepthook, filters
before = state()
import nlp, phrasemill, pipeline
phrasemill.rank(["The harbour crane is tall."])
assert luigi.build([pipeline.PhraseRanking()], local_scheduler=True, log_level="ERROR")
assert state() == before
"""
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS", "ARROW"))}
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, env=plain, check=True)


def test_intervals_and_periods_are_fields_as_they_print():
    frame = pd.DataFrame({"text": ["The harbour crane is old.", "The steel beam is long."]})
    frame = frame.assign(band=pd.cut([1, 9], [0, 5, 10]), period=pd.period_range("2020", periods=2, freq="Q"))
    assert phrasemill.rank(frame, where="band = '(5, 10]'").phrases["phrase"].tolist() == ["steel beam"]
    assert phrasemill.rank(frame, where="period = '2020Q1'").phrases["phrase"].tolist() == ["harbour crane"]


@pytest.mark.parametrize("nothing", [None, "", [], (), iter([])])
@pytest.mark.parametrize("function", ["rank", "keyphrases", "glossary"])
def test_pages_that_are_named_but_missing_are_an_error_and_never_the_sample(function, nothing):
    for keyword in "data", "texts":
        with pytest.raises(phrasemill.UserError, match="The pages were given as"):
            getattr(phrasemill, function)(**{keyword: nothing})
