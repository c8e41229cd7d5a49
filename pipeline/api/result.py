"""A finished run: its tables as frames, its run.json, and its report."""

import csv
import io
import json
import os
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from pipeline.errors import UserError
from pipeline.store import results, storage
from pipeline.store.results import GUARDED

from . import display
from .frames import Converter
from .messages import with_keywords

EAGER_BYTES = 64 << 20
"""A larger file of a results folder is read only when it is asked for."""


class Lines(str):
    """Text that a notebook shows as it is."""

    def __repr__(self) -> str:
        return str(self)


class Result:
    """Each table is an attribute with its file's name: `phrases` for phrases.csv, and `all` for all.parquet."""

    def __init__(self, folder: str, convert: Converter | None = None, in_memory: bool = False) -> None:
        run = results.read_run(folder)
        if run is None or "unfinished" in run:
            raise UserError(f"{folder} holds no finished run. Name the folder that was a run's `out`.")
        self.run: dict[str, Any] = run
        self.folder, self.convert = None if in_memory else folder, convert
        self.work: dict[str, bytes] = {}
        """The files of its cache, if that was temporary."""
        self._contents: dict[str, bytes] = {}
        self._review = results.read_start(f"{folder}/{results.REVIEW}") if run["task"] == "Glossary" else None
        for name, file in run["files"].items():
            if in_memory or (file["bytes"] <= EAGER_BYTES and storage.exists(f"{folder}/{name}")):
                self._contents[name] = results.read_start(f"{folder}/{name}")

    @classmethod
    def open(cls, folder: str | os.PathLike[str] = "results") -> "Result":
        """Return the finished run in a results folder, local or on S3. It gives Arrow tables."""
        return cls(storage.folder(os.fspath(folder)))

    @property
    def notes(self) -> list[str]:
        """What the command would have said beside its tables."""
        return list(map(with_keywords, self.run.get("notes", ())))

    def table(self, name: str) -> pa.Table:
        """Return a table as an Arrow table, whatever kind of frame the input was."""
        files = self._tables()[name]
        if files[0].endswith(".csv"):
            return _read_csv(self._content(files[0]))
        return pa.concat_tables(pq.ParquetFile(_reader(self._content(file))).read() for file in files)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files that the command would have written in `--out`. A glossary's review is never replaced."""
        out = storage.folder(os.fspath(folder))
        with results.unpacked({name: self._content(name) for name in self.run["files"]}, self.run) as export:
            results.publish(out, export, self.run.get("cache", ""), lambda _: self._save_review(out))

    def _save_review(self, out: str) -> None:
        if self._review is not None:
            from pipeline.jobs.glossary.reviews import hand_over

            hand_over(self._review, out)

    def on_disk(self, spare_folder: str) -> str:
        """Return a folder that holds the run."""
        if self.folder is not None and self._is_in_its_folder():
            return self.folder
        self.save(spare_folder)
        return spare_folder

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or "run" not in vars(self):
            raise AttributeError(name)
        if name in self._tables():
            vars(self)[name] = self.convert(self.table(name)) if self.convert else self.table(name)
            return vars(self)[name]
        if f"{name}.json" in self.run["files"]:
            return json.loads(self._content(f"{name}.json"))
        raise AttributeError(f"A result of {self.run['task']} has no {name!r}. It has {', '.join(self._names())}.")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self._names()]

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)

    def _names(self) -> list[str]:
        return [*self._tables(), *(name[:-5] for name in self.run["files"] if name.endswith(".json"))]

    def _tables(self) -> dict[str, list[str]]:
        """Return each table's files. Parquet, which keeps types, is taken over a CSV of the same name."""
        found: dict[str, dict[str, list[str]]] = {".csv": {}, ".parquet": {}}
        for name in self.run["files"]:
            stem, extension = os.path.splitext(name.partition("/")[0])
            found.get(extension, {}).setdefault(stem, []).append(name)
        return found[".csv"] | found[".parquet"]

    def _is_in_its_folder(self) -> bool:
        return (results.read_run(self.folder or "") or {}).get("hash") == self.run["hash"]

    def _content(self, name: str) -> bytes:
        if name in self._contents:
            return self._contents[name]
        if not self._is_in_its_folder() or not storage.exists(f"{self.folder}/{name}"):
            raise UserError(f"{self.folder} no longer holds this run's {name}. Run it again, with an `out` of its own.")
        return results.read_start(f"{self.folder}/{name}")


def _reader(content: bytes) -> pa.BufferReader:
    """Return a reader of a copy. If an Arrow thread frees Python's bytes while Python exits, the process aborts."""
    copy = pa.BufferOutputStream()
    copy.write(content)
    return pa.BufferReader(copy.getvalue())


def _read_csv(content: bytes) -> pa.Table:
    """Text is quoted and numbers are not, so a phrase such as 1984 or NULL stays text."""
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    names = next(csv.reader([text.readline()]))
    try:
        first_rows = list(islice(csv.reader(text, quoting=csv.QUOTE_NONNUMERIC), 1000))
    except (ValueError, csv.Error):  # A spreadsheet has saved it, with quotes of its own.
        first_rows, names = [], []
    numeric = {name for row in first_rows for name, cell in zip(names, row, strict=False) if isinstance(cell, float)}
    types = {name: pa.float64() for name in numeric if name in ("score", "z", "ratio") or name.endswith("share")}
    types |= dict.fromkeys(set(names) - numeric, pa.string())
    options = pyarrow.csv.ConvertOptions(
        column_types=types, null_values=[""], strings_can_be_null=True, quoted_strings_can_be_null=False
    )
    parsing = pyarrow.csv.ParseOptions(newlines_in_values=True)
    table = pyarrow.csv.read_csv(_reader(content), parse_options=parsing, convert_options=options)
    columns = (
        pc.replace_substring_regex(each, GUARDED, r"\1\2\3") if each.type == pa.string() else each for each in table
    )
    return pa.table(list(columns), table.column_names)
