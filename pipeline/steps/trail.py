"""Where in the cache a run's tables lie, so that a phrase can be traced later without the run's flags."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from pipeline.items import EXAMPLE_SEGMENTS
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

    ranked: str
    merged: Sequence[str]
    stages: Sequence[Sequence[str]]
    """For each segment that gives examples: its occurrences, each table before those, and its download's place."""
    sources: Sequence[Mapping[str, Any]]
    """What it takes to read the first segments again."""
    condition: str
    """The SQL that a ranked row had to pass to be exported."""
    reader: str = ""
    """The hash of the code that can read those tables."""

    @classmethod
    def of(
        cls, ranked: str, merged: Sequence[str], chain: Chain, segments: Sequence[Segment], condition: str
    ) -> "Trail":
        """Ask only once the tables are written, since one may turn out to be partial."""
        numbers = range(len(chain.recipes) - 2, -1, -1)
        stages = [
            [*(chain.table(number, segment).path for number in numbers), chain.download(segment)]
            for segment in segments[:EXAMPLE_SEGMENTS]
        ]
        sources = list(map(source_of, segments[:TRACED_SEGMENTS]))
        return cls(ranked, merged, stages, sources, condition, code_hash.of(READER))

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

    def segment(self, number: int) -> Segment:
        source = self.sources[number]
        return Segment(**{**source, "files": tuple(File(place, named=named) for place, named in source["files"])})

    def _moved(self, move: Callable[[str], str]) -> "Trail":
        stages = [list(map(move, paths)) for paths in self.stages]
        return replace(self, ranked=move(self.ranked), merged=list(map(move, self.merged)), stages=stages)


def source_of(segment: Segment) -> dict[str, Any]:
    """Describe a segment. A remote one is read from its download, so its address, which may be secret, is left out."""
    files = [(file.name if file.remote else file.location, file.named) for file in segment.files]
    return {name: getattr(segment, name) for name in ("name", "loose", "text_field", "url_field")} | {"files": files}
