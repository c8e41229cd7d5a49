"""Where in the cache a run's tables lie, so that a phrase can be traced later without the run's flags."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pipeline.items import Mined
from pipeline.plan import code_hash
from pipeline.plan.stages import Chain
from pipeline.sources.segment import File, Segment
from pipeline.store import storage
from pipeline.store.results import TRAIL

READER = "pipeline.steps.evidence"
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
        with storage.reading(f"{folder}/{TRAIL}") as local:
            fields = json.loads(local.read_bytes())
        if fields.get("reader") != code_hash.of(READER):
            raise ValueError(f"Another version wrote the tables of {folder}.")
        return cls(**fields)._moved(lambda path: cache + path)

    def mined(self, number: int) -> Mined:
        return Mined.of(self.stages[number][1:])

    def labelled(self, number: int) -> Segment:
        """Return enough of a segment to name its pages."""
        return Segment("", tuple(File("", label=label) for label in self.labels[number]))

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
