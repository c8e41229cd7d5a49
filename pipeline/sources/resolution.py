"""Resolve the source flags into a run's segments. The order in which files were named makes no difference."""

import hashlib
import math
import os
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files
from itertools import islice

from pipeline.addresses import is_remote, shown, split_sources
from pipeline.errors import OR_SKIP, Unavailable, UserError, skippable
from pipeline.readers import formats
from pipeline.readers.inputs import DownloadLimits, File, Segment
from pipeline.sources.finding import CRAWL_KEY, Finder, Found, is_path_list, read_path_list
from pipeline.sources.selection import Selection
from pipeline.tally import Tally, counted

CRAWL_FILES = 4
LONG_LIST = 100
SITE_SEGMENT_PAGES = 500
LOOSE_BYTES = 1 << 20
"""A file that is larger is a segment of its own, whatever it holds."""
LOOSE_FILES = 50_000
"""The most in one segment. The rule on repeated lines starts afresh after as many pages anyway."""
MANY_SMALL_FILES = 500
"""A folder with more small files than this has them all read as loose ones, so that each does not become a task."""
_GOLDEN_SECTION = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True)
class Sources:
    """All that a run reads."""

    segments: tuple[Segment, ...]
    summary: str
    """One line for the terminal, such as "4 of 100,000 files of CC-MAIN-2026-08"."""
    record: Mapping[str, object] = field(default_factory=dict)
    """What run.json says of the sources. It holds no secrets."""
    tally: Tally = field(default_factory=Tally)
    """The files that were passed over unread. They belong to no segment, so add this to the run's tally."""


def resolve(selection: Selection, own_folders: Sequence[str] = ()) -> Sources:
    """Find the segments that the flags name. `own_folders` are --out and --cache, which are never mined."""
    _refuse_idle_flags(selection)
    limits = DownloadLimits(selection.downloads, selection.retry_seconds, uuid.uuid4().hex)
    search = _Search(selection, Finder(selection, own_folders))
    reading = "text_field", "url_field", "id_field", "date_field", "include_hidden"
    fields = {name: getattr(selection, name) for name in reading}
    segments = [replace(segment, limits=limits, **fields) for segment in search.segments()]
    if any(segment.remote for segment in segments):
        from pipeline.sources.download_slots import Gate

        Gate(limits).remove_at_exit()
    # By key where there is one, so that the order is the same on every mirror and wherever the sample is installed.
    segments.sort(key=lambda segment: (segment.files[0].lasting_id or segment.name, segment.key))
    summary = "; ".join(search.notes)
    crawls = ",".join(search.crawl_ids) or None
    record = {"summary": summary, "crawl": crawls, "segments": list(map(_as_typed, segments))}
    return Sources(tuple(segments), summary, record, search.passed_over)


def _as_typed(segment: Segment) -> str:
    """Name a segment with no more of the disk than the user typed."""
    if not os.path.isabs(segment.name):
        return segment.name
    if not segment.files[1:]:
        return segment.files[0].label
    return min((os.path.dirname(file.label) for file in segment.files), key=len) or "."


def _refuse_idle_flags(selection: Selection) -> None:
    if selection.crawl_segment and (selection.crawl.lower() in ("", "latest") or "," in selection.crawl):
        raise UserError("--crawl-segment names a segment of one crawl. Give that crawl's id with --crawl.")
    if selection.site and (selection.limit or selection.crawl_segment):
        raise UserError("--limit and --crawl-segment choose files, but --site fetches pages. Use --site-pages.")
    if selection.downloads < 1:
        raise UserError(f"--downloads is {selection.downloads}. Give 1 or more.")
    if selection.site_pages < 1:
        raise UserError(f"--site-pages is {selection.site_pages}. Give 1 or more.")


