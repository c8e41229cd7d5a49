"""Objects on S3, through boto3. Targets go through `pipeline.store.storage`, which serves local paths too."""

import io
import os
import random
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple

from pipeline.errors import Missing, Unavailable, UserError, replaced

READ_BYTES, CHUNK_BYTES = 4 << 20, 1 << 18
TAIL_BYTES = 1 << 18
"""The request that opens a file also brings its end: the footer of a table, or all of a small one."""
ATTEMPTS, FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 24, 0.1, 20
"""boto3 gives up after three attempts in three seconds. These outlast two or three minutes of throttling."""
SILENT_SECONDS = 30
BUSY = {408, 429, 500, 502, 503, 504, 509}
"""The statuses of HTTP that are worth another try."""
_TO_READ = "s3:GetObject and s3:ListBucket, without which S3 also refuses a key that does not exist"
_PERMISSIONS = {
    "HeadObject": _TO_READ,
    "GetObject": _TO_READ,
    "ListObjectsV2": "s3:ListBucket",
    "DeleteObject": "s3:DeleteObject",
}
_OF_ONE_OBJECT = {"403", "AccessDenied", "InvalidObjectState"}
"""Other codes of a 403 fault the credentials themselves. The answer to HEAD has no code but its status."""


class Stored(NamedTuple):
    """An object on S3."""

    path: str
    size: int
    etag: str


class _RemoteFile(io.RawIOBase):
    def __init__(self, path: str) -> None:
        with io.BytesIO() as tail:
            self._size = _copy(path, tail, f"-{TAIL_BYTES}")
            self._path, self._at, self._tail = path, 0, tail.getvalue()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._size)[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if (ahead := self._size - len(self._tail) - self._at) > 0:
            data = read_range(self._path, self._at, min(len(buffer), ahead))
        else:
            data = self._tail[-ahead : len(buffer) - ahead]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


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


def download(path: str, destination: Path, etag: str = "") -> None:
    """Copy an object to a local file. With an `etag`, no other version of it will do."""
    with destination.open("wb") as output:
        _copy(path, output, etag=etag)


def upload(source: Path, path: str) -> None:
    with _reaching(path) as (client, bucket, key), source.open("rb") as content:
        client.upload_fileobj(content, bucket, key)


def delete(path: str) -> None:
    with _reaching(path) as (client, bucket, key):
        client.delete_object(Bucket=bucket, Key=key)


def opened(path: str) -> BinaryIO:
    """A seekable file that fetches only the parts that are read."""
    return io.BufferedReader(_RemoteFile(path), READ_BYTES)


def read_range(path: str, offset: int, size: int) -> bytes:
    """Some of the bytes of an object."""
    with io.BytesIO() as output:
        _copy(path, output, f"{offset}-{offset + size - 1}")
        return output.getvalue()


def _copy(path: str, output: IO[bytes], wanted: str = "", etag: str = "") -> int:
    """Write an object, or the range of it that is `wanted`, and return its whole size.

    boto3 tries a request again, but not the reading of its answer. This goes on from the last byte.
    """
    from botocore.exceptions import HTTPClientError, IncompleteReadError
    from urllib3.exceptions import SSLError

    held, rest, attempts = "", wanted, 0
    with _reaching(path) as (client, bucket, key):
        while True:
            answer = client.get_object(Bucket=bucket, Key=key, **{"Range": f"bytes={rest}"} if rest else {})
            whole = f"0-{answer['ContentLength'] - 1}/{answer['ContentLength']}"
            first, last, size = map(int, re.findall(r"\d+", answer.get("ContentRange", whole)))
            with closing(answer["Body"]) as body:
                if etag and answer["ETag"].strip('"') != etag.strip('"'):
                    raise replaced(path)
                if output.tell() and answer["ETag"] != held:  # Another host has written the same table.
                    output.truncate(output.seek(0))
                    rest = wanted
                    continue
                held, start = answer["ETag"], first - output.tell()
                try:
                    output.writelines(body.iter_chunks(CHUNK_BYTES))
                    return size
                except (HTTPClientError, IncompleteReadError, SSLError):
                    if (pause := _pause(attempts := attempts + 1)) is None:
                        raise
            rest = f"{start + output.tell()}-{last}" if output.tell() else wanted
            time.sleep(pause)


def _pause(attempts: int) -> float | None:
    """The seconds to wait after some failed attempts, if another is to follow."""
    if attempts >= int(os.environ.get("AWS_MAX_ATTEMPTS", ATTEMPTS)):
        return None
    return random.uniform(0, min(FIRST_PAUSE_SECONDS * 2**attempts, LONGEST_PAUSE_SECONDS))


def _pause_if_passing(attempts: int, response: Any, caught_exception: Exception | None, **_: Any) -> float | None:
    """boto3's own retries draw on a quota, which a long run under throttling uses up. It then tries nothing twice."""
    from botocore.exceptions import ConnectionError, HTTPClientError

    if response is None:
        return _pause(attempts) if isinstance(caught_exception, ConnectionError | HTTPClientError) else None
    answer, parsed = response
    is_passing = answer.status_code in BUSY or parsed.get("Error", {}).get("Code") == "RequestTimeout"
    return _pause(attempts) if is_passing else None


@cache
def _client(process: int) -> Any:
    """One for each process, since a forked one would share its parent's connections."""
    import boto3
    from botocore.config import Config

    # Some stores that are compatible with S3 take boto3's optional checksums for a bad signature.
    checksums = ("request_checksum_calculation", "response_checksum_validation")
    settings: dict[str, Any] = {name: os.environ.get(f"AWS_{name.upper()}", "when_required") for name in checksums}
    config = Config(retries={"mode": "standard", "total_max_attempts": 1}, read_timeout=SILENT_SECONDS, **settings)
    client = boto3.Session().client("s3", config=config)
    client.meta.events.register("needs-retry.s3", _pause_if_passing)
    return client


@contextmanager
def _reaching(path: str) -> Iterator[tuple[Any, str, str]]:
    """Give the client, the bucket and the key, and put boto3's errors in a user's words."""
    from boto3.exceptions import Boto3Error
    from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError
    from urllib3.exceptions import SSLError

    bucket, _, key = path.removeprefix("s3://").partition("/")
    try:
        yield _client(os.getpid()), bucket, key
    except NoCredentialsError:
        raise UserError(f"{path} cannot be reached without credentials. {_about_credentials(bucket)}") from None
    except ClientError as error:
        status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
        if status == 404:
            raise Missing(f"{path} does not exist ({code}). Check the bucket and the key.") from None
        if status == 416:
            raise Missing(f"{path} is shorter than it should be. Run again.") from None
        if status != 403:
            raise UserError(f"{path}: {error}. Finished work is kept, so run again to go on.") from None
        if code not in _OF_ONE_OBJECT or bucket == "commoncrawl":
            raise UserError(f"{path} was refused ({code}). {_about_credentials(bucket)}") from None
        allow = f"Allow your credentials {_PERMISSIONS.get(error.operation_name, 's3:PutObject')}"
        cure = "Restore it from its archive" if code == "InvalidObjectState" else allow
        raise Unavailable(f"{path} was refused ({code}). {cure}.") from None
    except (BotoCoreError, Boto3Error, SSLError) as error:
        raise UserError(f"{path}: {error}. Check the path, your network and your AWS settings.") from None


def _about_credentials(bucket: str) -> str:
    instead = " Common Crawl over HTTPS, which is the default for --crawl, needs none." * (bucket == "commoncrawl")
    return f"S3 needs AWS credentials that allow it: run `aws configure`, or set AWS_PROFILE.{instead}"
