"""Find the files that one source names: a file, a folder or a glob, here or on S3, a web address, or a path list."""

import glob
import io
import os
import posixpath
import re
import stat
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pipeline import addresses
from pipeline.addresses import is_remote, is_web, shown
from pipeline.errors import DamagedFile, Missing, UserError
from pipeline.readers import formats
from pipeline.readers.content import Content
from pipeline.readers.context import Damage
from pipeline.readers.inputs import File, Segment
from pipeline.sources.selection import DATA_URL, Selection
from pipeline.store import results, storage

EARLIER_RUN = "written by an earlier run"
BUCKET = "s3://commoncrawl"
CRAWL_ID = re.compile(r"CC-MAIN-\d{4}-\d{2}")
_CRAWL_IN_PATH = re.compile(rf"{CRAWL_ID.pattern}(?!\d)")
CRAWL_KEY = re.compile(r"(crawl-data|parse-output|crawl-00[12]|contrib)/[^\s*?\[]*[^\s*?\[/]")
LINES_JUDGED = 20
"""So many of a file's first lines must be paths for it to be a path list."""
LINE_CHARACTERS = 8192
_WILDCARD = re.compile(r"[*?\[]")
_CACHED = re.compile(r"(.*?)/[\w-]+/(?:[0-9a-f]{20}/)?[0-9a-f]{20,32}[.\w]*")
"""A path that may be that of a target in some other run's cache, whose pages would be counted twice."""


class Found(NamedTuple):
    file: File
    folder: str
    """Where the search began. Loose files with the same folder make one segment."""


