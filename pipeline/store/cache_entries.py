"""What is in a cache, and which of it the runs that a user keeps still need."""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.store import results, storage
from pipeline.trail import TRAIL

RUNS = "runs"
"""The cache's folder of notes, one for each run, that say what it needs."""
DRAFT_SECONDS = 24 * 3600
"""An unfinished file this old was left by a process that was killed."""
_KEY, _SEGMENT = "[0-9a-f]{20}", "[0-9a-f]{32}"
_OF_A_SEGMENT = re.compile(rf"([\w-]+/{_KEY}|downloads)/({_SEGMENT})(?:(?:\.partial)?(?:\.pages)?\.parquet)?")
_OF_A_RUN = re.compile(rf"([\w-]+/{_KEY})\.(?:(?:lists\.|listed\.)?parquet|json|pieces)")
_EXPORTED = re.compile(rf"(exports/{_KEY})/([^/]+)")
_DRAFT = re.compile(r"[\w/-]+/\.[^/]+\.[0-9a-f]{32}\.tmp")


class Entry(NamedTuple):
    """A file that phrasemill wrote in a cache."""

    name: str
    """Its path inside the cache."""
    size: int
    needed: bool


def note_needs(cache: str, run_hash: str, folders: set[str], segments: set[str], stems: set[str]) -> None:
    """Record that a run needs these segments' files in these folders, and the files whose paths start so."""
    with storage.writing(f"{cache}/{RUNS}/{run_hash}.json") as draft:
        needs = {"folders": folders, "segments": segments, "stems": stems | {f"{RUNS}/{run_hash}"}}
        draft.write_text(json.dumps(needs, default=sorted))


def kept_runs(cache: str, folder: str) -> list[str]:
    """Return the notes of the runs in and under a results folder that were made with this cache."""
    root = storage.folder(folder)
    places = (f"{root}/{name}".rpartition("/")[0] for name, _ in storage.walk(root) if name.endswith(results.RUN))
    notes = (f"{cache}/{RUNS}/{run.get('hash')}.json" for run in map(results.read_run, places) if run)
    return list(filter(storage.exists, notes))


def entries(cache: str, notes: Iterable[str]) -> Iterator[Entry]:
    """Yield the files that phrasemill wrote in a cache, and no others."""
    needs = [{name: set(listed) for name, listed in storage.read_json(note).items()} for note in notes]
    stems = set().union(*(need["stems"] for need in needs))
    for name, size in storage.walk(cache):
        if found := _OF_A_SEGMENT.fullmatch(name):
            yield Entry(name, size, any(found[1] in need["folders"] and found[2] in need["segments"] for need in needs))
        elif (found := _OF_A_RUN.fullmatch(name)) or (
            (found := _EXPORTED.fullmatch(name)) and _is_listed(cache, found)
        ):
            yield Entry(name, size, found[1] in stems)
        elif re.fullmatch(f"lists/{_SEGMENT}", name):
            yield Entry(name, size, True)
        elif _DRAFT.fullmatch(name) and not storage.is_s3(cache):
            yield Entry(name, size, os.path.getmtime(f"{cache}/{name}") > time.time() - DRAFT_SECONDS)


def _is_listed(cache: str, exported: re.Match[str]) -> bool:
    run = results.read_run(f"{cache}/{exported[1]}")
    return run is not None and exported[2] in (results.RUN, TRAIL, *run["files"])
