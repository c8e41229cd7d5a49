"""What a program hands over, as the source of a run."""

import glob
import hashlib
import os
from collections.abc import Iterable, Mapping
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.addresses import is_remote, split_sources
from pipeline.errors import UserError
from pipeline.readers.inputs import File

from . import frames

LONGEST_PATH = 4096
NO_PAGES = "Check what was to load them. To read the bundled sample, give no argument for the pages at all."


def check_given(arguments: Mapping[str, Any]) -> None:
    """Refuse a call that names its pages but has none, as after a loader failed. It would read the sample."""
    named = [arguments[name] for name in ("data", "texts", "crawl", "site") if name in arguments]
    if named and all(each is None or (isinstance(each, str | bytes | list | tuple) and not each) for each in named):
        raise UserError(f"The pages were given as {named[0]!r}. {NO_PAGES}")


def as_source(data: Any, texts: Any, values: Mapping[str, Any], scratch: str) -> dict[str, Any]:
    """Return the options that name the data. Rows are written to a file in `scratch`, and read as any other."""
    if (data is not None and texts is not None) or any(values.get(name) for name in ("source", "crawl", "site")):
        raise UserError("Give the pages once: as the first argument, or by one of `texts`, --source and --crawl.")
    if (table := frames.as_table(data)) is not None:
        return {"table": _stored(table, "table", scratch)}
    given = texts if data is None else data
    if isinstance(given, str | bytes | os.PathLike):
        given = [given]
    elif not isinstance(given, Iterable):
        raise TypeError(f"The pages must be a frame, a table, a dataset, texts or paths, not {type(given).__name__}.")
    entries = frames.as_list(given)
    if not entries:
        raise UserError(f"The pages were given as an empty {type(given).__name__}. {NO_PAGES}")
    if data is not None and not frames.is_column(given) and all(map(_is_path, entries)):
        return {"source": list(map(os.fspath, entries))}
    if any(isinstance(entry, Mapping) for entry in entries):
        names = dict.fromkeys(chain.from_iterable(entry or () for entry in entries))
        rows = {name: [(entry or {}).get(name) for entry in entries] for name in names}
        return {"table": _stored(frames.table_of(rows), "table", scratch)}
    for wrong in islice((each for each in entries if isinstance(each, os.PathLike | list | tuple)), 1):
        raise TypeError(f"The pages must be all texts or all paths, but one is a {type(wrong).__name__}.")
    column = frames.as_strings(entries)
    return {"table": _stored(pa.table({values.get("text_field") or "text": column}), "texts", scratch)}


def _is_path(entry: object) -> bool:
    """Say whether a string is a path: it exists, or it looks like nothing else. A mistyped path then gets an error."""
    if not isinstance(entry, str):
        return isinstance(entry, os.PathLike)
    if not 0 < len(entry) < LONGEST_PATH or not entry.isprintable():
        return False
    return all(map(_names_files, parts := split_sources(entry))) and bool(parts)


def _names_files(source: str) -> bool:
    path = os.path.expanduser(source)
    if " " not in source and (is_remote(source) or "/" in source or os.path.splitext(source)[1][1:].isalnum()):
        return True
    return os.path.exists(path) or ("*" in path and bool(os.path.splitext(path)[1][1:]) and bool(glob.glob(path)))


def _stored(table: pa.Table, label: str, scratch: str) -> File:
    """Write rows to a file that is keyed by its content, so that a cache serves the same rows again."""
    path = f"{scratch}/{label}.parquet"
    pq.write_table(table, path, row_group_size=50_000, compression="none", use_dictionary=False)
    with open(path, "rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return File(path, os.path.getsize(path), lasting_id=checksum, label=label)
