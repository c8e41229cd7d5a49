"""A large run's ranking is shared among steps. Here the sample is taken for a large run."""

import pandas as pd
import phrasemill
import pyarrow.parquet as pq
import pytest

from pipeline.plan import sizes


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def as_large(monkeypatch, parts=7, one_file=0):
    monkeypatch.setattr(sizes, "parts", lambda segments: parts)
    monkeypatch.setattr(sizes, "MOST_RANKED_PARTS", 5)
    monkeypatch.setattr(sizes, "RANKED_IN_ONE_STEP", 0)
    monkeypatch.setattr(sizes, "RANKED_IN_ONE_FILE", one_file)
    monkeypatch.setattr("pipeline.tasks.rank.cuts.FEWEST_GROUP_ROWS", 10)


def tables_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix == ".csv"}


@pytest.mark.parametrize("sorts_in_memory", [True, False])
def test_scoring_by_parts_passes_and_batches_gives_the_same_bytes(tmp_path, cache, monkeypatch, sorts_in_memory):
    phrasemill.rank(out=tmp_path / "whole", cache=cache)
    as_large(monkeypatch, one_file=10**9)
    if not sorts_in_memory:
        monkeypatch.setattr("pipeline.tasks.rank.ordering.SORTED_BYTES_PER_MEGABYTE", 0)
    monkeypatch.setattr("pipeline.tasks.rank.phrases.BATCH_ROWS", 97)
    monkeypatch.setattr("pipeline.tasks.rank.phrases.passes_for", lambda merged, memory: 3)
    phrasemill.rank(out=tmp_path / "shared", cache=tmp_path / "cache")
    assert tables_in(tmp_path / "shared") == tables_in(tmp_path / "whole")
    assert (tmp_path / "shared/all.parquet").read_bytes() == (tmp_path / "whole/all.parquet").read_bytes()


@pytest.mark.parametrize(
    ("job", "flags"),
    [
        ("rank", {"top": 400}),
        ("rank", {"rank_by": "count", "min_sites": 2, "top": 30}),
        ("rank", {"terms": ["flux capacitor", "French press", "panel", "rim tape", "Belgium"], "top": 3}),
        ("rank", {"head": "nothing"}),
        ("rank", {"only_sites": "nowhere.example"}),
        ("patterns", {"pattern": r"\b\w+ing\b"}),
    ],
)
def test_a_folder_of_parts_holds_the_rows_of_the_one_file_in_order(tmp_path, cache, monkeypatch, job, flags):
    whole = getattr(phrasemill, job)(out=tmp_path / "whole", cache=cache, **flags)
    as_large(monkeypatch)
    parted = getattr(phrasemill, job)(out=tmp_path / "parts", cache=cache, **flags)
    parts = sorted((tmp_path / "parts/all.parquet").iterdir())
    assert len(parts) == 5
    assert max(pq.read_metadata(part).num_rows for part in parts) <= len(whole.all) / 2
    assert phrasemill.open(tmp_path / "parts").all.equals(whole.all)
    assert pd.read_parquet(tmp_path / "parts/all.parquet")["rank"].tolist() == whole.all["rank"].to_pylist()
    assert tables_in(tmp_path / "parts") == tables_in(tmp_path / "whole")
    assert parted.run["tables"] == whole.run["tables"]


@pytest.mark.parametrize(("job", "flags"), [("keywords", {"keywords": "coffee, zebu"}), ("related", {"to": "France"})])
def test_a_job_with_few_rows_keeps_one_file(tmp_path, cache, monkeypatch, job, flags):
    getattr(phrasemill, job)(out=tmp_path / "whole", cache=cache, **flags)
    as_large(monkeypatch)
    getattr(phrasemill, job)(out=tmp_path / "parts", cache=cache, **flags)
    assert (tmp_path / "parts/all.parquet").is_file()
    assert tables_in(tmp_path / "parts") == tables_in(tmp_path / "whole")


def test_a_term_that_its_acronym_lifts_has_an_example_in_a_large_run(monkeypatch):
    texts = ["The write-ahead log (WAL) is kept on disk.", "We copied the write-ahead log."]
    texts += ["The write-ahead log is full.", *(f"We flush the WAL on day {day}." for day in range(30))]
    texts += [f"The {kind} server and the {kind} server are old." for kind in ("mail", "web", "file", "name")] * 3
    whole = phrasemill.glossary(texts, top=1, rank_by="count").glossary
    assert all(whole["example"].to_pylist())
    as_large(monkeypatch)
    assert phrasemill.glossary(texts, top=1, rank_by="count").glossary.equals(whole)


@pytest.mark.parametrize(("job", "flags"), [("concordance", {"phrase": "coffee"}), ("glossary", {"top": 40})])
def test_a_job_that_reads_the_ranking_finds_the_same_in_parts(tmp_path, cache, monkeypatch, job, flags):
    getattr(phrasemill, job)(out=tmp_path / "whole", cache=cache, **flags)
    as_large(monkeypatch)
    getattr(phrasemill, job)(out=tmp_path / "parts", cache=cache, **flags)
    assert tables_in(tmp_path / "parts") == tables_in(tmp_path / "whole")
    assert all(table.count(b"\n") > 1 for name, table in tables_in(tmp_path / "parts").items() if job in name)


def test_parts_can_be_explained_and_compared_and_take_a_files_place_either_way(tmp_path, cache, monkeypatch):
    out, coffee = tmp_path / "results", phrasemill.rank(mentioning="coffee", cache=cache)

    def answers():
        phrasemill.rank(out=out, cache=cache)
        explained = [
            phrasemill.explain(phrase="coffee beans", out=out, cache=each) for each in (cache, tmp_path / "no")
        ]
        return explained, phrasemill.compare(coffee, out).comparison

    from_a_file = answers()
    with monkeypatch.context() as patched:
        as_large(patched)
        assert answers() == from_a_file
    (out / "all.parquet/part-001.parquet").write_bytes(b"edited")
    assert answers() == from_a_file
    assert [path.read_bytes() for path in out.glob("all.parquet-part-001.edited-*")] == [b"edited"]
