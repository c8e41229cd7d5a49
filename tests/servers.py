"""Stand-ins on loopback for Common Crawl's hosts and for S3.

Load the fixtures with `pytest_plugins = ["tests.servers"]`. Tests import this first, hence PYTEST_DONT_REWRITE.
"""

import gzip
import hashlib
import json
import logging
import os
import re
import threading
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

import pytest
import tenacity

from pipeline.plan import sizes
from pipeline.sources import download_slots, site_index, web
from pipeline.store import s3, storage
from tests.proxy import serving

CRAWL = "CC-MAIN-2026-08"
FEW_PARTS = 2
"""A crawl's file is taken to be large, so the merge of even one would be split among many tasks."""
NO_SUCH_KEY = b'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>NoSuchKey</Code></Error>'
ACCESS_DENIED = b'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>AccessDenied</Code></Error>'
FORBIDDEN = b"<!DOCTYPE html><html><head><title>403 ERROR</title></head><body>Request blocked.</body></html>"


class Request(NamedTuple):
    path: str
    query: dict[str, str]
    headers: dict[str, str]


class Refuse(NamedTuple):
    """Answer with this instead of the file."""

    status: int
    body: bytes = b""


class Drop(NamedTuple):
    """Announce the whole answer, and hang up after some of it. `then` replaces the file."""

    after: int
    then: bytes | None = None


class WebServer(ThreadingHTTPServer):
    """Serves files with ETags and ranges, a URL index, and the faults that a test asks for."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files: dict[str, bytes] = {}
        self.faults: defaultdict[str, list[Refuse | Drop | None]] = defaultdict(list)
        """For each path, what its next requests meet."""
        self.missing = Refuse(404, NO_SUCH_KEY)
        self.index: dict[str, list[list[dict[str, str]]]] = {}
        """For each site, the pages of the index, each a list of captures."""
        self.ranges = self.etags = True
        self.delay = 0.0
        self._downloads_held = threading.Lock()
        self.requests: list[Request] = []
        self.waiting: list[Request] = []
        self.most_at_once = 0

    def add_crawl(self, contents: list[bytes], segments: int = 1, crawl: str = CRAWL) -> list[str]:
        """Lay files out as Common Crawl does, and return their paths."""
        keys = [
            f"crawl-data/{crawl}/segments/177{number * segments // len(contents)}.10/wet/{number:05}.warc.wet.gz"
            for number in range(len(contents))
        ]
        self.files |= {f"/{key}": content for key, content in zip(keys, contents, strict=True)}
        self.files[f"/crawl-data/{crawl}/wet.paths.gz"] = gzip.compress("".join(f"{key}\n" for key in keys).encode())
        self.files["/collinfo.json"] = json.dumps([{"id": CRAWL}, {"id": "CC-MAIN-2026-04"}]).encode()
        return [f"/{key}" for key in keys]

    def holding_downloads(self) -> AbstractContextManager[object]:
        """Answer no request for a WET file until the block ends."""
        return self._downloads_held

    def asked_for(self, ending: str) -> list[Request]:
        return [request for request in self.requests if request.path.endswith(ending)]


class _Handler(BaseHTTPRequestHandler):
    server: WebServer

    def do_GET(self) -> None:
        server, address = self.server, urlsplit(self.path)
        request = Request(address.path, dict(parse_qsl(address.query)), dict(self.headers))
        server.requests.append(request)
        server.waiting.append(request)
        server.most_at_once = max(server.most_at_once, len(server.waiting))
        if request.path.endswith(".wet.gz"):
            with server.holding_downloads():  # Wait for a test that holds them.
                pass
        time.sleep(server.delay)
        server.waiting.remove(request)
        fault = server.faults[request.path].pop(0) if server.faults[request.path] else None
        if isinstance(fault, Refuse):
            self._send(*fault)
        elif request.path == f"/{CRAWL}-index":
            self._send(*self._look_up(request.query))
        elif request.path in server.files:
            self._send_file(request.path, fault)
        else:
            self._send(*server.missing)

    do_HEAD = do_PUT = do_GET

    def _look_up(self, query: dict[str, str]) -> tuple[int, bytes]:
        pages = self.server.index.get(query["url"], [[]])
        if "showNumPages" in query:
            return 200, json.dumps({"blocks": 5 * len(pages), "pages": len(pages), "pageSize": 5}).encode()
        if (page := int(query.get("page", 0))) >= len(pages):
            return 400, b'{"message": "Page is invalid"}'
        if not pages[page]:
            return 404, b'{"message": "No Captures found"}'
        return 200, "".join(json.dumps(capture) + "\n" for capture in pages[page]).encode()

    def _send_file(self, path: str, drop: Drop | None) -> None:
        content = self.server.files[path]
        etag = f'"{hashlib.md5(content).hexdigest()}"'
        status, headers = 200, {"ETag": etag} if self.server.etags else {}
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if wanted and self.server.ranges and self.headers.get("If-Range", etag) == etag:
            first, last = int(wanted[1]), min(int(wanted[2] or len(content)), len(content) - 1)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(content)}"
            status, content = 206 if first <= last else 416, content[first : last + 1]
        if drop and drop.then:
            self.server.files[path] = drop.then
        self._send(status, content, headers, drop and drop.after)

    def _send(self, status: int, body: bytes, headers: dict[str, str] | None = None, cut: int | None = None) -> None:
        self.send_response(status)
        for name, value in {"Content-Length": str(len(body)), **(headers or {})}.items():
            self.send_header(name, value)
        with suppress(ConnectionError):  # A client that only wanted the headers has gone.
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else body[:cut])

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


@pytest.fixture
def server(monkeypatch: pytest.MonkeyPatch) -> Iterator[WebServer]:
    """A web server. Code in this process does not pause between its requests, and merges in few parts."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(sizes, "PARTS_FOR_CORES", FEW_PARTS)
    monkeypatch.setattr(web, "WAIT", tenacity.wait_fixed(0.01))
    monkeypatch.setattr(site_index, "PAUSE_SECONDS", 0)
    monkeypatch.setattr(download_slots, "RANGE_SECONDS", 0)
    with serving(WebServer()) as running:
        yield running


