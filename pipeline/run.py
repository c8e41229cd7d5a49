"""One run: its segments, where its tables lie in the cache, and the ways to read them.

A job plans a `Run`, and its export reads it. It is also stored beside the results in the cache, so that a phrase can be
traced later without the run's flags. Even a run with nothing to do imports this file, so heavy imports are in methods.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from pipeline import code_hash
from pipeline.plan import sizes
from pipeline.plan.sizes import ScaleOptions
from pipeline.plan.stages import SegmentTables, table_in
from pipeline.plan.steps import Step
from pipeline.readers.inputs import File, Segment
from pipeline.slices.filters import RowFilter
from pipeline.store import database, storage, tables
from pipeline.store.results import STORED_RUN
from pipeline.tally import Tally
from pipeline.tasks.merge import Mining
from pipeline.tasks.rank import Merged

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from pipeline.tasks.count.kept_pages import KeptBlock, KeptPages
    from pipeline.uses import Uses

TRACED_SEGMENTS = 16
"""A phrase that is in no table is looked for in the text of this many segments."""


class CountedText(NamedTuple):
    """Some of the pages that count, all of one segment."""

    text: pa.LargeStringArray
    """The lines that count."""
    whole: pa.LargeStringArray
    name: pa.LargeStringArray
    segment: int
    page: "NDArray[np.int64]"
    """Each one's number in the segment."""


