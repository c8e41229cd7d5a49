"""Download remote files, over HTTP or from S3."""

import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pipeline.errors import UserError
from pipeline.sources.segment import File, Segment, digest
from pipeline.sources.selection import Selection
from pipeline.store import s3, storage

RANGE_PAUSE_SECONDS = 0.05
"""Many small requests are what sets off Common Crawl's rate limit."""
T = TypeVar("T")


def fetch(segment: Segment, path: str) -> int:
    """Store a remote segment as one file, and return its size. Loose files are stored as the members of a zip."""
    patience = segment.gate.retry_seconds
    with segment.gate.passage(), storage.writing(path) as draft:
        if segment.loose:
            with zipfile.ZipFile(draft, "w") as archive:
                for number, file in enumerate(segment.files):
                    with local_copy(file, patience) as copy:
                        archive.write(copy, str(number))
        elif segment.files[0].offset is not None:
            with draft.open("wb") as output:
                output.writelines(_read_range(file, patience) for file in segment.files)
        else:
            _download(segment.files[0], draft, patience)
        return draft.stat().st_size


@contextmanager
def local_copy(file: File, patience: float, first_contact: bool = False) -> Iterator[Path]:
    """Give a file on this machine, for as long as the block lasts."""
    if not file.remote:
        yield Path(file.location)
        return
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder:
        copy = Path(folder, "download")
        _download(file, copy, patience, first_contact)
        yield copy


def remembered(url: str, parse: Callable[[Path], T], selection: Selection, pause: float = 0) -> T:
    """Parse a file that never changes. Once it has parsed, it is kept in the cache and never asked for again."""
    kept = f"{selection.cache}/lists/{digest(url)}"
    if selection.cache and storage.exists(kept):
        with storage.reading(kept) as copy:
            return parse(copy)
    time.sleep(pause)
    with local_copy(File(url), selection.retry_seconds, first_contact=True) as copy:
        parsed = parse(copy)
        if selection.cache:
            with storage.writing(kept) as draft:
                draft.write_bytes(copy.read_bytes())
    return parsed


def _download(file: File, destination: Path, patience: float, first_contact: bool = False) -> None:
    if storage.is_s3(file.location):
        s3.download(file.location, destination)
    else:
        from pipeline.sources import web

        with destination.open("wb") as output:
            web.download(file.location, output, patience, first_contact)
    _check_size(file, destination.stat().st_size)


def _read_range(file: File, patience: float) -> bytes:
    from pipeline.sources import web

    assert file.offset is not None and file.size is not None
    if storage.is_s3(file.location):
        data = s3.read_range(file.location, file.offset, file.size)
    else:
        time.sleep(RANGE_PAUSE_SECONDS)
        data = web.read_range(file.location, file.offset, file.size, patience)
    _check_size(file, len(data))
    return data


def _check_size(file: File, size: int) -> None:
    if file.size not in (None, size):
        raise UserError(
            f"{file.name} gave {size:,} bytes, not the {file.size:,} that were listed, so it was cut or has just "
            "changed. Run again."
        )