@pytest.fixture
def few_parts(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    """Variables for the environment of a command, which then merges in few parts too."""
    folder = tmp_path_factory.mktemp("few-parts")
    (folder / "sitecustomize.py").write_text(f"from pipeline.plan import sizes\nsizes.PARTS_FOR_CORES = {FEW_PARTS}\n")
    return {"PYTHONPATH": f"{Path(__file__).parents[1]}{os.pathsep}{folder}"}


def point_aws_at(url: str, monkeypatch: pytest.MonkeyPatch) -> None:
    """Send boto3, here and in child processes, to `url` with dummy keys and none of this machine's settings."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": url,
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_ACCESS_KEY_ID": "testkey",
        "AWS_SECRET_ACCESS_KEY": "testsecret",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_CONFIG_FILE": "no-such-file",
        "AWS_SHARED_CREDENTIALS_FILE": "no-such-file",
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(s3, "FIRST_PAUSE_SECONDS", 1e-6)
    s3._client.cache_clear()


@contextmanager
def moto() -> Iterator[str]:
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    running = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    running.start()
    yield f"http://127.0.0.1:{running.get_host_and_port()[1]}"
    running.stop()


@pytest.fixture(scope="session")
def s3_url() -> Iterator[str]:
    with moto() as url:
        yield url


def new_bucket() -> str:
    """The `s3://` path of a new, empty bucket."""
    name = f"test-{uuid.uuid4().hex}"
    s3._client(os.getpid()).create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture
def bucket(s3_url: str, monkeypatch: pytest.MonkeyPatch) -> str:
    point_aws_at(s3_url, monkeypatch)
    return new_bucket()


def put(path: str, content: bytes) -> None:
    with storage.writing(path) as draft:
        draft.write_bytes(content)