@dataclass(frozen=True, eq=False)
class Run:
    cache: str
    segments: Sequence[Segment]
    folders: Mapping[str, str]
    """For each of the `SegmentTables`, its folder in the cache."""
    skip_damaged: bool
    scale: ScaleOptions
    chosen: str = ""
    """The table of the pages that --where holds for."""
    duplicates: str = ""
    merged: Sequence[str] = ()
    ranked_files: Sequence[str] = ()
    rows: RowFilter = field(default_factory=RowFilter)
    """Which ranked rows are listed."""
    domains: Sequence[str] = ()
    """The domains that --only-sites lists."""
    passed_over: Tally = field(default_factory=Tally)
    """The tally of the files that were not read, and so are in no segment."""
    repaired: Sequence[str] = ()
    """The keys of the segments that an earlier run skipped."""
    last_steps: Sequence[Step] = ()
    """The steps that write its latest tables. Whatever reads the run needs these."""
    kept_steps: Callable[[], Iterable[Step]] = tuple
    """Lists the earlier steps whose tables stay in the cache. It is called only to find a table that was lost."""

    @classmethod
    def planned(cls, mining: Mining, merged: bool = True) -> "Run":
        """Return a run that ends in the merge or, if it is not `merged`, in each segment's last table."""
        last, found = mining.last, mining.duplicates if merged else None
        return cls(
            last.cache,
            mining.segments,
            last.folders(),
            last.skip_damaged,
            mining.scale,
            mining.choosing.path if mining.choosing else "",
            found.path if found else "",
            [step.path for step in mining.merges] if merged else (),
            domains=last.settings["pages"].domains,
            repaired=mining.repaired,
            last_steps=mining.merges if merged else mining.mined,
            kept_steps=partial(mining.kept_steps, merged),
        )

    def to_rank(self) -> Merged:
        """Return what a ranking is planned from."""
        return Merged(self.last_steps, self.cache, sizes.size_of(self.segments), self.scale)

    def ranked_by(self, steps: Sequence[Step]) -> "Run":
        """Return the run with the steps that write each file of all.parquet."""
        return replace(self, ranked_files=[step.path for step in steps], last_steps=steps)

    @property
    def with_text(self) -> Sequence[Segment]:
        """The segments whose text and occurrences are kept."""
        return self.segments[: self.scale.with_text(len(self.segments))]

    def tables(self, segment: Segment) -> SegmentTables:
        """Return the paths of a segment's tables. Call it after they are written, since one may turn out partial."""
        files = {
            name: table_in(f"{self.cache}/{own}", segment, self.skip_damaged) for name, own in self.folders.items()
        }
        return SegmentTables(**{name: file.path for name, file in files.items()})

    def counts(self, segment: Segment) -> str:
        """Return the table of a segment's counts, without the pages that count in another."""
        from pipeline.tasks.count.duplicates import final_counts

        return final_counts(self.tables(segment).counts, self.duplicates, segment)

    def tally(self) -> Tally:
        """Return what all the stages saw and dropped."""
        tally = tables.read_tallies(self.merged[:1] or map(self.counts, self.segments))
        tally.add(self.passed_over)
        return tally

    def pages(self, segment: Segment) -> "KeptPages":
        """Say which of a segment's pages and lines count."""
        from pipeline.tasks.count.kept_pages import KeptPages

        return KeptPages.read(self.counts(segment))

    def text(self) -> Iterator[CountedText]:
        """Yield the pages that count."""
        from pipeline.pages import names
        from pipeline.store.columns import as_numbers
        from pipeline.tasks.count.kept_pages import kept_text

        for number, segment in enumerate(self.with_text):
            for pages, text in kept_text(self.tables(segment), self.pages(segment)):
                yield CountedText(text, pages["text"], names(pages, segment.labels), number, as_numbers(pages["page"]))

    def occurrences(self, segment: Segment) -> Iterator["KeptBlock"]:
        """Yield all of a segment's occurrences, and say which count."""
        from pipeline.tasks.count.kept_pages import kept_blocks

        return kept_blocks(self.tables(segment), self.pages(segment))

    def uses(self, rows: pa.Table) -> Iterator["Uses"]:
        """Yield the uses of some distinct ranked rows, in the order of the text: `count` alone, and `total` in all.

        `rows` need a `key`, a `kind` and a `count`. The occurrences are read once, however many rows there are.
        """
        from pipeline.uses import RowFinder

        with self.ranked() as connection:
            finder = RowFinder(connection, rows)
        for number, segment in enumerate(self.with_text):
            yield from finder.uses(self.occurrences(segment), number)

    def ranked(self) -> AbstractContextManager[Any]:
        """Give a DuckDB in which the view `ranked` is all.parquet."""
        return database.viewing({"ranked": self.ranked_files}, **self.scale.machine())

    def write(self, folder: str) -> None:
        """Store what it takes to read its tables. Paths are relative to the cache, which may be moved."""
        stored = {
            "reader": code_hash.of(__name__),
            "segments": [_described(each, number < TRACED_SEGMENTS) for number, each in enumerate(self.with_text)],
            "folders": self.folders,
            "skip_damaged": self.skip_damaged,
            "duplicates": self.duplicates.removeprefix(self.cache),
            "merged": [path.removeprefix(self.cache) for path in self.merged],
            "ranked_files": [path.removeprefix(self.cache) for path in self.ranked_files],
            "rows": asdict(self.rows),
        }
        storage.write_sealed_json(f"{folder}/{STORED_RUN}", stored)

    @classmethod
    def read(cls, cache: str, folder: str) -> "Run":
        """Return a stored run, which has only the segments whose text was kept."""
        stored = storage.read_sealed_json(f"{folder}/{STORED_RUN}")
        if stored["reader"] != code_hash.of(__name__):
            raise ValueError(f"Another version wrote the tables of {folder}.")
        return cls(
            cache,
            list(map(_restored, stored["segments"])),
            stored["folders"],
            stored["skip_damaged"],
            ScaleOptions(),
            duplicates=stored["duplicates"] and cache + stored["duplicates"],
            merged=[cache + path for path in stored["merged"]],
            ranked_files=[cache + path for path in stored["ranked_files"]],
            rows=RowFilter(**stored["rows"]),
        )


def _described(segment: Segment, with_places: bool) -> dict[str, Any]:
    """Return a segment as JSON. A remote file's address may be secret, so its download is read instead."""
    places = [(file.name if file.remote else file.location) * with_places for file in segment.files]
    files = [[place, file.named, file.label] for place, file in zip(places, segment.files, strict=True)]
    names = "name", "loose", "text_field", "url_field", "include_hidden", "key", "download_key"
    return {name: getattr(segment, name) for name in names} | {"files": files}


def _restored(described: dict[str, Any]) -> Segment:
    files = tuple(File(place, named=named, label=label) for place, named, label in described.pop("files"))
    keys = {name: described.pop(name) for name in ("key", "download_key")}
    segment = Segment(files=files, **described)
    vars(segment).update(keys)  # Fill the cached properties, since what they are computed from was not stored.
    return segment
