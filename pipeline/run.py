"""The text that a run counted: the pages of its slice, each once, and without the spare copies of repeated lines."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import pyarrow as pa

from nlp.arrays import lines
from pipeline import code_hash, pages
from pipeline.plan.stages import Chain, SegmentTables
from pipeline.readers.inputs import File, Segment
from pipeline.store import storage, tables
from pipeline.store.columns import as_column, as_mask, as_texts
from pipeline.store.results import TRAIL
from pipeline.tally import Tally
from pipeline.tasks.count.kept_pages import decide
from pipeline.tasks.text import main_text

if TYPE_CHECKING:
    from pipeline.tasks.merge import Counts
READER = "pipeline.export.evidence"
TRACED_SEGMENTS = 16
"""A phrase that is in no table is looked for in the text of this many segments."""


@dataclass
class Trail:
    """The paths of a run's tables."""

    ranked: Sequence[str]
    merged: Sequence[str]
    stages: Sequence[Sequence[str]]
    """For each segment whose text is kept: its download's place, and its tables up to the occurrences."""
    labels: Sequence[Sequence[str]]
    """For each of those, what its files are called in the names of pages."""
    sources: Sequence[Mapping[str, Any]]
    """What it takes to read the first segments again."""
    condition: str
    """The SQL that a ranked row had to pass to be exported."""
    reader: str = ""
    """The hash of the code that can read those tables."""
    always: Sequence[str] = ()
    """The keys that were exported whatever their rank."""

    @classmethod
    def of(
        cls, ranked: Sequence[str], merged: Sequence[str], chain: Chain, segments: Sequence[Segment], condition: str
    ) -> "Trail":
        """Ask only once the tables are written, since one may turn out to be partial."""
        finding = chain.but_last()
        stages = [[chain.download(segment), *filter(None, finding.mined(segment))] for segment in segments]
        labels = [[file.label for file in segment.files] for segment in segments]
        sources = list(map(source_of, segments[:TRACED_SEGMENTS]))
        return cls(ranked, merged, stages, labels, sources, condition, code_hash.of(READER))

    def write(self, cache: str, folder: str) -> None:
        """Store the paths relative to the cache, which may be moved."""
        with storage.writing(f"{folder}/{TRAIL}") as draft:
            draft.write_text(json.dumps(asdict(self._moved(lambda path: path.removeprefix(cache)))), "ascii")

    @classmethod
    def read(cls, cache: str, folder: str) -> "Trail":
        with storage.open_local(f"{folder}/{TRAIL}") as local:
            fields = json.loads(local.read_bytes())
        if fields.get("reader") != code_hash.of(READER):
            raise ValueError(f"Another version wrote the tables of {folder}.")
        return cls(**fields)._moved(lambda path: cache + path)

    def mined(self, number: int) -> SegmentTables:
        return SegmentTables.of(self.stages[number][1:])

    def segment(self, number: int) -> Segment:
        source = self.sources[number]
        return Segment(**{**source, "files": tuple(File(place, named=named) for place, named in source["files"])})

    def _moved(self, move: Callable[[str], str]) -> "Trail":
        stages = [list(map(move, paths)) for paths in self.stages]
        return replace(self, ranked=list(map(move, self.ranked)), merged=list(map(move, self.merged)), stages=stages)


def source_of(segment: Segment) -> dict[str, Any]:
    """Describe a segment. A remote one is read from its download, so its address, which may be secret, is left out."""
    files = [(file.name if file.remote else file.location, file.named) for file in segment.files]
    return {name: getattr(segment, name) for name in ("name", "loose", "text_field", "url_field")} | {"files": files}


class CountedText(NamedTuple):
    """Some pages."""

    text: pa.LargeStringArray
    whole: pa.LargeStringArray
    """With all their lines."""
    name: pa.LargeStringArray


def counted_text(counts: "Counts") -> Iterator[CountedText]:
    finding, settings = counts.chain.but_last(), counts.chain.recipes[-1].settings
    for segment in counts.with_text:
        mined, chosen, spare = decide(
            finding.mined(segment), settings["pages"], Tally(), settings.get("duplicates", "")
        )
        for batch, kept in zip(tables.read(mined.text), tables.read(mined.lines, main_text.SPANS), strict=True):
            texts = main_text.with_lines(batch, kept)["text"]
            if spare.any():
                split = lines.split(as_texts(texts))
                texts, spare = as_column(lines.join(split, ~spare[: split.size])), spare[split.size :]
            counted, chosen = as_mask(chosen[: len(batch)]), chosen[len(batch) :]
            if counted.true_count:
                yield CountedText(
                    *(each.filter(counted) for each in (texts, batch["text"], pages.names(batch, segment.labels)))
                )
