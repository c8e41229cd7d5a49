"""Every read and write of a target. A path is a string, local or `s3://`, and a file appears whole or not at all."""

import errno
import io
import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa

from pipeline.errors import Refused, UserError

S3_READ_BYTES = 4 << 20
S3_ATTEMPTS = 20
"""boto3 gives up after three attempts in three seconds. Twenty outlast two or three minutes of throttling."""
_surveyed: dict[str, bool] = {}


class Missing(UserError):
    """There is no file at a path or an address."""


class Stored(NamedTuple):
    """An object on S3."""

    path: str
    size: int
    etag: str


class _RemoteFile(io.RawIOBase):
    def __init__(self, stored: Stored) -> None:
        self._stored, self._at = stored, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._stored.size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        size = max(min(len(buffer), self._stored.size - self._at), 0)
        if size:
            buffer[:size] = read_range(self._stored.path, self._at, size)
        self._at += size
        return size


def is_s3(path: str) -> bool:
    return path.startswith("s3://")


def survey(paths: Iterable[str]) -> None:
    """Find out which of many paths exist, with a few listings and no request for each.

    `exists` uses each answer once.
    """
    remote = set(filter(is_s3, paths))
    found = {stored.path for folder in {path.rpartition("/")[0] for path in remote} for stored in listing(f"{folder}/")}
    _surveyed.update({path: path in found for path in remote})


def exists(path: str) -> bool:
    if path in _surveyed:
        return _surveyed.pop(path)
    return describe(path) is not None if is_s3(path) else os.path.isfile(path)


def size(path: str) -> int | None:
    """The size of a file, if it is there."""
    if is_s3(path):
        return stored.size if (stored := describe(path)) else None
    return os.path.getsize(path) if os.path.isfile(path) else None


def folder(path: str) -> str:
    """The path of a folder in full, with no slash at its end."""
    return path.rstrip("/") if "://" in path else os.path.abspath(os.path.expanduser(path))


def check_writable(path: str, flag: str) -> None:
    """Refuse a folder that cannot be written or made."""
    if is_s3(path):
        next(listing(f"{path}/"), None)
        return
    if "://" in path:
        raise UserError(f"{flag} takes a folder or an s3:// prefix, and got another kind of address.")
    nearest = next(place for place in (Path(path), *Path(path).parents) if os.path.lexists(place))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise UserError(f"{flag} cannot be used, since {nearest} is not a folder that you can write to.")


@contextmanager
def reading(path: str) -> Iterator[Path]:
    """Give a local file with the content of `path`, for as long as the block lasts."""
    if not is_s3(path):
        yield Path(path)
        return
    with _scratch_file() as copy:
        download(path, copy)
        yield copy


@contextmanager
def seeking(path: str) -> Iterator[str | BinaryIO]:
    """Give something to open for reading a few parts of a file. From S3, only those parts are fetched."""
    if not is_s3(path):
        yield path
        return
    if (stored := describe(path)) is None:
        raise Missing(f"{path} does not exist. If the cache was cleaned during the run, run again.")
    with io.BufferedReader(_RemoteFile(stored), S3_READ_BYTES) as file:
        yield file


@contextmanager
def reading_part(path: str, offset: int, size: int) -> Iterator[Any]:
    """Give a stream of some of a file's bytes."""
    with pa.BufferReader(read_range(path, offset, size)) if is_s3(path) else pa.OSFile(path) as file:
        yield file if is_s3(path) else file.get_stream(offset, size)


def read_json(path: str) -> Any:
    with reading(path) as local:
        return json.loads(local.read_bytes())


@contextmanager
def writing(path: str) -> Iterator[Path]:
    """Give a local file to write. It becomes `path` when the block ends, and is removed if the block fails."""
    if is_s3(path):
        with _scratch_file() as draft:
            yield draft
            with _s3(path) as (client, bucket, key), draft.open("rb") as content:
                client.upload_fileobj(content, bucket, key)
        return
    final = Path(path)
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
    if is_s3(path):
        with _s3(path) as (client, bucket, key):
            client.delete_object(Bucket=bucket, Key=key)
    else:
        Path(path).unlink(missing_ok=True)


def describe(path: str) -> Stored | None:
    """The object at an `s3://` path, if there is one."""
    try:
        with _s3(path) as (client, bucket, key):
            found = client.head_object(Bucket=bucket, Key=key)
    except Missing:
        return None
    return Stored(path, found["ContentLength"], found["ETag"])


def listing(prefix: str) -> Iterator[Stored]:
    """Every object whose `s3://` path starts with `prefix`."""
    with _s3(prefix) as (client, bucket, key):
        for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key):
            for found in page.get("Contents", ()):
                yield Stored(f"s3://{bucket}/{found['Key']}", found["Size"], found["ETag"])


def walk(root: str) -> Iterator[tuple[str, int]]:
    """The path inside `root`, and the size, of each file under it. Links are not followed."""
    if is_s3(root):
        yield from ((stored.path[len(root) + 1 :], stored.size) for stored in listing(f"{root}/"))
        return
    for parent, _, names in os.walk(root):
        for path in (Path(parent, name) for name in names):
            if not path.is_symlink():
                yield path.relative_to(root).as_posix(), path.stat().st_size


def download(path: str, destination: Path) -> None:
    """Copy an object to a local file. boto3 retries dropped connections and checks the size."""
    with _s3(path) as (client, bucket, key):
        client.download_file(bucket, key, str(destination))


def read_range(path: str, offset: int, size: int) -> bytes:
    """Some of the bytes of an object."""
    with _s3(path) as (client, bucket, key):
        return client.get_object(Bucket=bucket, Key=key, Range=f"bytes={offset}-{offset + size - 1}")["Body"].read()


@contextmanager
def _scratch_file() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="phrasemill-") as folder:
        yield Path(folder, "file")


@cache
def _client(process: int) -> Any:
    """One for each process, since a forked one would share its parent's connections."""
    import boto3
    from botocore.config import Config

    attempts = int(os.environ.get("AWS_MAX_ATTEMPTS", S3_ATTEMPTS))
    return boto3.Session().client("s3", config=Config(retries={"mode": "standard", "total_max_attempts": attempts}))


@contextmanager
def _s3(path: str) -> Iterator[tuple[Any, str, str]]:
    """Give the client, the bucket and the key, and put boto3's errors in a user's words."""
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

    bucket, _, key = path.removeprefix("s3://").partition("/")
    advice = "S3 needs AWS credentials that allow it: run `aws configure`, or set AWS_PROFILE."
    advice += " Common Crawl over HTTPS, which is the default for --crawl, needs none."
    try:
        yield _client(os.getpid()), bucket, key
    except NoCredentialsError:
        raise UserError(f"{path} cannot be reached without credentials. {advice}") from None
    except ClientError as error:
        status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
        if status == 404:
            raise Missing(f"{path} does not exist ({code}). Check the bucket and the key.") from None
        if status == 403:
            raise UserError(f"{path} was refused ({code}). {advice}") from None
        raise UserError(f"{path}: {error}. Finished work is kept, so run again to go on.") from None
    except (BotoCoreError, Boto3Error) as error:
        raise UserError(f"{path}: {error}. Check the path, your network and your AWS settings.") from None
