"""Copy a run's cached files to `--out`, where they have fixed names. run.json says which files are ours."""

import fnmatch
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pipeline import addresses
from pipeline.errors import UserError
from pipeline.store import s3, seals, storage

RUN, RANKED = "run.json", "all.parquet"
REVIEW = "review.json"
"""The record of a glossary's review. It outlives every run, so no run.json lists it."""
TOOL = "phrasemill"
EXPORTS, RUNS, STORED_RUN = "exports", "runs", "tables.json"
UNRECORDED: dict[str, Any] = {"given": {}, "phrase_rules": 1}
"""What holds for a run whose version did not yet write these entries."""
CHECKS = "crc32"
"""The entry of a cached run.json by which `publish` checks each file as it copies it. SHA-256 is much slower."""
BLOCK_BYTES = 1 << 18
FORMULA = r"(;)([=+\-@])|^([\t\r\x00]|\s*[=+\-@%|＝＋－＠])"
"""What a spreadsheet would run in a cell of our CSV files. The report's script uses this pattern too.

Where the list separator is a semicolon, Excel starts a cell after each one.
"""
GUARDED = r"(;)'([=+\-@])|^'([\t\r\x00]|\s*[=+\-@%|＝＋－＠])"
"""The same, with the quote that keeps a spreadsheet from running it."""


class Export(NamedTuple):
    """A job's files, as they wait in the cache."""

    place: str
    key: str
    files: Mapping[str, str]
    """The path of each, by the name that it has in `--out`."""

    def finish(self, run: Mapping[str, Any]) -> None:
        """Write run.json, once the other files are written."""
        files, checks = {}, {}
        for name, path in self.files.items():
            files[name], checks[name] = _hashes(path)
        entries = {"tool": TOOL, "hash": self.key, **run, "files": files, CHECKS: checks}
        storage.write_sealed_json(f"{self.place}/{RUN}", entries)

    def is_intact(self) -> bool:
        """Say whether the files are as they were written, and remove any that is not. A broken seal raises."""
        run = storage.read_sealed_json(f"{self.place}/{RUN}")
        files, checks = run["files"], run[CHECKS]
        if storage.exists(stored := f"{self.place}/{STORED_RUN}"):
            storage.read_sealed_json(stored)
        changed = [
            path
            for name, path in self.files.items()
            if not storage.exists(path) or _hashes(path) != (files.get(name), checks.get(name))
        ]
        for path in changed:
            storage.remove(path)
        return not changed


def ranked_files(names: Iterable[str]) -> list[str]:
    """Return those of a run's files that are all.parquet or, where that is a folder, its parts."""
    return [name for name in names if name.partition("/")[0] == RANKED]


def ranked_in(folder: str) -> list[str]:
    """Return the paths of those files in a results folder."""
    return [f"{folder}/{name}" for name in ranked_files((read_run(folder) or {}).get("files", [RANKED]))]


def read_start(path: str, most: int | None = None) -> bytes:
    """Return the first bytes of a file, or all of them. A missing file has none.

    This works as Python exits, when a whole download from S3 could no longer start its threads.
    """
    size = storage.size(path) or 0
    if not (size := min(size, most or size)):
        return b""
    if addresses.is_s3(path):
        return s3.read_range(path, 0, size)
    with open(path, "rb") as file:
        return file.read(size)


def read_run(folder: str) -> dict[str, Any] | None:
    """Return a folder's run.json, if it has one that we wrote."""
    try:
        run = json.loads(read_start(f"{folder}/{RUN}"))
    except ValueError:
        return None
    return run if isinstance(run, dict) and run.get("tool") == TOOL else None


def written_in(folder: str) -> set[str]:
    """Return the names in a local folder that a run wrote, or kept because they were edited."""
    if (run := read_run(folder)) is None:
        return set()
    kept = fnmatch.filter(os.listdir(folder), f"*.edited-{'?' * 8}.*")
    return {RUN, *_with_folders(run.get("files", ())), *kept, *[REVIEW] * (run.get("task") == "Glossary")}


def read_finished(folder: str, task: str, required: bool) -> dict[str, Any] | None:
    """Return the run.json of a task's finished run. If there is none and one is `required`, tell the user."""
    run = read_run(folder)
    if run is not None and run.get("task") == task and "unfinished" not in run:
        return UNRECORDED | run
    if required:
        raise UserError(f"{folder} holds no finished run of {task}. Name the folder that was that run's --out.")
    return None


def write_run(folder: str, run: Mapping[str, Any]) -> None:
    with storage.writing(f"{folder}/{RUN}") as draft:
        draft.write_bytes(_as_json(run))


def _as_json(run: Mapping[str, Any]) -> bytes:
    return (json.dumps({"tool": TOOL, **run}, indent=2, ensure_ascii=False) + "\n").encode(errors="replace")


def fingerprint(path: str) -> dict[str, Any]:
    """Return what run.json says of a file."""
    return _hashes(path)[0]


def _hashes(path: str) -> tuple[dict[str, Any], int]:
    """Return a file's fingerprint and its CRC-32."""
    hashed = hashlib.sha256()
    size, check = _read_through(path, hashed.update)
    return {"bytes": size, "sha256": hashed.hexdigest()}, check


