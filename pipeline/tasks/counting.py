"""The tasks that find items on pages, and count them by segment."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from pipeline import items
from pipeline.cli.preload import example_pages
from pipeline.sources import Segment
from pipeline.steps import sites
from pipeline.steps.slices import PageSlice
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.parameters import held
from pipeline.tasks.segments import SegmentStage


class FindItems(SegmentStage):
    """Write a row for each item on the pages of the stage before, beside a table of those pages."""

    schema = items.OCCURRENCES

    def build(self, segment: Segment) -> str:
        source = self.requires().target(segment).path
        pages = items.with_sites(tables.read(source, ["page", "url"]), segment.key)
        tables.write(items.pages_beside(self.path_after(source, segment)), items.SITES, pages)
        return super().build(segment)

    def rehearse(self) -> None:
        sites.suffix_list()
        super().rehearse()


class CountItems(SegmentStage):
    """Count the items that a finder found."""

    folder = "counts"
    version = 2
    schema = items.COUNTS
    finder: FindItems = held()
    pages: PageSlice = held(default=PageSlice())

    def settings(self) -> object:
        return self.pages

    def requires(self) -> FindItems:
        return self.finder

    def for_segment(self, segment: Segment) -> "CountItems":
        return self.clone(segments=(segment,), finder=self.finder.clone(segments=(segment,)))

    def rows(self, segment: Segment, source: str, tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.steps.counting import NEEDED, count

        pages = items.pages_beside(source)
        text = self.finder.requires().target(segment).path if self.pages.words else pages
        chosen = np.concatenate([np.empty(0, np.bool_), *map(self.pages.holds, tables.read(text))])
        addresses = tables.read_whole(pages)
        tally.listed_domains = self.pages.domains_among(addresses)
        return count(tables.read(source, NEEDED), addresses, chosen, tally, self.threads)

    def rehearse(self) -> None:
        from pipeline.steps.counting import count

        pages = pa.Table.from_batches(items.with_sites(example_pages(), ""))
        list(count([items.EXAMPLE], pages, np.ones(len(pages), np.bool_), Tally()))
