"""The files that one source names: a file, a folder or a glob, here or on S3, or a web address."""

import glob
import os
import posixpath
import re
import stat
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from pipeline import addresses
from pipeline.addresses import is_web, shown
from pipeline.errors import Missing, UserError
from pipeline.readers import formats
from pipeline.readers.formats import BY_SUFFIX, not_read, suffix_of
from pipeline.readers.inputs import File
from pipeline.sources import crawl
from pipeline.sources.selection import Selection
from pipeline.store import cache_entries, results, s3

EARLIER_RUN = "written by an earlier run"
_WILDCARD = re.compile(r"[*?\[]")
_CACHED = re.compile(r"(.*?)/[\w-]+/(?:[0-9a-f]{20}/)?[0-9a-f]{20,32}[.\w]*")
"""A path that may be that of a target in some other run's cache, whose pages would be counted twice."""
_MARKS = {"dataset_info.json", "dataset_dict.json"}
_NO_ROWS = re.compile(r"(dataset_info|dataset_dict|state)\.json|cache-[0-9a-f]+\w*\.arrow")
"""`map` and `filter` leave a copy of the rows in each cache file."""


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
        self._is_cache = cache(cache_entries.is_cache)
        self._all_own = self._own = tuple(_as_folder(folder) for folder in own)

    def find(self, source: str, typed: str = "") -> list[Found]:
        """Raise `UserError` if the source names nothing to read. `typed` is how the user wrote it, if otherwise."""
        if known := crawl.file_at(source, self.selection):
            return [Found(known, "")]
        if is_web(source):
            return [self._on_the_web(source)]
        if "://" in source and not addresses.is_s3(source):
            raise UserError(f"{source.partition('://')[0]}:// is not supported. Give a path, https:// or s3://.")
        found = list(self._on_s3(source) if addresses.is_s3(source) else self._here(source, typed or source))
        if not found:
            formats = (BY_SUFFIX.get(suffix_of(path)) for path in sorted(self.passed_over))
            causes = (f"One is {not_read(known)}. {known.advice}" for known in formats if known and known.advice)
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
                yield Found(crawl.file_at(stored.path, self.selection) or File(*stored, named=False), folder)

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
            for entry in sorted(entries(path), key=lambda entry: (entry.is_symlink(), entry.name)):
                if entry.name in written:
                    if not _as_folder(entry.path).startswith(self._own):
                        self.passed_over[entry.path] = EARLIER_RUN
                elif self._wanted(entry.path, [entry.name], by_suffix=False):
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


def entries(folder: str) -> list[os.DirEntry[str]]:
    """What is in a folder, less the library's own records if it is a saved dataset."""
    found = list(os.scandir(folder))
    if _MARKS.isdisjoint(entry.name for entry in found):
        return found
    return [entry for entry in found if not _NO_ROWS.fullmatch(entry.name)]