@dataclass
class Finder:
    """Finds files, and notes those that it passes over."""

    selection: Selection
    own_folders: Sequence[str]
    """--out, and then any others that are never mined."""
    passed_over: dict[str, str] = field(default_factory=dict)
    """The reason for each path."""

    def __post_init__(self) -> None:
        own = (folder if addresses.is_s3(folder) else os.path.realpath(folder) for folder in self.own_folders)
        self._is_cache = cache(_is_cache)
        self._all_own = self._own = tuple(_as_folder(folder) for folder in own)

    def find(self, source: str, typed: str = "") -> list[Found]:
        """Raise `UserError` if the source names nothing to read. `typed` is how the user wrote it, if otherwise."""
        if known := _crawl_file(source, self.selection):
            return [Found(known, "")]
        if is_web(source):
            return [self._on_the_web(source)]
        if "://" in source and not addresses.is_s3(source):
            raise UserError(f"{source.partition('://')[0]}:// is not supported. Give a path, https:// or s3://.")
        found = list(self._on_s3(source) if addresses.is_s3(source) else self._here(source, typed or source))
        unread = _leftovers([one.file.location for one in found if not one.file.named])
        found = [one for one in found if one.file.location not in unread]
        if not found:
            seen = (formats.BY_SUFFIX.get(formats.suffix_of(path)) for path in sorted(self.passed_over))
            causes = (f"One is {formats.not_read(known)}. {known.advice}" for known in seen if known and known.advice)
            cause = next(causes, "Check the path")
            raise Missing(f"{shown(typed or source)} holds or matches no file of pages. {cause}.")
        return found

    def _on_the_web(self, url: str) -> Found:
        from pipeline.sources import web

        if "*" in shown(url):
            raise UserError(f"{shown(url)} is a glob, but HTTP cannot list files. Use a path list, or s3://.")
        size, version = web.probe(url, self.selection.retry_seconds)
        # With no version, nothing shows that the file is the same as last time, so it is read again.
        return Found(
            File(url, size, version or self.selection.run or uuid.uuid4().hex),
            _as_folder(posixpath.dirname(shown(url))),
        )

    def _on_s3(self, source: str) -> Iterator[Found]:
        from pipeline.store import s3

        folder = _fixed_folder(source) if _WILDCARD.search(source) else _as_folder(source)
        self._own = self._all_own
        self._refuse_own(source, folder)
        if source.count("/") > 2 and not source.endswith("/") and (stored := s3.describe(source)):
            yield Found(File(*stored), _as_folder(posixpath.dirname(source)))
            return
        pattern = source.removeprefix(folder).rstrip("/").split("/") if _WILDCARD.search(source) else []
        for stored in s3.listing(folder + (_WILDCARD.split(pattern[0])[0] if pattern else "")):
            parts = stored.path.removeprefix(folder).split("/")
            if parts[-1] and _matches(parts, pattern) and self._wanted(stored.path, parts):
                yield Found(_crawl_file(stored.path, self.selection) or File(*stored, named=False), folder)

    def _here(self, source: str, typed: str) -> Iterator[Found]:
        path = os.path.expanduser(source)
        is_glob = not os.path.exists(path) and _WILDCARD.search(path)
        folder = _as_folder(os.path.realpath(_fixed_folder(path) if is_glob else path))
        self._own = self._all_own
        if folder.startswith(self._own[:1]):  # The results go beside the source, so only their own files are left out.
            out, *others = self._own
            self._own = (*others, *(_as_folder(out + name) for name in results.written_in(out)))
        self._refuse_own(source, folder)
        try:
            if is_glob or os.path.isdir(path):
                seen: set[str] = set()
                for match in sorted(glob.glob(path, recursive=True)) if is_glob else [path]:
                    below = match.removeprefix(_fixed_folder(path))
                    label = _fixed_folder(typed) + below if is_glob else typed
                    yield from (Found(file, folder) for file in self._walk(os.path.realpath(match), label, seen))
            elif os.path.isfile(path):
                real = os.path.realpath(path)
                yield Found(_local_file(real, typed, named=True), _as_folder(os.path.dirname(real)))
            elif os.path.exists(path):
                raise UserError(f"{shown(source)} is a pipe or a device. Save what it gives to a file first.")
            else:
                raise Missing(f"{shown(typed)} does not exist. Check the path, and quote a glob.")
        except OSError as error:
            raise UserError(f"{shown(str(error.filename))} cannot be read ({error.strerror}). Check it.") from None

    def _walk(self, path: str, label: str, seen: set[str]) -> Iterator[File]:
        if path in seen or _as_folder(path).startswith(self._own):
            return
        seen.add(path)
        mode = os.stat(path).st_mode if os.path.exists(path) else 0
        if stat.S_ISREG(mode):
            if self._wanted(path, []):
                yield _local_file(path, label, named=False)
        elif not stat.S_ISDIR(mode):
            self.passed_over[path] = "a broken link, a pipe or a device"
        else:
            written = results.written_in(path)
            entries = sorted(os.scandir(path), key=lambda entry: (entry.is_symlink(), entry.name))
            unread = _leftovers([entry.path for entry in entries])
            for entry in entries:
                if entry.name in written:
                    if not _as_folder(entry.path).startswith(self._own):
                        self.passed_over[entry.path] = EARLIER_RUN
                elif entry.path not in unread and self._wanted(entry.path, [entry.name], by_suffix=False):
                    real = os.path.realpath(entry) if entry.is_symlink() else entry.path
                    yield from self._walk(real, os.path.join(label, entry.name), seen)

    def _wanted(self, path: str, parts: Sequence[str], by_suffix: bool = True) -> bool:
        if _as_folder(path).startswith(self._own):
            return False
        is_cached = (cached := _CACHED.fullmatch(path)) is not None and self._is_cache(cached[1])
        reason = formats.why_hidden(parts) or EARLIER_RUN * is_cached
        if reason := reason or (formats.why_unread(path) if by_suffix else ""):
            self.passed_over[path] = reason
        return not reason

    def _refuse_own(self, source: str, folder: str) -> None:
        if folder.startswith(self._own):
            raise UserError(
                f"{shown(source)} is an input, but lies where phrasemill writes. Choose another --out or --cache."
            )


def _local_file(path: str, label: str, named: bool) -> File:
    status = os.stat(path)  # A copy can keep the old time of change, but never the old ctime.
    version = f"{status.st_mtime_ns} {status.st_ctime_ns}"
    return File(path, status.st_size, version, named=named, label=os.path.normpath(label))


