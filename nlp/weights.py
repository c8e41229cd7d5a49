"""Find and load the shipped models."""

import hashlib
import re
import struct
import zipfile
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

FOLDER = Path(str(files("phrasemill_models")))
ZIP_HEADER = struct.Struct("<26xHH")
"""What stands before a member of a zip file. It ends with the sizes of the name and the extra field that follow."""


def load(model: str) -> dict[str, "NDArray[Any]"]:
    """Return the arrays of `models/<model>.npz`. `numpy.load` would copy each twice, and work out its CRC."""
    from numpy.lib.format import read_array  # Checksums, which every run asks for, need no NumPy.

    with (FOLDER / f"{model}.npz").open("rb") as file, zipfile.ZipFile(file) as archive:
        return {
            member.filename.removesuffix(".npy"): read_array(
                _at_content(file, member) if member.compress_type == zipfile.ZIP_STORED else archive.open(member)
            )
            for member in archive.infolist()
        }


def _at_content(file: IO[bytes], member: zipfile.ZipInfo) -> IO[bytes]:
    file.seek(member.header_offset)
    file.seek(sum(ZIP_HEADER.unpack(file.read(ZIP_HEADER.size))), 1)
    return file


@cache
def checksum(model: str) -> str:
    """Return a hash of a model's file, for cache keys. Like bytecode, it is kept until the file changes."""
    path, kept = FOLDER / f"{model}.npz", FOLDER / "__pycache__" / f"{model}.sha256"
    found = path.stat()
    stamp = f"{found.st_size} {found.st_mtime_ns} {found.st_ctime_ns} {found.st_ino} "
    with suppress(OSError, ValueError):
        if known := re.fullmatch(stamp + "([0-9a-f]{16})", kept.read_text("ascii")):
            return known[1]
    with path.open("rb") as file:
        hashed = hashlib.file_digest(file, "sha256").hexdigest()[:16]
    with suppress(OSError):
        kept.parent.mkdir(exist_ok=True)
        kept.write_text(stamp + hashed, "ascii")
    return hashed
