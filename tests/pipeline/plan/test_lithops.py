"""Lithops's own back end for localhost, with its storage and the cache on a stand-in for S3."""

import json
import shlex
import sys

import phrasemill
import pytest

from pipeline.errors import UserError
from pipeline.plan import lithops
from pipeline.readers.inputs import File, Segment
from pipeline.store import storage
from tests.conftest import ROOT

pytest_plugins = ["tests.servers"]

ROWS = ["We painted the harbour crane, and then it was sold to the people who work there."]


@pytest.fixture
def alone(tmp_path_factory):
    """Lithops copies itself afresh into one folder for each user, so tests in other processes must wait."""
    fcntl = pytest.importorskip("fcntl")
    with (tmp_path_factory.getbasetemp().parent / "lithops.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture
def runtime(alone, bucket, s3_url, tmp_path):
    """Return the options of a run whose workers start by running some code."""

    def options(start, **settings):
        python = tmp_path / "python"
        python.write_text(f'#!/bin/sh\nPYTHONPATH={tmp_path} exec {sys.executable} "$@"\n')
        python.chmod(0o755)
        (tmp_path / "sitecustomize.py").write_text(start)
        keys = {"access_key_id": "testkey", "secret_access_key": "testsecret"}
        config = {
            "lithops": {"backend": "localhost", "storage": "minio", "data_cleaner": False, "monitoring_interval": 0.1},
            "localhost": {"worker_processes": 1, "runtime": str(python)},
            "minio": {"endpoint": s3_url, "storage_bucket": bucket.removeprefix("s3://"), **keys},
        }
        config["lithops"] |= settings
        (tmp_path / "lithops.yaml").write_text(json.dumps(config))
        return {"executor": "lithops", "lithops_config": str(tmp_path / "lithops.yaml"), "cache": f"{bucket}/cache"}

    return options


def test_lithops_gives_the_bytes_of_a_local_run_and_retries_a_crash(luigi, mine, runtime, corpus, tmp_path):
    options = runtime(
        "import os, sys\n"
        "def crash_once(event, details):\n"
        "    tagging = event == 'import' and details[0] == 'nlp.chunking.phrases'\n"
        f"    if tagging and not os.path.exists('{tmp_path}/crashed'):\n"
        f"        os.mkdir('{tmp_path}/crashed')\n"
        "        os.kill(os.getpid(), 9)\n"
        "sys.addaudithook(crash_once)\n"
    )
    source = "--source", f"{ROOT}/data/sample/sample-0000[01].*"
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    assert luigi(*source, *flags).tables() == mine(*source, out="local").tables()
    assert (tmp_path / "crashed").exists()


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (
            "from nlp import weights\nreal = weights.checksum\n"
            "weights.checksum = lambda name: 'older' if name == 'language' else real(name)",
            "another version of nlp.language",
        ),
        ("import sys\nsys.modules['pipeline'] = None", "cannot load the work"),
    ],
    ids=["another model", "code that cannot be imported"],
)
def test_a_stale_runtime_refuses_and_writes_nothing(runtime, bucket, start, cause):
    with pytest.raises(UserError, match=f"{cause}.*lithops runtime deploy"):
        phrasemill.rank(ROWS, workers=1, **runtime(start))
    assert [name for name, _ in storage.walk(f"{bucket}/cache") if name.endswith(".parquet")] == []


def test_a_call_that_never_starts_ends_the_run(runtime, monkeypatch):
    monkeypatch.setattr("pipeline.plan.lithops.START_SECONDS", -0.8)
    monkeypatch.setattr("lithops.localhost.v2.localhost.LocalhostHandlerV2.invoke", lambda *_: None)
    with pytest.raises(UserError, match="failed 3 times: no answer"):
        phrasemill.rank(ROWS, workers=1, **runtime("", execution_timeout=1))


def test_a_runtime_with_another_python_is_one_message(runtime, monkeypatch):
    monkeypatch.setattr("lithops.invokers.version_str", lambda _: "3.0")
    with pytest.raises(UserError, match=r"is running Python.*lithops runtime build"):
        phrasemill.rank(ROWS, workers=1, **runtime(""))


def test_under_the_sample_configuration_a_download_gives_up_before_its_call_times_out():
    executor = lithops.Lithops(str(ROOT / "docs/lithops/config.yaml"), 1)
    segment = executor.within_timeout(Segment("a", (File("https://a.example/a"),)))
    assert (executor.timeout, segment.limits.retry_seconds) == (900, 300)


def test_the_recipes_commands_are_lithopss_own_and_name_the_configuration(monkeypatch):
    from lithops.scripts.cli import runtime

    monkeypatch.chdir(ROOT)
    recipe = (ROOT / "docs/lithops/README.md").read_text().replace("\\\n", "")
    build, deploy = (shlex.split(line)[2:] for line in recipe.splitlines() if line.startswith("lithops runtime"))
    parsed = [runtime.commands[name].make_context(name, words) for name, *words in (build, deploy)]
    assert [(each.params["name"], each.params["config"]) for each in parsed] == [
        ("phrasemill", "docs/lithops/config.yaml")
    ] * 2
    assert "--provenance=false" in parsed[0].args
