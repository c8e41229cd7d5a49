"""Batches, --lean, S3, Lithops, Forecast, cleaning, and runs that are killed or run out of room."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from importlib.resources import files
from pathlib import Path

import pytest

from pipeline.errors import UserError
from pipeline.plan import sizes
from pipeline.readers.inputs import File, Segment
from pipeline.store import storage
from tests.servers import CRAWL

pytest_plugins = ["tests.servers"]
SAMPLE = sorted((files("phrasemill_data") / "sample").iterdir(), key=str)
COMMAND = [Path(sys.executable).with_name("luigi"), "--module", "pipeline", "PhraseRanking", "--local-scheduler"]
SUBJECTS = ["harbour crane", "steel beam", "wind turbine", "solar panel", "coffee grinder"]


def many_files(corpus, count):
    generator = random.Random(0)
    for number in range(count):
        text = " ".join(f"We painted the {subject} on day {number}." for subject in generator.sample(SUBJECTS, 2))
        corpus([(f"https://s{number % 23}.example/{number}", text)], f"part-{number:03}.jsonl")


def names_in(folder):
    return sorted(path.name for path in folder.rglob("*") if path.is_file())


def crawl_files(count):
    return [Segment(str(number), (File(f"https://mirror.example/{number}"),)) for number in range(count)]


def test_a_whole_crawl_is_under_3000_tasks_and_requests_grow_in_line_with_it():
    requests = {}
    for count in 1000, 10_000, 100_000:
        segments = crawl_files(count)
        batches, parts = sizes.batches(segments), sizes.parts(segments)
        assert [segment for batch in batches for segment in batch] == segments
        assert len(batches) + parts + 4 <= 3000
        requests[count] = len(batches) * parts
    assert all(total <= 10 * count for count, total in requests.items())


def test_a_run_that_cannot_fit_says_so_before_any_download(luigi, server):
    server.add_crawl([b""] * 100_000)
    run = luigi("--crawl", CRAWL, "--limit", "all", "--data-url", server.url, fails=True)
    assert "This run needs at least 11,375.0 GB" in run.stderr
    assert "--no-space-check" in run.stderr
    assert not server.asked_for(".wet.gz")


def test_batches_reuse_finished_files_and_change_no_result(luigi, mine, corpus, tmp_path):
    many_files(corpus, sizes.MOST_SEPARATE + 12)
    separate = mine("--source", "part-00*.jsonl")
    times = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/counts/*/*.sources.parquet")}
    batched = luigi("--source", "part-*.jsonl", out="all", workers=2)
    assert sum(count for count, _, _ in batched.counts("phrases.csv").values()) == 120
    assert len(times) == 10
    assert all(path.stat().st_mtime_ns == time for path, time in times.items())
    assert luigi("--source", "part-00*.jsonl", "--lean", "--cache", "c2", out="lean").tables() == separate.tables()


def test_lean_keeps_no_download_even_when_a_file_fails(luigi, server, few_parts, tmp_path):
    contents = [path.read_bytes() for path in SAMPLE]
    server.add_crawl([*contents, contents[0][:5000]])
    flags = "--crawl", CRAWL, "--limit", "all", "--data-url", server.url, "--lean"
    assert "ends inside record" in luigi(*flags, fails=True, env=few_parts).stderr
    assert names_in(tmp_path / "cache/downloads") == []
    assert len(names_in(tmp_path / "cache/main-text")) == 3
    run = luigi(*flags, "--skip-damaged", env=few_parts)
    assert run.record["pages_read"] == 242
    assert all(row["example"] for row in run.rows("phrases.csv"))
    assert len(server.asked_for(".wet.gz")) == 5


def test_past_the_segments_that_give_examples_lean_keeps_only_the_batches_counts(luigi, corpus, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import pipeline.plan.sizes\npipeline.plan.sizes.EXAMPLE_SEGMENTS = 2\n")
    many_files(corpus, 6)
    run = luigi("--source", "part-*.jsonl", "--lean", env={"PYTHONPATH": str(tmp_path)})
    kept = [len(names_in(tmp_path / "cache" / stage)) for stage in ("english", "main-text", "phrases", "counts")]
    assert kept == [2 + 6, 2, 2 * 4, 2 * 3]  # Each table of pages stays. A later file's counts are in its batch's.
    assert {row["example_url"][-1:] for row in run.rows("phrases.csv")} <= {"0", "1", ""}
    assert sum(count for count, _, _ in run.counts("phrases.csv").values()) == 12


def test_warc_files_are_taken_to_be_a_gigabyte(tmp_path):
    warcs = [Segment(f"{number}.warc.gz", (File(f"https://a.example/{number}.warc.gz"),)) for number in range(100_000)]
    with pytest.raises(UserError, match=r"needs at least 104,875\.0 GB"):
        sizes.check_space(str(tmp_path), warcs, lean=False)


def test_results_can_go_to_s3(luigi, sample_tables, bucket):
    assert "solar panels" in luigi("--lean", "--cache", f"{bucket}/cache", out=f"{bucket}/out").stdout
    for name, content in sample_tables.items():
        with storage.open_local(f"{bucket}/out/{name}") as copy:
            assert copy.read_bytes() == content


@pytest.mark.parametrize("flags", [[], ["--lean"]])
def test_a_run_killed_at_random_moments_leaves_nothing_partial(luigi, sample_tables, tmp_path, flags):
    generator = random.Random(0)
    for _ in range(6):
        before = names_in(tmp_path / "cache")
        process = subprocess.Popen([*COMMAND, *flags, "--workers", "2"], cwd=tmp_path, start_new_session=True)
        while process.poll() is None and names_in(tmp_path / "cache") == before:
            time.sleep(0.002)
        time.sleep(generator.uniform(0, 0.15))
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
    assert luigi(*flags).tables() == sample_tables


@pytest.mark.parametrize("most_bytes", [20_000, 60_000, 150_000])
def test_a_write_that_runs_out_of_room_is_an_error_and_leaves_nothing_partial(
    mine, sample_tables, tmp_path, most_bytes
):
    full = subprocess.run(
        [*COMMAND, "--workers", "1"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes)),
    )
    assert full.returncode != 0
    assert "The disk filled up" in full.stderr
    assert "Traceback" not in full.stderr
    assert not list(tmp_path.rglob("*.tmp"))
    assert mine().tables() == sample_tables


def test_forecast_downloads_three_files_and_scales_them_up(luigi, server, tmp_path):
    server.add_crawl([SAMPLE[0].read_bytes()] * 30)
    run = luigi("--crawl", CRAWL, "--limit", 30, "--data-url", server.url, "--cores", 8, "--price", 2, task="Forecast")
    forecast = json.loads((run.out / "forecast.json").read_bytes())
    assert len(server.asked_for(".wet.gz")) == 3
    assert forecast["download_gb"] == pytest.approx(30 * len(SAMPLE[0].read_bytes()) / 1e9)
    assert forecast["cost"] == pytest.approx(2 * forecast["cpu_hours"])
    assert forecast["cpu_hours"] / 8 < forecast["wall_hours"] < forecast["cpu_hours"]
    assert 0 < forecast["agreement"] < 1
    assert "From 3 of 30 files" in run.stdout


def test_cleaning_spares_what_kept_runs_need_and_what_is_not_ours(luigi, mine, corpus, tmp_path):
    many_files(corpus, 3)
    kept = mine("--source", "part-000.jsonl,part-001.jsonl", "--lean", out="kept").tables()
    needed = names_in(tmp_path / "cache")
    mine("--source", "part-*.jsonl", "--grammar", "<NN>", out="other")
    export = next(tmp_path.glob("cache/exports/*"))
    for foreign in tmp_path / "cache/counts/notes.parquet", export / "notes.csv":
        foreign.write_text("mine")
    everything = names_in(tmp_path / "cache")

    assert "holds no results" in luigi("--keep", "kepd", task="CleanCache", fails=True).stderr
    assert "not needed" in luigi("--keep", "kept", task="CacheSize").stdout
    assert names_in(tmp_path / "cache") == everything
    luigi("--keep", "kept", task="CleanCache")
    assert not set(needed) - set(left := names_in(tmp_path / "cache"))
    assert [len(names_in(tmp_path / "cache" / stage)) for stage in ("merged", "main-text")] == [1, 2]
    assert mine("--source", "part-000.jsonl,part-001.jsonl", "--lean", out="again").tables() == kept
    assert names_in(tmp_path / "cache") == left
    luigi("--keep", "none", task="CleanCache")
    assert names_in(tmp_path / "cache") == ["notes.csv", "notes.parquet"]
