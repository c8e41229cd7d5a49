"""A proxy on loopback that drops, stalls and throttles, in front of another server on loopback."""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple
from urllib.parse import urlsplit

FAULTS = ("drop", "hang up", "throttle", "stall")
"""Half an answer; no answer to a request that was carried out; 503; half an answer, and then silence."""
SLOW_DOWN = b"<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>"


class Passed(NamedTuple):
    method: str
    path: str
    headers: dict[str, str]
    fault: str | None


class Proxy(ThreadingHTTPServer):
    def __init__(self, target: str) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.target = f"http://127.0.0.1:{self.server_port}", urlsplit(target).netloc
        self.fault: Callable[[str, str], str | None] = lambda method, path: None
        """Chooses what a request meets."""
        self.passed: list[Passed] = []

    def plan(self, method: str, *faults: str | None) -> None:
        """Let the next requests of one method meet these faults in turn."""
        waiting = iter(faults)
        self.fault = lambda asked, path: next(waiting, None) if asked == method else None

    def paths(self, method: str) -> list[str]:
        return [each.path for each in self.passed if each.method == method]


class _Handler(BaseHTTPRequestHandler):
    server: Proxy
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError):  # The client gave up, or was killed.
            super().handle()

    def do_GET(self) -> None:
        size = int(self.headers.get("Content-Length", 0))
        if len(sent := self.rfile.read(size)) < size:
            raise ConnectionError
        fault = self.server.fault(self.command, self.path)
        self.server.passed.append(Passed(self.command, self.path, dict(self.headers), fault))
        status, headers, body = (503, {}, SLOW_DOWN) if fault == "throttle" else self._forward(sent)
        self.close_connection = fault not in (None, "throttle")
        if fault == "hang up":
            return
        self.send_response_only(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.send_header("Connection", "close" if self.close_connection else "keep-alive")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if fault in ("drop", "stall") else body)
        if fault == "stall":
            self.rfile.read(1)

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET

    def _forward(self, sent: bytes) -> tuple[int, dict[str, str], bytes]:
        with closing(HTTPConnection(self.server.target)) as connection:
            asked = {name: value for name, value in self.headers.items() if name != "Expect"}
            connection.request(self.command, self.path, sent, asked)
            answer = connection.getresponse()
            headers = {name.title(): value for name, value in answer.getheaders()}
            for name in "Connection", "Transfer-Encoding":
                headers.pop(name, None)
            return answer.status, headers, answer.read()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


@contextmanager
def serving(server: Any) -> Iterator[Any]:
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
