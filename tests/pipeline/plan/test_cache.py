"""The cache never gives a stale or damaged result, and cleaning it never takes what is not ours."""

import ast
import io
import json
import os
import shutil
import subprocess
import sys
import threading
import tokenize
from importlib.resources import files
from pathlib import Path

import phrasemill
import pytest

from pipeline import code_hash
from pipeline.plan import steps
from pipeline.store import results, storage
from tests.conftest import ROOT
from tests.servers import CRAWL

pytest_plugins = ["tests.servers"]

SAMPLE = sorted((files("phrasemill_data") / "sample").iterdir(), key=str)
PAGES = [
    ("https://a.example/", "The harbour crane lifted a steel beam. We painted the harbour cranes."),
    ("https://b.example/", "They sold the old harbour crane to Siemens. It carried a steel beam."),
]
KEYS = """
import json, sys
from pipeline.jobs.base import job_class
print(json.dumps({step.name: step.key for step in job_class("PhraseRanking")().plan().steps()}))
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix in (".csv", ".parquet")}


def cached_files():
    return sorted(path for path in Path("cache").rglob("*") if path.is_file())


def test_an_edit_changes_the_keys_of_its_stage_and_of_no_earlier_one(tmp_path):
    for package in "nlp", "pipeline":
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(files("publicsuffixlist"), tmp_path / "publicsuffixlist")

    def keys():
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return json.loads(subprocess.check_output([sys.executable, "-c", KEYS], env=environment))

    order = ["FilterEnglish", "StripBoilerplate", "ChunkPhrases", "CountPhrases", "MergeCounts", "RankPhrases"]
    order += ["ExportTables"]
    before = keys()
    for edited, added, first in [
        ("pipeline/readers/crawls/warc.py", "EDITED = 1", "FilterEnglish"),
        ("publicsuffixlist/public_suffix_list.dat", "", "FilterEnglish"),
        ("nlp/chunking/retagging.py", "EDITED = 1", "ChunkPhrases"),
        ("pipeline/tasks/count/counting.py", "EDITED = 1", "CountPhrases"),
        ("pipeline/tasks/rank/scoring.py", "EDITED = 1", "RankPhrases"),
        ("pipeline/report/assets/report.css", "", "ExportTables"),
        ("pipeline/readers/documents/pdf/lines.py", "EDITED = 1", None),
        ("pipeline/store/columns.py", "EDITED = 1", None),
        ("nlp/tagging/tagger.py", '\n"""A docstring."""\n# A comment.', None),
    ]:
        with open(edited, "a") as file:
            file.write(f"{added}\n")
        after = keys()
        assert [name for name in order if after[name] != before[name]] == (order[order.index(first) :] if first else [])
        before = after


def test_the_code_that_is_hashed_is_all_of_a_module_but_its_comments_and_docstrings():
    def words(source):
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        return [token.string for token in tokens if token.string.strip()]

    for path in *ROOT.glob("pipeline/**/*.py"), *ROOT.glob("nlp/**/*.py"):
        lines = (source := path.read_text("utf-8")).splitlines()
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and node.value.value is not ...:
                lines[node.lineno - 1 : node.end_lineno] = [""] * (node.end_lineno - node.lineno + 1)
        expected = [word for word in words("\n".join(lines)) if not word.startswith("#")]
        assert words(code_hash.without_comments(source)) == expected, path


def test_a_new_file_is_mined_alone_unless_it_takes_pages_from_another(corpus):
    def counted():
        return {path: path.stat().st_mtime_ns for path in Path("cache/counts").rglob("*.kept.parquet")}

    sources = [corpus(PAGES[:1], "b.jsonl"), corpus(PAGES[1:], "c.jsonl")]
    phrasemill.rank(sources, cache="cache")
    before = counted()
    phrasemill.rank([*sources, corpus(["A fishing boat sank."], "d.jsonl")], cache="cache")
    assert before.items() < counted().items()
    assert len(counted()) == 3
    with_copy = phrasemill.rank([*sources, corpus(PAGES[1:], "a.jsonl")], cache="cache")
    assert len(counted()) == 5
    assert with_copy.run["drops"]["pages"] == {"given twice": len(PAGES[1:])}


@pytest.mark.parametrize("lean", [False, True])
@pytest.mark.parametrize("harm", ["deleted", "cut"])
def test_any_cached_file_can_be_lost(corpus, harm, lean):
    flags = {"data": [corpus(PAGES[:1], "a.jsonl"), corpus(PAGES[1:], "b.jsonl")], "cache": "cache", "lean": lean}
    phrasemill.rank(**flags, out="first")
    shutil.copytree("cache", "whole")
    one_of_each = {(path.parts[1], path.name.partition(".")[2]): path for path in cached_files()}
    for number, path in enumerate(one_of_each.values()):
        path.unlink() if harm == "deleted" else path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
        # Whatever comes after it must be made again, or it would not be read.
        later = ["counts", "batches", "merged", "ranked", "exports"]
        for folder in later[later.index(path.parts[1]) + 1 :] if path.parts[1] in later else later:
            shutil.rmtree(f"cache/{folder}", ignore_errors=True)
        phrasemill.rank(**flags, out=f"again-{number}")
        assert contents(f"again-{number}") == contents("first"), path
        shutil.rmtree("cache")
        shutil.copytree("whole", "cache")


@pytest.mark.parametrize("pattern", ["exports/*/phrases.csv", "ranked/*.parquet"])
def test_an_edited_result_in_the_cache_is_never_published(luigi, mine, corpus, pattern):
    expected = mine("--source", corpus(PAGES)).tables()
    for path in Path("cache").glob(pattern):
        path.write_bytes(path.read_bytes().replace(b"harbo", b"marbo"))
    assert luigi("--source", "pages.jsonl", out="again").tables() == expected


def test_the_cache_can_be_cleaned_between_any_two_steps(corpus, monkeypatch):
    expected = phrasemill.rank(corpus(PAGES)).phrases
    run, seen = steps.run_step, set()

    def cleaning_first(step):
        if step.name not in seen and step.name != "CleanCache":
            seen.add(step.name)
            phrasemill.clean_cache("cache", keep="none")
        return run(step)

    monkeypatch.setattr("pipeline.plan.steps.run_step", cleaning_first)
    assert phrasemill.rank("pages.jsonl", cache="cache").phrases == expected
    assert {"FilterEnglish", "MergeCounts", "ExportTables", "PhraseRanking"} < seen


@pytest.mark.parametrize("lean", [False, True])
def test_a_skipped_download_comes_back_once_it_is_repaired(server, lean):
    whole = [path.read_bytes() for path in SAMPLE[:2]]
    server.add_crawl([whole[0], whole[1][:5000]])
    flags = {"crawl": CRAWL, "data_url": server.url, "cache": "cache", "skip_damaged": True, "lean": lean}
    for _ in range(2):
        assert len(phrasemill.rank(**flags).run["skipped"]) == 1
    server.add_crawl(whole)
    repaired = phrasemill.rank(**flags)
    assert repaired.run["skipped"] == []
    assert repaired.all == phrasemill.rank(crawl=CRAWL, data_url=server.url).all


def test_a_download_that_was_cut_in_the_cache_is_fetched_again(server):
    server.add_crawl([SAMPLE[0].read_bytes()])
    flags = {"crawl": CRAWL, "data_url": server.url, "cache": "cache"}
    pages = phrasemill.rank(**flags).run["pages_read"]
    (download,) = Path("cache/downloads").glob("?" * 32)
    download.write_bytes(download.read_bytes()[:5000])
    assert phrasemill.keywords(**flags, keywords="coffee").run["pages_read"] == pages


def test_a_scrapers_downloads_are_mined_and_never_removed(corpus):
    page = Path("home/downloads/9e107d9d372bb6826bd81d3542a419d6")
    page.parent.mkdir(parents=True)
    page.write_text("<html><p>We repaired the harbour crane before the winter came.</p></html>")
    assert phrasemill.rank("home").phrases["phrase"].to_pylist() == ["harbour crane"]
    with pytest.raises(phrasemill.UserError, match="is no cache"):
        phrasemill.clean_cache("home", keep="none")
    phrasemill.rank(corpus(PAGES), cache="home")
    phrasemill.clean_cache("home", keep="none")
    assert [path for path in Path("home").rglob("*") if path.is_file()] == [page]


def test_a_full_disk_under_out_leaves_the_old_results(corpus, monkeypatch):
    phrasemill.rank(corpus(PAGES), out="out")
    before, opened = {path: path.read_bytes() for path in Path("out").iterdir()}, Path.open

    def filling_up(path, *arguments, **options):
        if path.parent.name == "out" and path.name.startswith(".report.html"):
            raise OSError(28, os.strerror(28))
        return opened(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", filling_up)
    with pytest.raises(phrasemill.UserError, match="The disk filled up"):
        phrasemill.rank(corpus(PAGES[:1]), out="out")
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_runs_into_one_folder_leave_one_whole_run(corpus):
    runs = [phrasemill.rank(corpus(pages)) for pages in (PAGES, PAGES[:1])]
    threads = [threading.Thread(target=run.save, args=("out",)) for run in runs * 10]
    for act in threading.Thread.start, threading.Thread.join:
        list(map(act, threads))
    listed = results.read_run("out")["files"]
    assert {name: results.fingerprint(f"out/{name}") for name, _ in storage.walk("out") if name != "run.json"} == listed


def test_a_run_whose_results_were_replaced_says_so_and_fails(luigi, corpus, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import luigi, pathlib\n"
        "@luigi.Task.event_handler(luigi.Event.SUCCESS)\n"
        "def replace(task):\n"
        "    if task.task_family == 'PhraseRanking':\n"
        "        pathlib.Path('other/run.json').replace('results/run.json')\n"
    )
    phrasemill.rank(corpus(PAGES[:1], "other.jsonl"), out="other")
    run = luigi("--source", corpus(PAGES), env={"PYTHONPATH": str(tmp_path)}, fails=True)
    assert "another run has replaced these results" in run.stderr