class _Search:
    """Gathers the files of all the flags, and the words for the summary."""

    def __init__(self, selection: Selection, finder: Finder) -> None:
        self.selection, self.finder = selection, finder
        self.limit = parse_limit(selection.limit)
        self.limit_used = False
        self.crawl_ids: list[str] = []
        self.notes: list[str] = []
        self.passed_over = Tally()
        if selection.crawl or selection.site:
            from pipeline.sources import crawl

            self.crawl_ids = crawl.crawl_ids(selection)

    def segments(self) -> list[Segment]:
        segments: list[Segment] = []
        found: list[Found] = []
        if self.selection.site:
            segments += (each for crawl_id in self.crawl_ids for each in self._sites(crawl_id))
        elif self.selection.crawl:
            found += (each for crawl_id in self.crawl_ids for each in self._crawl(crawl_id))
        elif table := self.selection.table:
            self.notes.append(f"the {table.label} from Python")
            segments.append(Segment(table.label, (table,)))
        elif not self.selection.source:
            segments += self._sample()
        found = distinct([*found, *self._sources()])
        segments += group(found, self.selection.text_field)
        if not segments and self.passed_over.skipped:
            raise UserError(f"No file could be had. {self.passed_over.skipped[0].removesuffix(OR_SKIP)}.")
        if not segments:
            raise UserError("--source or --site holds only commas or spaces. Name something to read.")
        if self.limit is not None and not self.limit_used:
            raise UserError("--limit chooses among the files of a crawl or a path list, and neither was given.")
        read = {file.location for file, _ in found}
        for path in sorted(self.finder.passed_over.keys() - read):
            self.passed_over.drop("files", self.finder.passed_over[path], example=shown(os.path.basename(path)))
        return segments

    def _sample(self) -> Iterator[Segment]:
        self.notes.append("the bundled sample")
        for path in (files("phrasemill_data") / "sample").iterdir():
            if path.name.endswith(".wet.gz"):
                content = path.read_bytes()
                lasting_id = f"{path.name} {hashlib.sha256(content).hexdigest()}"
                file = File(str(path), len(content), lasting_id=lasting_id, label=f"sample/{path.name}")
                yield Segment(file.label, (file,))

    def _crawl(self, crawl_id: str) -> list[Found]:
        from pipeline.sources import crawl

        segment = self.selection.crawl_segment
        name = f"segment {segment} of {crawl_id}" if segment else crawl_id
        listed = crawl.keys(crawl_id, self.selection, "warc" if self.selection.html else "wet")
        keys = self._choose(listed, name, CRAWL_FILES)
        return [Found(crawl.file_of(key, self.selection), "") for key in keys]

    def _sites(self, crawl_id: str) -> Iterator[Segment]:
        from pipeline.sources import site_index

        most = self.selection.site_pages
        for site in site_index.parse_sites(self.selection.site):
            pages = list(islice(site_index.pages(site, crawl_id, self.selection), most + 1))
            if not pages:
                none = f"{crawl_id} has no pages of {site}{' in English' * self.selection.english_only}"
                raise UserError(f"{none}. Check the name, or try another --crawl.")
            name = f"{site} in {crawl_id}"
            capped = f"the first {counted(most, 'page')} of {name} (raise --site-pages for more)"
            self.notes.append(capped if len(pages) > most else f"{counted(len(pages), 'page')} of {name}")
            yield from in_parts(name, pages[:most], SITE_SEGMENT_PAGES, loose=False)

    def _sources(self) -> list[Found]:
        direct: list[Found] = []
        lists: list[Found] = []
        for source in sorted(set(split_sources(self.selection.source))):
            found = self._available(source) if is_remote(source) else self.finder.find(source)
            pages = [one for one in found if not is_path_list(one.file)]
            if not pages:
                lists += found
            elif len(pages) < len(found):  # The list that a folder of files was downloaded by.
                self.finder.passed_over |= {one.file.location: "a path list" for one in set(found) - set(pages)}
            direct += pages
        if direct := distinct(direct):
            self.notes.append(counted(len(direct), "file"))
        return direct + [found for file, _ in distinct(lists) for found in self._listed(file)]

    def _listed(self, path_list: File) -> Iterator[Found]:
        from pipeline.sources import crawl
        from pipeline.sources.fetching import local_copy

        with local_copy(path_list, self.selection.retry_seconds, first_contact=True) as copy:
            entries = read_path_list(copy, path_list.name)
        if self.limit is None and len(entries) > LONG_LIST:
            raise UserError(
                f"{path_list.name} lists {len(entries):,} files. Say how many to read with --limit, or `--limit all`."
            )
        for entry in self._choose(entries, path_list.name, math.inf):
            beside = os.path.join(os.path.dirname(path_list.location), os.path.expanduser(entry))
            is_key = CRAWL_KEY.fullmatch(entry)
            if is_key and (path_list.remote or not os.path.exists(beside)):
                yield Found(crawl.file_of(entry, self.selection), "")
            else:  # Whatever a remote list holds, it never names a local file.
                relative = f"{os.path.dirname(path_list.name)}/{entry}" if path_list.remote else beside
                typed = entry if entry.startswith("~") else os.path.join(os.path.dirname(path_list.label), entry)
                found = self._available(entry) if is_remote(entry) else self._available(relative, typed)
                yield from (Found(file, path_list.name) for file, _ in found)

    def _available(self, source: str, typed: str = "") -> list[Found]:
        try:
            return self.finder.find(source, typed)
        except Unavailable as error:
            if not self.selection.skip_damaged:
                raise Unavailable(skippable(error)) from None
            self.passed_over.skipped.append(skippable(error))
            return []

    def _choose(self, entries: Sequence[str], name: str, default: float) -> list[str]:
        self.limit_used = True
        chosen = spread(entries, self.limit or default)
        self.notes.append(f"{len(chosen):,} of {counted(len(entries), 'file')} of {shown(name)}")
        return chosen


