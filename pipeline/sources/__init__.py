"""From the source flags to the segments of a run."""

from pipeline.sources.resolution import Sources, resolve
from pipeline.sources.segment import File, Segment
from pipeline.sources.selection import Selection

__all__ = ["File", "Segment", "Selection", "Sources", "resolve"]
