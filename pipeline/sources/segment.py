"""What a run reads: files, and the segments that they are grouped in."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

from pipeline.sources.addresses import is_remote, shown


@dataclass(frozen=True)
class File:
    """One local or remote file, or a range of its bytes."""

    location: str = field(repr=False)
    """An absolute path or an address. An address may hold a password, so show `name` instead."""
    size: int | None = None
    version: str = ""
    """Whatever changes when the content does: the times of a local file, the ETag of a remote one."""
    offset: int | None = None
    """Where the `size` bytes start, if they are only a part of the file."""
    named: bool = True
    """False for a file that turned up in a folder or a glob, and so may well be something other than pages."""

    @property
    def name(self) -> str:
        return shown(self.location)

    @property
    def remote(self) -> bool:
        return is_remote(self.location)


@dataclass(frozen=True)
class Segment:
    """The unit of work and of caching: one file of many pages, or one folder's loose pages in path order."""

    name: str = field(compare=False)
    key: str
    """A hash of all that decides the pages read from it."""
    files: tuple[File, ...] = field(compare=False, repr=False)
    loose: bool = field(default=False, compare=False)
    """Whether the files are small ones, each of which can be skipped without the rest."""
    text_field: str = field(default="", compare=False)
    url_field: str = field(default="", compare=False)

    @property
    def remote(self) -> bool:
        return self.files[0].remote

    @property
    def size(self) -> int | None:
        """Bytes as stored, if known."""
        sizes = [file.size for file in self.files if file.size is not None]
        return sum(sizes) if len(sizes) == len(self.files) else None


def digest(identity: Sequence[object]) -> str:
    """Hash anything that JSON can hold into a segment's key."""
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]
