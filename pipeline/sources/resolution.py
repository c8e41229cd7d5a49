"""Resolve the source flags, once a run."""

import glob
import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from pipeline.errors import UserError
from pipeline.sources.addresses import split_sources
from pipeline.sources.segment import File, Segment, digest
from pipeline.sources.selection import Selection
from pipeline.tally import Tally


@dataclass(frozen=True)
class Sources:
    """All that a run reads."""

    segments: tuple[Segment, ...]
    summary: str
    """One line for the terminal, such as "4 of 100,000 files of CC-MAIN-2026-08"."""
    record: dict[str, object] = field(default_factory=dict)
    """What run.json says of the sources. It holds no secrets."""
    tally: Tally = field(default_factory=Tally)
    """The files that were passed over unread. They belong to no segment, so add this to the run's tally."""


def resolve(selection: Selection, own_folders: Sequence[str] = ()) -> Sources:
    """Find the segments that the flags name. `own_folders` are --out and --cache, which are never mined."""
    segments = set()
    for source in split_sources(selection.source) or [str(files("phrasemill_data") / "sample" / "*.wet.gz")]:
        pattern = os.path.join(source, "**") if os.path.isdir(source) else source
        paths = [os.path.realpath(path) for path in glob.glob(pattern, recursive=True) if os.path.isfile(path)]
        if not paths:
            raise UserError(f"{source} matches no file. Check the path.")
        for path in paths:
            status = os.stat(path)
            file = File(path, status.st_size, str(status.st_mtime_ns))
            identity = [path, file.size, file.version, selection.text_field, selection.url_field]
            if not selection.source:
                with open(path, "rb") as stream:
                    identity = [hashlib.file_digest(stream, "sha256").hexdigest()]
            segments.add(Segment(path, digest(identity), (file,), False, selection.text_field, selection.url_field))
    ordered = tuple(sorted(segments, key=lambda segment: segment.name))
    summary = f"{len(ordered):,} files" if selection.source else "the bundled sample"
    return Sources(ordered, summary, {"summary": summary, "segments": [segment.name for segment in ordered]})