def _read_through(path: str, take: Callable[[bytes], object]) -> tuple[int, int]:
    """Hand each block of a file to `take`, and return the file's size and CRC-32."""
    size = check = 0
    with storage.open_local(path) as local, local.open("rb") as file:
        while block := file.read(BLOCK_BYTES):
            take(block)
            size, check = size + len(block), seals.crc32(block, check)
    return size, check


def is_published(out: str, run_hash: str) -> bool:
    """Say whether `out` holds that run, whole."""
    run = read_run(out)
    if run is None or run.get("hash") != run_hash:
        return False
    return all(storage.size(f"{out}/{name}") == file["bytes"] for name, file in run["files"].items())


def check_room(out: str, task: str, names: Iterable[str]) -> None:
    """Refuse a folder in which a run would replace a file that is not ours, or the results of another task."""
    run = read_run(out)
    if run and run.get("task", task) != task:
        raise UserError(f"{out} holds the results of {run['task']}, which {task} would replace. Choose another --out.")
    ours = {RUN, *_with_folders(run["files"])} if run else set()
    for name in [*_with_folders(names), RUN]:
        if name not in ours and (storage.exists(f"{out}/{name}") or os.path.isdir(f"{out}/{name}")):
            raise UserError(f"{out}/{name} was not written by phrasemill. Move it, or choose another --out.")


def _with_folders(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(each for name in names for each in (name.partition("/")[0], name)))


def publish(out: str, export: Export, cache: str, before_replacing: Callable[[Export], None]) -> list[str]:
    """Replace the files of an earlier run with an export's. Return the names under which edited ones were kept.

    All are copied before any takes an old one's place, so a full disk loses nothing.
    """
    run = storage.read_sealed_json(f"{export.place}/{RUN}")
    checks = run.pop(CHECKS)
    with _alone_in(out), ExitStack() as last, ExitStack() as copies:
        check_room(out, run["task"], export.files)
        earlier = (read_run(out) or {"files": {}})["files"]
        kept = _make_way(out, earlier, export.files)
        last.enter_context(storage.writing(f"{out}/{RUN}")).write_bytes(
            _as_json(run | ({"cache": cache} if cache else {}))
        )
        for name, source in export.files.items():
            with copies.enter_context(storage.writing(f"{out}/{name}")).open("wb") as copy:
                found = _read_through(source, copy.write)
            if found != (run["files"][name]["bytes"], checks.get(name)):
                raise ValueError(f"{source} has changed since it was written.")
        before_replacing(export)
        kept += _keep_edited(out, earlier, run["files"])
        # Claim the names first, so that a run killed between two files can be run again.
        write_run(out, {"task": run["task"], "unfinished": True, "files": run["files"] | earlier})
        for name in earlier.keys() - export.files.keys():
            if _lies_inside(name) and storage.exists(f"{out}/{name}"):
                storage.remove(f"{out}/{name}")
    return kept


@contextmanager
def unpacked(contents: Mapping[str, bytes], run: Mapping[str, Any]) -> Iterator[Export]:
    """Give the files of a run that is held in memory as an export, for as long as the block lasts."""
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as place:
        export = Export(place, run["hash"], {name: f"{place}/{number}" for number, name in enumerate(contents)})
        for name, content in contents.items():
            if not _lies_inside(name):
                raise UserError(f"run.json names the file {name}, which lies outside its folder.")
            Path(export.files[name]).write_bytes(content)
        export.finish(run)
        yield export


def _make_way(out: str, earlier: Mapping[str, Any], coming: Iterable[str]) -> list[str]:
    """Remove an all.parquet that is a file where a folder must go, or a folder where a file must."""
    old = list(filter(_lies_inside, ranked_files(earlier)))
    if not old or (RANKED in old) == (RANKED in coming):
        return []
    kept = list(_keep_edited(out, {name: earlier[name] for name in old}, {}))
    for name in old:
        if storage.exists(f"{out}/{name}"):
            storage.remove(f"{out}/{name}")
    if RANKED in coming and os.path.isdir(folder := f"{out}/{RANKED}"):
        if os.listdir(folder):
            raise UserError(f"{folder} holds files that phrasemill did not write. Move them, or choose another --out.")
        os.rmdir(folder)
    return kept


def _keep_edited(out: str, earlier: Mapping[str, Any], coming: Mapping[str, Any]) -> Iterator[str]:
    for name, written in earlier.items():
        path = f"{out}/{name}"
        if (
            _lies_inside(name)
            and storage.exists(path)
            and (found := fingerprint(path)) not in (written, coming.get(name))
        ):
            stem, extension = os.path.splitext(name.replace("/", "-"))  # In a folder, it would be read as a part.
            kept = f"{stem}.edited-{found['sha256'][:8]}{extension}"
            _copy(path, f"{out}/{kept}")
            yield kept


def _lies_inside(name: str) -> bool:
    return not os.path.isabs(name) and ".." not in Path(name).parts


@contextmanager
def _alone_in(out: str) -> Iterator[None]:
    """Wait until no other run is filling a local folder. Windows and S3 have no lock on a folder."""
    if addresses.is_s3(out) or sys.platform == "win32":
        yield
        return
    import fcntl

    os.makedirs(out, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network drives cannot lock.
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)


def _copy(source: str, destination: str) -> None:
    with storage.writing(destination) as draft, draft.open("wb") as copy:
        _read_through(source, copy.write)