def _as_folder(path: str) -> str:
    return path.rstrip("/") + "/"


def _fixed_folder(pattern: str) -> str:
    """The folders of a glob that come before its first wildcard."""
    fixed = _WILDCARD.split(pattern)[0]
    return fixed[: fixed.rfind("/") + 1]


def _matches(parts: Sequence[str], pattern: Sequence[str]) -> bool:
    """Whether a glob matches a key or one of its folders. As on a disk, only `**` crosses a slash."""
    if not pattern or not parts:
        return not pattern or list(pattern) == ["**"]
    if pattern[0] == "**":
        return _matches(parts, pattern[1:]) or _matches(parts[1:], pattern)
    return fnmatchcase(parts[0], pattern[0]) and _matches(parts[1:], pattern[1:])


def _leftovers(paths: list[str]) -> set[str]:
    """The files of saved Hugging Face datasets that hold none of their rows."""
    if not any(path.endswith(("dataset_info.json", "dataset_dict.json")) for path in paths):
        return set()

    from pipeline.readers.tables.saved_datasets import leftovers

    def read(path: str) -> bytes:
        with storage.open_local(path) as local:
            return local.read_bytes()

    return leftovers(paths, read)


def _crawl_file(address: str, selection: Selection) -> File | None:
    """The file at an address, if that is one of Common Crawl's files of pages."""
    for host in selection.data_url.rstrip("/"), DATA_URL, BUCKET:
        key = address.removeprefix(f"{host}/")
        if key != address and CRAWL_KEY.fullmatch(key) and formats.suffix_of(key) in formats.MANY_PAGES:
            return File(address, lasting_id=key)
    return None


def crawl_of(segment: Segment) -> str:
    """The id of the crawl that a segment is from, if its key or its path says so."""
    first = segment.files[0]
    return next(reversed(_CRAWL_IN_PATH.findall(first.lasting_id or first.name)), "")


def is_path_list(file: File) -> bool:
    """A list is known by its name or, if it is a local file that was named outright, by lines that are all paths."""
    if formats.suffix_of(file.name) == ".paths":
        return True
    if file.remote or not file.named or formats.suffix_of(file.name) in formats.MANY_PAGES:
        return False
    if file.format() is not formats.TEXT:
        return False
    with open(file.location, "rb") as stored:
        lines = _listed_paths(Content(stored, file.name).start.splitlines())[:LINES_JUDGED]
    return bool(lines) and all(_is_path(line, os.path.dirname(file.location)) for line in lines)


def read_path_list(path: Path, name: str) -> list[str]:
    """The distinct entries of a list, in order."""
    try:
        with path.open("rb") as stored:
            content = Content(stored, name)
            if formats.identify(content) is not formats.TEXT:
                raise Damage("is not a list of paths")
            with io.TextIOWrapper(content.stream(), content.encoding, errors="replace") as text:
                entries = _listed_paths(list(iter(lambda: text.readline(LINE_CHARACTERS), "")))
    except Damage as damage:
        raise DamagedFile(f"{name} {damage.cause.replace('{place}', 'its list of paths')}. {damage.cure}.") from None
    if not entries:
        raise UserError(f"{name} lists no files. Put one path or address on each line.")
    return entries


def _listed_paths(lines: Sequence[str]) -> list[str]:
    stripped = (line.strip().strip('"') for line in lines)  # Windows's "Copy as path" adds the quotes.
    return list(dict.fromkeys(line for line in stripped if line and not line.startswith("#")))


def _is_path(line: str, folder: str) -> bool:
    if os.path.exists(os.path.join(folder, line)) and formats.suffix_of(line):
        return True
    return " " not in line and bool(
        is_remote(line)
        or CRAWL_KEY.fullmatch(line)
        or formats.suffix_of(line) in formats.MANY_PAGES | formats.DOCUMENTS
    )


def _is_cache(folder: str) -> bool:
    from pipeline.store.cache_entries import is_cache  # Few runs meet a file that is named as a cache's are.

    return is_cache(folder)
