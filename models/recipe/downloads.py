"""Fetch a corpus's own files into a folder."""

import subprocess
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pipeline.sources import web

PATIENCE_SECONDS = 600
Record = dict[str, object]
Files = dict[str, list[Record] | list[str] | list[tuple[str, str, bytes]]]
"""What a converter makes: for each path in `DATA`, its JSON objects, its lines, or the pages of a WET file."""


class Repository(NamedTuple):
    """Some files of a repository on GitHub, at one commit or tag."""

    name: str
    commit: str
    patterns: str
    """As in `.gitignore`, with spaces between. Only the files that match are downloaded."""

    def fetch(self, folder: Path, mirror: str | None) -> None:
        address = _address(f"https://github.com/{self.name}", mirror)
        for command in (
            [
                "clone",
                "--quiet",
                "--config",
                "core.autocrlf=false",
                "--filter=blob:none",
                "--no-checkout",
                address,
                ".",
            ],
            ["sparse-checkout", "set", "--no-cone", *self.patterns.split()],
            ["checkout", "--quiet", "--detach", self.commit],
        ):
            subprocess.run(["git", *command], cwd=folder, check=True)


class Download(NamedTuple):
    url: str

    def fetch(self, folder: Path, mirror: str | None) -> None:
        with (folder / self.url.rpartition("/")[2]).open("wb") as file:
            web.download(_address(self.url, mirror), file, PATIENCE_SECONDS, first_contact=True)


def _address(url: str, mirror: str | None) -> str:
    return f"{mirror}/{url.partition('://')[2]}" if mirror else url


def decoded(content: bytes) -> str:
    """A few of the corpora have stray bytes that are not UTF-8."""
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def text_of(path: Path) -> str:
    return decoded(path.read_bytes())


def zipped(archive: Path | IO[bytes], pattern: str) -> Iterator[tuple[PurePosixPath, str]]:
    """Yield the path and the text of each member that matches, in order of their paths."""
    with zipfile.ZipFile(archive) as members:
        for name in sorted(members.namelist()):
            if (path := PurePosixPath(name)).match(pattern) and not path.name.startswith("."):
                yield path, decoded(members.read(name))
