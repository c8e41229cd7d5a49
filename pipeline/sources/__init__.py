"""From the source flags to the segments of a run."""
