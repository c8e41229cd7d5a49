"""What a run reads: files, and the segments that they are grouped in."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from pipeline import code_hash
from pipeline.addresses import is_remote, shown
from pipeline.code_hash import digest
from pipeline.readers import formats
from pipeline.readers.content import Content
from pipeline.readers.context import Damage
from pipeline.readers.formats import Format

MOST_IDENTIFIED = 50
"""A segment of more files is keyed on the readers of all formats, so that planning need not open each file."""


@dataclass(frozen=True)
class File:
    """One local or remote file, or a range of its bytes."""

    location: str = field(repr=False)
    """An absolute path or an address. An address may hold a password, so show `name` instead."""
    size: int | None = None
    version: str = ""
    """Whatever changes when the content does: the times of a local file, the ETag of a remote one."""
    lasting_id: str = ""
    """Names the content wherever it is kept: a key of Common Crawl, or the checksum of a file of the sample."""
    offset: int | None = None
    """Where the `size` bytes start, if they are only a part of the file."""
    named: bool = True
    """False for a file that turned up in a folder or a glob, and so may well be something other than pages."""
    label: str = field(default="", compare=False)
    """Its path from the source as that was typed, which names its pages. It is no part of any key."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", shown(self.label or self.location))

    @property
    def name(self) -> str:
        return shown(self.location)

    @property
    def remote(self) -> bool:
        return is_remote(self.location)

    @property
    def must_hold_pages(self) -> bool:
        """Whether it is an error if the file holds something else. If not, it is passed over and counted."""
        return self.named or formats.must_hold_pages(self.name)

    @property
    def identity(self) -> tuple[object, ...]:
        return (self.lasting_id, self.offset) if self.lasting_id else (self.location, self.size, self.version)

    def format(self, text_field: str = "") -> Format | None:
        """Return the format of a local file. Any fault is left for the reader, where --skip-damaged applies."""
        try:
            with open(self.location, "rb") as stored:
                return formats.identify(Content(stored, self.name, text_field))
        except (Damage, OSError):
            return None


class DownloadLimits(NamedTuple):
    """How many downloads may run at once, and for how long a busy server is tried."""

    slots: int = 4
    retry_seconds: int = 600
    run: str = ""
    """The downloads of one run share their slots."""


@dataclass(frozen=True, eq=False)
class Segment:
    """The unit of work and of caching: one file of many pages, or one folder's loose pages in path order."""

    name: str
    files: tuple[File, ...] = field(repr=False)
    """One file, or loose files, or byte ranges that make one WARC file when they are put end to end."""
    loose: bool = False
    text_field: str = ""
    url_field: str = ""
    id_field: str = ""
    date_field: str = ""
    include_hidden: bool = False
    limits: DownloadLimits = field(default=DownloadLimits(), repr=False)
    """How to download it, which has no bearing on its pages."""

    @cached_property
    def key(self) -> str:
        """A hash of all that decides the pages read from it, which includes the code that reads its formats."""
        code = map(code_hash.of, reading_code(self._formats()))
        return digest(self.download_key, self.id_field, self.date_field, self.include_hidden, *code)

    def _formats(self) -> list[Format] | None:
        """Return the formats of its files, or None if only reading all of them would show."""
        if self.remote:  # Only the files of a crawl are sure to be what their names say.
            found = [
                formats.BY_SUFFIX.get(formats.suffix_of(file.name)) if file.lasting_id else None for file in self.files
            ]
        else:
            found = [file.format(self.text_field) for file in self.files[:MOST_IDENTIFIED]]
        known = [each for each in found if each and each not in (formats.ZIP, formats.TAR)]
        return known if len(known) == len(self.files) else None

    @cached_property
    def download_key(self) -> str:
        """Names its download. Every version has made it this way, so that no file is fetched twice."""
        files = [(file.identity, file.must_hold_pages) for file in self.files]
        return digest(files, self.text_field, self.url_field)

    @property
    def label(self) -> str:
        """Its name with no more of the disk than was typed."""
        first, last = self.files[0].label, self.files[-1].label
        if not self.loose and self.files[0].offset is not None:
            return self.name
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(first.split("/"), last.split("/"), strict=False))
        folder = "/".join(part for part, _ in shared)
        return first if first == last else f"{len(self.files):,} files{f' in {folder}' * bool(folder)}"

    @property
    def labels(self) -> list[str]:
        """The path of each file, from the source as it was typed."""
        return [file.label for file in self.files]

    @property
    def remote(self) -> bool:
        return self.files[0].remote

    @property
    def size(self) -> int | None:
        """Bytes as stored, if known."""
        sizes = [file.size for file in self.files if file.size is not None]
        return sum(sizes) if len(sizes) == len(self.files) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Segment) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)


def reading_code(found: Iterable[Format] | None = None) -> list[str]:
    """Return the modules that read files of some formats, or of any."""
    readers = {each.reader.partition(":")[0] for each in found or formats.FORMATS if each.reader}
    return ["pipeline.readers.segments", *sorted(readers)]


def short_key(segment_key: str) -> int:
    """Return the number that stands for a segment in the tables of a whole run."""
    return int(segment_key[:15], 16)