def distinct(found: Iterable[Found]) -> list[Found]:
    """Keep each file once, in the outermost folder that it was found from."""
    kept: dict[str, Found] = {}
    for file, folder in sorted(found, key=lambda one: (len(one.folder), one.folder, one.file.location, one.file.label)):
        first = kept.setdefault(file.lasting_id or file.location, Found(file, folder))
        if file.named and not first.file.named:
            kept[file.lasting_id or file.location] = Found(replace(first.file, named=True), first.folder)
    return sorted(kept.values(), key=lambda one: one.file.location)


def group(found: Sequence[Found], text_field: str) -> Iterator[Segment]:
    """Make segments of distinct files."""
    small = Counter(folder for file, folder in found if _is_small(file))
    loose: defaultdict[tuple[str, bool], list[File]] = defaultdict(list)
    for file, folder in found:
        if _is_small(file) and (small[folder] > MANY_SMALL_FILES or not _has_many_pages(file, text_field)):
            loose[folder, file.remote].append(file)
        else:
            yield Segment(file.name, (file,))
    for (folder, _), own in loose.items():
        yield from in_parts(shown(folder) if own[1:] else own[0].name, own, LOOSE_FILES, loose=True)


def in_parts(name: str, files: Sequence[File], most: int, loose: bool) -> Iterator[Segment]:
    for part, start in enumerate(range(0, len(files), most), 1):
        yield Segment(f"{name} (part {part})" if len(files) > most else name, tuple(files[start : start + most]), loose)


def _is_small(file: File) -> bool:
    return file.size is not None and file.size <= LOOSE_BYTES


def _has_many_pages(file: File, text_field: str) -> bool:
    suffix = formats.suffix_of(file.name)
    if suffix in formats.MANY_PAGES:
        return True
    if suffix in formats.DOCUMENTS and not file.named:
        return False  # Not worth opening. If the name lies, the file is still read for what it is.
    if file.remote:
        return formats.is_packed(file.name) and suffix not in formats.DOCUMENTS
    return bool((found := file.format(text_field)) and found.many_pages)


def parse_limit(limit: str) -> float | None:
    if not limit:
        return None
    if limit.lower() == "all":
        return math.inf
    if not (digits := limit.replace(",", "").replace("_", "")).isdecimal() or not int(digits):
        raise UserError(f"--limit is {limit!r}. Give a number of files, from 1 up, or `all`.")
    return int(digits)


def spread(entries: Sequence[str], limit: float) -> list[str]:
    """Choose entries from all over a list, such that a larger choice includes every smaller one.

    Steps of the golden section leave no large gap however many are taken. A step with no factor in common with
    the length comes to each entry once.
    """
    step = round(len(entries) * _GOLDEN_SECTION)
    while math.gcd(step, len(entries)) != 1:
        step += 1
    return [entries[turn * step % len(entries)] for turn in range(int(min(limit, len(entries))))]
