"""Copy a run's cached files to `--out`, where they have fixed names. run.json says which files are ours."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Mapping
from typing import Any

from pipeline.errors import UserError
from pipeline.store import s3, storage

RUN = "run.json"
TOOL = "phrasemill"


def read_start(path: str, most: int | None = None) -> bytes:
    """Return the first bytes of a file, or all of them. A missing file has none.

    This works as Python exits, when a whole download from S3 could no longer start its threads.
    """
    size = storage.size(path) or 0
    if not (size := min(size, most or size)):
        return b""
    if storage.is_s3(path):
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


def read_finished(folder: str, task: str, required: bool) -> dict[str, Any] | None:
    """Return the run.json of a task's finished run. If there is none and one is `required`, tell the user."""
    run = read_run(folder)
    if run is not None and run.get("task") == task:
        return run
    if required:
        raise UserError(f"{folder} holds no finished run of {task}. Name the folder that was that run's --out.")
    return None


def write_run(folder: str, run: Mapping[str, Any]) -> None:
    with storage.writing(f"{folder}/{RUN}") as draft:
        draft.write_text(json.dumps({"tool": TOOL, **run}, indent=2, ensure_ascii=False) + "\n", "utf-8", "replace")


def fingerprint(path: str) -> dict[str, Any]:
    with storage.reading(path) as local, local.open("rb") as file:
        return {"bytes": local.stat().st_size, "sha256": hashlib.file_digest(file, "sha256").hexdigest()}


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
    ours = {RUN, *run["files"]} if run else set()
    for name in [*names, RUN]:
        if name not in ours and (storage.exists(f"{out}/{name}") or os.path.isdir(f"{out}/{name}")):
            raise UserError(f"{out}/{name} was not written by phrasemill. Move it, or choose another --out.")


def publish(out: str, run: Mapping[str, Any], sources: Mapping[str, str]) -> list[str]:
    """Replace the files of an earlier run with these. Return the names under which edited ones were kept."""
    check_room(out, run["task"], sources)
    kept = []
    for name, written in (read_run(out) or {"files": {}})["files"].items():
        path = f"{out}/{name}"
        if os.path.basename(name) == name and storage.exists(path):
            if (found := fingerprint(path)) != written:
                stem, extension = os.path.splitext(name)
                kept.append(f"{stem}.edited-{found['sha256'][:8]}{extension}")
                _copy(path, f"{out}/{kept[-1]}")
            storage.remove(path)
    # Claim the names first, so that a run killed between two copies can be run again.
    write_run(out, {"unfinished": True, "files": run["files"]})
    for name, source in sources.items():
        _copy(source, f"{out}/{name}")
    write_run(out, run)
    return kept


def _copy(source: str, destination: str) -> None:
    with storage.reading(source) as local, storage.writing(destination) as draft:
        shutil.copyfile(local, draft)
