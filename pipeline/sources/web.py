"""Requests over HTTP: patient with a busy server or a dropped connection, and stopped at once by a refusal."""

import logging
import os
import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from typing import IO, NamedTuple, TypeVar

import requests
import tenacity
import urllib3

from pipeline.addresses import shown
from pipeline.errors import Missing, Unavailable, UserError, replaced
from pipeline.store.s3 import BUSY

WAIT = tenacity.wait_fixed(1) + tenacity.wait_random_exponential(multiplier=0.25, max=30)
"""Common Crawl asks for many retries, at most one a second."""
TIMEOUT_SECONDS = (15, 60)
UNREACHED_ATTEMPTS = 4
"""A host that has never answered this run is more likely misspelled, or we are offline, than it is busy."""
CHUNK_BYTES = 1 << 18

_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+|\*)")
_log = logging.getLogger("phrasemill")
T = TypeVar("T")


class NotFound(Missing):
    """A 404, with the start of its body."""

    body = b""


class Probe(NamedTuple):
    size: int | None
    version: str
    """The ETag or else the time of change, or "" if the server gives neither."""


class _Passing(Exception):
    """A fault that is worth another try. The libraries' own messages hold the address with its secrets."""


class _Unreached(_Passing):
    """No connection was made."""


def probe(url: str, patience: float) -> Probe:
    """Ask for a file's size and version. A link that is signed for GET refuses HEAD, so ask for its first byte."""

    def attempt() -> Probe:
        with _get(url, {"Range": "bytes=0-0"}) as response:
            return Probe(0 if response.status_code == 416 else _whole_size(response), _version(response))

    return _patiently(attempt, url, patience, first_contact=True)


def download(url: str, output: IO[bytes], patience: float, first_contact: bool = False, listed: str = "") -> None:
    """Write a whole file to `output`. After a dropped connection, go on from the last byte if the file is the same.

    If its `listed` version is a strong ETag, no other will do. Other versions may change while the content does not.
    """
    held = ""

    def attempt() -> None:
        nonlocal held
        resumable = output.tell() and held and not held.startswith("W/")
        with _get(url, {"Range": f"bytes={output.tell()}-", "If-Range": held} if resumable else {}) as response:
            if listed.startswith('"') and response.headers.get("ETag", listed).removeprefix("W/") != listed:
                raise replaced(shown(url))
            follows = _start(response) == output.tell() and _version(response) == held
            if response.status_code == 200 or not follows:
                output.seek(0)
                output.truncate()
                if response.status_code != 200:
                    raise _Passing("a range other than the one asked for")
            held = _version(response)
            while chunk := response.raw.read1(CHUNK_BYTES, decode_content=False):
                output.write(chunk)
            if _whole_size(response) not in (None, output.tell()):
                raise _Passing("fewer bytes than it announced")

    _patiently(attempt, url, patience, first_contact)


def read_range(url: str, offset: int, size: int, patience: float) -> bytes:
    """Some of the bytes of a file."""

    def attempt() -> bytes:
        with _get(url, {"Range": f"bytes={offset}-{offset + size - 1}"}) as response:
            if _start(response) != offset:
                raise UserError(f"{shown(url)} did not give the bytes asked for. Use a --data-url that serves ranges.")
            return response.raw.read(decode_content=False)

    return _patiently(attempt, url, patience)


@cache
def _session(process: int) -> requests.Session:
    """One for each process, since a forked one would share its parent's connections."""
    session = requests.Session()
    agent = f"phrasemill/{version('phrasemill')} (noun phrase statistics) {requests.utils.default_user_agent()}"
    session.headers.update({"User-Agent": agent, "Accept-Encoding": "identity"})
    return session


def _get(url: str, headers: dict[str, str]) -> requests.Response:
    try:
        response = _session(os.getpid()).get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    except requests.exceptions.SSLError:
        raise _Unreached("no secure connection; for a private authority, set REQUESTS_CA_BUNDLE") from None
    except requests.ConnectionError as error:
        dropped = error.args and isinstance(error.args[0], urllib3.exceptions.ProtocolError)
        raise (_Passing("a dropped connection") if dropped else _Unreached("no connection")) from None
    except requests.Timeout:
        raise _Passing("no answer in time") from None
    except (requests.RequestException, urllib3.exceptions.LocationValueError) as error:
        raise UserError(f"{shown(url)} cannot be fetched ({type(error).__name__}). Check the address.") from None
    if response.status_code in (200, 206) or (response.status_code == 416 and "Range" in headers):
        return response
    with response:
        raise _refusal(shown(url), response)


def _refusal(name: str, response: requests.Response) -> Exception:
    status = f"{response.status_code} {response.reason}".strip()
    if response.status_code in BUSY:
        return _Passing(status)
    if response.status_code in (404, 410):
        missing = NotFound(f"{name} does not exist ({status}). Check the address.")
        missing.body = response.raw.read(4096)
        return missing
    limited = "From Common Crawl, that means you are probably rate limited: wait, then run again with a lower "
    limited += "--downloads. Finished work is kept. Elsewhere, check"
    cure = limited if response.status_code == 403 else "Check"
    kind = UserError if response.status_code == 407 else Unavailable  # A proxy refuses every file alike.
    return kind(f"{name} was refused ({status}). {cure} the address and your access to it.")


def _patiently(attempt: Callable[[], T], url: str, patience: float, first_contact: bool = False) -> T:
    fault_since: list[float] = []

    def cause(state: tenacity.RetryCallState) -> BaseException | None:
        error = state.outcome and state.outcome.exception()
        return error if isinstance(error, _Passing) else _Passing("a dropped connection")

    def give_up(state: tenacity.RetryCallState) -> bool:
        if first_contact and isinstance(cause(state), _Unreached) and state.attempt_number >= UNREACHED_ATTEMPTS:
            return True
        fault_since.append(state.seconds_since_start or 0)  # Time spent on a long first try is not time spent waiting.
        return fault_since[-1] - fault_since[0] >= patience

    def tell(state: tenacity.RetryCallState) -> None:
        if state.attempt_number % 10 == 3:
            _log.warning("%s gave %s. Trying again for up to %d seconds.", shown(url), cause(state), patience)

    def fail(state: tenacity.RetryCallState) -> T:
        raise UserError(
            f"{shown(url)} gave {cause(state)}, after {state.attempt_number} tries. Check the address and your "
            "network, then run again, or raise --retry-seconds. Finished work is kept."
        )

    passing = tenacity.retry_if_exception_type((_Passing, urllib3.exceptions.HTTPError))
    return tenacity.Retrying(retry=passing, wait=WAIT, stop=give_up, before_sleep=tell, retry_error_callback=fail)(
        attempt
    )


def _version(response: requests.Response) -> str:
    return response.headers.get("ETag") or response.headers.get("Last-Modified", "")


def _start(response: requests.Response) -> int | None:
    """Where in the file a partial answer starts."""
    part = _RANGE.fullmatch(response.headers.get("Content-Range", ""))
    return int(part[1]) if part and response.status_code == 206 else None


def _whole_size(response: requests.Response) -> int | None:
    part = _RANGE.fullmatch(response.headers.get("Content-Range", ""))
    size = part[2] if part else response.headers.get("Content-Length", "")
    return int(size) if size.isdecimal() else None
