"""Every read and write of a target. A path is a string, and a file appears whole or not at all."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def exists(path: str) -> bool:
    return os.path.isfile(path)


@contextmanager
def reading(path: str) -> Iterator[Path]:
    """Give a local file with the content of `path`, for as long as the block lasts."""
    yield Path(path)


@contextmanager
def writing(path: str) -> Iterator[Path]:
    """Give a local file to write. It becomes `path` when the block ends, and is removed if the block fails."""
    final = Path(path)
    final.parent.mkdir(parents=True, exist_ok=True)
    draft = final.with_name(f".{final.name}.{uuid.uuid4().hex}.tmp")
    try:
        yield draft
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)
