"""Every read and write of a target. A path is a string, local or `s3://`, and a file appears whole or not at all.

The cache's tables and downloads are sealed as they are written, and reading a damaged one raises `DamagedCache`.
"""

import errno
import json
import os
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from pipeline.addresses import is_s3
from pipeline.errors import Missing, Refused, UserError
from pipeline.store import s3, seals


class _Workspace(NamedTuple):
    scratch: str
    to_delete: Callable[[str], bool]
    written: dict[str, str]
    """For each path, its file on this machine."""


_listed: dict[str, bool] = {}
_workspaces: dict[str, _Workspace] = {}


@contextmanager
def workspace(paths: Iterable[str], to_delete: Callable[[str], bool]) -> Iterator[None]:
    """Keep at hand what the block writes at some paths, or beside them under other endings.

    Such a file is never fetched back from S3. One that is `to_delete` never goes there, and lasts as long as the block.
    """
    stems = set(map(_stem, paths))
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as scratch:
        space = _Workspace(scratch, to_delete, {})
        _workspaces.update(dict.fromkeys(stems, space))
        try:
            yield
        finally:
            for stem in stems:
                _workspaces.pop(stem, None)
            for path in filter(to_delete, space.written):
                Path(space.written[path]).unlink(missing_ok=True)


def _stem(path: str) -> str:
    parent, _, name = path.rpartition("/")
    return f"{parent}/{name.partition('.')[0]}"


def _nearest(path: str) -> str:
    """Where to read a file: in a workspace, if one holds it."""
    space = _workspaces.get(_stem(path))
    return space.written.get(path, path) if space else path


def list_existing(paths: Iterable[str]) -> None:
    """Find out which of many paths exist, with a few listings and no request for each.

    `exists` uses each answer once.
    """
    remote = set(filter(is_s3, paths))
    found = {
        stored.path for folder in {path.rpartition("/")[0] for path in remote} for stored in s3.listing(f"{folder}/")
    }
    _listed.update({path: path in found for path in remote})


def exists(path: str) -> bool:
    if (path := _nearest(path)) in _listed:
        return _listed.pop(path)
    return size(path) is not None


def size(path: str) -> int | None:
    """The size of a file, if it is there."""
    if is_s3(path := _nearest(path)):
        return stored.size if (stored := s3.describe(path)) else None
    return os.path.getsize(path) if os.path.isfile(path) else None


def folder(path: str) -> str:
    """The path of a folder in full, with no slash at its end."""
    return path.rstrip("/") if "://" in path else os.path.abspath(os.path.expanduser(path))


def check_writable(path: str, flag: str) -> None:
    """Refuse a folder that cannot be written or made."""
    if is_s3(path):
        next(s3.listing(f"{path}/"), None)
        return
    if "://" in path:
        raise UserError(f"{flag} takes a folder or an s3:// prefix, and got another kind of address.")
    nearest = next(place for place in (Path(path), *Path(path).parents) if os.path.lexists(place))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UserError(f"{flag} cannot be used, since {nearest} is not a folder that you can write to.")


@contextmanager
def open_local(path: str) -> Iterator[Path]:
    """Give a local file with the content of `path`, for as long as the block lasts."""
    with ExitStack() as stack:
        if is_s3(nearest := _nearest(path)):
            s3.download(nearest, local := stack.enter_context(_scratch_file()))
        else:
            local = Path(nearest)
        if seals.is_table(path):
            seals.check_table(local, path)
        elif seals.is_download(path) and not seals.is_trusted(local):
            # One that 0.2.0 fetched has no seal, and is still of use.
            with suppress(FileNotFoundError, Missing), open_local(path + seals.BESIDE) as seal:
                if seal.read_bytes() != seals.of_file(local):
                    raise seals.damaged(path)
        yield local


@contextmanager
def seeking(path: str) -> Iterator[Any]:
    """Give something to open for reading a few parts of a table. Only those parts are fetched and checked."""
    if not is_s3(nearest := _nearest(path)) and seals.is_trusted(Path(nearest)):
        yield nearest
        return
    with s3.opened(nearest) if is_s3(nearest) else open(nearest, "rb") as file:
        yield seals.CheckedTable(file, path) if seals.is_table(path) else file


def read_frames(path: str, offset: int, size: int) -> Iterator[bytes]:
    """Yield the `seals.framed` parts in some bytes of a file. From S3, only those bytes are fetched."""
    nearest = _nearest(path)
    with pa.BufferReader(s3.read_range(nearest, offset, size)) if is_s3(nearest) else pa.OSFile(nearest) as file:
        file.seek(0 if is_s3(nearest) else offset)
        yield from seals.frames(file, size, path)


def read_json(path: str) -> Any:
    with open_local(path) as local:
        return json.loads(local.read_bytes())


def read_sealed_json(path: str) -> dict[str, Any]:
    with open_local(path) as local:
        return json.loads(seals.unsealed_json(local.read_bytes(), path))


def write_sealed_json(path: str, entries: Mapping[str, Any]) -> None:
    with writing(path) as draft:
        draft.write_bytes(seals.sealed_json(json.dumps(entries).encode()))


@contextmanager
def writing(path: str) -> Iterator[Path]:
    """Give a local file to write. It becomes `path` when the block ends, and is removed if the block fails."""
    space = _workspaces.get(_stem(path))
    is_kept = not (space and space.to_delete(path))
    with ExitStack() as stack:
        if not is_s3(path):
            final = Path(path)
        else:
            final = Path(space.scratch, uuid.uuid4().hex) if space else stack.enter_context(_scratch_file())
        with _drafting(final, path) as draft:
            yield draft
            if seals.is_table(path):
                seals.seal_table(draft)
            elif seals.is_download(path) and is_kept:
                with writing(path + seals.BESIDE) as seal:
                    seal.write_bytes(seals.of_file(draft))
        with suppress(FileNotFoundError):  # CleanCache may have been quicker.
            seals.trust(final)
        if is_s3(path) and is_kept:
            s3.upload(final, path)
    if space:
        space.written[path] = str(final)


@contextmanager
def _drafting(final: Path, path: str) -> Iterator[Path]:
    draft = final.with_name(f".{final.name}.{uuid.uuid4().hex}.tmp")
    try:
        final.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(final)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise disk_full(path) from None
        raise
    finally:
        draft.unlink(missing_ok=True)


def disk_full(path: str) -> Refused:
    return Refused(f"The disk filled up while {path} was written. Free some room, and run again to go on from there.")


def remove(path: str) -> None:
    """Remove a file, if it is there."""
    if space := _workspaces.get(_stem(path)):
        space.written.pop(path, None)
    if is_s3(path):
        s3.delete(path)
    else:
        Path(path).unlink(missing_ok=True)
    if seals.is_download(path):
        remove(path + seals.BESIDE)


def walk(root: str) -> Iterator[tuple[str, int]]:
    """The path inside `root`, and the size, of each file under it. Links are not followed."""
    if is_s3(root):
        yield from ((stored.path[len(root) + 1 :], stored.size) for stored in s3.listing(f"{root}/"))
        return
    for parent, _, names in os.walk(root):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                yield path.relative_to(root).as_posix(), path.stat().st_size


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder:
        yield Path(folder, "file")
