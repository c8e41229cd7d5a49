"""Keep a ranking's temporary cache in memory, so that `compare` counts in it as the command does in the cache."""

from collections.abc import Mapping
from pathlib import Path

from pipeline.plan.stages import DOWNLOADS
from pipeline.store import storage

MOST_BYTES = 256 << 20


def read(cache: str) -> dict[str, bytes]:
    """Return the files of a local cache by their paths in it, or none if they are too large to hold."""
    folders = (folder for folder in Path(cache).iterdir() if folder.name != DOWNLOADS)
    files = [file for folder in folders for file in folder.rglob("*") if file.is_file()]
    if sum(file.stat().st_size for file in files) > MOST_BYTES:
        return {}
    return {file.relative_to(cache).as_posix(): file.read_bytes() for file in files}


def restore(files: Mapping[str, bytes], cache: str) -> None:
    for name, content in files.items():
        if not storage.exists(f"{cache}/{name}"):
            with storage.writing(f"{cache}/{name}") as draft:
                draft.write_bytes(content)
