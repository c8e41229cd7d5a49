"""Which files of a saved Hugging Face dataset hold its rows."""

import json
import posixpath
import re
from collections.abc import Callable, Collection

RECORDS = ("dataset_info.json", "dataset_dict.json", "state.json")
_COPY = re.compile(r"cache-[0-9a-f]+\w*\.arrow")


def leftovers(paths: Collection[str], read: Callable[[str], bytes]) -> set[str]:
    """The library's records, the copies that `map` and `filter` leave, and the shards of an earlier save."""
    parts = {path: posixpath.split(path) for path in paths}
    folders = {folder for folder, name in parts.values() if name in RECORDS[:2]}
    states = (path for path, (folder, name) in parts.items() if folder in folders and name == "state.json")
    shards = {parts[path][0]: _listed_shards(read(path)) for path in states}
    return {
        path
        for path, (folder, name) in parts.items()
        if folder in folders and (name in RECORDS or _is_stale(name, shards.get(folder)))
    }


def _is_stale(name: str, shards: set[str] | None) -> bool:
    return name.endswith(".arrow") and name not in shards if shards else bool(_COPY.fullmatch(name))


def _listed_shards(state: bytes) -> set[str]:
    try:
        return {file["filename"] for file in json.loads(state)["_data_files"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        return set()
