"""The records of a WET, WARC or ARC file, each one checked to be whole.

warcio parses them. Left to itself it passes a cut file as a short one, so the framing is checked here.
"""

import base64
import hashlib
import logging
from collections.abc import Iterator
from typing import IO

from warcio.exceptions import ArchiveLoadFailed
from warcio.recordloader import ArcWarcRecord, ArcWarcRecordLoader

from pipeline.readers.reading import PAGE_BYTES, Damage, Reading
from pipeline.readers.streams import cut_short, read_exactly, skip

HEADER_BYTES = 1 << 20
RECORD_TYPES = {"warcinfo", "response", "resource", "request", "metadata", "revisit", "conversion", "continuation"}
ONCE_ONLY = {"WARC-Type", "WARC-Record-ID", "WARC-Target-URI", "Content-Type"}
_UNEDITED = "If it was edited or its line ends were converted, use the original. If not, download it again"

logging.getLogger("warcio.recordloader").setLevel(logging.ERROR)  # It warns of every address with a space.


def records(stream: IO[bytes], kind: str, reading: Reading) -> Iterator[tuple[ArcWarcRecord, bytes | None]]:
    """Give each record of a "warc" or "arc" stream with its block, or with None if that is larger than a page."""
    loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)
    reading.unit, reading.number = "record", 1
    line = _next_line(stream)
    while line:
        try:
            header = _Header(stream)
            record = loader.parse_record_stream(header, _whole(line), kind, no_record_parse=True)
        except ArchiveLoadFailed:
            raise Damage("has no header where {place} should start", _UNEDITED) from None
        _check_header(record)
        # Where line ends were converted, those inside the warcinfo record were too, and its length is stale.
        stale = record.rec_type == "warcinfo" and not line.endswith(b"\r\n")
        if not stale:
            yield record, _read_block(stream, record)
            if stream.readline(HEADER_BYTES).strip() and record.rec_type != "arc_header":
                raise Damage("has more text in {place} than its header says", _UNEDITED)
        reading.number += 1
        line = _next_header(stream) if stale else _next_line(stream)


class _Header:
    """The lines of one header: none is cut, and together they are of bounded size."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self._left = stream, HEADER_BYTES

    def readline(self) -> bytes:
        line = self._stream.readline(self._left)
        self._left -= len(line)
        if not self._left:
            raise Damage("has a header without an end in {place}")
        return _whole(line)


def _whole(line: bytes) -> bytes:
    if not line.endswith(b"\n") and len(line) < HEADER_BYTES:
        raise cut_short()
    return line


def _next_line(stream: IO[bytes]) -> bytes:
    """The next line that is not blank, less the byte order mark that an editor may have put before it."""
    while (line := stream.readline(HEADER_BYTES)).isspace():
        pass
    return line.removeprefix(b"\xef\xbb\xbf")


def _next_header(stream: IO[bytes]) -> bytes:
    while (line := _next_line(stream)) and not line.startswith(b"WARC/"):
        if _whole(line).startswith(b"WARC-"):
            raise Damage("has a broken header in {place}")
    return line


def _check_header(record: ArcWarcRecord) -> None:
    # warcio reads a length that is no number as 0, and a record of a garbled type would be lost in silence.
    length = record.rec_headers.get_header("length" if record.format == "arc" else "Content-Length", "")
    if not length.isdecimal():
        raise Damage("gives no length for {place}")
    if record.format == "warc" and record.rec_type not in RECORD_TYPES:
        raise Damage("has no known WARC-Type in {place}")
    once_only = [name for name, _ in record.rec_headers.headers if name in ONCE_ONLY]
    if len(set(once_only)) < len(once_only):
        raise Damage("has two headers run together in {place}")


def _read_block(stream: IO[bytes], record: ArcWarcRecord) -> bytes | None:
    if record.length > PAGE_BYTES:
        skip(stream, record.length)
        return None
    block = read_exactly(stream, record.length)
    algorithm, _, claimed = record.rec_headers.get_header("WARC-Block-Digest", "").partition(":")
    if algorithm in ("sha1", "sha256", "md5") and not _matches(hashlib.new(algorithm, block).digest(), claimed):
        raise Damage("does not match its checksum in {place}", _UNEDITED)
    return block


def _matches(digest: bytes, claimed: str) -> bool:
    """WARC leaves the spelling of a digest open. Base 32 is the custom."""
    spellings = (base64.b32encode, base64.b16encode, base64.b64encode, base64.urlsafe_b64encode)
    wanted = claimed.rstrip("=").upper().encode()
    return any(spell(digest).rstrip(b"=").upper() == wanted for spell in spellings)
