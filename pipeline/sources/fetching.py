"""Download remote files, over HTTP or from S3."""

import shutil
import tempfile
import time
import zipfile
from bisect import bisect_right
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import accumulate
from pathlib import Path
from typing import TypeVar

from pipeline import addresses
from pipeline.code_hash import digest
from pipeline.errors import NOT_FETCHED, Missing, Refused, Unavailable, UserError, skippable
from pipeline.readers.inputs import File, Segment
from pipeline.sources.download_slots import Gate
from pipeline.sources.selection import Selection
from pipeline.store import s3, seals, storage

UNFINISHED = ".unfinished"
"""Ends the path of the files or pages that a segment had when its download failed. The next goes on from them."""
T = TypeVar("T")


def fetch(segment: Segment, path: str, skip_damaged: bool = False) -> int:
    """Store a remote segment as one file, and return its size. Loose files are stored as the members of a zip.

    With `skip_damaged`, the reason why a file cannot be had is stored in its place, and read as its damage.
    """
    in_pieces, unfinished = len(segment.files) > 1, path + UNFINISHED
    resumed = in_pieces and storage.exists(unfinished)
    on_s3 = all(addresses.is_s3(file.location) for file in segment.files)  # It takes any number of downloads at once.
    with storage.writing(path) as draft:
        draft.touch()
        if resumed:
            with suppress(seals.DamagedCache), storage.open_local(unfinished) as start:
                shutil.copyfile(start, draft)
        try:
            with nullcontext() if on_s3 else Gate(segment.limits).passage():
                (_fetch_loose if segment.loose else _fetch_one)(segment, draft, skip_damaged)
        except UserError as error:
            if in_pieces and draft.stat().st_size:
                with storage.writing(unfinished) as start:
                    shutil.copyfile(draft, start)
            raise Refused(str(error)) from None
        size = draft.stat().st_size
    if resumed:
        storage.remove(unfinished)
    return size


def _fetch_loose(segment: Segment, draft: Path, skip_damaged: bool) -> None:
    with zipfile.ZipFile(draft, "a") as archive, tempfile.TemporaryDirectory(prefix="phrasemill-") as folder:
        copy = Path(folder, "download")
        for file in segment.files[len(archive.infolist()) :]:
            with _or_refusal(file, copy, skip_damaged):
                _download(file, copy, segment.limits.retry_seconds)
            archive.write(copy, str(len(archive.infolist())))


def _fetch_one(segment: Segment, draft: Path, skip_damaged: bool) -> None:
    first = segment.files[0]
    with _or_refusal(first, draft, skip_damaged, f"{segment.name} is incomplete: " * (first.offset is not None)):
        if first.offset is None:
            _download(first, draft, segment.limits.retry_seconds)
            return
        ends = list(accumulate((file.size or 0 for file in segment.files), initial=0))
        held = bisect_right(ends, draft.stat().st_size) - 1
        with draft.open("ab") as output:
            output.truncate(ends[held])
            output.writelines(_read_range(file, Gate(segment.limits)) for file in segment.files[held:])


@contextmanager
def _or_refusal(file: File, destination: Path, skip_damaged: bool, context: str = "") -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        if file.lasting_id and not isinstance(error, Missing):  # Common Crawl refuses a client, and not one file.
            raise
        if not skip_damaged:
            raise Unavailable(skippable(error)) from None
        destination.write_bytes(NOT_FETCHED + (context + skippable(error)).encode())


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
        with suppress(seals.DamagedCache), storage.open_local(kept) as copy:
            return parse(copy)
    time.sleep(pause)
    with local_copy(File(url), selection.retry_seconds, first_contact=True) as copy:
        parsed = parse(copy)
        if selection.cache:
            with storage.writing(kept) as draft:
                draft.write_bytes(copy.read_bytes())
    return parsed


def _download(file: File, destination: Path, patience: float, first_contact: bool = False) -> None:
    if addresses.is_s3(file.location):
        s3.download(file.location, destination, file.version)
    else:
        from pipeline.sources import web

        with destination.open("wb") as output:
            web.download(file.location, output, patience, first_contact, file.version)
    _check_size(file, destination.stat().st_size)


def _read_range(file: File, gate: Gate) -> bytes:
    from pipeline.sources import web

    assert file.offset is not None and file.size is not None
    if addresses.is_s3(file.location):
        data = s3.read_range(file.location, file.offset, file.size)
    else:
        gate.pace()
        data = web.read_range(file.location, file.offset, file.size, gate.limits.retry_seconds)
    _check_size(file, len(data))
    return data


def _check_size(file: File, size: int) -> None:
    if file.size not in (None, size):
        raise UserError(
            f"{file.name} gave {size:,} bytes, not the {file.size:,} that were listed, so it was cut or has just "
            "changed. Run again."
        )
