"""Checksums (CRC-32) that cover every byte of the cache's files.

Parquet's own leave out the footer and the headers of pages, and DuckDB does not check them. So a table has a seal in
front of its footer, where no other reader looks: a checksum of each block of the body, and one of all the rest.
"""

import io
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from pipeline.errors import UserError

BLOCK_BYTES, READ_BYTES = 1 << 16, 1 << 18
MARK = b"seal"
SEAL_END = struct.Struct("<QI4s")
"""The size of a table's body, the checksum of the blocks' checksums and the footer, and MARK."""
FRAME = struct.Struct("<QI")
"""The size and the checksum of what follows."""
JSON_START = b'{"seal": "%08x", '
BESIDE = ".seal"
"""Ends the name of the file with a download's checksum. The download stays as it was sent."""
_TABLE = re.compile(r".*/(?:[0-9a-f]{20}|[0-9a-f]{32})(?:\.[\w-]+)*\.parquet")
_LISTING = re.compile(r".*/[0-9a-f]{20}\.json")
_DOWNLOAD = re.compile(r".*/(?:downloads|lists)/[0-9a-f]{32}(?:\.unfinished)?")

suspects: set[str] = set()
"""The paths at which damage was found."""
_trusted: set[tuple[str, int, int]] = set()


class DamagedCache(UserError):
    """A file that is not as it was written."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message, path)  # Both are pickled, so the host of a Lithops worker suspects the path too.
        suspects.add(path)

    def __str__(self) -> str:
        return self.args[0]


def damaged(path: str) -> DamagedCache:
    return DamagedCache(f"{path} was damaged after it was written. Delete it, and repeat the run that made it.", path)


def is_table(path: str) -> bool:
    """Say whether a path is that of a cached table, which is named by its key."""
    return bool(_TABLE.fullmatch(path))


def is_listing(path: str) -> bool:
    """Say whether a path is that of a step's own JSON, and not of one that it exports."""
    return bool(_LISTING.fullmatch(path))


def is_download(path: str) -> bool:
    return bool(_DOWNLOAD.fullmatch(path))


def trust(local: Path) -> None:
    """Note that this process has written or checked a file."""
    _trusted.add(_version(local))


def is_trusted(local: Path) -> bool:
    return _version(local) in _trusted


def forget() -> None:
    """Have every file checked again. A program may start a run days after its last."""
    _trusted.clear()
    suspects.clear()


def _version(local: Path) -> tuple[str, int, int]:
    status = local.stat()
    return str(local), status.st_ino, status.st_mtime_ns


def crc32(data: Any, before: int = 0) -> int:
    from isal import isal_zlib

    return isal_zlib.crc32(data, before)


def _of_blocks(data: bytes) -> bytes:
    view = memoryview(data)
    return b"".join(crc32(view[at : at + BLOCK_BYTES]).to_bytes(4) for at in range(0, len(data), BLOCK_BYTES))


def of_file(local: Path) -> bytes:
    check = 0
    with local.open("rb", buffering=0) as file:
        while data := file.read(READ_BYTES):
            check = crc32(data, check)
    return b"%08x" % check


def _footer(file: BinaryIO) -> tuple[int, bytes]:
    """Return the place and the bytes of a table's footer. The last eight are its length and Parquet's mark."""
    size = file.seek(0, os.SEEK_END)
    file.seek(max(size - 8, 0))
    start = size - 8 - int.from_bytes(file.read(4), "little")
    return (file.seek(start), file.read()) if start >= 0 else (0, b"")


def seal_table(local: Path) -> None:
    with local.open("r+b") as file:
        body, footer = _footer(file)
        file.seek(0)
        blocks = b"".join(_of_blocks(file.read(min(READ_BYTES, body - at))) for at in range(0, body, READ_BYTES))
        file.seek(body)
        file.write(blocks + SEAL_END.pack(body, crc32(blocks + footer), MARK) + footer)


class CheckedTable(io.RawIOBase):
    """A sealed table, of which each read checks the blocks that it touches."""

    def __init__(self, file: BinaryIO, path: str) -> None:
        self._file, self._path, self._at = file, path, 0
        start, footer = _footer(file)
        if start < SEAL_END.size:
            raise damaged(path)
        file.seek(start - SEAL_END.size)
        self._body, check, mark = SEAL_END.unpack(seal_end := file.read(SEAL_END.size))
        size = 4 * -(-self._body // BLOCK_BYTES)
        if mark != MARK or self._body + size + SEAL_END.size != start:
            raise damaged(path)
        file.seek(self._body)
        self._blocks = file.read(size)
        if crc32(self._blocks + footer) != check:
            raise damaged(path)
        self._rest = self._blocks + seal_end + footer

    def readable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._at = offset + (0, self._at, self._body + len(self._rest))[whence]
        return self._at

    def read(self, size: int = -1) -> bytes:
        start, end = self._at, self._body + len(self._rest) if size < 0 else self._at + size
        data = self._of_body(start, min(end, self._body)) if start < self._body else b""
        data += self._rest[max(start - self._body, 0) : max(end - self._body, 0)]
        self._at += len(data)
        return data

    def _of_body(self, start: int, end: int) -> bytes:
        first, last = start // BLOCK_BYTES, -(-end // BLOCK_BYTES)
        offset = self._file.seek(first * BLOCK_BYTES)
        data = self._file.read(min(last * BLOCK_BYTES, self._body) - offset)
        if _of_blocks(data) != self._blocks[4 * first : 4 * last]:
            raise damaged(self._path)
        return data[start - offset : end - offset]


def check_table(local: Path, path: str) -> None:
    """Check all of a table, given a local file with its content. One outside the cache may have no seal."""
    if is_trusted(local):
        return
    with local.open("rb") as file:
        file.seek(max(_footer(file)[0] - len(MARK), 0))
        if file.read(len(MARK)) == MARK or is_table(path):
            table = CheckedTable(file, path)
            while table.read(READ_BYTES):
                pass
    trust(local)


def framed(content: Any) -> list[Any]:
    """Return the bytes of one part of a file whose parts are read alone."""
    return [FRAME.pack(len(content), crc32(content)), content]


def frames(file: Any, size: int, path: str) -> Iterator[bytes]:
    """Yield the content of each part in the next `size` bytes."""
    while size:
        if len(head := file.read(FRAME.size)) < FRAME.size:
            raise damaged(path)
        length, check = FRAME.unpack(head)
        size -= FRAME.size + length
        if size < 0 or crc32(content := file.read(length)) != check:
            raise damaged(path)
        yield content


def sealed_json(content: bytes) -> bytes:
    """Give a JSON object a first entry that is the checksum of the others."""
    return JSON_START % crc32(content) + content[1:]


def unsealed_json(sealed: bytes, path: str) -> bytes:
    if sealed_json(content := b"{" + sealed[len(JSON_START % 0) :]) != sealed:
        raise damaged(path)
    return content
