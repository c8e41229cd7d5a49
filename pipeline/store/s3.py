"""Objects on S3, through boto3. Targets go through `pipeline.store.storage`, which serves local paths too."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from pipeline.errors import Missing, UserError

READ_BYTES = 4 << 20
ATTEMPTS = 20
"""boto3 gives up after three attempts in three seconds. Twenty outlast two or three minutes of throttling."""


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


def describe(path: str) -> Stored | None:
    """The object at an `s3://` path, if there is one."""
    try:
        with _reaching(path) as (client, bucket, key):
            found = client.head_object(Bucket=bucket, Key=key)
    except Missing:
        return None
    return Stored(path, found["ContentLength"], found["ETag"])


def listing(prefix: str) -> Iterator[Stored]:
    """Every object whose `s3://` path starts with `prefix`."""
    with _reaching(prefix) as (client, bucket, key):
        for page in client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=key):
            for found in page.get("Contents", ()):
                yield Stored(f"s3://{bucket}/{found['Key']}", found["Size"], found["ETag"])


def download(path: str, destination: Path) -> None:
    """Copy an object to a local file. boto3 retries dropped connections and checks the size."""
    with _reaching(path) as (client, bucket, key):
        client.download_file(bucket, key, str(destination))


def upload(source: Path, path: str) -> None:
    with _reaching(path) as (client, bucket, key), source.open("rb") as content:
        client.upload_fileobj(content, bucket, key)


def delete(path: str) -> None:
    with _reaching(path) as (client, bucket, key):
        client.delete_object(Bucket=bucket, Key=key)


def opened(stored: Stored) -> BinaryIO:
    """A seekable file that fetches only the parts that are read."""
    return io.BufferedReader(_RemoteFile(stored), READ_BYTES)


def read_range(path: str, offset: int, size: int) -> bytes:
    """Some of the bytes of an object."""
    with _reaching(path) as (client, bucket, key):
        return client.get_object(Bucket=bucket, Key=key, Range=f"bytes={offset}-{offset + size - 1}")["Body"].read()


@cache
def _client(process: int) -> Any:
    """One for each process, since a forked one would share its parent's connections."""
    import boto3
    from botocore.config import Config

    attempts = int(os.environ.get("AWS_MAX_ATTEMPTS", ATTEMPTS))
    return boto3.Session().client("s3", config=Config(retries={"mode": "standard", "total_max_attempts": attempts}))


@contextmanager
def _reaching(path: str) -> Iterator[tuple[Any, str, str]]:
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
