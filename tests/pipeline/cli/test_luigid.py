"""Runs that go through a real luigid."""

import gzip
import json
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import phrasemill
import pytest
from luigi.rpc import RemoteScheduler

from pipeline import pages, status
from pipeline.cli import cluster
from pipeline.readers import streams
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


def tasks(luigid, status, name):
    listed = RemoteScheduler(luigid).task_list(status, "")
    return {task_id: task for task_id, task in listed.items() if task["name"] == name}


@pytest.mark.parametrize("workers", [1, 2])
def test_every_damaged_file_is_named_in_its_own_sentence_with_a_command_that_works(luigi, luigid, tmp_path, workers):
    for number in range(4):
        (tmp_path / f"cut$-{number}.wet.gz").write_bytes(SAMPLE[0].read_bytes()[: 5000 + number])
    run = luigi("--source", "cut$*", "--scheduler-url", luigid, workers=workers, local=False, fails=True)
    assert run.stderr.count("wet.gz ends inside record") == 4
    failed = tasks(luigid, "FAILED", "FilterEnglish")
    assert len(failed) == 4
    for task_id, task in failed.items():
        shown = RemoteScheduler(luigid).fetch_error(task_id)
        assert json.loads(shown["error"]) == task["status_message"]
        assert "ends inside record" in task["status_message"].splitlines()[0]

    for number in range(4):
        (tmp_path / f"cut$-{number}.wet.gz").write_bytes(SAMPLE[number % 3].read_bytes())
    flags = " ".join(f"--{name} {json.dumps(value)}" for name, value in shown["taskParams"].items())
    offered = f"{shlex.quote(str(BIN))}/luigi --module {shown['taskModule']} {shown['taskFamily']} {flags}"
    subprocess.run(offered, shell=True, cwd=tmp_path, check=True, capture_output=True)
    assert run.record["pages_read"] > 242


def test_a_skipped_file_and_a_repeated_command_have_their_say(luigi, luigid, tmp_path):
    (tmp_path / "cut.wet.gz").write_bytes(SAMPLE[0].read_bytes()[:5000])
    for _ in range(2):
        luigi("--source", "cut.wet.gz", "--skip-damaged", "--scheduler-url", luigid, local=False)
    (reading,) = tasks(luigid, "DONE", "FilterEnglish").values()
    assert reading["status_message"].startswith("Skipped as damaged: ")
    jobs = tasks(luigid, "DONE", "PhraseRanking").values()
    assert ["results/report.html" in job["status_message"] for job in jobs] == [True, True]


def start_download(server, address, tmp_path, **options):
    """Start a command, and return it and its flags once it is downloading."""
    server.add_crawl([SAMPLE[0].read_bytes()])
    flags = "--crawl", CRAWL, "--data-url", server.url, "--scheduler-url", address
    process = subprocess.Popen(
        [BIN / "luigi", "--module", "pipeline", "PhraseRanking", *flags], cwd=tmp_path, **options
    )
    wait_for(lambda: server.asked_for(".wet.gz"))
    return process, flags


def test_after_ctrl_c_the_same_command_takes_over(luigi, server, few_parts, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "luigi.cfg").write_text("[scheduler]\nworker_disconnect_delay = 9999\n")
    with browser.luigid(tmp_path) as address:
        with server.holding_downloads():
            process, flags = start_download(
                server, address, tmp_path, env=os.environ | few_parts, start_new_session=True
            )
            os.killpg(process.pid, signal.SIGINT)
            assert process.wait() != 0
        assert luigi(*flags, local=False, env=few_parts).record["pages_read"]


def test_with_luigid_gone_the_run_ends_with_one_message(server, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "sitecustomize.py").write_text(f"import {cluster.__name__} as it\nit.PATIENCE_SECONDS = 1\n")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    with server.holding_downloads():
        with browser.luigid(tmp_path) as address:
            process, _ = start_download(server, address, tmp_path, env=environment, stderr=subprocess.PIPE, text=True)
        said = process.communicate(timeout=100)[1]
    assert process.returncode >= 25
    assert f"the luigid at {address} stopped answering" in said
    assert "Traceback" not in said


def test_reading_says_how_far_it_has_come(tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "BATCH_BYTES", 10_000)
    monkeypatch.setattr(streams, "AHEAD_BYTES", 100_000)
    monkeypatch.setattr(status, "PAUSE_SECONDS", -1)
    (tmp_path / "plain.wet").write_bytes(b"".join(gzip.decompress(path.read_bytes()) for path in SAMPLE) * 10)
    reported = []
    with status.sent_to(lambda message, fraction: reported.append((message, fraction))):
        phrasemill.rank(tmp_path / "plain.wet", workers=1)
    reading = [fraction for message, fraction in reported if message.startswith("pages") and "lines" not in message]
    assert any(0 < fraction < 1 for fraction in reading)


def test_a_scheduler_that_does_not_answer_is_an_error(luigi):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{unused.getsockname()[1]}"
        assert f"No luigid answers at {address}" in luigi("--scheduler-url", address, local=False, fails=True).stderr


@pytest.mark.parametrize("flags", [[], ["--lean"]])
def test_hosts_share_a_run_and_finish_the_work_of_one_that_is_killed(
    mine, luigid, server, bucket, few_parts, tmp_path, flags
):
    server.add_crawl([path.read_bytes() for path in SAMPLE])
    source = "--crawl", CRAWL, "--limit", "3", "--data-url", server.url
    expected = mine(*source).tables()

    def start(host):
        (tmp_path / host).mkdir()
        command = [BIN / "luigi", "--module", "pipeline", "PhraseRanking", *source, *flags, "--workers", "1"]
        shared = ["--cache", f"{bucket}/cache", "--scheduler-url", luigid]
        return subprocess.Popen(
            [*command, *shared], cwd=tmp_path / host, env=os.environ | few_parts, start_new_session=True
        )

    server.requests.clear()
    with server.holding_downloads():
        lost = start("lost")
        wait_for(lambda: server.asked_for(".wet.gz"))
        os.killpg(lost.pid, signal.SIGKILL)
        lost.wait()
        hosts = {host: start(host) for host in ("first", "second")}
        wait_for(lambda: len(server.asked_for(".wet.gz")) == 3)  # Each of them has a file.
    for host, process in hosts.items():
        assert process.wait(timeout=200) == 0
        assert {name: (tmp_path / host / "results" / name).read_bytes() for name in expected} == expected
    assert len(server.asked_for(".wet.gz")) == 4  # The lost download is the only work that was done twice.
