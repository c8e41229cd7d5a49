"""Runs that go through a real luigid."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import pytest
from luigi.rpc import RemoteScheduler

from tests import browser
from tests.servers import CRAWL

pytest_plugins = ["tests.servers"]
BIN = Path(sys.executable).parent
SAMPLE = sorted((files("phrasemill_data") / "sample").iterdir(), key=str)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


@pytest.fixture
def luigid(tmp_path_factory, monkeypatch):
    """The address of a scheduler with its usual settings, except that it notices a lost host in seconds."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path_factory.mktemp("luigid")
    (folder / "luigi.cfg").write_text("[scheduler]\nworker_disconnect_delay = 6\nprune_on_get_work = true\n")
    with browser.luigid(folder) as address:
        yield address


def test_tasks_show_their_counts_and_a_deleted_cache_is_made_again_at_once(luigi, luigid, tmp_path):
    run = luigi("--scheduler-url", luigid, workers=2, local=False)
    assert luigid in run.stdout
    scheduler = RemoteScheduler(luigid)
    done = {task["name"]: task_id for task_id, task in scheduler.task_list("DONE", "").items()}
    assert {"FilterEnglish", "StripBoilerplate", "ChunkPhrases", "CountPhrases", "MergeCounts"} < done.keys()
    assert "pages english: " in scheduler.get_task_status_message(done["FilterEnglish"])["statusMessage"]
    assert scheduler.get_task_progress_percentage(done["ChunkPhrases"])["progressPercentage"] == 100

    tables = run.tables()
    shutil.rmtree(tmp_path / "cache")
    shutil.rmtree(run.out)
    assert luigi("--scheduler-url", luigid, local=False).tables() == tables


def test_a_failure_ends_the_run(luigi, luigid, tmp_path):
    (tmp_path / "cut.wet.gz").write_bytes(SAMPLE[0].read_bytes()[:5000])
    for workers in 1, 2:
        run = luigi("--source", "cut.wet.gz", "--scheduler-url", luigid, workers=workers, local=False, fails=True)
        assert "cut.wet.gz ends inside record" in run.stderr


def test_a_scheduler_that_does_not_answer_is_an_error(luigi):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        assert f"No luigid answers at {address}" in luigi("--scheduler-url", address, local=False, fails=True).stderr


@pytest.mark.parametrize("flags", [[], ["--lean"]])
def test_hosts_share_a_run_and_finish_the_work_of_one_that_is_killed(luigi, luigid, server, bucket, tmp_path, flags):
    server.add_crawl([path.read_bytes() for path in SAMPLE])
    source = "--crawl", CRAWL, "--limit", "3", "--data-url", server.url
    expected = luigi(*source).tables()

    def start(host):
        (tmp_path / host).mkdir()
        command = [BIN / "luigi", "--module", "pipeline", "PhraseRanking", *source, *flags, "--workers", "1"]
        shared = ["--cache", f"{bucket}/cache", "--scheduler-url", luigid]
        return subprocess.Popen([*command, *shared], cwd=tmp_path / host, start_new_session=True)

    server.requests.clear()
    server.delay = 1.0
    lost = start("lost")
    wait_for(lambda: server.asked_for(".wet.gz"))
    os.killpg(lost.pid, signal.SIGKILL)
    lost.wait()
    hosts = {host: start(host) for host in ("first", "second")}
    for host, process in hosts.items():
        assert process.wait(timeout=200) == 0
        assert {name: (tmp_path / host / "results" / name).read_bytes() for name in expected} == expected
    assert len(server.asked_for(".wet.gz")) == 4  # The lost download is the only work that was done twice.
