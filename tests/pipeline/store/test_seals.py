"""A flipped bit in any cached file changes no result."""

import json
import os
import random
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import phrasemill
import pyarrow as pa
import pytest

from pipeline.plan import sizes
from pipeline.store import database, s3, seals, storage, tables

pytest_plugins = ["tests.servers"]

ROWS = pa.record_batch({"page": range(30), "site": [f"site {number % 7}" for number in range(30)]})
TASKS = [
    ("rank", {"group_by": "shop", "where": "stars > 1"}),
    ("rank", {"lean": True}),
    ("keyphrases", {}),
    ("glossary", {}),
    ("concordance", {"phrase": "battery life"}),
    ("keywords", {"keywords": "battery"}),
]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.setattr(seals, "BLOCK_BYTES", 128)
    tables.write(path := f"{tmp_path}/{'a' * 20}.parquet", ROWS.schema, [ROWS[:20], ROWS[20:]])
    return path


@pytest.fixture
def sources():
    """The second file repeats some rows of the first."""
    text = "The battery life lasted {} hours. A touch screen (TS) is a part that {} people like."
    rows = [{"id": n, "shop": "AB"[n % 2], "stars": n % 5, "text": text.format(n, n + 2)} for n in range(12)]
    for name, own in ("a.jsonl", rows[:8]), ("b.jsonl", rows[6:]):
        Path(name).write_text("".join(json.dumps(row) + "\n" for row in own))
    return ["a.jsonl", "b.jsonl"]


def flip(path, bit):
    """Change one bit as a failing disk would, which leaves the file's time as it was."""
    status = os.stat(path)
    with open(path, "r+b") as file:
        byte = file.read()[bit // 8]
        file.seek(bit // 8)
        file.write(bytes([byte ^ 1 << bit % 8]))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def flip_any(path, chance):
    flip(path, chance.randrange(8 * path.stat().st_size))


def cached():
    return sorted(path for path in Path("cache").rglob("*") if path.is_file())


def results(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.suffix in (".csv", ".parquet")}


def test_a_sealed_table_is_plain_parquet_to_other_readers(table):
    assert pd.read_parquet(table).to_dict("list") == ROWS.to_pydict()
    assert duckdb.sql(database.parquet([table])).to_arrow_table().to_pydict() == ROWS.to_pydict()


def test_a_flip_in_any_byte_of_a_table_is_found(table):
    for place in range(os.path.getsize(table)):
        flip(table, bit := 8 * place + place % 8)
        seals.forget()
        with pytest.raises(seals.DamagedCache):
            tables.read_whole(table)
        flip(table, bit)


def test_a_read_of_some_rows_checks_only_what_it_touches(tmp_path):
    chance = random.Random(0)
    groups = [pa.record_batch({"noise": [chance.randbytes(200_000)]}) for _ in range(3)]
    tables.write(path := f"{tmp_path}/{'a' * 20}.parquet", groups[0].schema, groups)
    flip(path, 8 * 1000)
    seals.forget()
    assert list(tables.read_groups(path, [2, 1])) == [groups[2], groups[1]]
    with pytest.raises(seals.DamagedCache):
        list(tables.read_groups(path, [0]))


def test_a_copy_outside_the_cache_is_checked_only_if_it_has_a_seal(table):
    ROWS.to_pandas().to_parquet("plain.parquet")
    with database.viewing({"plain": ["plain.parquet"]}) as connection:
        assert connection.execute("SELECT count(*) FROM plain").fetchall() == [(30,)]
    flip(shutil.copy(table, "copy.parquet"), 800)
    with pytest.raises(seals.DamagedCache), database.viewing({"copy": ["copy.parquet"]}):
        pass


@pytest.mark.parametrize(("task", "flags"), TASKS[:3])
def test_a_flip_in_any_one_file_changes_no_table(sources, task, flags):
    def run(out):
        getattr(phrasemill, task)(sources, **flags, cache="cache", out=out, workers=1)
        return results(out)

    expected, chance = run("clean"), random.Random(0)
    written = sorted(cached(), key=lambda path: path.stat().st_mtime_ns)
    shutil.copytree("cache", "whole")
    for number, path in enumerate({(each.parts[1], each.name.partition(".")[2]): each for each in written}.values()):
        flip_any(path, chance)
        if path.parts[1] != "exports":  # Nothing would read the file while the later steps are done.
            for later in written[written.index(path) + 1 :]:
                if later.parts[1] == "exports" or (later.parts[1] != path.parts[1] and "." not in later.stem):
                    later.unlink()
        assert run(f"again-{number}") == expected, path
        shutil.rmtree("cache")
        shutil.copytree("whole", "cache")


@pytest.mark.parametrize("in_parts", [False, True])
@pytest.mark.parametrize(("task", "flags"), TASKS)
def test_a_flip_in_every_file_at_once_changes_no_table(sources, monkeypatch, task, flags, in_parts):
    for limit in ("MOST_SEPARATE", "RANKED_IN_ONE_STEP") if in_parts else ():
        monkeypatch.setattr(sizes, limit, 0)
    chance = random.Random(1)
    for out in "clean", "again":
        getattr(phrasemill, task)(sources, **flags, cache="cache", out=out, workers=1)
        for path in cached():
            flip_any(path, chance)
    assert results("again") == results("clean")


def test_the_command_mends_a_cache_with_several_workers(luigi, mine, sources):
    flags = "--source", ",".join(sources), "--group-by", "shop"
    expected, chance = mine(*flags).tables(), random.Random(2)
    for path in cached():
        flip_any(path, chance)
    assert luigi(*flags, "--top", 50, out="again", workers=2).tables() == expected


def test_a_damaged_explanation_is_made_again(sources):
    expected, chance = phrasemill.explain(sources, phrase="battery life", cache="cache"), random.Random(3)
    for path in cached():
        flip_any(path, chance)
    assert phrasemill.explain(sources, phrase="battery life", cache="cache") == expected


def test_a_damaged_download_is_fetched_again_and_one_without_a_seal_is_reused(server):
    server.files["/a.txt"] = b"The harbour crane lifted a steel beam."
    flags = {"data": f"{server.url}/a.txt", "cache": "cache", "keywords": "crane"}

    def downloads_after(change):
        phrasemill.keywords(**flags)
        (download,) = (path for path in Path("cache/downloads").iterdir() if not path.suffix)
        change(download)
        for folder in {*Path("cache").iterdir()} - {download.parent}:
            shutil.rmtree(folder)
        written = download.stat().st_ino, download.stat().st_mtime_ns
        assert phrasemill.keywords(**flags).keywords["count"].to_pylist() == [1]
        return written != (download.stat().st_ino, download.stat().st_mtime_ns)

    assert downloads_after(lambda download: flip(download, 8 * len("The harbour c")))
    assert not downloads_after(lambda download: download.with_suffix(seals.BESIDE).unlink())


@pytest.mark.parametrize("lean", [False, True])
def test_a_cache_on_s3_is_checked_too(bucket, sources, monkeypatch, lean):
    monkeypatch.setattr(seals, "BLOCK_BYTES", 128)
    flags, chance = {"cache": f"{bucket}/cache", "lean": lean, "workers": 1}, random.Random(4)
    phrasemill.rank(sources[0], **flags, out="clean")
    for name, _ in list(storage.walk(flags["cache"])):
        s3.download(path := f"{bucket}/cache/{name}", copy := Path("copy"))
        flip_any(copy, chance)
        s3.upload(copy, path)
    phrasemill.rank(sources[0], **flags, out="again")
    assert results("again") == results("clean")
