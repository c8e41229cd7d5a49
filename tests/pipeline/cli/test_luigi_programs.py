"""Our jobs among a user's own Luigi tasks."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import luigi
import pytest

from pipeline import KeywordSearch, PhraseRanking
from pipeline.errors import UserError

PROGRAM = """
import luigi
from pipeline import PhraseRanking

class FirstLine(luigi.Task):
    def requires(self):
        return PhraseRanking(source="pages.jsonl", rank_by="count")

    def output(self):
        return luigi.LocalTarget("first.txt")

    def run(self):
        with self.input()["phrases.csv"].open() as table, self.output().open("w") as first:
            first.write(table.readlines()[1])
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_reader_that_stops_early_as_head_does_fails_nothing(tmp_path):
    command = [Path(sys.executable).with_name("luigi"), "--module", "pipeline", "PhraseRanking", "--local-scheduler"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.close()
        assert "Error" not in process.stderr.read()
    assert process.returncode == 0
    assert (tmp_path / "results/phrases.csv").is_file()


def test_making_a_job_reads_nothing_and_equal_jobs_are_equal(tmp_path):
    flags = {"source": "missing.jsonl", "keywords": "missing.txt", "crawl": "latest", "index_url": "http://127.0.0.1:9"}
    job = KeywordSearch(**flags)
    luigi.task_register.Register.clear_instance_cache()
    assert job == KeywordSearch(**flags) == pickle.loads(pickle.dumps(job)) != KeywordSearch(**flags, top=5)
    assert job.output()["keywords.csv"].path == str(tmp_path / "results/keywords/keywords.csv")
    assert not list(tmp_path.iterdir())


def test_jobs_that_differ_in_a_secret_differ_and_do_not_show_it():
    jobs = [PhraseRanking(source=f"https://a.example/x?key=secret{number}") for number in range(2)]
    assert jobs[0] != jobs[1]
    assert "secret0" not in repr(jobs) + str(jobs[0].to_str_params())


def test_a_mistake_that_only_planning_finds_reaches_the_caller():
    with pytest.raises(UserError, match="does not exist"):
        luigi.build([PhraseRanking(source="missing.jsonl")], local_scheduler=True)


@pytest.mark.parametrize("workers", ["1", "2"])
def test_another_task_can_require_a_job(corpus, tmp_path, workers):
    corpus(["The harbour crane is tall. We painted the harbour crane."])
    Path("mine.py").write_text(PROGRAM)
    command = [
        sys.executable,
        "-m",
        "luigi",
        "--module",
        "mine",
        "FirstLine",
        "--local-scheduler",
        "--workers",
        workers,
    ]
    subprocess.run(command, check=True, capture_output=True, env=os.environ)
    assert "harbour crane" in Path("first.txt").read_text()
