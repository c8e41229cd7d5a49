"""Group files into segments, in a way that does not depend on the order they were named in."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pipeline.readers import names
from pipeline.sources.addresses import shown
from pipeline.sources.finding import Found
from pipeline.sources.path_lists import format_of
from pipeline.sources.segment import File, Segment

LOOSE_BYTES = 1 << 20
"""A file that is larger is a segment of its own, whatever it holds."""
LOOSE_FILES = 50_000
"""The most in one segment. The rule on repeated lines starts afresh after as many pages anyway."""
CROWD = 500
"""A folder with more small files than this has them all read as loose ones, so that each does not become a task."""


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
        if _is_small(file) and (small[folder] > CROWD or not _has_many_pages(file, text_field)):
            loose[folder, file.remote].append(file)
        else:
            yield Segment(file.name, (file,))
    for (folder, _), files in loose.items():
        yield from in_parts(shown(folder) if files[1:] else files[0].name, files, LOOSE_FILES, loose=True)


def in_parts(name: str, files: Sequence[File], most: int, loose: bool) -> Iterator[Segment]:
    for part, start in enumerate(range(0, len(files), most), 1):
        yield Segment(f"{name} (part {part})" if len(files) > most else name, tuple(files[start : start + most]), loose)


def _is_small(file: File) -> bool:
    return file.size is not None and file.size <= LOOSE_BYTES


def _has_many_pages(file: File, text_field: str) -> bool:
    suffix = names.suffix(file.name)
    if suffix in names.MANY_PAGES:
        return True
    if suffix in names.DOCUMENTS and not file.named:
        return False  # Not worth opening. If the name lies, the file is still read for what it is.
    if file.remote:
        return names.is_packed(file.name) and suffix not in names.DOCUMENTS
    return bool((found := format_of(file, text_field)) and found.many_pages)
