"""The records of a WET, WARC or ARC file, each one checked to be whole.

Left to themselves, warcio and FastWARC pass a cut file as a short one, so the framing is read here.
"""

import base64
import difflib
import hashlib
import re
from collections.abc import Iterator
from typing import IO, NamedTuple

from pipeline.readers.context import PAGE_BYTES, Damage, ReadContext
from pipeline.readers.unpacking.streams import cut_short, read_exactly, skip

HEADER_BYTES = 1 << 20
RECORD_TYPES = {"warcinfo", "response", "resource", "request", "metadata", "revisit", "conversion", "continuation"}
_ONCE_ONLY = ("warc-type", "warc-record-id", "warc-target-uri", "content-type")
_UNEDITED = "If it was edited or its line ends were converted, use the original. If not, download it again"

_FIELD = re.compile(r"^([^:\s]+)[ \t]*:[ \t]*(.*\S|)", re.MULTILINE)
_FOLD = re.compile(r"\r?\n[ \t]+")
_ARC_LINE = re.compile(r"(.*) \S* (\S*) (\S*) (\S*)")
_ARC_DATE = re.compile(r"(\d{4})" + r"(\d\d)" * 5)
_SHA1_IN_BASE_32 = re.compile("[A-Z2-7]{32}")
_AS_DIGITS = str.maketrans("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", "0123456789abcdefghijklmnopqrstuv")


class Record(NamedTuple):
    kind: str
    header: dict[str, str]
    """By WARC's names in lower case, for ARC too."""
    block: bytes | None
    """None if it is larger than a page."""

    @property
    def url(self) -> str:
        """Some versions of wget put it in angle brackets."""
        return self.header.get("warc-target-uri", "").removeprefix("<").removesuffix(">").replace(" ", "%20")


def records(stream: IO[bytes], is_arc: bool, context: ReadContext) -> Iterator[Record]:
    context.unit, context.number = "record", 1
    line = _next_line(stream)
    while line:
        header = _arc_header(_whole(line)) if is_arc else _warc_header(_whole(line), stream)
        kind, length = header.get("warc-type", ""), header.get("content-length", "")
        if not length.isdecimal() or len(length) > 18:
            raise Damage("gives no length for {place}")
        if kind not in RECORD_TYPES and _is_garbled(kind):
            raise Damage("has no known WARC-Type in {place}")
        if kind == "warcinfo" and not is_arc and not line.endswith(b"\r\n"):
            # Where line ends were converted, those inside this record were too, and its length is stale.
            context.number += 1
            line = _next_header(stream)
            continue
        yield Record(kind, header, _block(stream, int(length), {} if kind == "revisit" else header))
        if stream.readline(HEADER_BYTES).strip() and not line.startswith(b"filedesc:"):
            raise Damage("has more text in {place} than its header says", _UNEDITED)
        context.number += 1
        line = _next_line(stream)


def _warc_header(first: bytes, stream: IO[bytes]) -> dict[str, str]:
    if not first.startswith((b"WARC/1.", b"WARC/0.")):
        raise Damage("has no header where {place} should start", _UNEDITED)
    lines, left = [], HEADER_BYTES
    while (line := stream.readline(left)).strip():
        lines.append(line)
        left -= len(line)
    if not line.endswith(b"\n"):
        raise cut_short() if left else Damage("has a header without an end in {place}")
    text = b"".join(lines).decode(errors="replace")
    fields = _FIELD.findall(text)
    fields = fields if len(fields) == len(lines) else _FIELD.findall(_FOLD.sub(" ", text))
    header = {name.lower(): value for name, value in fields}
    if len(header) < len(fields) and any([name.lower() for name, _ in fields].count(one) > 1 for one in _ONCE_ONLY):
        raise Damage("has two headers run together in {place}")
    return header


def _arc_header(line: bytes) -> dict[str, str]:
    if not (found := _ARC_LINE.fullmatch(line.rstrip().decode(errors="replace"))):
        raise Damage("has no header where {place} should start", _UNEDITED)
    url, date, media_type, length = found.groups()
    return {
        "warc-type": "warcinfo" if url.startswith("filedesc:") else "response",
        "warc-target-uri": url,
        "warc-date": _ARC_DATE.sub(r"\1-\2-\3T\4:\5:\6Z", date),
        "content-type": media_type,
        "content-length": length,
    }


def _is_garbled(kind: str) -> bool:
    """The standard lets a file have types of its own. One that is nearly a known type is more likely a lost page."""
    return not re.fullmatch(r"[A-Za-z_.-]{4,60}[0-9]*", kind) or bool(
        difflib.get_close_matches(kind.lower(), RECORD_TYPES, cutoff=0.8)
    )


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


def _block(stream: IO[bytes], length: int, header: dict[str, str]) -> bytes | None:
    """A revisit is given no header to be checked by, since wget gives it the digest of no bytes at all."""
    if length > PAGE_BYTES:
        skip(stream, length)
        return None
    block = read_exactly(stream, length)
    algorithm, _, claimed = header.get("warc-block-digest", "").partition(":")
    if algorithm in ("sha1", "sha256", "md5") and not _matches(hashlib.new(algorithm, block).digest(), claimed):
        raise Damage("does not match its checksum in {place}", _UNEDITED)
    return block


def _matches(digest: bytes, claimed: str) -> bool:
    """WARC leaves the spelling of a digest open. Base 32 is the custom, and `base64` is slow at it."""
    if len(digest) == 20 and _SHA1_IN_BASE_32.fullmatch(claimed):
        return int(claimed.translate(_AS_DIGITS), 32) == int.from_bytes(digest)
    spellings = (base64.b32encode, base64.b16encode, base64.b64encode, base64.urlsafe_b64encode)
    wanted = claimed.rstrip("=").upper().encode()
    return any(spell(digest).rstrip(b"=").upper() == wanted for spell in spellings)
