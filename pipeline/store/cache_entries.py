"""What is in a cache, and which of it the runs that a user keeps still need.

Each run starts by writing a note of what it needs. Those notes are the mark that tells a cache from another folder.
"""

import json
import os
import re
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pyarrow.parquet as pq

from pipeline import addresses
from pipeline.errors import UserError
from pipeline.store import results, s3, storage, tables
from pipeline.store.results import RUNS

OLD_STORED_RUN = "trail.json"
"""What earlier versions left beside their exports. It is only ever removed."""
DRAFT_SECONDS = 24 * 3600
"""An unfinished file this old was left by a process that was killed."""
_KEY, _SEGMENT = "[0-9a-f]{20}", "[0-9a-f]{32}"
_DOWNLOAD = re.compile(rf"(downloads)/({_SEGMENT})(?:\.unfinished)?(?:\.seal)?")
_OF_A_SEGMENT = re.compile(rf"([\w-]+/{_KEY})/({_SEGMENT})(?:\.[a-z0-9-]+)*\.parquet")
_OF_A_RUN = re.compile(rf"([\w-]+/{_KEY})(?:\.[\w-]+)*\.(?:parquet|json|pieces|arrow|npz)")
_EXPORTED = re.compile(rf"({results.EXPORTS}/{_KEY})/(.+)")
_DRAFT = re.compile(r"[\w/-]+/\.[^/]+\.[0-9a-f]{32}\.tmp")


class Entry(NamedTuple):
    """A file that phrasemill wrote in a cache."""

    name: str
    """Its path inside the cache."""
    size: int
    needed: bool


class Needs(NamedTuple):
    """A run needs these segments' files in these folders, and the files whose paths start with these stems."""

    folders: set[str]
    segments: set[str]
    stems: set[str]


def is_cache(folder: str) -> bool:
    """Say whether a folder holds a run's note or, if it was cut off before that, a table with a tally."""
    if next(_notes(folder), None):
        return True
    for name, _ in storage.walk(folder):
        if _OF_A_SEGMENT.fullmatch(name):
            path = f"{folder}/{name}"
            try:
                with s3.opened(path) if addresses.is_s3(path) else open(path, "rb") as file:  # It may have no seal.
                    return bool(pq.read_metadata(file).metadata[tables.TALLY.encode()])
            except (KeyError, TypeError, UserError, OSError, ValueError):
                continue
    return False


def kept_runs(cache: str, folder: str) -> list[str]:
    """Return the notes of the runs in and under a results folder that were made with this cache."""
    root = storage.folder(folder)
    places = (f"{root}/{name}".rpartition("/")[0] for name, _ in storage.walk(root) if name.endswith(results.RUN))
    notes = (f"{cache}/{RUNS}/{run.get('hash')}.json" for run in map(results.read_run, places) if run)
    return list(filter(_read_note, notes))


def entries(cache: str, notes: Iterable[str]) -> Iterator[Entry]:
    """Yield the files that phrasemill wrote in a cache, and no others."""
    needs = list(filter(None, map(_read_note, notes)))
    if not is_cache(cache):
        return
    stems, files = set().union(*(need.stems for need in needs)), list(storage.walk(cache))
    # A scraper also names its downloads by a hash, so one is ours only if a run or a table knows its key.
    known = {found[2] for name, _ in files if (found := _OF_A_SEGMENT.fullmatch(name))}
    known.update(*(note.segments for note in _notes(cache)))
    for name, size in files:
        if (found := _OF_A_SEGMENT.fullmatch(name) or _DOWNLOAD.fullmatch(name)) and found[2] in known:
            yield Entry(name, size, any(found[1] in need.folders and found[2] in need.segments for need in needs))
        elif found := _OF_A_RUN.fullmatch(name) or _listed_export(cache, name):
            yield Entry(name, size, found[1] in stems)
        elif re.fullmatch(rf"lists/{_SEGMENT}(?:\.seal)?", name):
            yield Entry(name, size, True)
        elif _DRAFT.fullmatch(name) and not addresses.is_s3(cache):
            yield Entry(name, size, _is_recent(f"{cache}/{name}"))


def _notes(cache: str) -> Iterator[Needs]:
    names = (name for name, _ in storage.walk(f"{cache}/{RUNS}") if re.fullmatch(rf"{_KEY}\.json", name))
    return filter(None, (_read_note(f"{cache}/{RUNS}/{name}") for name in names))


def _read_note(path: str) -> Needs | None:
    try:
        return Needs(**{name: set(listed) for name, listed in json.loads(results.read_start(path)).items()})
    except (ValueError, TypeError, AttributeError):
        return None


def _listed_export(cache: str, name: str) -> re.Match[str] | None:
    if (found := _EXPORTED.fullmatch(name)) and (run := results.read_run(f"{cache}/{found[1]}")):
        return found if found[2] in (results.RUN, results.STORED_RUN, OLD_STORED_RUN, *run["files"]) else None
    return None


def _is_recent(draft: str) -> bool:
    try:
        return os.path.getmtime(draft) > time.time() - DRAFT_SECONDS
    except FileNotFoundError:  # Its task has just finished it.
        return True
