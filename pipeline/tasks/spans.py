"""The base of finders that take a page at a time. Users' own finders start from it."""

import inspect
import sys
import uuid
from collections.abc import Iterable, Iterator
from functools import cache
from typing import ClassVar

import pyarrow as pa

from pipeline.cli.preload import example_pages
from pipeline.steps import sites
from pipeline.store import tables
from pipeline.tally import Tally
from pipeline.tasks.base import digest
from pipeline.tasks.counting import FindItems
from pipeline.tasks.segments import SegmentTask
from pipeline.tasks.whole_pages import ReadText


class FindSpans(FindItems):
    """Count the parts of each page that `spans` points to."""

    folder = "spans"
    reads: ClassVar[type[SegmentTask]] = ReadText
    """The stage whose pages are searched: ReadHtml, ReadText, FilterEnglish or StripBoilerplate."""

    def spans(self, text: str) -> Iterable[tuple[int, int]]:
        """Yield the start and end of each item, so that it is `text[start:end]`."""
        raise NotImplementedError(f"{self.task_family} must define spans(self, text).")

    def group(self, item: str) -> str:
        """Return what the spellings of one item share. The commonest of them is shown."""
        return item

    def byte_spans(self, page: bytes) -> Iterable[tuple[int, int]]:
        """As `spans`, for a finder that works on UTF-8."""
        from pipeline.steps.spans import in_bytes

        return in_bytes(page, self.spans)

    def settings(self) -> object:
        """Return the finder's flags and the text of its file, so that a change to either searches the pages again."""
        shared = dict(FindSpans.get_params())
        flags = {name: value for name, value in self.param_kwargs.items() if name not in shared}
        return type(self).__qualname__, flags, _source_of(type(self))

    def requires(self) -> SegmentTask:
        return self.clone(self.reads)

    def transform(self, read: tables.Read, tally: Tally) -> Iterator[pa.RecordBatch]:
        from pipeline.steps.spans import find_spans

        return find_spans(read(), self.byte_spans, self.group)

    def rehearse(self) -> None:
        """Load what every finder needs. A user's own code first runs in its task, where Luigi reports a failure."""
        from pipeline.steps.spans import find_spans

        sites.suffix_list()
        list(find_spans(example_pages(), lambda page: [(0, 1)], str))


@cache
def _source_of(finder: type) -> object:
    try:
        return digest(inspect.getsource(sys.modules[finder.__module__]))
    except (OSError, TypeError):  # A notebook has no file, so nothing that was cached can be trusted.
        return uuid.uuid4().hex
