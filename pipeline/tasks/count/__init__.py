"""Decide which of a segment's pages and lines count, and count their occurrences."""

from functools import partial

from pipeline.plan.stages import Stage

counter = partial(
    Stage,
    folder="counts",
    work="pipeline.tasks.count.counting:count_segment",
    writes="counts",
    side_tables=("sources", "kept"),
)
"""Declares the stage that counts a finder's items. Its arguments are `pages`, a slice, and `by_page`."""
